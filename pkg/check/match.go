package check

import (
	"slices"
	"strings"
)

// link joins a claim to one sentence of a source.
type link struct {
	*sentence
	line *line
	// direct says how well the sentence holds each token of the claim, and
	// around how well its title, heading and the sentence before it do.
	direct, around []float64
	// places lists, for each token of the claim, the tokens that match it.
	places [][]int
	// claimed marks the sentence's tokens that the claim has too.
	claimed []bool
}

// match is a claim beside all the sentences that may bear on it.
type match struct {
	*statement
	links []*link
	// support holds the fewest links that carry the claim, the main one first.
	support []*link
	// found says how well each token is held by the support or its surroundings.
	found []float64
	// given marks figures that a calculation supplies.
	given []bool
	// work counts the comparisons made for affinities, up to maxWork.
	work int
}

const (
	// maxSupport is the most sentences that a claim's words may be drawn from.
	maxSupport = 4
	// These bound the work on a sentence that repeats itself.
	maxPlaces = 8
	maxReach  = 40
	maxWork   = 1_000_000
	// aroundCredit is what a word is worth that only a title, a heading or the sentence before has.
	aroundCredit = 0.8
)

func newMatch(st *statement, lines []*line) *match {
	m := &match{statement: st, found: make([]float64, len(st.tokens)), given: make([]bool, len(st.tokens))}
	for _, l := range lines {
		// A question states nothing, and what runs on for pages is no sentence.
		if sentence := l.sentence(); len(sentence.tokens) <= 2*maxTokens && !strings.HasSuffix(sentence.text, "?") && !strings.HasSuffix(sentence.text, "？") {
			m.links = append(m.links, st.link(l))
		}
	}
	m.chooseSupport()
	return m
}

func (st *statement) link(l *line) *link {
	n := len(st.tokens)
	k := &link{sentence: l.sentence(), line: l, direct: make([]float64, n), places: make([][]int, n)}
	k.claimed = make([]bool, len(k.tokens))
	for i := range st.tokens {
		t := &st.tokens[i]
		for j := 0; j < len(k.tokens) && t.content(); j++ {
			if t.unrelated(&k.tokens[j]) {
				continue
			}
			likeness := t.likeness(&k.tokens[j])
			if likeness > 0 && t.han && t.figure == nil && len(t.fold) < 4 && !st.at(i-1).same(k.at(j-1)) && !st.at(i+1).same(k.at(j+1)) {
				k.direct[i] = max(k.direct[i], 0.5) // one character alone is half a word
			} else if likeness > 0 {
				k.direct[i], k.claimed[j] = max(k.direct[i], likeness), true
				if len(k.places[i]) < maxPlaces {
					k.places[i] = append(k.places[i], j)
				}
			}
		}
	}
	st.linkInitials(k)
	return k
}

// surroundings fills in around, which only the few links that matter need.
func (st *statement) surroundings(k *link) []float64 {
	if k.around == nil {
		k.around = make([]float64, len(st.tokens))
		about, before := k.line.about(), k.line.neighbour(-1)
		for i := range st.tokens {
			if t := &st.tokens[i]; t.content() {
				if k.around[i] = about.holds(t); before != nil && (t.figure == nil || t.figure.isDate()) {
					k.around[i] = max(k.around[i], before.sentence().holds(t))
				}
			}
		}
	}
	return k.around
}

// chooseSupport takes the sentence that adds most, until none adds a whole word.
func (m *match) chooseSupport() {
	for len(m.support) < maxSupport {
		var best *link
		bestGain := 0.0
		for _, k := range m.links {
			if gain := m.gain(k); gain > bestGain {
				best, bestGain = k, gain
			}
		}
		if best == nil || len(m.support) > 0 && bestGain < 0.55 {
			return
		}
		m.rely(best)
	}
}

// gain is the weight that a sentence would add to what is found. Among equals
// it prefers the one that keeps the claim's word order and says least besides.
func (m *match) gain(k *link) float64 {
	gain, shared, inOrder := 0.0, 0, 0
	for i, weight := range m.weights {
		if k.direct[i] == 0 {
			continue
		}
		if m.found[i] == 0 || m.found[i] < k.direct[i]/2 {
			gain += weight * k.direct[i]
		}
		shared++
		if slices.ContainsFunc(k.places[i], func(j int) bool { return m.at(i - 1).same(k.at(j - 1)) }) {
			inOrder++
		}
	}
	if gain == 0 {
		return 0
	}
	// One word that is merely somewhere on the page is no support.
	if len(m.support) > 0 && shared < 2 && !m.besideSupport(k) {
		return 0
	}
	return gain + 0.01*float64(inOrder) + 0.01*float64(shared)/float64(len(k.tokens))
}

func (m *match) besideSupport(k *link) bool {
	return slices.ContainsFunc(m.support, func(s *link) bool { return s.line.neighbour(1) == k.line || s.line.neighbour(-1) == k.line })
}

// rely adds a sentence to the support.
func (m *match) rely(k *link) {
	if slices.Contains(m.support, k) {
		return
	}
	m.support = append(m.support, k)
	around := m.surroundings(k)
	for i := range m.found {
		m.found[i] = max(m.found[i], k.direct[i], aroundCredit*around[i])
	}
}

// cover is the share of the claim's weight that was found.
func (m *match) cover() float64 {
	return m.share(m.found, everyToken)
}

func everyToken(int) bool { return true }

// share is the weighted mean of credits over the tokens that count.
func (st *statement) share(credits []float64, counts func(i int) bool) float64 {
	var found, total float64
	for i, weight := range st.weights {
		if counts(i) {
			found, total = found+weight*credits[i], total+weight
		}
	}
	if total == 0 {
		return 0
	}
	return found / total
}

// tie is how closely the token at j belongs to the one at i: most within a
// clause, less in an earlier one, and least beyond a rival.
func (s *sentence) tie(i, j int) float64 {
	a, b := &s.tokens[i], &s.tokens[j]
	tie := 0.35
	switch distance := max(i-j, j-i); {
	case distance > maxReach:
	case a.clause == b.clause:
		tie = 0.8 + 0.2/float64(max(distance, 1))
	case b.clause < a.clause:
		tie = 0.6
	}
	for k := min(i, j) + 1; k < max(i, j) && tie > 0.35; k++ {
		if between := &s.tokens[k]; between.clause == b.clause && rivals(a, between) {
			return tie * 0.6
		}
	}
	return tie
}

// rivals reports whether two tokens compete for one place: figures of one kind, or opposites.
func rivals(a, b *token) bool {
	if a.figure != nil || b.figure != nil {
		return a.figure != nil && b.figure != nil && a.figure.sameKind(b.figure)
	}
	return a.oppositeOf(b.word)
}

// affinity is how far the token at j in a source is about the same things as
// the token at i in the claim. Nothing scores above a word-for-word copy.
func (m *match) affinity(i int, k *link, j int) float64 {
	total := 0.0
	around := m.surroundings(k)
	for c := 0; c < len(m.weights) && m.work < maxWork; c++ {
		weight := m.weights[c]
		m.work += 1 + len(k.places[c])
		if c == i || weight == 0 || m.tokens[c].figure != nil && rivals(&m.tokens[i], &m.tokens[c]) {
			continue
		}
		tie := 0.3 * around[c]
		for _, place := range k.places[c] {
			if place != j {
				tie = max(tie, k.tie(j, place))
			}
		}
		if tie > 0 {
			total += weight * min(tie, m.tie(i, c))
		}
	}
	return total + 0.2*float64(m.sharedNeighbours(i, i+1, k.sentence, j, j+1))
}

// fullAffinity is what the token at i would score in a copy, its neighbours aside.
func (st *statement) fullAffinity(i int) (total float64) {
	for c, weight := range st.weights {
		if c != i {
			total += weight * st.tie(i, c)
		}
	}
	return total
}

// sharedNeighbours counts the equal tokens, up to two a side, around a range
// of this sentence and a range of another.
func (s *sentence) sharedNeighbours(from, to int, other *sentence, otherFrom, otherTo int) int {
	count := 0
	for d := 1; d <= 2 && from-d >= 0 && s.at(from-d).same(other.at(otherFrom-d)); d++ {
		count++
	}
	for d := 0; d < 2 && to+d < len(s.tokens) && s.at(to+d).same(other.at(otherTo+d)); d++ {
		count++
	}
	return count
}
