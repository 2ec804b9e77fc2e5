package library

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/text"
)

const (
	// A question gets questionRoom tokens of passages, or partRoom for each of many parts.
	questionRoom = 3000
	partRoom     = 900
	// candidateCount is how many passages the index offers for a query.
	candidateCount = 40
	maxQueries     = 24
)

// Hit is a passage and how well it matches. Scores compare only within one search.
type Hit struct {
	evidence.Passage
	Score float64
}

// Search returns the n best passages of the view's files, n being at least one.
func (v *View) Search(ctx context.Context, query string, n int, trace func(agent.Trace)) (hits []Hit, err error) {
	err = v.read(ctx, trace, false, func(r *reading) error {
		near, err := v.meaning.nearest(ctx, r, []string{query}, nil, max(n, candidateCount))
		if err != nil {
			return err
		}
		depth := n
		if near != nil {
			depth = max(n, candidateCount)
		}
		if hits, err = r.search(ctx, query, depth); err != nil {
			return err
		}
		if near != nil {
			fused := fuse(evidence.Ranking{Query: query, Passages: passagesOf(hits)}, near[query])
			hits = hits[:0]
			for rank, passage := range fused.Passages[:min(n, len(fused.Passages))] {
				hits = append(hits, Hit{passage, 1 / float64(rank+1)})
			}
		}
		if len(hits) == 0 && !r.walked {
			return errStale // the answer may be in a file that is new
		}
		return nil
	})
	return hits, err
}

// Retrieve gives a model the best passages for its queries, each with a fair
// share of the room.
func (v *View) Retrieve(ctx context.Context, call *agent.Call, queries []string) (agent.Result, error) {
	queries = distinct(queries)
	if len(queries) == 0 || len(queries) > maxQueries {
		return agent.Result{}, fault.New(fault.BadArguments, "give from 1 to %d queries", maxQueries)
	}
	parts := 0
	for _, query := range queries {
		parts += max(1, len(text.Facets(query)))
		call.Trace(agent.Trace{Kind: agent.Searched, Subject: query, Detail: v.name()})
	}
	var picked []evidence.Passage
	var notFound []string
	err := v.read(ctx, call.Trace, false, func(r *reading) error {
		r.allowance = call.Run.Limits.RunTokens / 4 // the rest is for the answer
		rankings, err := v.rank(ctx, r, queries)
		if err != nil {
			return err
		}
		picked, notFound = evidence.Pick(rankings, min(call.Room, max(questionRoom, partRoom*parts)))
		if len(notFound) > 0 && !r.walked {
			return errStale
		}
		return nil
	})
	if err != nil {
		return agent.Result{}, err
	}
	result := resultOf(call, picked)
	for _, query := range notFound {
		call.Trace(agent.Trace{Kind: agent.NotFound, Subject: query})
		result.Text += fmt.Sprintf("Nothing found for %q.\n", query)
	}
	result.Text = strings.TrimSpace(result.Text)
	return result, nil
}

// rank takes candidates from the index, for each query and each thing that it
// compares, and lets evidence.Rank say which of them are relevant.
func (v *View) rank(ctx context.Context, r *reading, queries []string) ([]evidence.Ranking, error) {
	var extra []evidence.Passage
	for _, source := range v.extra {
		extra = append(extra, source.Passages()...)
	}
	candidates := slices.Clone(extra)
	known := map[passageID]bool{}
	indexOrder := map[string][]Hit{}
	for _, query := range queries {
		facets := text.Facets(query)
		for i, facet := range append([]text.Facet{{Query: query}}, facets...) {
			hits, err := r.search(ctx, facet.Query, candidateCount/min(i+1, 2))
			if err != nil {
				return nil, err
			}
			for _, hit := range hits {
				if id := idOf(hit.Passage); !known[id] {
					known[id], candidates = true, append(candidates, hit.Passage)
				}
			}
			if len(facets) == 0 { // else the parts take turns, in an order that must stand
				indexOrder[query] = hits
			}
		}
	}
	near, err := v.meaning.nearest(ctx, r, queries, extra, candidateCount)
	if err != nil {
		return nil, err
	}
	rankings := evidence.Rank(queries, candidates)
	for i, ranking := range rankings {
		blend(ranking.Passages, indexOrder[ranking.Query])
		rankings[i] = fuse(ranking, near[ranking.Query])
	}
	return rankings, nil
}

// blend reorders passages by their place there and in the index together.
// Among the candidates alone, the words that matter most look commonplace.
func blend(passages []evidence.Passage, indexOrder []Hit) {
	if len(indexOrder) == 0 {
		return
	}
	cost := make(map[passageID]int, len(passages))
	for rank, passage := range passages {
		other := slices.IndexFunc(indexOrder, func(hit Hit) bool { return idOf(hit.Passage) == idOf(passage) })
		if passage.Source.Origin != evidence.File {
			other = rank
		} else if other < 0 {
			other = len(indexOrder)
		}
		cost[idOf(passage)] = rank + other
	}
	slices.SortStableFunc(passages, func(a, b evidence.Passage) int { return cmp.Compare(cost[idOf(a)], cost[idOf(b)]) })
}

func (r *reading) search(ctx context.Context, query string, n int) ([]Hit, error) {
	best, err := r.byWords(ctx, query, n)
	if err != nil {
		return nil, err
	}
	return r.load(ctx, best)
}

func (r *reading) load(ctx context.Context, best []scored) (hits []Hit, err error) {
	for _, candidate := range best {
		source, err := r.source(ctx, candidate.file)
		if err != nil {
			return nil, err
		}
		if source != nil {
			hits = append(hits, Hit{source.Passage(source.Blocks[candidate.passage]), candidate.score})
		}
	}
	return hits, nil
}

// resultOf returns passages as a tool's result, and traces their sources.
func resultOf(call *agent.Call, passages []evidence.Passage) agent.Result {
	result := agent.Result{Passages: passages}
	for _, passage := range passages {
		if !slices.Contains(result.Read, passage.Source) {
			result.Read = append(result.Read, passage.Source)
			call.Trace(agent.Trace{Kind: agent.ReadSource, Subject: passage.Source.URL, Detail: passage.Source.Title})
		}
	}
	return result
}

// name says, in a trace, what was searched.
func (v *View) name() string {
	if len(v.extra) > 0 {
		return "the named sources"
	}
	return "local files"
}

type passageID struct {
	source *evidence.Source
	start  int
}

func idOf(passage evidence.Passage) passageID { return passageID{passage.Source, passage.Start} }

func passagesOf(hits []Hit) []evidence.Passage {
	passages := make([]evidence.Passage, len(hits))
	for i, hit := range hits {
		passages[i] = hit.Passage
	}
	return passages
}

func distinct(queries []string) (kept []string) {
	for _, query := range queries {
		if query = strings.TrimSpace(query); query != "" && len(kept) <= maxQueries && !slices.Contains(kept, query) {
			kept = append(kept, query)
		}
	}
	return kept
}
