package text

import "math"

// Index scores a fixed list of documents against queries, with BM25. It is
// safe for concurrent use.
type Index struct {
	ids      map[string]int32
	postings [][]posting // by term id
	lengths  []int32
	average  float64
}

type posting struct{ doc, count int32 }

// NewIndex indexes docs.
func NewIndex(docs []string) *Index {
	index := &Index{ids: map[string]int32{}, lengths: make([]int32, len(docs))}
	total := 0
	for i, doc := range docs {
		scan(doc, func(word string) {
			if term := cachedTerm(word); term != "" {
				index.add(int32(i), term)
				total++
			}
		})
	}
	index.average = float64(max(total, 1)) / float64(max(len(docs), 1))
	return index
}

func (x *Index) add(doc int32, term string) {
	id, known := x.ids[term]
	if !known {
		id = int32(len(x.postings))
		x.ids[term] = id
		x.postings = append(x.postings, nil)
	}
	x.lengths[doc]++
	if list := x.postings[id]; len(list) > 0 && list[len(list)-1].doc == doc {
		list[len(list)-1].count++
	} else {
		x.postings[id] = append(list, posting{doc, 1})
	}
}

// Scores returns each document's score; zero means that it shares no term with query.
func (x *Index) Scores(query string) []float64 {
	const k1, b = 0.9, 0.4
	scores := make([]float64, len(x.lengths))
	seen := map[string]bool{}
	for _, term := range Terms(query) {
		id, known := x.ids[term]
		if !known || seen[term] {
			continue
		}
		seen[term] = true
		n := float64(len(x.postings[id]))
		idf := math.Log(1 + (float64(len(scores))-n+0.5)/(n+0.5))
		for _, p := range x.postings[id] {
			count := float64(p.count)
			scores[p.doc] += idf * count * (k1 + 1) / (count + k1*(1-b+b*float64(x.lengths[p.doc])/x.average))
		}
	}
	return scores
}
