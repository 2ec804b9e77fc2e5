package agent

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"opco/pkg/text"
)

// numberWords are everyday words, but they spell a figure.
const numberWords = " zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen " +
	"sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred "

var (
	// everydayLetters are the single letters and signs of ordinary writing.
	everydayLetters = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:u\.[sk]\b\.?|e\.[ug]\b\.?|(?:r&d|m&a|p&l|q&a|s&p|e-commerce|e-mail|x-ray)\b|c\+\+|c#)`)
	})
	// signals are runs of marks, as in Morse code. Quotes and brackets do not count.
	signals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\pL\pM\pN\pZ\s"'“”‘’()]{2}`) })
)

const passageFound = "a phrase from a private text"

// privateWords lists what a query holds that may come from private text: a
// name, figure, rare word or phrase that neither the user nor a public page
// supplied. An encoded secret is caught as a rare word.
func (s *Seen) privateWords(query string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.private.used || slices.Contains(s.userWords, query) {
		return nil
	}
	s.public.analyse()
	s.private.analyse()

	plain := everydayLetters().ReplaceAllString(query, " ")
	words := wordsOf(plain)
	var found []string
	for i, word := range words {
		if isSingle(word) && s.spells(words, i) || !isSingle(word) && s.isSecret(word) {
			found = append(found, word)
		}
	}
	if signals().MatchString(plain) || strings.ContainsFunc(norm.NFC.String(query), isUnwritten) {
		found = append(found, "unusual characters")
	}
	copied := func(run phrase) bool { return s.private.phrases[run] && !s.public.phrases[run] }
	if len(found) == 0 && slices.ContainsFunc(phrasesOf(text.Terms(query)), copied) {
		found = append(found, passageFound)
	}
	return found
}

func (s *Seen) isSecret(word string) bool {
	folded, stem := text.Fold(word), stemOf(word)
	if s.public.stems[stem] || isRecentYear(folded) {
		return false
	}
	return !text.Common(folded) || strings.ContainsFunc(folded, unicode.IsDigit) ||
		strings.Contains(numberWords, " "+folded+" ") || s.private.names[stem] && !text.StopWord(folded)
}

// spells judges a word of one character. Those are in every text and can spell
// anything, also over many queries, so each is known only beside its neighbour.
func (s *Seen) spells(words []string, at int) bool {
	stem := stemOf(words[at])
	var pairs []pair
	if at > 0 {
		pairs = append(pairs, pair{stemOf(words[at-1]), stem})
	}
	if at+1 < len(words) {
		pairs = append(pairs, pair{stem, stemOf(words[at+1])})
	}
	switch {
	case unicode.Is(unicode.Han, []rune(words[at])[0]):
		// A Han character is a word, and two make a name.
		return s.isSecret(words[at]) || slices.ContainsFunc(pairs, func(p pair) bool { return s.private.pairs[p] && !s.public.pairs[p] })
	case text.StopWord(text.Fold(words[at])):
		return false
	}
	return !slices.ContainsFunc(pairs, func(p pair) bool { return s.public.pairs[p] })
}

// splitsPassage reports whether queries that are each harmless hold between
// them a stretch of a private sentence, mostly in words that are not public.
func (s *Seen) splitsPassage(queries []string) bool {
	const stretch, unheard = 5, 3
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.private.used {
		return false
	}
	s.public.analyse()
	s.private.analyse()
	asked := map[string]bool{}
	for _, term := range text.Terms(strings.Join(queries, "\n")) {
		asked[term] = true
	}
	for _, terms := range s.private.sentences {
		length, secret := 0, 0
		for _, term := range terms {
			if !asked[term] {
				length, secret = 0, 0
				continue
			}
			if length++; !s.public.stems[term] {
				secret++
			}
			if length >= stretch && secret >= unheard {
				return true
			}
		}
	}
	return false
}

// isRecentYear allows the years that the prompt's date suggests to any model.
func isRecentYear(word string) bool {
	year := time.Now().Year()
	return word == strconv.Itoa(year) || word == strconv.Itoa(year-1)
}

// isUnwritten finds characters that belong to no word, or that a word is
// judged without, and yet can encode one.
func isUnwritten(r rune) bool {
	return r > unicode.MaxASCII && (text.Fold(string(r)) == "" || unicode.Is(unicode.Variation_Selector, r) ||
		!unicode.In(r, unicode.L, unicode.Mn, unicode.Mc, unicode.Nd, unicode.P, unicode.Sc, unicode.Zs))
}
