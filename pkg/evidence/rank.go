package evidence

import (
	"cmp"
	"slices"

	"opco/pkg/text"
)

// Ranking holds the passages that bear on a query, best first.
type Ranking struct {
	Query    string
	Passages []Passage
}

// Rank orders candidates for each query by the words that they, their headings
// and their titles share with it. It returns one ranking for each query.
func Rank(queries []string, candidates []Passage) []Ranking {
	docs := make([]string, len(candidates))
	for i, passage := range candidates {
		docs[i] = passage.Source.Title + "\n" + passage.Heading + "\n" + passage.Text
	}
	index := text.NewIndex(docs)
	rankings := make([]Ranking, len(queries))
	for q, query := range queries {
		scores := index.Scores(query)
		var order []int
		for i, score := range scores {
			if score > 0 {
				order = append(order, i)
			}
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
		rankings[q].Query = query
		for _, i := range order {
			rankings[q].Passages = append(rankings[q].Passages, candidates[i])
		}
	}
	return rankings
}
