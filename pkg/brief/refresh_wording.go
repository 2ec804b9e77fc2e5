package brief

import (
	"slices"
	"strings"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

// wording is a source's sentences, folded, so that their order, wrapping and
// typography do not count as changes.
type wording struct {
	sentences []string
	// joined is the folded sentences, and starts holds the offset of each in it.
	joined string
	starts map[int]bool
}

func folded(s string) string { return text.Line(text.Fold(s), 0) }

func newWording(source *evidence.Source) *wording {
	w := &wording{starts: map[int]bool{0: true}}
	var joined strings.Builder
	for _, span := range text.Sentences(source.Text) {
		sentence := source.Text[span.Start:span.End]
		w.sentences = append(w.sentences, sentence)
		joined.WriteString(folded(sentence) + " ")
		w.starts[joined.Len()] = true
	}
	w.joined = joined.String()
	return w
}

// has looks for each sentence of the quote. With whole, words added before or
// after one, such as "It is false that", make it another sentence.
func (w *wording) has(quote string, whole bool) bool {
	if w.hasRun(folded(quote), whole) {
		return true
	}
	spans := text.Sentences(quote)
	return len(spans) > 1 && !slices.ContainsFunc(spans, func(span text.Span) bool { return !w.hasRun(folded(quote[span.Start:span.End]), whole) })
}

func (w *wording) hasRun(words string, whole bool) bool {
	for from := 0; from < len(w.joined); {
		at := strings.Index(w.joined[from:], words)
		if at < 0 {
			break
		}
		if at += from; !whole || w.starts[at] && w.starts[at+len(words)+1] {
			return true
		}
		from = at + 1
	}
	return false
}

// minLikeness is the share of their terms that two sentences have in common
// when one is a new version of the other.
const minLikeness = 0.5

// closest returns what stands in the quote's place now, or "". A sentence that
// was already there before is a neighbour, not a new version.
func (w *wording) closest(quote string, before *wording) string {
	var found []string
	for _, span := range text.Sentences(quote) {
		old := quote[span.Start:span.End]
		if w.hasRun(folded(old), true) {
			found = append(found, old)
			continue
		}
		terms, best, most := text.Terms(old), "", minLikeness
		for _, sentence := range w.sentences {
			if score := likeness(terms, text.Terms(sentence)); score >= most && (before == nil || !before.hasRun(folded(sentence), true)) {
				best, most = sentence, score
			}
		}
		if best != "" {
			found = append(found, best)
		}
	}
	return text.Line(strings.Join(slices.Compact(found), " "), 0)
}

// likeness leaves out figures, which are what most often changes, and lets a
// sentence grow by a clause.
func likeness(old, now []string) float64 {
	isFigure := func(term string) bool { return term[0] >= '0' && term[0] <= '9' }
	old, now = slices.DeleteFunc(slices.Clone(old), isFigure), slices.DeleteFunc(now, isFigure)
	shared := 0
	for _, term := range old {
		if slices.Contains(now, term) {
			shared++
		}
	}
	if shared == 0 {
		return 0
	}
	return 4 * float64(shared) / float64(3*len(old)+len(now))
}
