package library

import (
	"cmp"
	"context"
	"math"
	"slices"

	"opco/pkg/store"
	"opco/pkg/text"
)

const (
	// k1 and b are BM25's usual constants.
	k1 = 1.2
	b  = 0.75
	// The first phraseDepth hits can earn phraseShare of a pair of terms' weight again.
	phraseDepth = 20
	phraseShare = 0.25
)

// address names a passage in the index.
type address struct {
	file    int64
	passage int32
}

func (a address) compare(other address) int {
	if a.file != other.file {
		return int(a.file - other.file)
	}
	return int(a.passage - other.passage)
}

type scored struct {
	address
	score float64
}

// scorer sums BM25 over a query's terms twice: with each passage as a
// document, and with each file. A passage alone misses an answer that is
// spread over a page, and a file alone cannot say where to look.
type scorer struct {
	files                   []store.FileSize
	passages                float64
	passageTerms, fileTerms float64 // mean lengths

	byFile    []float64
	byPassage []scored // in order of address
	spare     []scored
}

// search returns the n passages that match a query's words best.
func (r *reading) search(ctx context.Context, query string, n int) ([]Hit, error) {
	if len(r.files) == 0 {
		return nil, nil
	}
	s := &scorer{files: r.files, byFile: make([]float64, len(r.files))}
	var length float64
	for _, file := range r.files {
		s.passages += float64(file.Passages)
		length += float64(file.Terms)
	}
	s.passageTerms, s.fileTerms = length/s.passages, length/float64(len(r.files))

	weights := map[string]float64{}
	for _, keyword := range text.Keywords(query) {
		postings, err := r.store.Postings(ctx, keyword.Term, r.files[0].ID, r.files[len(r.files)-1].ID)
		if err != nil {
			return nil, err
		}
		// "Explain" and "happens" are rare in most files, yet say nothing of the subject.
		importance := 1.0
		if keyword.Kind == text.Framing {
			importance = keyword.Weight()
		}
		weights[keyword.Term] = s.add(postings, importance)
	}
	hits, err := r.load(ctx, s.best(max(n, phraseDepth)))
	favourPhrases(hits, text.Terms(query), weights)
	return hits[:min(n, len(hits))], err
}

// favourPhrases lifts the hits in which two neighbouring terms of the query stand together too.
func favourPhrases(hits []Hit, query []string, weights map[string]float64) {
	bonus := map[[2]string]float64{}
	for i := 1; i < len(query); i++ {
		bonus[[2]string{query[i-1], query[i]}] = phraseShare * (weights[query[i-1]] + weights[query[i]])
	}
	for h, hit := range hits {
		terms, met := text.Terms(hit.Source.Title+"\n"+hit.Text), map[[2]string]bool{}
		for i := 1; i < len(terms); i++ {
			if pair := [2]string{terms[i-1], terms[i]}; bonus[pair] > 0 && !met[pair] {
				met[pair] = true
				hits[h].Score += bonus[pair]
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
}

// add scores one term, and returns its weight. Postings of files outside the
// view count for nothing, not even in the term's rarity.
func (s *scorer) add(postings []store.Posting, importance float64) float64 {
	type fileCount struct{ at, count int }
	counts := make([]fileCount, 0, min(len(postings), len(s.files)))
	visible, at := postings[:0], 0
	for _, posting := range postings {
		if at = s.seek(at, posting.File); at == len(s.files) {
			break
		}
		if s.files[at].ID != posting.File {
			continue
		}
		if len(counts) == 0 || counts[len(counts)-1].at != at {
			counts = append(counts, fileCount{at: at})
		}
		counts[len(counts)-1].count += int(posting.Count)
		visible = append(visible, posting)
	}

	weight := importance * rarity(len(counts), float64(len(s.files)))
	for _, file := range counts {
		s.byFile[file.at] += weight * saturate(file.count, float64(s.files[file.at].Terms)/s.fileTerms)
	}
	weight = importance * rarity(len(visible), s.passages)
	merged, old := slices.Grow(s.spare[:0], len(s.byPassage)+len(visible)), s.byPassage
	for _, posting := range visible {
		next := scored{address{posting.File, posting.Passage}, weight * saturate(int(posting.Count), float64(posting.Length)/s.passageTerms)}
		for len(old) > 0 && old[0].compare(next.address) < 0 {
			merged, old = append(merged, old[0]), old[1:]
		}
		if len(old) > 0 && old[0].address == next.address {
			next.score, old = next.score+old[0].score, old[1:]
		}
		merged = append(merged, next)
	}
	s.byPassage, s.spare = append(merged, old...), s.byPassage
	return weight
}

// seek moves on from the file at position at to the first whose id is not below id.
func (s *scorer) seek(at int, id int64) int {
	for at < len(s.files) && s.files[at].ID < id {
		at++
	}
	return at
}

// best gives a file's own score to its best passage alone, so that one file's
// lesser passages do not crowd out the other files.
func (s *scorer) best(n int) []scored {
	top := topScores{limit: n}
	at := 0
	for rest := s.byPassage; len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].file == rest[0].file {
			end++
		}
		group := rest[:end]
		rest, at = rest[end:], s.seek(at, rest[0].file)

		lead := slices.MaxFunc(group, func(a, b scored) int { return cmp.Compare(a.score, b.score) }).score
		if group[0].passage == store.TitlePassage && len(group) > 1 {
			group = group[1:]
		}
		best := slices.MaxFunc(group, func(a, b scored) int { return cmp.Compare(a.score, b.score) })
		for _, passage := range group {
			if passage == best {
				// A file that matches by its title alone is shown by its opening.
				passage.passage, passage.score = max(passage.passage, 0), lead+s.byFile[at]
			}
			top.offer(passage)
		}
	}
	return top.sorted()
}

func rarity(holders int, all float64) float64 {
	return math.Log(1 + (max(all-float64(holders), 0)+0.5)/(float64(holders)+0.5))
}

func saturate(count int, relativeLength float64) float64 {
	return float64(count) * (k1 + 1) / (float64(count) + k1*(1-b+b*relativeLength))
}

// topScores keeps the highest positive scores that it is offered.
type topScores struct {
	limit int
	floor float64
	kept  []scored
}

func (t *topScores) offer(candidate scored) {
	if candidate.score <= t.floor {
		return
	}
	if t.kept = append(t.kept, candidate); len(t.kept) > 4*t.limit {
		t.floor = t.sorted()[t.limit-1].score
	}
}

func (t *topScores) sorted() []scored {
	slices.SortFunc(t.kept, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), a.compare(b.address)) })
	t.kept = t.kept[:min(len(t.kept), t.limit)]
	return t.kept
}
