package text

import (
	_ "embed"
	"strings"
)

//go:embed common.txt
var commonList string

var commonStems = wordSet(commonList, func(word string) string { return stem(Fold(word)) })

// Common reports whether a folded word, in any inflection, is an everyday word
// as against a name, a figure or a rare word. Beyond English it knows little
// more than the function words, so it errs towards "rare".
func Common(foldedWord string) bool {
	word := strings.TrimSuffix(foldedWord, "'s")
	return StopWord(word) || commonStems()[Stem(word)] || commonStems()[word]
}
