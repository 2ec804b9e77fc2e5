package search

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/language"
)

// inOtherLanguage reports whether a text is clearly not in lang: by its script,
// or by the commonest words of the larger languages that share the Latin one.
// In doubt it says no.
func inOtherLanguage(content, lang string) bool {
	sample := strings.ToLower(content[:min(len(content), 6000)])
	tag := language.Make(lang)
	script, _ := tag.Script()
	tables := scriptTables(script.String())
	if tables == nil {
		return false
	}
	var letters, native int
	for _, r := range sample {
		if unicode.IsLetter(r) {
			letters++
			if unicode.In(r, tables...) {
				native++
			}
		}
	}
	// Technical prose in any script is full of Latin names and code.
	if native*10 < letters || script.String() == "Latn" && native*2 < letters {
		return true
	}
	base, _ := tag.Base()
	words := strings.Fields(sample)
	counts := map[string]int{}
	for code, markers := range markerWords() {
		for _, word := range words {
			if slices.Contains(markers, word) {
				counts[code]++
			}
		}
	}
	own := counts[base.String()]
	for code, count := range counts {
		// A language with no list of its own shares words with its neighbours, but not with English.
		comparable := markerWords()[base.String()] != nil || code == "en" && script.String() == "Latn" && count*12 > len(words)
		if comparable && count >= 4 && count > 4*own {
			return true
		}
	}
	return false
}

func scriptTables(script string) []*unicode.RangeTable {
	return map[string][]*unicode.RangeTable{
		"Latn": {unicode.Latin}, "Cyrl": {unicode.Cyrillic}, "Grek": {unicode.Greek}, "Arab": {unicode.Arabic},
		"Hebr": {unicode.Hebrew}, "Deva": {unicode.Devanagari}, "Thai": {unicode.Thai}, "Kore": {unicode.Hangul},
		"Hans": {unicode.Han}, "Hant": {unicode.Han}, "Jpan": {unicode.Hiragana, unicode.Katakana},
	}[script]
}

func markerWords() map[string][]string {
	return map[string][]string{
		"en": {"the", "and", "of", "with", "that", "for", "from", "are"},
		"de": {"der", "die", "und", "das", "ist", "mit", "von", "den"},
		"fr": {"le", "les", "et", "des", "est", "une", "dans", "pour"},
		"es": {"el", "los", "y", "las", "del", "una", "por", "con"},
		"it": {"il", "di", "che", "della", "per", "una", "è", "con"},
		"pt": {"o", "os", "do", "da", "em", "uma", "com", "não"},
		"nl": {"het", "een", "van", "en", "dat", "voor", "zijn", "met"},
	}
}
