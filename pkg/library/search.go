package library

import (
	"context"
	"slices"

	"opco/pkg/agent"
	"opco/pkg/evidence"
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

func passagesOf(hits []Hit) []evidence.Passage {
	passages := make([]evidence.Passage, len(hits))
	for i, hit := range hits {
		passages[i] = hit.Passage
	}
	return passages
}
