package check

import (
	"strings"
	"unicode/utf8"
)

const (
	// maxSwapped is the longest name, in bytes, whose exchange is looked for.
	maxSwapped = 80
	// maxSharedEnd is how many bytes two exchanged names may begin or end with alike.
	maxSharedEnd = 6
)

// checkSwap fails a copy in which two stretches of letters have changed places.
// It compares letters, not words, because Arabic joins a preposition to a name.
func (m *match) checkSwap(k *link) *objection {
	if len(m.text) < len(k.text) {
		return nil
	}
	claim, source := m.text[len(m.text)-len(k.text):], k.text
	from, to := 0, len(source)
	for from < to && claim[from] == source[from] {
		from++
	}
	for from < to && claim[to-1] == source[to-1] {
		to--
	}
	for start := from; from < to && start >= max(0, from-maxSharedEnd); start-- {
		for end := to; end <= min(len(source), to+maxSharedEnd); end++ {
			a, b := swappedEnds(claim[start:end], source[start:end])
			if a > 0 && k.orderMatters(start+a, end-b) {
				return exchanged(k, source[start:start+a], source[end-b:end])
			}
		}
	}
	return nil
}

// swappedEnds returns the lengths of A and B if source is "A middle B" and claim is "B middle A".
func swappedEnds(claim, source string) (a, b int) {
	n := len(source)
	for a := 1; a <= min(maxSwapped, n-2); a++ {
		if !strings.HasSuffix(claim, source[:a]) || !utf8.ValidString(source[:a]) {
			continue
		}
		for b := 1; b <= min(maxSwapped, n-a-1); b++ {
			if claim[:b] == source[n-b:] && claim[b:n-a] == source[a:n-b] && utf8.ValidString(claim[:b]) {
				return a, b
			}
		}
	}
	return 0, 0
}

// orderMatters reports whether the bytes between two things say more than that
// they are equals. One word does not: German may put either side of a verb first.
func (s *sentence) orderMatters(from, to int) bool {
	first := s.first(s.whole(), func(t *token) bool { return int(t.start) >= from })
	between := span{first, first + s.countIn(s.whole(), func(t *token) bool { return int(t.start) >= from && int(t.end) <= to })}
	if first < 1 || between.to >= len(s.tokens) || between.size() < 2 {
		return false
	}
	return !s.listed(first-1, between.to) && !s.mutual(between) && !s.at(first).has(coordinator) && !s.at(between.to-1).has(coordinator)
}
