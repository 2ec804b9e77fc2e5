package agent

import (
	"unicode"
	"unicode/utf8"

	"opco/pkg/text"
)

// vocabulary is the words of some texts. They are analysed only when a query
// has to be judged, which most runs never need.
type vocabulary struct {
	used    bool
	waiting []string
	stems   map[string]bool
	// names are capitalised in mid-sentence, as in "Project Blue Sky".
	names map[string]bool
	// pairs are neighbours of which one is a single character, as in "vitamin D".
	pairs   map[pair]bool
	phrases map[phrase]bool
	// sentences holds the terms of each.
	sentences [][]string
}

type pair [2]string

// phrase is a run of terms long enough to identify a passage.
type phrase [3]string

func (v *vocabulary) add(texts ...string) {
	v.used = true
	v.waiting = append(v.waiting, texts...)
}

func (v *vocabulary) analyse() {
	if v.stems == nil {
		v.stems, v.names, v.pairs, v.phrases = map[string]bool{}, map[string]bool{}, map[pair]bool{}, map[phrase]bool{}
	}
	for _, body := range v.waiting {
		for _, span := range text.Sentences(body) {
			v.learn(body[span.Start:span.End])
		}
	}
	v.waiting = nil
}

func (v *vocabulary) learn(sentence string) {
	previous := ""
	for i, word := range wordsOf(sentence) {
		stem := stemOf(word)
		v.stems[stem] = true
		if first, _ := utf8.DecodeRuneInString(word); i > 0 && unicode.IsUpper(first) {
			v.names[stem] = true
		}
		if i > 0 && (isSingle(previous) || isSingle(stem)) {
			v.pairs[pair{previous, stem}] = true
		}
		previous = stem
	}
	terms := text.Terms(sentence)
	v.sentences = append(v.sentences, terms)
	for _, run := range phrasesOf(terms) {
		v.phrases[run] = true
	}
}

func stemOf(word string) string { return text.Stem(text.Fold(word)) }
func isSingle(word string) bool { return utf8.RuneCountInString(word) == 1 }

func wordsOf(s string) []string {
	var words []string
	for _, span := range text.Words(s) {
		words = append(words, s[span.Start:span.End])
	}
	return words
}

func phrasesOf(terms []string) []phrase {
	var phrases []phrase
	for ; len(terms) >= len(phrase{}); terms = terms[1:] {
		phrases = append(phrases, phrase(terms))
	}
	return phrases
}
