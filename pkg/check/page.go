package check

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"opco/pkg/evidence"
	"opco/pkg/report"
	"opco/pkg/text"
)

// page is what one citation leads to, a passage or a whole document, indexed
// once however many claims cite it.
type page struct {
	words    *vocabulary
	passages []evidence.Passage
	lines    []line
	// postings holds key<<32 | line, sorted. A key is a root or a sense.
	postings []uint64
	plain    string // see wording
}

// line is a sentence of a page. It is read into tokens only if a claim needs it.
type line struct {
	page          *page
	number        int32
	passage       int32
	start, end    int32
	read, context *sentence
}

func newPage(words *vocabulary, passages []evidence.Passage) *page {
	p := &page{words: words, passages: passages}
	for i, passage := range passages {
		spans := []text.Span{{End: len(passage.Text)}}
		if passage.Form != evidence.Table || strings.Contains(passage.Text, "\n") {
			spans = sentencesOf(passage)
		}
		for _, span := range spans {
			p.lines = append(p.lines, line{page: p, number: int32(len(p.lines)), passage: int32(i), start: int32(span.Start), end: int32(span.End)})
		}
	}
	if !p.short() {
		p.index()
	}
	return p
}

// short reports whether every sentence is read closely, so that no index is needed.
func (p *page) short() bool { return len(p.lines) <= 2*shortlist }

func (p *page) index() {
	words := p.words
	postings := words.postings[:0]
	for number := range p.lines {
		words.scratch = words.atoms(words.scratch[:0], p.lines[number].text())
		for _, a := range words.scratch {
			if !a.is(stop) {
				a.eachKey(func(key uint64) { postings = append(postings, key|uint64(number)) })
			}
		}
	}
	slices.Sort(postings)
	p.postings, words.postings = slices.Clone(slices.Compact(postings)), postings
}

// sentencesOf keeps a table's row whole, because its cells explain one another.
func sentencesOf(passage evidence.Passage) []text.Span {
	if passage.Form != evidence.Table {
		return text.Sentences(passage.Text)
	}
	var spans []text.Span
	at := 0
	for row := range strings.Lines(passage.Text) {
		spans = append(spans, text.Span{Start: at, End: at + len(strings.TrimRight(row, "\r\n"))})
		at += len(row)
	}
	return spans
}

func (w *word) eachKey(visit func(key uint64)) {
	visit(uint64(w.root) << 33)
	for _, s := range w.senses {
		// Opposites share a key: a sentence that says the reverse bears on a claim too.
		visit(uint64(s.line())<<33 | 1<<32)
	}
}

func (l *line) source() *evidence.Source { return l.page.passages[l.passage].Source }

func (l *line) text() string { return l.page.passages[l.passage].Text[l.start:l.end] }

func (l *line) sentence() *sentence {
	if l.read == nil {
		if passage, words := l.page.passages[l.passage], l.page.words; passage.Form == evidence.Table {
			l.read = words.readIn(l.text(), l.source().Text)
			l.read.joinHeaders()
			words.scaleByHeading(l.read, passage.Heading)
		} else {
			l.read = words.readOnce(l.text())
		}
	}
	return l.read
}

// joinHeaders makes one clause of a cell's header and its value, though the
// header has brackets: "Sales 2024 (in millions): 26".
func (row *sentence) joinHeaders() {
	var joined, previous int16
	for i := 1; i < len(row.tokens); i++ {
		t := &row.tokens[i]
		gap := row.text[min(row.tokens[i-1].end, t.start):t.start]
		cell, _, _ := strings.Cut(row.text[min(row.tokens[i-1].end, t.start):], ";")
		if !strings.Contains(gap, ";") && strings.Contains(cell, ":") {
			joined += t.clause - previous
		}
		previous = t.clause
		t.clause -= joined
	}
}

// scaleByHeading reads the rows under "Sales (in millions)" in millions too.
func (v *vocabulary) scaleByHeading(row *sentence, heading string) {
	reader := figureReader{text: heading, atoms: v.atoms(nil, heading)}
	if scale, _ := reader.headerMeasure(0, len(reader.atoms)); scale != 1 {
		for _, t := range row.tokens {
			if t.figure != nil && !t.figure.isDate() && t.figure.unit.name != "percent" {
				t.figure.measureAs(scale, phrase{})
			}
		}
	}
}

// neighbour returns the sentence at a distance in the same source, or nil.
func (l *line) neighbour(distance int) *line {
	at := int(l.number) + distance
	if at < 0 || at >= len(l.page.lines) {
		return nil
	}
	other := &l.page.lines[at]
	a, b := l.page.passages[min(l.passage, other.passage)], l.page.passages[max(l.passage, other.passage)]
	if other.passage != l.passage && (a.Source.Hash != b.Source.Hash || a.Source.URL != b.Source.URL || b.Start < a.End || b.Start > a.End+8) {
		return nil
	}
	return other
}

// about returns what is known of all sentences under the line's heading.
func (l *line) about() *sentence {
	if l.context != nil {
		return l.context
	}
	passage := l.page.passages[l.passage]
	source := passage.Source
	parts := append([]string{passage.Heading, source.Title, source.Date, source.Venue}, source.Authors...)
	if source.Origin == evidence.Web {
		parts = append(parts, source.Site())
	}
	l.context = l.page.words.readOnce(strings.Join(parts, "; "))
	return l.context
}

func (l *line) quotation() report.Quotation {
	return report.Quotation{Passage: l.page.passages[l.passage], Text: l.text()}
}

// holding returns the postings of one key.
func (p *page) holding(key uint64) []uint64 {
	from, _ := slices.BinarySearch(p.postings, key)
	length, _ := slices.BinarySearch(p.postings[from:], key+1<<32)
	return p.postings[from : from+length]
}

// shortlist is how many of a long page's best sentences are read closely.
const shortlist = 8

// candidates returns the sentences that may bear on a claim: the best overall,
// and with eachWord also the best that holds each of its words.
func (p *page) candidates(claim *sentence, eachWord bool) []*line {
	var found []*line
	if p.short() {
		for i := range p.lines {
			found = append(found, &p.lines[i])
		}
		return found
	}
	var hits [][]uint64
	scores := make([]float32, len(p.lines))
	seen := map[uint64]bool{}
	for _, a := range p.words.atoms(nil, claim.text) {
		share := float32(1)
		a.eachKey(func(key uint64) {
			if holding := p.holding(key); len(holding) > 0 && !seen[key] && !a.is(stop) {
				rarity := float32(math.Log(2 + float64(len(p.lines))/float64(len(holding))))
				for _, posting := range holding {
					scores[uint32(posting)] += share * rarity
				}
				if seen[key] = true; eachWord {
					hits = append(hits, holding)
				}
			}
			share = 0.4 // the first key is the word's own
		})
	}
	better := func(a, b uint32) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) }
	var chosen []uint32
	for i, score := range scores {
		if score > 0 && (len(chosen) < shortlist || score > scores[chosen[shortlist-1]]) {
			at, _ := slices.BinarySearchFunc(chosen, uint32(i), better)
			chosen = slices.Insert(chosen, at, uint32(i))
			chosen = chosen[:min(len(chosen), shortlist)]
		}
	}
	for _, holding := range hits {
		chosen = append(chosen, uint32(slices.MinFunc(holding, func(a, b uint64) int { return better(uint32(a), uint32(b)) })))
	}
	slices.Sort(chosen)
	for _, number := range slices.Compact(chosen) {
		found = append(found, &p.lines[number])
	}
	return found
}

// holdsWordsOf counts the claim's words that the index has for a line. It is a
// quick guess, made before the line is read into tokens.
func (l *line) holdsWordsOf(claim *sentence) (n int) {
	for i := range claim.tokens {
		held := false
		claim.tokens[i].eachKey(func(key uint64) {
			if !held && claim.tokens[i].content() {
				_, held = slices.BinarySearch(l.page.postings, key|uint64(l.number))
			}
		})
		if held {
			n++
		}
	}
	return n
}
