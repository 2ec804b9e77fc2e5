package text

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Index scores a fixed list of documents against queries, with BM25. It is
// safe for concurrent use.
type Index struct {
	ids     map[string]int32
	entries []indexEntry // by id
	lengths []int32
	average float64
}

type indexEntry struct {
	term     string
	postings []posting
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
		id = int32(len(x.entries))
		x.ids[term] = id
		x.entries = append(x.entries, indexEntry{term: term})
	}
	x.lengths[doc]++
	if list := x.entries[id].postings; len(list) > 0 && list[len(list)-1].doc == doc {
		list[len(list)-1].count++
	} else {
		x.entries[id].postings = append(list, posting{doc, 1})
	}
}

// Scores returns each document's score for query. Zero means that the
// document has none of the query's terms, nor anything like one.
func (x *Index) Scores(query string) []float64 {
	scores := make([]float64, len(x.lengths))
	for _, keyword := range Keywords(query) {
		match := x.Match(keyword)
		for doc, count := range match.Counts {
			if count > 0 {
				scores[doc] += match.Weight * x.Saturate(doc, count)
			}
		}
	}
	return scores
}

// Match is where one keyword stands.
type Match struct {
	// Counts has an entry for each document. A word that is only like the
	// keyword counts as a fraction.
	Counts []float32
	// Weight is the keyword's inverse document frequency, lowered for framing.
	Weight float64
	// Forms maps the terms that matched to how much each counts.
	Forms map[string]float32
}

// Match finds a keyword, and the words like it.
func (x *Index) Match(keyword Keyword) Match {
	match := Match{Counts: make([]float32, len(x.lengths)), Forms: map[string]float32{}}
	count := func(entry indexEntry, worth float32) {
		match.Forms[entry.term] = worth
		for _, p := range entry.postings {
			match.Counts[p.doc] += worth * float32(p.count)
		}
	}
	id, known := x.ids[keyword.Term]
	if known {
		count(x.entries[id], 1)
	}
	if keyword.Kind >= Rare && !strings.ContainsFunc(keyword.Term, unicode.IsDigit) {
		worth := float32(0.3)
		if !known {
			worth = 0.7
		}
		for _, entry := range x.entries {
			if entry.term != keyword.Term && alike(keyword.Term, entry.term, !known) &&
				(keyword.Kind != Name || !commonStems()[entry.term]) { // "Globex" is no form of "global"
				count(entry, worth)
			}
		}
	}
	var holders float64
	for _, count := range match.Counts {
		holders += float64(min(count, 1))
	}
	match.Weight = math.Log(1 + (float64(len(x.lengths))-holders+0.5)/(holders+0.5))
	if keyword.Kind == Framing {
		match.Weight *= 0.4
	}
	return match
}

// Saturate is BM25's worth of finding a term count times in a document.
func (x *Index) Saturate(doc int, count float32) float64 {
	const k1, b = 0.9, 0.4
	return float64(count) * (k1 + 1) / (float64(count) + k1*(1-b+b*float64(x.lengths[doc])/x.average))
}

// alike reports whether two terms may be one word: with an ending or a prefix
// that the stemmer does not know, in a compound, or (if loosely) misspelt.
// This is what serves the languages that have no stemmer here.
func alike(a, b string, loosely bool) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) < 4 {
		return false
	}
	letters := utf8.RuneCountInString
	prefix := 0
	for prefix < len(a) && a[prefix] == b[prefix] {
		prefix++
	}
	if prefix >= 4 {
		if same := letters(strings.ToValidUTF8(a[:prefix], "")); same >= 4 && same >= letters(a)-2 && 3*same >= 2*letters(b) {
			return true
		}
	}
	if len(a) < 5 {
		return false
	}
	if strings.HasPrefix(b, a) || strings.HasSuffix(b, a) {
		// Arabic leaves out its vowels and joins its prepositions, so short stems say more.
		return letters(a) >= 5 || a[0]&0xfe == 0xd8 && letters(b) <= letters(a)+2
	}
	if !loosely || len(b)-len(a) > 2 || prefix < 2 {
		return false
	}
	suffix := 0
	for prefix+suffix < len(a) && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	return letters(a) >= 6 && len(b)-prefix-suffix <= 1
}
