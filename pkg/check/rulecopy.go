package check

import (
	"fmt"
	"slices"
)

// edit is a stretch where a claim and a sentence differ: the claim's tokens
// from and to stand in the place of the source's.
type edit struct{ from, to, sourceFrom, sourceTo int }

// identical is stricter than same: it takes no rounding for equal.
func identical(a, b *token) bool {
	if a.figure != nil && b.figure != nil {
		return a.same(b) && b.same(a)
	}
	return a.same(b)
}

// edits aligns two sentences by their longest common subsequence.
func edits(claim, source []token) (list []edit, common int) {
	width := len(source) + 1
	lengths := make([]int16, (len(claim)+1)*width)
	for i := len(claim) - 1; i >= 0; i-- {
		for j := len(source) - 1; j >= 0; j-- {
			if identical(&claim[i], &source[j]) {
				lengths[i*width+j] = lengths[(i+1)*width+j+1] + 1
			} else {
				lengths[i*width+j] = max(lengths[(i+1)*width+j], lengths[i*width+j+1])
			}
		}
	}
	var open edit
	for i, j := 0, 0; ; {
		done := i == len(claim) || j == len(source)
		switch {
		case done:
			i, j = len(claim), len(source)
			fallthrough
		case identical(&claim[i], &source[j]):
			if open.to, open.sourceTo = i, j; open.from < i || open.sourceFrom < j {
				list = append(list, open)
			}
			if done {
				return list, int(lengths[0])
			}
			i, j = i+1, j+1
			open = edit{from: i, sourceFrom: j}
		case lengths[(i+1)*width+j] >= lengths[i*width+j+1]:
			i++
		default:
			j++
		}
	}
}

// checkCopy looks closely at a claim that is nearly a sentence of the source.
// Where all else is the same, each difference stands out, in any language.
func (m *match) checkCopy() *objection {
	if len(m.support) == 0 || len(m.support[0].tokens) > 4*maxTokens {
		return nil
	}
	k := m.support[0]
	if o := m.checkExchange(k); o != nil {
		return o
	}
	list, common := edits(m.tokens, k.tokens)
	if common < 2 || 3*common < 2*len(m.tokens) {
		return nil
	}
	// What the claim leaves off at either end is no change to it.
	list = slices.DeleteFunc(list, func(e edit) bool {
		return e.from == e.to && (e.from == 0 || e.to == len(m.tokens)) && e.sourceTo-e.sourceFrom > 1
	})
	for _, e := range list {
		if o := m.checkEdit(k, e, len(list) == 1); o != nil {
			return o
		}
	}
	return nil
}

func (m *match) checkEdit(k *link, e edit, only bool) *objection {
	claimed, given := m.tokens[e.from:e.to], k.tokens[e.sourceFrom:e.sourceTo]
	claimedWords, givenWords := contentOf(claimed), contentOf(given)
	negators := func(tokens []token) int {
		return len(slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return !t.has(negator) }))
	}
	if difference := negators(m.tokens) - negators(k.tokens); len(claimedWords)+len(givenWords) == 0 && negators(claimed) != negators(given) && difference != 0 {
		if negators(claimed) > 0 {
			return &objection{reason: "the source does not say " + quote(m.excerpt(e.from)), contrary: true, firm: only, near: k}
		}
		return &objection{reason: "the source says the opposite: " + quote(k.excerpt(e.sourceFrom)), contrary: true, firm: only, near: k}
	}
	if len(claimed) == 0 || len(given) == 0 || !only {
		return nil
	}
	otherwise := saysOtherwise(k, quote(k.writtenRange(e.sourceFrom, e.sourceTo)), quote(m.writtenRange(e.from, e.to)))
	if len(claimed) == 1 && len(given) == 1 {
		a, b := &claimed[0], &given[0]
		switch {
		case a.figure != nil && b.figure != nil && !a.same(b) && !m.given[e.from]:
			return m.differs(e.from, place{link: k, index: e.sourceFrom})
		case a.figure == nil && b.figure == nil && a.oppositeOf(b.word):
			otherwise.firm = true
			return otherwise
		case b.fold == "will" && slices.Contains([]string{"has", "have", "was", "did"}, a.fold):
			return otherwise
		}
	}
	short := func(tokens []token) bool {
		return len(tokens) > 0 && (len(tokens) <= 1 || len(tokens) <= 6 && tokens[0].han || len(tokens) <= 3 && !slices.ContainsFunc(tokens, func(t token) bool { return !t.name && t.fold[0] < 0x80 }))
	}
	if !short(claimedWords) || !short(givenWords) || slices.ContainsFunc(givenWords, func(t token) bool { return t.has(speaker) }) {
		return nil
	}
	for i := e.from; i < e.to; i++ {
		related := slices.ContainsFunc(k.places[i], func(j int) bool { return j >= e.sourceFrom && j < e.sourceTo })
		if t := &m.tokens[i]; t.content() && !related && !m.given[i] && !m.optional[i] && !(t.name && !givenWords[0].name && m.found[i] > 0) {
			if !t.name || !givenWords[0].name {
				// It may be a synonym that the lists lack, so a judge may still pass it.
				otherwise.reason = fmt.Sprintf("the source has %s where this has %s", quote(k.writtenRange(e.sourceFrom, e.sourceTo)), quote(m.writtenRange(e.from, e.to)))
			}
			return otherwise
		}
	}
	return nil
}

func contentOf(tokens []token) []token {
	return slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return !t.content() })
}

// checkExchange finds a copy in which two stretches have changed places.
func (m *match) checkExchange(k *link) *objection {
	claim, source := m.tokens, k.tokens
	if len(claim) != len(source) {
		return nil
	}
	from, to := 0, len(claim)
	for from < to && identical(&claim[from], &source[from]) {
		from++
	}
	for from < to && identical(&claim[to-1], &source[to-1]) {
		to--
	}
	equal := func(a, b []token) bool {
		return slices.EqualFunc(a, b, func(a, b token) bool { return identical(&a, &b) })
	}
	const longest = 8
	// The source reads A middle B, and the claim B middle A.
	for a := 1; a <= longest; a++ {
		for b := 1; b <= longest && a+b < to-from; b++ {
			middle := source[from+a : to-b]
			if !equal(claim[from:from+b], source[to-b:to]) || !equal(claim[to-a:to], source[from:from+a]) || !equal(claim[from+b:to-a], middle) {
				continue
			}
			if k.listed(from+a-1, to-b) || len(contentOf(source[from:from+a])) == 0 || source[from].has(stop) && source[from].fold != "the" && !source[from].han {
				return nil
			}
			return exchanged(k, k.writtenRange(from, from+a), k.writtenRange(to-b, to))
		}
	}
	return nil
}

func exchanged(k *link, a, b string) *objection {
	return &objection{reason: fmt.Sprintf("the source has %s and %s the other way round", quote(a), quote(b)), contrary: true, near: k}
}

// listed reports whether the tokens at i and j are items of one list, or
// equals of another kind, so that their order says nothing.
func (s *sentence) listed(i, j int) bool {
	words, previous := 0, i
	for at := i + 1; at <= j; at++ {
		t := &s.tokens[at]
		if t.clause != s.tokens[previous].clause || t.has(coordinator) {
			words = 0
		}
		// The items between are each a name or a single word.
		if previous = at; at < j && !t.has(coordinator) && !isArticle(t) {
			if !t.name && (words > 0 || t.has(stop) || t.clause == s.tokens[i].clause || s.tokens[at+1].clause == t.clause) {
				return false
			}
			words++
		}
	}
	return s.any(func(t *token) bool { return t.has(coordinator) }) || j == i+1
}

func isArticle(t *token) bool { return t.fold == "the" || t.fold == "a" || t.fold == "an" }
