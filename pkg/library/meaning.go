package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/store"
)

const (
	// patience is how long a search waits for vectors before it goes on without.
	patience = 15 * time.Second
	// retryAfter is how long a view leaves a server alone that has failed.
	retryAfter = time.Minute
)

// meaning ranks a view's passages by their vectors.
type meaning struct {
	embedder evidence.Embedder
	store    *store.Store

	mu     sync.Mutex
	failed time.Time
	spent  int      // tokens of passages embedded
	extra  [][]byte // the packed vectors of the extra passages, as far as they go
}

// nearest returns, by query, the n passages closest to it, scored by their
// cosine. Without an embedder, or if it fails, the result is nil.
func (m *meaning) nearest(ctx context.Context, r *reading, queries []string, extra []evidence.Passage, n int) (map[string][]Hit, error) {
	if m == nil {
		return nil, nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.failed) < retryAfter {
		return nil, nil
	}
	model, asked, err := m.prepare(ctx, r, queries, extra)
	if err != nil {
		if ctx.Err() == nil {
			m.failed = time.Now()
			r.trace(notice("Embeddings failed, so files are ranked by their words alone: %v", err))
		}
		return nil, ctx.Err()
	}

	tops := slices.Repeat([]topScores{{limit: n}}, len(queries))
	err = m.store.EachVectors(ctx, r.roots, model, func(row store.Vectors) {
		passage := int32(row.First)
		for packed := range slices.Chunk(row.Data, len(row.Data)/row.Count) {
			for q, query := range asked {
				tops[q].offer(scored{address{row.File, passage}, cosine(query, packed)})
			}
			passage++
		}
	})
	if err != nil {
		return nil, err
	}
	near := map[string][]Hit{}
	for q, query := range queries {
		hits, err := r.load(ctx, tops[q].sorted())
		if err != nil {
			return nil, err
		}
		for i, packed := range m.extra {
			hits = append(hits, Hit{extra[i], cosine(asked[q], packed)})
		}
		slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
		near[query] = hits[:min(n, len(hits))]
	}
	return near, nil
}

// prepare embeds the queries, and as many of the passages that lack a vector
// as there are time and tokens for.
func (m *meaning) prepare(ctx context.Context, r *reading, queries []string, extra []evidence.Passage) (model int64, asked [][]float32, err error) {
	wait := patience
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	if model, asked, err = m.begin(ctx, r.trace, queries); err != nil {
		return 0, nil, err
	}
	err = m.embedExtra(ctx, extra, r.allowance)
	if err == nil {
		err = m.embedMissing(ctx, r.roots, model, r.allowance, func(int, int) {})
	}
	if errors.Is(err, errAllowance) || err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		r.trace(notice("Some passages have no vector yet, and are ranked by their words alone. `opco library sync` finishes those of the library."))
		err = nil
	}
	return model, asked, err
}

func (m *meaning) embedExtra(ctx context.Context, extra []evidence.Passage, allowance int) error {
	for batch := range slices.Chunk(extra[len(m.extra):], embedBatch) {
		packed, err := m.embedPassages(ctx, batch, allowance)
		if err != nil {
			return err
		}
		m.extra = append(m.extra, packed...)
	}
	return nil
}

// fuse merges a ranking by words with the passages nearest in meaning, if there are any.
func fuse(lexical evidence.Ranking, near []Hit) evidence.Ranking {
	if len(near) == 0 {
		return lexical
	}
	similarities := make([]float64, len(near))
	for i, hit := range near {
		similarities[i] = hit.Score
	}
	return evidence.Fuse(lexical, passagesOf(near), similarities)
}

func notice(format string, args ...any) agent.Trace {
	return agent.Trace{Kind: agent.Notice, Subject: fmt.Sprintf(format, args...)}
}
