package library

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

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
	// termsAtOnce bounds the postings that are held in memory.
	termsAtOnce = 8
)

// address names a passage in the index.
type address struct {
	file    int64
	passage int32
}

func (a address) compare(other address) int {
	return cmp.Or(cmp.Compare(a.file, other.file), cmp.Compare(a.passage, other.passage))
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

	byFile []float64
	// byPassage has a place for each file's title and then for its passages, from starts on.
	byPassage []float32
	starts    []int
}

func newScorer(files []store.FileSize) *scorer {
	s := &scorer{files: files, byFile: make([]float64, len(files)), starts: make([]int, len(files)+1)}
	var length float64
	for at, file := range files {
		s.starts[at+1] = s.starts[at] + 1 + file.Passages
		length += float64(file.Terms)
	}
	s.byPassage = make([]float32, s.starts[len(files)])
	s.passages = float64(len(s.byPassage) - len(files))
	s.passageTerms, s.fileTerms = length/s.passages, length/float64(len(files))
	return s
}

// search returns the n passages that match a query's words best.
func (r *reading) search(ctx context.Context, query string, n int) ([]Hit, error) {
	if len(r.files) == 0 {
		return nil, nil
	}
	s, weights := newScorer(r.files), map[string]float64{}
	for keywords := range slices.Chunk(text.Keywords(query), termsAtOnce) {
		postings, err := r.postings(ctx, keywords)
		if err != nil {
			return nil, err
		}
		for i, keyword := range keywords {
			// "Explain" and "happens" are rare in most files, yet say nothing of the subject.
			importance := 1.0
			if keyword.Kind == text.Framing {
				importance = keyword.Weight()
			}
			weights[keyword.Term] = s.add(postings[i], importance)
		}
	}
	hits, err := r.load(ctx, s.best(max(n, phraseDepth)))
	favourPhrases(hits, text.Terms(query), weights)
	return hits[:min(n, len(hits))], err
}

// postings looks terms up on two connections, if there are enough files to repay opening a second.
func (r *reading) postings(ctx context.Context, keywords []text.Keyword) ([][]store.Posting, error) {
	postings := make([][]store.Posting, len(keywords))
	var group errgroup.Group
	group.SetLimit(min(1+len(r.files)/quickWalkFiles, 2))
	for i, keyword := range keywords {
		group.Go(func() (err error) {
			postings[i], err = r.store.Postings(ctx, keyword.Term, r.files[0].ID, r.files[len(r.files)-1].ID)
			return err
		})
	}
	return postings, group.Wait()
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
	var files, passages int
	for _, group := range s.byItsFile(postings) {
		files, passages = files+1, passages+len(group)
	}
	fileWeight, weight := importance*rarity(files, float64(len(s.files))), importance*rarity(passages, s.passages)
	for at, group := range s.byItsFile(postings) {
		count := 0
		for _, posting := range group {
			count += int(posting.Count)
			place := s.starts[at] + int(posting.Passage-store.TitlePassage)
			s.byPassage[place] += float32(weight * saturate(int(posting.Count), float64(posting.Length)/s.passageTerms))
		}
		s.byFile[at] += fileWeight * saturate(count, float64(s.files[at].Terms)/s.fileTerms)
	}
	return weight
}

// byItsFile yields the position of each of the view's files with its postings, if it has any.
func (s *scorer) byItsFile(postings []store.Posting) iter.Seq2[int, []store.Posting] {
	return func(yield func(int, []store.Posting) bool) {
		end := 0
		for at, file := range s.files {
			for end < len(postings) && postings[end].File < file.ID {
				end++
			}
			start := end
			for end < len(postings) && postings[end].File == file.ID {
				end++
			}
			if start < end && !yield(at, postings[start:end]) {
				return
			}
		}
	}
}

// best gives a file's own score to its best passage alone, so that one file's
// lesser passages do not crowd out the other files. A file that matches only
// by its title is shown by its opening.
func (s *scorer) best(n int) []scored {
	top := topScores{limit: n}
	for at, file := range s.files {
		title, passages := s.byPassage[s.starts[at]], s.byPassage[s.starts[at]+1:s.starts[at+1]]
		best := slices.Index(passages, slices.Max(passages))
		passages[best] = max(passages[best], title) + float32(s.byFile[at])
		for i, score := range passages {
			top.offer(scored{address{file.ID, int32(i)}, float64(score)})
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
