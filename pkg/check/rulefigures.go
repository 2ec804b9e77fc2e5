package check

import (
	"cmp"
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
	rival := m.rivalOf(i, equal.link)
	if t.figure.weak {
		if equal.link == nil && rival.link != nil && t.figure.bound == "" && m.sharedNeighbours(i, i+1, rival.sentence, rival.index, rival.index+1) >= 2 {
			return m.differs(i, rival)
		}
		return nil
	}
	if equal.link != nil && rival.affinity > equal.affinity+clearLead && m.belongsElsewhere(i, equal, rival) {
		return m.differs(i, rival)
	}
	if equal.link != nil && (equal.affinity >= anchored || slices.Contains(m.support[:1], equal.link) || t.figure.isDate() && isDateline(equal.sentence)) {
		m.rely(equal.link)
		return cmp.Or(m.checkSubject(i, equal), m.checkPeriod(i, equal), m.checkDetail(i, equal))
	}
	if t.figure.isDate() && m.dated(t.figure) && rival.link != m.support[0] {
		m.found[i] = 1
		return nil
	}
	switch {
	case rival.affinity >= anchored:
		return m.differs(i, rival)
	case equal.link != nil:
		return &objection{reason: fmt.Sprintf("the source has %s, but not about this", m.written(i)), near: equal.link}
	}
	// A number word or a month may be the translation of one that is not listed.
	return &objection{reason: "nothing found that gives " + m.written(i), firm: t.figure.digits != "" && t.figure.date.month == 0}
}

// rivalOf returns the other figure that the source gives for the same thing, if any.
func (m *match) rivalOf(i int, withEqual *link) place {
	t := &m.tokens[i]
	bearing := slices.DeleteFunc(slices.Clone(m.links), func(k *link) bool {
		return k != m.support[0] && m.share(k.direct, func(c int) bool { return c != i }) < 0.5
	})
	return m.bestPlace(i, bearing, func(k *link, j int) bool {
		other := &k.tokens[j]
		if other.figure == nil || t.same(other) && m.fits(i, k, j) {
			return false
		}
		alike := t.figure.sameKind(other.figure) || t.figure.value == other.figure.value && t.figure.value > 0
		return alike && (!k.claimed[j] || k == withEqual || t.same(other)) && (!other.figure.weak || t.figure.ordinal)
	})
}

func (m *match) differs(i int, rival place) *objection {
	o := saysOtherwise(rival.link, rival.written(rival.index), m.written(i))
	o.firm, o.figure, o.rival = true, &m.tokens[i], rival.token()
	return o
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
		if !unsigned.contains(meansBelowZero) {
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

// belongsElsewhere reports whether the clause of an equal figure speaks of
// something that the claim does not, and has no better right than the rival's.
func (m *match) belongsElsewhere(i int, equal, rival place) bool {
	if equal.respective() {
		return false
	}
	clause, foreign := equal.clauseOf(equal.index), false
	for j := clause.from; j < clause.to; j++ {
		other := &equal.tokens[j]
		if j == equal.index || !other.content() || other.opposed && !other.name {
			continue
		}
		claimed := false
		for c := range m.tokens {
			claimed = claimed || slices.Contains(equal.places[c], j) && m.tie(i, c) >= 0.6
		}
		if claimed && other.name && rival.link == equal.link && !rival.anyIn(rival.clauseOf(rival.index), other.same) {
			return false
		}
		foreign = foreign || !claimed
	}
	return foreign
}

// respective reports whether a sentence pairs its lists by their order, which clauses do not show.
func (s *sentence) respective() bool {
	return s.contains(func(t *token) bool { return t.fold == "respectively" })
}

func isQuantity(t *token) bool { return t.figure != nil && !t.figure.isDate() && !t.figure.weak }

func isDated(t *token) bool { return t.figure != nil && t.figure.isDate() }

// checkSubject fails a figure when the source's sentence gives the claim's
// subject a figure of its own, in another clause.
func (m *match) checkSubject(i int, equal place) *objection {
	clause := m.clauseOf(i)
	subject := clause.from + slices.IndexFunc(m.tokens[clause.from:i], func(t token) bool { return t.content() && t.figure == nil })
	if !isQuantity(&m.tokens[i]) || !clause.has(subject) || len(equal.places[subject]) != 1 || m.tokens[subject].opposed && !m.tokens[subject].name || m.tokens[subject].han || equal.respective() {
		return nil
	}
	j, own := equal.places[subject][0], equal.clauseOf(equal.index)
	unclaimed := func(part span, test func(*token) bool) int {
		for at := part.from; at < part.to; at++ {
			if !equal.claimed[at] && test(&equal.tokens[at]) {
				return at
			}
		}
		return -1
	}
	other := unclaimed(equal.clauseOf(j), isQuantity)
	if own.has(j) || other < 0 || equal.line.about().holds(&m.tokens[subject]) > 0 && !m.tokens[subject].name {
		return nil
	}
	// A later clause takes its subject from an earlier one, unless it has its own.
	contrasts := slices.Contains([]string{"while", "whereas", "versus", "vs"}, equal.tokens[own.from].fold)
	ownSubject := unclaimed(span{own.from, equal.index}, func(t *token) bool { return t.name || contrasts && t.content() })
	if j > equal.index {
		ownSubject = unclaimed(span{0, equal.index}, func(t *token) bool { return t.content() && t.figure == nil && !t.opposed })
	}
	if ownSubject < 0 {
		return nil
	}
	o := saysOtherwise(equal.link, equal.written(other)+" of "+quote(equal.written(j)), m.written(i))
	o.firm = true
	return o
}

// checkPeriod fails a figure that the source puts at another date than the claim does.
func (m *match) checkPeriod(i int, equal place) *objection {
	clause := m.clauseOf(i)
	if m.countIn(m.whole(), isDated) == 1 && m.countIn(m.whole(), isQuantity) == 1 {
		clause = m.whole()
	}
	own := equal.clauseOf(equal.index)
	if !isQuantity(&m.tokens[i]) || m.countIn(clause, isDated) != 1 || equal.countIn(own, isDated) != 1 || equal.respective() {
		return nil
	}
	c := clause.from + slices.IndexFunc(m.tokens[clause.from:], func(t token) bool { return isDated(&t) })
	j := own.from + slices.IndexFunc(equal.tokens[own.from:], func(t token) bool { return isDated(&t) })
	comparison := slices.Contains([]string{"than", "since", "from", "over", "with", "on"}, equal.at(j-1).fold)
	if len(equal.places[c]) == 0 || comparison || m.tokens[c].same(&equal.tokens[j]) || !rivals(&m.tokens[c], &equal.tokens[j]) ||
		!equal.anyIn(equal.clauseOf(equal.places[c][0]), equal.token().figure.rivalledBy) {
		return nil
	}
	o := saysOtherwise(equal.link, m.written(i)+" for "+equal.written(j), "for "+m.written(c))
	o.firm = true
	return o
}

func (f *figure) rivalledBy(t *token) bool {
	return t.figure != nil && t.figure != f && f.sameKind(t.figure)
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
	before := s.at(i - 1)
	switch {
	case isTrend(before) && s.tokens[i].figure.unit.name == "percent" && before.clause == s.tokens[i].clause:
		return "by"
	case before.figure != nil || before.fold != "by" && before.fold != "to" && before.fold != "from" || before.fold == "by" && !s.contains(isTrend):
		return ""
	case before.fold == "to" && (s.at(i-2).fold == "compared" || s.at(i-2).fold == "amounted" || s.at(i-3).fold != "from" && s.at(i-2).figure != nil && s.tokens[i].figure.sameKind(s.at(i-2).figure)):
		return ""
	}
	return before.fold
}

// isDateline reports whether a line is little more than a date.
func isDateline(s *sentence) bool {
	return len(s.tokens) <= 12 && s.contains(func(t *token) bool { return t.figure != nil && t.figure.date.day != 0 })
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
