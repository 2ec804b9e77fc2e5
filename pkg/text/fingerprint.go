package text

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
)

// Fingerprint recognises a text that has been copied with small changes.
type Fingerprint struct {
	pairs     []uint64 // of neighbouring terms, sorted
	specifics []uint64 // figures and negations, sorted
}

// NewFingerprint takes the fingerprint of s.
func NewFingerprint(s string) Fingerprint {
	var f Fingerprint
	var previous uint64
	scan(s, func(word string) {
		if word == "not" || word == "no" || word == "never" || strings.ContainsFunc(word, unicode.IsDigit) {
			f.specifics = append(f.specifics, maphash.String(seed, word))
		}
		if term := cachedTerm(word); term != "" {
			hash := maphash.String(seed, term)
			f.pairs = append(f.pairs, previous*31+hash)
			previous = hash
		}
	})
	slices.Sort(f.pairs)
	slices.Sort(f.specifics)
	return f
}

// Repeats reports whether f's text says nothing that earlier's does not. A
// different figure or a negation makes it new, however alike the rest is.
func (f Fingerprint) Repeats(earlier Fingerprint) bool {
	return shared(f.specifics, earlier.specifics) == len(f.specifics) && shared(f.pairs, earlier.pairs)*100 >= len(f.pairs)*85
}

// shared counts the values that two sorted lists have in common.
func shared(a, b []uint64) (count int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b = a[1:], b[1:]
			count++
		}
	}
	return count
}
