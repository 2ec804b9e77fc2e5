package check

import "slices"

// party is a name that both the claim and a sentence have, once each.
type party struct{ claim, source nameSpan }

func (m *match) parties(k *link) []party {
	var parties []party
	for _, name := range m.names() {
		for i := name.to - 1; i >= name.from; i-- {
			if len(k.places[i]) == 1 && m.count(&m.tokens[i]) == 1 {
				from, to := k.nameRange(k.places[i][0])
				parties = append(parties, party{name, nameSpan{from, to}})
				break
			}
		}
	}
	return parties
}

func (s *sentence) count(t *token) (n int) {
	for i := range s.tokens {
		if t.same(&s.tokens[i]) {
			n++
		}
	}
	return n
}

// checkRoles fails a claim in which two names have changed parts: who bought whom.
func (m *match) checkRoles() *objection {
	if len(m.support) == 0 {
		return nil
	}
	k := m.support[0]
	parties := m.parties(k)
	for n, a := range parties {
		for _, b := range parties[n+1:] {
			if a.source == b.source || m.listed(a.claim.to-1, b.claim.from) && m.at(a.claim.to).has(coordinator) {
				continue
			}
			if m.changedNeighbours(k, a, b) || m.changedVoice(k, a, b) {
				return exchanged(k, m.wholeName(a.claim.from), m.wholeName(b.claim.from))
			}
		}
	}
	return nil
}

// changedNeighbours reports whether each name stands among the words that the source puts around the other.
func (m *match) changedNeighbours(k *link, a, b party) bool {
	if a.source.from < b.source.from || k.listed(b.source.to-1, a.source.from) || m.mutual(a, b) {
		return false
	}
	shared := func(claim, source nameSpan) int {
		return m.sharedNeighbours(claim.from, claim.to, k.sentence, source.from, source.to)
	}
	aAsB, bAsA := shared(a.claim, b.source), shared(b.claim, a.source)
	return aAsB > 0 && bAsA > 0 && aAsB+bAsA > shared(a.claim, a.source)+shared(b.claim, b.source)+1
}

// mutual reports whether the words between two names hold both ways, as "married" does.
func (m *match) mutual(a, b party) bool {
	return slices.ContainsFunc(m.tokens[a.claim.to:b.claim.from], func(t token) bool {
		return slices.Contains([]string{"marri", "met", "meets", "merge", "borde", "partn", "colla", "tied", "drew"}, firstRunes(t.fold, rootLetters))
	})
}

// changedVoice compares who does what to whom across the active and the passive.
func (m *match) changedVoice(k *link, a, b party) bool {
	if m.mutual(a, b) || m.tokens[a.claim.from].clause != m.tokens[b.claim.from].clause {
		return false
	}
	reversed := a.source.from > b.source.from
	first, second := a.source, b.source
	if reversed {
		first, second = second, first
	}
	for i := a.claim.to; i < b.claim.from; i++ {
		if m.tokens[i].name || m.tokens[i].figure != nil || len(k.places[i]) != 1 {
			continue
		}
		j := k.places[i][0]
		if j < first.to || j >= second.from {
			continue
		}
		claimed, given := m.voice(a.claim, i, b.claim), k.voice(first, j, second)
		if claimed != "" && given != "" && (claimed == given) == reversed && (claimed == given || claimed == "by" && given == "active" || claimed == "active" && given == "by") {
			return true
		}
	}
	return false
}

// voice says how the word at i joins two names: "active", the one preposition
// that leads to the second name, or "" if it is unclear.
func (s *sentence) voice(first nameSpan, i int, second nameSpan) string {
	if written := s.written(first.to - 1); len(written) > 2 && written[len(written)-1] == 's' && !isLetters(written[len(written)-2:]) {
		return "" // a possessive
	}
	if s.tokens[first.from].clause != s.tokens[i].clause || slices.ContainsFunc(s.tokens[first.to:i], func(t token) bool { return t.name }) {
		return ""
	}
	last := second.from - 1
	for last > i && isArticle(&s.tokens[last]) {
		last--
	}
	switch {
	case last == i:
		return "active"
	case s.tokens[last].has(stop) && s.tokens[last].clause == s.tokens[i].clause && (last == i+1 || s.tokens[last].fold == "by" || s.tokens[last].fold == "than"):
		return s.tokens[last].fold
	}
	return ""
}
