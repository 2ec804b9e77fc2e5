package check

import "slices"

// checkOpposites fails "rose" where the source says "fell" of the same thing.
func (m *match) checkOpposites() *objection {
	for i := range m.tokens {
		t := &m.tokens[i]
		if t.figure != nil && !t.figure.weak || !t.content() && !t.opposed || m.optional[i] || m.given[i] {
			continue
		}
		rival := m.bestPlace(i, m.support, func(k *link, j int) bool {
			other := &k.tokens[j]
			return (other.figure == nil || other.figure.weak) && t.oppositeOf(other.word)
		})
		if rival.link == nil || rival.affinity < m.fullAffinity(i)/2 && m.sharedNeighbours(i, i+1, rival.sentence, rival.index, rival.index+1) < 2 || m.negated(i) != rival.negated(rival.index) {
			continue
		}
		equal := m.bestPlace(i, m.support, func(k *link, j int) bool { return t.likeness(&k.tokens[j]) > 0 || t.synonymOf(k.tokens[j].word) })
		if m.anyIn(m.clauseOf(i), rival.token().same) {
			continue // "days per month"
		}
		if equal.link != nil && rival.affinity <= equal.affinity+clearLead || equal.link == nil && (rival.claimed[rival.index] || m.converse(i, rival)) {
			continue
		}
		return saysOtherwise(rival.link, quote(rival.written(rival.index)), quote(m.written(i)))
	}
	return nil
}

// negated reports whether a negation comes before the token at i in its clause.
func (s *sentence) negated(i int) bool {
	return slices.ContainsFunc(s.tokens[:i], func(t token) bool { return t.clause == s.tokens[i].clause && t.has(negator|denial) })
}

// converse knows that "A is larger than B" says what "B is smaller than A"
// does, and "A sold to B" what "B bought from A" does. A passive is no converse.
func (m *match) converse(i int, rival place) bool {
	var forwards, backwards bool
	for c := range m.tokens {
		if places := rival.places[c]; len(places) == 1 && c != i && m.tokens[c].figure == nil {
			forwards = forwards || c < i && places[0] > rival.index
			backwards = backwards || c > i && places[0] < rival.index
		}
	}
	linked := func(t *token) bool {
		return slices.Contains([]string{"than", "to", "from", "before", "after", "of"}, t.fold)
	}
	trend := isTrend(&m.tokens[i]) && !m.contains(func(t *token) bool { return t.fold == "than" })
	return forwards && backwards && !trend && m.at(i+1).fold != "by" && rival.at(rival.index+1).fold != "by" && (m.contains(linked) || rival.contains(linked))
}

// isTrend reports whether a token is a word for rising or falling.
func isTrend(t *token) bool {
	return t.figure == nil && (slices.Contains(t.senses, rising) || slices.Contains(t.senses, falling))
}
