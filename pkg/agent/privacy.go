package agent

import (
	"slices"
	"strconv"
	"strings"
	"time"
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
	names   map[string]bool
	phrases map[phrase]bool
}

// phrase is a run of terms long enough to identify a passage.
type phrase [3]string

func (v *vocabulary) add(texts ...string) {
	v.used = true
	v.waiting = append(v.waiting, texts...)
}

func (v *vocabulary) analyse() {
	if v.stems == nil {
		v.stems, v.names, v.phrases = map[string]bool{}, map[string]bool{}, map[phrase]bool{}
	}
	for _, body := range v.waiting {
		for _, span := range text.Sentences(body) {
			sentence := body[span.Start:span.End]
			for i, word := range wordsOf(sentence) {
				stem := text.Stem(text.Fold(word))
				v.stems[stem] = true
				if first, _ := utf8.DecodeRuneInString(word); i > 0 && unicode.IsUpper(first) {
					v.names[stem] = true
				}
			}
			for _, run := range phrasesOf(sentence) {
				v.phrases[run] = true
			}
		}
	}
	v.waiting = nil
}

func wordsOf(s string) []string {
	var words []string
	for _, span := range text.Words(s) {
		words = append(words, s[span.Start:span.End])
	}
	return words
}

func phrasesOf(s string) []phrase {
	var phrases []phrase
	for terms := text.Terms(s); len(terms) >= len(phrase{}); terms = terms[1:] {
		phrases = append(phrases, phrase(terms))
	}
	return phrases
}

// numberWords are everyday words, but they spell a figure.
const numberWords = " zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen " +
	"sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred "

// privateWords lists what a query holds that may come from private text: a
// name, figure, rare word or phrase that neither the user nor a public page
// supplied. An encoded secret is caught as a rare word.
func (s *Seen) privateWords(query string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.private.used {
		return nil
	}
	s.public.analyse()
	s.private.analyse()

	var found, letters []string
	for _, word := range wordsOf(query) {
		folded := text.Fold(word)
		stem := text.Stem(folded)
		switch {
		case len(folded) == 1:
			letters = append(letters, word)
			if !s.public.stems[stem] && s.private.stems[stem] && unicode.IsDigit(rune(folded[0])) {
				found = append(found, word)
			}
		case s.public.stems[stem], isRecentYear(folded):
		case !text.Common(folded), strings.ContainsFunc(folded, unicode.IsDigit),
			strings.Contains(numberWords, " "+folded+" "), s.private.names[stem] && !text.StopWord(folded):
			found = append(found, word)
		}
	}
	// Single letters and digits are in every text, and can spell anything.
	if len(letters) > 2 {
		found = append(found, strings.Join(letters, " "))
	}
	if strings.ContainsFunc(query, isUnwritten) {
		found = append(found, "unusual characters")
	}
	copied := func(run phrase) bool { return s.private.phrases[run] && !s.public.phrases[run] }
	if len(found) == 0 && slices.ContainsFunc(phrasesOf(query), copied) {
		found = append(found, "a phrase from a private text")
	}
	return found
}

// isRecentYear allows the years that the prompt's date suggests to any model.
func isRecentYear(word string) bool {
	year := time.Now().Year()
	return word == strconv.Itoa(year) || word == strconv.Itoa(year-1)
}

// isUnwritten finds characters that belong to no word, yet can encode one.
func isUnwritten(r rune) bool {
	return r > unicode.MaxASCII && !unicode.In(r, unicode.L, unicode.Mn, unicode.Mc, unicode.Nd, unicode.P, unicode.Sc, unicode.Zs)
}
