package check

import (
	"cmp"
	"slices"
	"strings"
)

// spelledBy returns the tokens whose initials are the acronym, or an empty span.
func (s *sentence) spelledBy(acronym *token) span {
	if !acronym.coded || len(acronym.fold) > 6 || acronym.figure != nil {
		return span{}
	}
	for from := range s.tokens {
		letters, to := acronym.fold, from
		for ; letters != "" && to < len(s.tokens) && to-from < 9; to++ {
			if t := &s.tokens[to]; t.fold[0] == letters[0] && t.figure == nil && (t.capital || len(acronym.fold) > 2 && (t.content() || t.fold == "per")) {
				letters = letters[1:]
			} else if to == from || t.content() {
				break
			}
		}
		if letters == "" && to-from > 1 {
			return span{from, to}
		}
	}
	return span{}
}

// linkInitials lets "WHO" and "World Health Organization" stand for each other.
func (st *statement) linkInitials(k *link) {
	join := func(i, j int) { k.direct[i], k.places[i], k.claimed[j] = 0.9, append(k.places[i], j), true }
	for i := range st.tokens {
		if k.direct[i] == 0 {
			words := k.spelledBy(&st.tokens[i])
			for j := words.from; j < words.to; j++ {
				join(i, j)
			}
		}
	}
	for j := range k.tokens {
		if !k.claimed[j] {
			words := st.spelledBy(&k.tokens[j])
			for i := words.from; i < words.to; i++ {
				if k.direct[i] == 0 {
					join(i, j)
				}
			}
		}
	}
}

// checkNames wants each name in the source, and no other name in its place.
func (m *match) checkNames() *objection {
	for _, name := range m.names() {
		if o := cmp.Or(m.checkPlaceOf(name), m.checkPartsOf(name)); o != nil {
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
func (m *match) mayBeWord(name span) bool {
	t := &m.tokens[name.from]
	if name.to-name.from > 1 || !t.opening || t.coded {
		return false
	}
	return len(t.senses) > 0 && t.common || strings.HasSuffix(t.fold, "s") && !strings.HasSuffix(m.written(name.from), "'s") && !slices.ContainsFunc(m.support, func(k *link) bool { return k.at(0).has(speaker | pronoun) })
}

// mentioned reports whether a telling part of a name is anywhere in what was cited.
func (m *match) mentioned(name span) bool {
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

// checkPlaceOf fails a name that the main sentence lacks, if it has another in its place.
func (m *match) checkPlaceOf(name span) *objection {
	k := m.support[0]
	rest := m.share(k.direct, func(i int) bool { return !name.has(i) })
	if rest < 0.5 || m.share(k.direct, name.has) > 0 || m.optional[name.from] {
		return nil
	}
	if slices.ContainsFunc(m.support[1:], func(other *link) bool {
		return m.share(other.direct, name.has) > 0 && m.share(other.direct, func(i int) bool { return !name.has(i) && k.direct[i] == 0 }) > 0.5
	}) {
		return nil // a further sentence has the name, and something to say of it
	}
	// A name that only the title or the sentence before gives may be whom the sentence is about.
	referred := m.share(m.surroundings(k), name.has) > 0 && (k.at(0).has(pronoun|speaker) || isArticle(k.at(0))) || m.anyIn(name, func(t *token) bool { return k.line.about().holds(t) > 0 })
	stray := rest >= 0.8 && !referred && !m.nounsCapital && m.anyIn(name, func(t *token) bool { return !t.common || !t.opening })
	for _, other := range k.names() {
		if slices.Contains(k.claimed[other.from:other.to], true) || k.tokens[other.from].has(speaker) {
			continue
		}
		neighbours := m.sharedNeighbours(name.from, name.to, k.sentence, other.from, other.to)
		bothOpen := m.opensWith(name) && k.opensWith(other)
		if bothOpen {
			neighbours++
		}
		// The claim's figure is in a sentence that opens with somebody else.
		theirs := k.opensWith(other) && !k.opensWithSpeech(other.from) && m.share(m.surroundings(k), name.has) == 0 && m.isName(name.from) && !m.mayBeWord(name) &&
			m.share(k.direct, func(i int) bool { return isQuantity(&m.tokens[i]) }) > 0 && (other.size() > 1 || len(k.tokens[other.from].senses) == 0)
		if theirs || neighbours >= 2 && rest >= 0.6 || stray && (bothOpen || other.from > 0 || neighbours > 0) {
			return saysOtherwise(k, k.writtenSpan(other), m.writtenSpan(name))
		}
	}
	if name.from == 0 && k.speaksOfItself() && !m.mayBeWord(name) && !m.isSubjectOf(k, name) {
		return &objection{reason: "nothing shows that the source is speaking for " + m.writtenSpan(name), near: k}
	}
	return nil
}

// checkPartsOf fails "Jim Perez" for "Tom Perez".
func (m *match) checkPartsOf(name span) *objection {
	for i := name.from; i < name.to; i++ {
		if t := &m.tokens[i]; m.found[i] > 0 || t.common || len(t.fold) < 2 || !m.isName(i) {
			continue
		}
		for _, k := range m.support {
			for _, side := range []int{-1, 1} {
				for n := 0; name.has(i+side) && n < len(k.places[i+side]); n++ {
					j := k.places[i+side][n] - side
					if other := k.at(j); other.name && !k.claimed[j] && !other.common && len(other.fold) > 1 && k.nameAt(j).has(j+side) {
						return saysOtherwise(k, k.writtenSpan(k.nameAt(j)), m.writtenSpan(name))
					}
				}
			}
		}
	}
	return nil
}

// speaksOfItself reports whether a sentence opens with "we", "our" or "the Company".
func (s *sentence) speaksOfItself() bool {
	return s.at(0).has(speaker) || s.at(0).fold == "the" && s.at(1).has(speaker)
}

// isSubjectOf reports whether a name is whom a document is by or about: it
// stands in the title or the site's name, or the page opens with it.
func (m *match) isSubjectOf(k *link, name span) bool {
	opening := k.line.page.lines[0].sentence()
	for i := name.from; i < name.to; i++ {
		t := &m.tokens[i]
		if k.line.about().holds(t) > 0 || inSiteName(k.line, t) || m.surroundings(k)[i] > 0 && k.at(0).fold == "the" {
			return true
		}
		if first := opening.names(); len(first) > 0 && opening.anyIn(first[0], t.same) && !opening.speaksOfItself() {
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
	return saysOtherwise(k, "this of "+k.writtenSpan(subject), "of "+m.previous.writtenSpan(before[0]))
}
