package check

import "slices"

// objectToInference lets reasoning use its own words, but no figure, name or
// quotation that its premises lack, and not deny them.
func (m *match) objectToInference(user *sentence) *objection {
	brings := func(what string) *objection {
		return &objection{reason: "the inference brings in " + what + ", which its premises do not have", firm: true}
	}
	for i := range m.tokens {
		t := &m.tokens[i]
		if t.figure != nil && !t.figure.weak && !m.given[i] && !m.dated(t.figure) && !t.figure.isSmallCount() &&
			!slices.ContainsFunc(m.links, func(k *link) bool { return k.direct[i] > 0 }) {
			return brings(m.written(i))
		}
	}
	for _, name := range m.names() {
		if m.isName(name.from) && !m.mentioned(name) && user.holds(&m.tokens[name.to-1]) == 0 && !m.mayBeWord(name) {
			return brings(m.wholeName(name.from))
		}
	}
	if o := m.checkPhrases(); o != nil || len(m.support) == 0 {
		return o
	}
	if o := m.checkOpposites(); o != nil && m.cover() >= DefaultCover && !m.contains(isCautious) {
		return o
	}
	for _, o := range []*objection{m.checkCopy(), m.checkFigures()} {
		if o != nil && o.firm && o.contrary && m.cover() > 0.8 {
			return o
		}
	}
	return nil
}

// isSmallCount is for "the two ports", where a writer counts the premises.
func (f *figure) isSmallCount() bool {
	return f.digits == "" && f.value <= 3 && f.unit.name == "" && !f.isDate()
}

// premises returns the nearest sentence of each cited page that the support
// leaves out, since an inference may share few words with what it rests on.
func (m *match) premises() []*line {
	nearest := map[*page]*link{}
	var pages []*page
	for _, k := range m.links {
		p := k.line.page
		if slices.ContainsFunc(m.support, func(s *link) bool { return s.line.page == p }) {
			continue
		}
		if nearest[p] == nil {
			pages = append(pages, p)
		}
		if nearest[p] == nil || m.share(k.direct, everyToken) > m.share(nearest[p].direct, everyToken) {
			nearest[p] = k
		}
	}
	lines := make([]*line, len(pages))
	for i, p := range pages {
		lines[i] = nearest[p].line
	}
	return lines
}
