package search

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"opco/pkg/agent"
	"opco/pkg/evidence"
)

// maxEmbedded bounds the passages that one call sends to the embedder.
const maxEmbedded = 128

// vectors remembers embeddings by their text, so that a run pays for each once.
type vectors struct {
	mu     sync.Mutex
	byText map[string][]float32
}

func (v *vectors) of(ctx context.Context, embedder evidence.Embedder, texts []string) ([][]float32, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var missing []string
	for _, content := range texts {
		if v.byText[content] == nil && !slices.Contains(missing, content) {
			missing = append(missing, content)
		}
	}
	if len(missing) > 0 {
		made, err := embedder.Embed(ctx, missing)
		if err != nil {
			return nil, err
		}
		if len(made) != len(missing) {
			return nil, fmt.Errorf("%d vectors came back for %d texts", len(made), len(missing))
		}
		if v.byText == nil {
			v.byText = map[string][]float32{}
		}
		for i, content := range missing {
			v.byText[content] = made[i]
		}
	}
	found := make([][]float32, len(texts))
	for i, content := range texts {
		found[i] = v.byText[content]
	}
	return found, nil
}

// rank orders candidates by words and, with an embedder that works, by meaning too.
func (s *Session) rank(ctx context.Context, call *agent.Call, queries []string, candidates []evidence.Passage) []evidence.Ranking {
	rankings := evidence.Rank(queries, candidates)
	if s.options.Embedder == nil || len(candidates) == 0 {
		return rankings
	}
	short := shortlist(rankings, candidates)
	var texts []string
	for _, ranking := range rankings {
		texts = append(texts, ranking.Query)
	}
	for _, passage := range short {
		texts = append(texts, passage.Text)
	}
	embedded, err := s.vectors.of(ctx, s.options.Embedder, texts)
	if err != nil {
		call.Trace(agent.Trace{Kind: agent.Notice, Subject: fmt.Sprintf("Web passages were ranked by words alone, because embedding failed: %v.", err)})
		return rankings
	}
	for i, ranking := range rankings {
		similarities := make([]float64, len(short))
		for j := range short {
			similarities[j] = evidence.Similarity(embedded[i], embedded[len(rankings)+j])
		}
		rankings[i] = evidence.Fuse(ranking, short, similarities)
	}
	return rankings
}

// shortlist gives half its places to the best passages by words, and the rest
// to the openings of the pages, where an answer in other words is likeliest.
func shortlist(rankings []evidence.Ranking, candidates []evidence.Passage) []evidence.Passage {
	if len(candidates) <= maxEmbedded {
		return candidates
	}
	var short []evidence.Passage
	add := func(passage evidence.Passage) {
		if len(short) < maxEmbedded && !slices.Contains(short, passage) {
			short = append(short, passage)
		}
	}
	for _, ranking := range rankings {
		for _, passage := range ranking.Passages[:min(len(ranking.Passages), maxEmbedded/2/len(rankings))] {
			add(passage)
		}
	}
	byPosition := slices.Clone(candidates)
	slices.SortStableFunc(byPosition, func(a, b evidence.Passage) int { return a.Start - b.Start })
	for _, passage := range byPosition {
		add(passage)
	}
	return short
}
