package document

import (
	"slices"
	"unicode"
)

// mendRightToLeft puts the letters of Arabic and Hebrew words into reading
// order, by where they stand on the line. PDFium reverses a word whole, so also
// the letters that one glyph stands for; and a word whose text the file spells
// out, as a browser's PDF does, it leaves as drawn, from left to right.
func mendRightToLeft(line []rune, extent func(at int) (left, right float64)) {
	isLetter := func(r rune) bool { return unicode.In(r, unicode.Arabic, unicode.Hebrew) && unicode.IsLetter(r) }
	for start := 0; start < len(line); start++ {
		if !isLetter(line[start]) {
			continue
		}
		end := start + 1
		for end < len(line) && (isLetter(line[end]) || unicode.Is(unicode.Mn, line[end])) {
			end++
		}
		mendWord(line[start:end], func(at int) (left, right float64) { return extent(start + at) })
		start = end
	}
}

// mendWord takes the characters that share one box for one glyph.
func mendWord(word []rune, extent func(at int) (left, right float64)) {
	var glyphStart int
	var boxLeft, boxRight, firstMiddle, lastMiddle float64
	for at, character := range word {
		left, right := extent(at)
		if at == 0 {
			firstMiddle = (left + right) / 2
		}
		if unicode.IsLetter(character) {
			lastMiddle = (left + right) / 2
		}
		if left != boxLeft || right != boxRight {
			slices.Reverse(word[glyphStart:at])
			glyphStart, boxLeft, boxRight = at, left, right
		}
	}
	slices.Reverse(word[glyphStart:])
	if firstMiddle < lastMiddle {
		slices.Reverse(word)
	}
}
