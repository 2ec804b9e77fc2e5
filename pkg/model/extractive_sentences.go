package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

// sourceSentence is one sentence of the evidence.
type sourceSentence struct {
	text    string
	passage evidence.Passage
	terms   []string
	words   int
	shape   shape
	// position is the sentence's place in reading order, source by source.
	position int
	// previous is the sentence just before it in the same paragraph, if that was read.
	previous *sourceSentence
	opens    bool  // its paragraph
	leans    *bool // nil until leansBack has been asked
	// list is the list that the sentence is in, or leads into.
	list *sourceList
	// listed marks a line of a list, a table or a listing.
	listed bool
}

// shape says whether a sentence can be quoted.
type shape int

const (
	unquotable shape = iota
	entry            // a table row, or a bullet with no full stop: better than nothing
	pointer          // sends the reader elsewhere, so is quoted only as another's context
	whole
)

// readSentences cuts passages into sentences, in reading order.
func readSentences(passages []evidence.Passage) []*sourceSentence {
	firstSeen := map[string]int{}
	for i, passage := range slices.Backward(passages) {
		firstSeen[passage.SourceLabel()] = i
	}
	passages = slices.Clone(passages)
	slices.SortStableFunc(passages, func(a, b evidence.Passage) int {
		return cmp.Or(firstSeen[a.SourceLabel()]-firstSeen[b.SourceLabel()], a.Start-b.Start)
	})
	passages = slices.CompactFunc(passages, func(a, b evidence.Passage) bool { return a.Label == b.Label })

	var sentences []*sourceSentence
	for _, passage := range passages {
		spans := text.Sentences(passage.Text)
		if passage.Form == evidence.Code {
			spans = commandLines(passage.Text)
		}
		for i, span := range spans {
			body := passage.Text[span.Start:span.End]
			s := &sourceSentence{text: body, passage: passage, terms: text.Terms(body), words: countWords(body), position: len(sentences)}
			s.shape = shapeOf(s)
			if passage.Form == evidence.Table && len(spans) > 1 && i > 0 {
				s.shape = min(s.shape, entry)
			}
			s.opens = i == 0 || strings.Contains(passage.Text[spans[i-1].End:span.Start], "\n")
			s.listed = passage.Form != evidence.Prose || passage.Listed() && !leadsOwnList(passage, span)
			if len(sentences) > 0 && (i > 0 || adjoins(sentences[len(sentences)-1].passage, passage)) {
				s.previous = sentences[len(sentences)-1]
			}
			sentences = append(sentences, s)
		}
	}
	findLists(sentences)
	return sentences
}

// adjoins reports whether prose runs on from one passage to the next.
func adjoins(a, b evidence.Passage) bool {
	return a.SourceLabel() == b.SourceLabel() && a.Form == evidence.Prose && b.Form == evidence.Prose && b.Start-a.End <= 1
}

// isTagline reports whether s opens its source by saying what the title
// names, without naming it: "A Markdown parser written in Go."
func (s *sourceSentence) isTagline() bool {
	return s.passage.Opens() && s.opens && s.words < 15 && (strings.HasPrefix(s.text, "A ") || strings.HasPrefix(s.text, "An "))
}

// countWords counts as a word processor would, and takes two characters of a
// script without spaces for a word.
func countWords(s string) int {
	fields := len(strings.Fields(s))
	if runes := utf8.RuneCountInString(s); len(s) > 2*runes && runes > 10*fields {
		return runes / 2
	}
	return fields
}

const (
	fewestWords = 4
	mostWords   = 150
)

func shapeOf(s *sourceSentence) shape {
	last, _ := utf8.DecodeLastRuneInString(s.text)
	switch {
	case s.passage.Form == evidence.Code, s.words > mostWords, len(s.terms) < 2, strings.ContainsRune(":：?？؟", last), strings.HasSuffix(s.text, "..."), last == '…':
		return unquotable
	case s.passage.Form == evidence.Table:
		return entry
	case s.words < fewestWords, looksLikeMarkup(s.text), s.words < 10 && inTitleCase(s.text):
		return unquotable
	case !text.Finished(s.text), startsMidSentence(s):
		return entry
	case !balanced(s.text):
		return unquotable
	case pointsAway().MatchString(s.text):
		return pointer
	}
	return whole
}

// looksLikeMarkup spots code, a drawing or a row of leaders in plain text.
func looksLikeMarkup(s string) bool {
	symbols := 0
	for _, r := range s {
		if strings.ContainsRune("{}=|<>\\#*~^;@", r) {
			symbols++
		}
	}
	return symbols*12 > len(s) || strings.Contains(s, "....") || strings.Contains(s, ". . . .") ||
		strings.Contains(s, "----") || strings.Contains(s, "====") || strings.HasPrefix(s, "//") || strings.HasPrefix(s, "$ ")
}

// inTitleCase spots a heading that runs into its paragraph: "3. Grant of License."
func inTitleCase(s string) bool {
	return strings.ContainsFunc(s, unicode.IsUpper) && !slices.ContainsFunc(text.Words(s), func(span text.Span) bool {
		word := s[span.Start:span.End]
		first, _ := utf8.DecodeRuneInString(word)
		return unicode.IsLetter(first) && !unicode.IsUpper(first) && !slices.Contains([]string{"of", "and", "or", "the", "to", "for", "in", "on", "with"}, word)
	})
}

// startsMidSentence tells "is then sent." from a name such as "gRPC" or "curl".
func startsMidSentence(s *sourceSentence) bool {
	first, _ := utf8.DecodeRuneInString(s.text)
	if !unicode.IsLower(first) {
		return strings.ContainsRune(",;:.)]-–—", first)
	}
	word := s.text[:text.Words(s.text)[0].End]
	return word == strings.ToLower(word) && !strings.Contains(text.Fold(s.passage.Source.Title), text.Fold(word)) || text.StopWord(text.Fold(word))
}

// balanced reports whether a sentence closes what it opens, and so is not the
// half of a longer aside or quotation.
func balanced(s string) bool {
	return strings.Count(s, "(") == strings.Count(s, ")") &&
		strings.Count(s, `"`)%2 == 0 && (strings.Count(s, "“")+strings.Count(s, "”")+strings.Count(s, "„"))%2 == 0
}

// pointsAway matches a sentence that only sends the reader elsewhere.
var pointsAway = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\(?(?:(?:please |also |or )?(?:see|click|refer to|check out|visit|read more|subscribe|sign up)\b|for (?:\w+ )?(?:more|further|details|information)\b|the following\b|here(?: is| are|'s)\b|copyright\b|©)` +
		`|\bcan be found (?:in|at|on|here)\b|\b(?:preceding|previous|next|following|this) (?:section|chapter)\b` +
		`|\b(?:as follows|the following \w+|(?:shown|described|listed|explained|discussed|given) (?:below|above|here)|like (?:this|so))\.$` +
		`|\b(?:(?:the following|the above|this|these) (?:example|program|code|snippet|table|figure|listing|command|step)s?|(?:example|program|code|table|figure)s? (?:above|below))\b`)
})
