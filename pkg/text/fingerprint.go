package text

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
)

// Fingerprint recognises a text that has been copied, whole or in part.
type Fingerprint struct {
	pairs     []uint64 // of neighbouring terms, sorted
	specifics []uint64 // figures and negations, sorted
}

// NewFingerprint takes the fingerprint of s.
func NewFingerprint(s string) Fingerprint {
	var f Fingerprint
	var previous uint64
	scan(s, func(word string) {
		term := cachedTerm(word)
		if term == "" && !negations()[Fold(word)] {
			return
		}
		hash := maphash.String(seed, term)
		if previous != 0 {
			f.pairs = append(f.pairs, previous*31+hash)
		}
		if term == "" || strings.ContainsFunc(term, unicode.IsDigit) {
			f.specifics = append(f.specifics, hash)
		}
		previous = hash
	})
	if len(f.pairs) == 0 {
		f.pairs = []uint64{maphash.String(seed, Fold(s))}
	}
	slices.Sort(f.pairs)
	slices.Sort(f.specifics)
	return f
}

var negations = wordSet("not no nor nicht ne pas nao не нет ни لا لم لن", Fold)

// Repeats reports whether f's text is a part of earlier's, or the whole of it
// with a few words around it, such as a dateline. One changed word makes it
// new: that may be "fell" for "rose", or another name in the same boilerplate.
func (f Fingerprint) Repeats(earlier Fingerprint) bool {
	return within(f.specifics, earlier.specifics) &&
		(within(f.pairs, earlier.pairs) || 5*len(f.pairs) <= 6*len(earlier.pairs) && within(earlier.pairs, f.pairs))
}

// within reports whether every value of part is in whole, which is sorted.
func within(part, whole []uint64) bool {
	return !slices.ContainsFunc(part, func(value uint64) bool {
		_, found := slices.BinarySearch(whole, value)
		return !found
	})
}
