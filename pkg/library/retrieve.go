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
	overviewFiles  = 20
)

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
			offered := passagesOf(hits)
			// What a thing is gets said at the top of its file, in words that the query lacks.
			for _, hit := range hits[:min(len(hits), 3)] {
				offered = append(offered, opening(hit.Source, 3)...)
			}
			for _, passage := range offered {
				if id := idOf(passage); !known[id] {
					known[id], candidates = true, append(candidates, passage)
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
		if !text.HasSubject(ranking.Query) {
			if rankings[i].Passages, err = v.overview(ctx, r); err != nil {
				return nil, err
			}
			rankings[i].Missing = nil
		}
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
		if passage.Source.Origin != evidence.File || other < 0 && passage.Opens() {
			other = rank
		} else if other < 0 {
			other = len(indexOrder)
		}
		cost[idOf(passage)] = rank + other
	}
	slices.SortStableFunc(passages, func(a, b evidence.Passage) int { return cmp.Compare(cost[idOf(a)], cost[idOf(b)]) })
}

type passageID struct {
	source *evidence.Source
	start  int
}

func idOf(passage evidence.Passage) passageID { return passageID{passage.Source, passage.Start} }

func distinct(queries []string) (kept []string) {
	for _, query := range queries {
		if query = strings.TrimSpace(query); query != "" && len(kept) <= maxQueries && !slices.Contains(kept, query) {
			kept = append(kept, query)
		}
	}
	return kept
}

// opening returns the first n passages of prose, or of anything if there is no prose.
func opening(source *evidence.Source, n int) (passages []evidence.Passage) {
	hasProse := slices.ContainsFunc(source.Blocks, func(block evidence.Block) bool { return block.Form == evidence.Prose })
	for _, block := range source.Blocks {
		if len(passages) == n {
			break
		}
		if block.Form == evidence.Prose || !hasProse {
			passages = append(passages, source.Passage(block))
		}
	}
	return passages
}

// overview answers a query with no subject, such as "Summarize this": the
// sources take turns, each from its beginning.
func (v *View) overview(ctx context.Context, r *reading) (passages []evidence.Passage, err error) {
	var openings [][]evidence.Passage
	for _, source := range v.extra {
		openings = append(openings, opening(source, candidateCount))
	}
	for _, file := range r.files[:min(len(r.files), overviewFiles)] {
		source, err := r.source(ctx, file.ID)
		if err != nil {
			return nil, err
		}
		if source != nil {
			openings = append(openings, opening(source, candidateCount))
		}
	}
	if len(r.files) > overviewFiles {
		r.trace(notice("The question names no subject, so only the beginnings of %d of the %d files were read.", overviewFiles, len(r.files)))
	}
	for turn := range candidateCount {
		for _, opening := range openings {
			if turn < len(opening) {
				passages = append(passages, opening[turn])
			}
		}
	}
	return passages, nil
}
