package check

import (
	"slices"
	"strings"
)

// nameSpan is the tokens of one whole name.
type nameSpan struct{ from, to int }

func (s *sentence) names() []nameSpan {
	var spans []nameSpan
	for i := 0; i < len(s.tokens); i++ {
		if s.tokens[i].name {
			from, to := s.nameRange(i)
			spans, i = append(spans, nameSpan{from, to}), to-1
		}
	}
	return spans
}

// spelledBy returns the tokens whose initials are the acronym, or an empty span.
func (s *sentence) spelledBy(acronym *token) nameSpan {
	if !acronym.coded || len(acronym.fold) > 6 || acronym.figure != nil {
		return nameSpan{}
	}
	for from := range s.tokens {
		letters, to := acronym.fold, from
		for ; letters != "" && to < len(s.tokens) && to-from < 9; to++ {
			if t := &s.tokens[to]; t.fold[0] == letters[0] && t.figure == nil && (t.capital || len(acronym.fold) > 2 && t.content()) {
				letters = letters[1:]
			} else if to == from || t.content() {
				break
			}
		}
		if letters == "" && to-from > 1 {
			return nameSpan{from, to}
		}
	}
	return nameSpan{}
}

// linkInitials lets "WHO" and "World Health Organization" stand for each other.
func (st *statement) linkInitials(k *link) {
	join := func(i, j int) { k.direct[i], k.places[i], k.claimed[j] = 0.9, append(k.places[i], j), true }
	for i := range st.tokens {
		if k.direct[i] == 0 {
			span := k.spelledBy(&st.tokens[i])
			for j := span.from; j < span.to; j++ {
				join(i, j)
			}
		}
	}
	for j := range k.tokens {
		if !k.claimed[j] {
			span := st.spelledBy(&k.tokens[j])
			for i := span.from; i < span.to; i++ {
				if k.direct[i] == 0 {
					join(i, j)
				}
			}
		}
	}
}

// checkNames wants each name in the source, and no other name in its place.
func (m *match) checkNames() *objection {
	if len(m.support) == 0 {
		return nil
	}
	for _, name := range m.names() {
		if o := m.checkPlaceOf(name); o != nil {
			return o
		}
	}
	for _, name := range m.names() {
		if m.isName(name.from) && !m.mentioned(name) && !m.mayBeWord(name) {
			return &objection{reason: "the source does not mention " + m.wholeName(name.from)}
		}
	}
	return m.checkPronoun()
}

// mayBeWord reports whether a name is only an opening word that rewords the source's.
func (m *match) mayBeWord(name nameSpan) bool {
	t := &m.tokens[name.from]
	if name.to-name.from > 1 || !t.opening || t.coded {
		return false
	}
	return len(t.senses) > 0 && t.common || strings.HasSuffix(t.fold, "s") && !strings.HasSuffix(m.written(name.from), "'s") && !slices.ContainsFunc(m.support, func(k *link) bool { return k.at(0).has(speaker | pronoun) })
}

// mentioned reports whether a telling part of a name is anywhere in what was cited.
func (m *match) mentioned(name nameSpan) bool {
	rare := slices.ContainsFunc(m.tokens[name.from:name.to], func(t token) bool { return !t.common })
	some := false
	for i := name.from; i < name.to; i++ {
		t := &m.tokens[i]
		held := m.found[i] > 0 || m.given[i] || slices.ContainsFunc(m.links, func(k *link) bool {
			about := k.line.about()
			return k.direct[i] > 0 || about.holds(t) > 0 || about.spelledBy(t).to > 0 || inSiteName(k.line, t)
		})
		if !held && t.coded && strings.ContainsAny(t.fold, "0123456789") {
			return false
		}
		some = some || held && (!t.common || !rare)
	}
	return some
}

// inSiteName finds "Rotterdam" in portofrotterdam.example.
func inSiteName(l *line, t *token) bool {
	return len(t.fold) > 3 && !t.common && strings.Contains(strings.ToLower(l.source().Site()), t.fold)
}

// checkPlaceOf fails a name where the main sentence has another in its place.
func (m *match) checkPlaceOf(name nameSpan) *objection {
	k := m.support[0]
	inName := func(i int) bool { return i >= name.from && i < name.to }
	rest := m.share(k.direct, func(i int) bool { return !inName(i) })
	if rest < 0.6 {
		return nil
	}
	absent := m.share(k.direct, inName) == 0
	for _, other := range k.names() {
		unclaimed := func(j int) bool { return !k.claimed[j] && !k.tokens[j].has(speaker) }
		differs := false
		if absent {
			foreign := !slices.Contains(k.claimed[other.from:other.to], true) && unclaimed(other.from)
			neighbours := m.sharedNeighbours(name.from, name.to, k.sentence, other.from, other.to)
			if name.from == 0 && k.opensWith(other) {
				neighbours++
			}
			stray := rest >= 0.8 && m.share(m.surroundings(k), inName) == 0 && !m.tokens[name.from].common && !m.nounsCapital
			differs = foreign && (neighbours >= 2 || stray && (neighbours > 0 || !m.statedWith(name)))
		} else {
			// "Jim Perez" for "Tom Perez".
			for i := name.from; i < name.to; i++ {
				for j := other.from; j < other.to; j++ {
					beside := inName(i+1) && j+1 < other.to && m.tokens[i+1].same(&k.tokens[j+1]) || inName(i-1) && j > other.from && m.tokens[i-1].same(&k.tokens[j-1])
					differs = differs || beside && k.direct[i] == 0 && unclaimed(j) && !m.tokens[i].common && !k.tokens[j].common && m.found[i] == 0
				}
			}
		}
		if differs {
			return saysOtherwise(k, k.writtenRange(other.from, other.to), m.writtenRange(name.from, name.to))
		}
	}
	if absent && name.from == 0 && k.speaksOfItself() && !m.isSubjectOf(k, name) {
		return &objection{reason: "nothing shows that the source is speaking for " + m.wholeName(name.from), near: k}
	}
	return nil
}

// statedWith reports whether a further sentence of the support has the name.
func (m *match) statedWith(name nameSpan) bool {
	return slices.ContainsFunc(m.support[1:], func(k *link) bool {
		inName := func(i int) bool { return i >= name.from && i < name.to }
		return m.share(k.direct, inName) > 0 && m.share(k.direct, func(i int) bool { return !inName(i) && m.support[0].direct[i] == 0 }) > 0
	})
}

func (s *sentence) opensWith(name nameSpan) bool {
	return len(contentOf(s.tokens[:name.from])) == 0
}

// speaksOfItself reports whether a sentence opens with "we", "our" or "the Company".
func (s *sentence) speaksOfItself() bool {
	return s.at(0).has(speaker) || s.at(0).fold == "the" && s.at(1).has(speaker)
}

// isSubjectOf reports whether a name is whom a document is by or about: it
// stands in the title or the site's name, nearby, or first on the page.
func (m *match) isSubjectOf(k *link, name nameSpan) bool {
	for i := name.from; i < name.to; i++ {
		t := &m.tokens[i]
		if k.line.about().holds(t) > 0 || inSiteName(k.line, t) || k.line.page.lines[0].sentence().holds(t) > 0 {
			return true
		}
		if m.surroundings(k)[i] > 0 && k.at(0).fold == "the" {
			return true
		}
	}
	return false
}

// checkPronoun fails "it" where the sentence before is about one name and the source about another.
func (m *match) checkPronoun() *objection {
	k := m.support[0]
	subjects := k.names()
	if m.previous == nil || len(subjects) == 0 || !k.opensWith(subjects[0]) || k.nounsCapital {
		return nil
	}
	subject, before := subjects[0], m.previous.names()
	if len(before) == 0 || !m.previous.opensWith(before[0]) || k.tokens[subject.from].has(speaker) {
		return nil
	}
	for j := subject.from; j < subject.to; j++ {
		if k.claimed[j] || m.previous.holds(&k.tokens[j]) > 0 {
			return nil
		}
	}
	for i := before[0].from; i < before[0].to; i++ {
		if t := &m.previous.tokens[i]; k.holds(t) > 0 || k.line.about().holds(t) > 0 {
			return nil
		}
	}
	return saysOtherwise(k, "this of "+k.writtenRange(subject.from, subject.to), "of "+m.previous.writtenRange(before[0].from, before[0].to))
}
