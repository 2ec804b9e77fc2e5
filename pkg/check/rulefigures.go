package check

import (
	"fmt"
	"slices"
	"strconv"
)

// place is a token of a source's sentence, and its affinity to one of the claim.
type place struct {
	*link
	index    int
	affinity float64
}

func (p place) token() *token { return &p.tokens[p.index] }

const (
	// anchored is the affinity of a token that shares about one word with the claim's.
	anchored = 0.55
	// clearLead is how far a rival must be ahead: one word in its clause and not the other's.
	clearLead = 0.35
)

// bestPlace returns the accepted token that is most about the same things as the claim's token i.
func (m *match) bestPlace(i int, links []*link, accept func(k *link, j int) bool) place {
	var best place
	for _, k := range links {
		for j := range k.tokens {
			if accept(k, j) {
				if affinity := m.affinity(i, k, j); best.link == nil || affinity > best.affinity {
					best = place{k, j, affinity}
				}
			}
		}
	}
	return best
}

// checkFigures wants each figure in the source, said of the same thing.
func (m *match) checkFigures() *objection {
	var first *objection
	for i := range m.tokens {
		if m.tokens[i].figure == nil || m.given[i] {
			continue
		}
		if o := m.checkFigure(i); o != nil && (first == nil || o.firm && !first.firm) {
			first = o
		}
	}
	return first
}

func (m *match) checkFigure(i int) *objection {
	t := &m.tokens[i]
	equal := m.bestPlace(i, m.links, func(k *link, j int) bool { return t.same(&k.tokens[j]) && m.fits(i, k, j) })
	rival := m.bestPlace(i, m.links, func(k *link, j int) bool {
		other := &k.tokens[j]
		if other.figure == nil || t.same(other) && m.fits(i, k, j) {
			return false
		}
		alike := t.figure.sameKind(other.figure) || t.figure.value == other.figure.value && t.figure.value > 0
		return alike && (!k.claimed[j] || k == equal.link || t.same(other)) && (!other.figure.weak || t.figure.ordinal)
	})
	if t.figure.weak {
		if equal.link == nil && rival.link != nil && m.sharedNeighbours(i, i+1, rival.sentence, rival.index, rival.index+1) >= 2 {
			return m.differs(i, rival)
		}
		return nil
	}
	if equal.link != nil && rival.affinity > equal.affinity+clearLead && m.hasOwnSubject(i, equal) && !m.mainRoot("respe", equal) {
		return m.differs(i, rival)
	}
	if equal.link != nil && (equal.affinity >= anchored || m.alone(i) || t.figure.isDate() && isDateline(equal.sentence)) {
		m.rely(equal.link)
		return m.checkDetail(i, equal)
	}
	if t.figure.isDate() && m.dated(t.figure) && !slices.Contains(m.support[:min(1, len(m.support))], rival.link) {
		m.found[i] = 1
		return nil
	}
	switch {
	case rival.affinity >= 2*anchored || rival.link != nil && len(m.links) == 1 && rival.affinity >= anchored:
		return m.differs(i, rival)
	case equal.link != nil:
		return &objection{reason: fmt.Sprintf("the source has %s, but not about this", m.written(i)), near: equal.link}
	}
	// A number word may be the translation of one that is not listed.
	return &objection{reason: "nothing found that gives " + m.written(i), firm: t.figure.digits != "" && t.figure.date.month == 0}
}

func (m *match) differs(i int, rival place) *objection {
	o := saysOtherwise(rival.link, rival.written(rival.index), m.written(i))
	o.firm, o.figure, o.rival = true, &m.tokens[i], rival.token()
	return o
}

// alone reports whether the figure is all that the claim says.
func (m *match) alone(i int) bool {
	for c, weight := range m.weights {
		if c != i && weight > 0 && !m.optional[c] {
			return false
		}
	}
	return true
}

func (m *match) mainRoot(root string, p place) bool {
	return p.any(func(t *token) bool { return firstRunes(t.fold, len(root)) == root })
}

// fits rules out an equal number that has another sign, counts something else,
// or falls in another year.
func (m *match) fits(i int, k *link, j int) bool {
	claimed, given := m.tokens[i].figure, k.tokens[j].figure
	if claimed.negative != given.negative {
		unsigned := m.sentence
		if claimed.negative {
			unsigned = k.sentence
		}
		if !unsigned.any(meansBelowZero) {
			return false
		}
	}
	if claimed.unit.name != "" && given.unit.name == "" && given.other == nil {
		next := k.at(j + 1)
		return next.clause != k.tokens[j].clause || !next.content() || next.figure != nil || k.claimed[j+1]
	}
	return true
}

func meansBelowZero(t *token) bool {
	return slices.Contains(t.senses, falling) || slices.Contains([]string{"minus", "negative", "loss", "lost", "deficit", "below"}, t.fold)
}

// hasOwnSubject reports whether the clause of an equal figure speaks of
// something that the claim's clause does not.
func (m *match) hasOwnSubject(i int, equal place) bool {
	clause := equal.token().clause
	for j := range equal.tokens {
		other := &equal.tokens[j]
		if j == equal.index || other.clause != clause || !other.content() || other.opposed && !other.name {
			continue
		}
		if !m.any(func(t *token) bool { return t.clause == m.tokens[i].clause && t.likeness(other) > 0 }) {
			return true
		}
	}
	return false
}

// checkDetail compares what stands around two equal figures.
func (m *match) checkDetail(i int, equal place) *objection {
	claimed, given := m.tokens[i].figure, equal.token().figure
	if year := claimed.date.year; year != 0 && claimed.date.month != 0 && given.date.year == 0 && !m.yearOnPage(year) {
		return &objection{reason: "nothing found that gives the year " + strconv.Itoa(year), near: equal.link}
	}
	// "Rose by 5%", "rose to 5%" and "rose from 5%" are three things.
	lead, givenLead := changeWord(m.sentence, i), changeWord(equal.sentence, equal.index)
	if lead != "" && givenLead != "" && lead != givenLead && !claimed.isDate() {
		o := saysOtherwise(equal.link, quote(givenLead+" "+equal.written(equal.index)), quote(lead+" "+m.written(i)))
		o.firm = true
		return o
	}
	return nil
}

// changeWord returns "by", "to" or "from" for a figure in a sentence about a rise or a fall.
func changeWord(s *sentence, i int) string {
	changes := func(t *token) bool {
		return t.figure == nil && (slices.Contains(t.senses, rising) || slices.Contains(t.senses, falling))
	}
	before := s.at(i - 1)
	switch {
	case changes(before) && s.tokens[i].figure.unit.name == "percent" && before.clause == s.tokens[i].clause:
		return "by"
	case before.figure != nil || before.fold != "by" && before.fold != "to" && before.fold != "from" || !s.any(changes):
		return ""
	case before.fold == "to" && (s.at(i-2).fold == "compared" || s.at(i-2).fold == "amounted" || s.at(i-2).figure != nil && s.at(i-3).fold == "by" && s.tokens[i].figure.sameKind(s.at(i-2).figure)):
		return ""
	}
	return before.fold
}

// isDateline reports whether a line is little more than a date.
func isDateline(s *sentence) bool {
	return len(s.tokens) <= 8 && s.any(func(t *token) bool { return t.figure != nil && t.figure.date.day != 0 })
}

// dated reports whether a date stands in the title, heading or date of the
// support, or in the sentence before it.
func (m *match) dated(f *figure) bool {
	t := &token{word: noToken.word, figure: f}
	return slices.ContainsFunc(m.support, func(k *link) bool {
		before := k.line.neighbour(-1)
		return k.line.about().holds(t) > 0 || before != nil && before.sentence().holds(t) > 0
	})
}

func (m *match) yearOnPage(year int) bool {
	f := &figure{date: date{year: year}}
	return m.dated(f) || slices.ContainsFunc(m.links, func(k *link) bool { return k.holds(&token{word: noToken.word, figure: f}) > 0 })
}
