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
	term string
	docs []int32 // once for each occurrence
}

// NewIndex indexes docs.
func NewIndex(docs []string) *Index {
	index := &Index{ids: map[string]int32{}, lengths: make([]int32, len(docs))}
	bytes := 0
	for _, doc := range docs {
		bytes += len(doc)
	}
	// Most words have been seen before, and then cost this one lookup.
	const stopWord = -1
	written := make(map[string]int32, min(bytes/40, 1<<14))
	found := make([]occurrence, 0, bytes/8)
	for i, doc := range docs {
		scan(doc, func(word string) {
			id, seen := written[word]
			if !seen {
				id = stopWord
				if term := cachedTerm(word); term != "" {
					id = index.idOf(term)
				}
				written[word] = id
			}
			if id != stopWord {
				found = append(found, occurrence{id, int32(i)})
				index.lengths[i]++
			}
		})
	}
	index.invert(found)
	index.average = float64(max(len(found), 1)) / float64(max(len(docs), 1))
	return index
}

type occurrence struct{ id, doc int32 }

func (x *Index) idOf(term string) int32 {
	id, known := x.ids[term]
	if !known {
		id = int32(len(x.entries))
		x.ids[term] = id
		x.entries = append(x.entries, indexEntry{term: term})
	}
	return id
}

// invert sorts the occurrences by term, into one array that all entries share.
func (x *Index) invert(found []occurrence) {
	counts := make([]int32, len(x.entries))
	for _, o := range found {
		counts[o.id]++
	}
	docs := make([]int32, len(found))
	for id, count := range counts {
		x.entries[id].docs, docs = docs[:0:count], docs[count:]
	}
	for _, o := range found {
		x.entries[o.id].docs = append(x.entries[o.id].docs, o.doc)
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
		for _, doc := range entry.docs {
			match.Counts[doc] += worth
		}
	}
	id, known := x.ids[keyword.Term]
	if known {
		count(x.entries[id], 1)
	}
	if keyword.Kind >= Everyday && !strings.ContainsFunc(keyword.Term, unicode.IsDigit) {
		worth := float32(0.3)
		if !known {
			worth = 0.7
		}
		for _, entry := range x.entries {
			if entry.term != keyword.Term && keyword.hasForm(entry.term, !known) {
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

// hasForm reports whether another term may be a form of the keyword.
func (k Keyword) hasForm(term string, loosely bool) bool {
	switch k.Kind {
	case Everyday: // the stemmer knows these, all but "partner" in "partnership"
		return len(k.Term) >= 6 && strings.HasPrefix(term, k.Term)
	case Name: // "Globex" is no form of "global"
		return alike(k.Term, term, loosely) && !commonStems()[term]
	}
	return alike(k.Term, term, loosely)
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
