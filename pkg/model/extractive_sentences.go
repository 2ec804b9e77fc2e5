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
	opens    bool // its paragraph
}

// shape says whether a sentence can be quoted.
type shape int

const (
	unquotable shape = iota
	entry            // a table row, or a bullet with no full stop: better than nothing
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
			continue
		}
		for i, span := range spans {
			body := passage.Text[span.Start:span.End]
			s := &sourceSentence{text: body, passage: passage, terms: text.Terms(body), words: countWords(body), position: len(sentences)}
			s.shape = shapeOf(s)
			if passage.Form == evidence.Table && len(spans) > 1 && i > 0 {
				s.shape = min(s.shape, entry)
			}
			s.opens = i == 0 || strings.Contains(passage.Text[spans[i-1].End:span.Start], "\n")
			if len(sentences) > 0 && (i > 0 || adjoins(sentences[len(sentences)-1].passage, passage)) {
				s.previous = sentences[len(sentences)-1]
			}
			sentences = append(sentences, s)
		}
	}
	return sentences
}

// adjoins reports whether prose runs on from one passage to the next.
func adjoins(a, b evidence.Passage) bool {
	return a.SourceLabel() == b.SourceLabel() && a.Form == evidence.Prose && b.Form == evidence.Prose && b.Start-a.End <= 1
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
	mostWords   = 110
)

func shapeOf(s *sourceSentence) shape {
	last, _ := utf8.DecodeLastRuneInString(s.text)
	switch {
	case s.words > mostWords, len(s.terms) < 2, strings.ContainsRune(":：?？؟", last), strings.HasSuffix(s.text, "..."), last == '…':
		return unquotable
	case s.passage.Form == evidence.Table:
		return entry
	case s.words < fewestWords, looksLikeMarkup(s.text), pointsAway().MatchString(s.text):
		return unquotable
	case !text.Finished(s.text), startsMidSentence(s):
		return entry
	case !balanced(s.text):
		return unquotable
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
	return strings.Count(s, "(") <= strings.Count(s, ")") && (strings.Contains(s, "(") || !strings.HasSuffix(s, ")")) &&
		strings.Count(s, `"`)%2 == 0 && (strings.Count(s, "“")+strings.Count(s, "”")+strings.Count(s, "„"))%2 == 0
}

// pointsAway matches a sentence that only sends the reader elsewhere.
var pointsAway = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\(?(?:(?:please |also )?(?:see|click|refer to|check out|visit|read more|subscribe|sign up)\b|for (?:more|further|full|details)\b|here(?: is| are|'s)\b|copyright\b|©)` +
		`|\b(?:as follows|(?:shown|described|listed|explained|discussed|given) (?:below|above|here)|like (?:this|so))\.$` +
		`|\b(?:(?:the following|the above|this|these) (?:example|program|code|snippet|table|figure|listing|command|step)s?|(?:example|program|code|table|figure)s? (?:above|below))\b`)
})

// leansBack reports whether a sentence needs the one before it.
func (s *sourceSentence) leansBack() bool {
	opening := text.Fold(s.text)
	if standsAlone().MatchString(opening) {
		return false
	}
	return backReference().MatchString(opening)
}

var (
	standsAlone = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:this (?:document|paper|report|study|article|package|library|module|project|repository|specification|guide|manual|year)\b` +
			`|it is (?:\w+ ){1,3}(?:to|that|if|for)\b|it's (?:\w+ ){1,2}(?:to|that)\b|es (?:gibt|gab)\b)`)
	})
	backReference = sync.OnceValue(func() *regexp.Regexp {
		const pronoun = `this|these|those|that|it|its|they|their|them|he|his|she|her|such`
		return regexp.MustCompile(`^\W*(?:(?:` + pronoun + `|both|neither|either|another|others?|the (?:other|rest|same|second|third|result|reason)|` +
			`however|but|and|or|so|yet|also|then|thus|hence|therefore|otherwise|instead|rather|still|nevertheless|nonetheless|moreover|furthermore|` +
			`additionally|besides|similarly|likewise|conversely|consequently|accordingly|alternatively|meanwhile|finally|afterwards?|later|next|again|here|indeed|` +
			`in (?:addition|contrast|particular|fact|turn|other words|short),|by contrast|on the (?:other hand|contrary)|as a (?:result|consequence),|for (?:example|instance)|` +
			`doing so|to do so|if (?:so|not),|first,|second,|third,|specifically|each of|one of (?:them|these|those)|` +
			`dies\w*|er|sie|es|ihr\w*|sein\w*|dabei|dadurch|daher|damit|danach|dann|dazu|deshalb|dort|jedoch|aber|auch|ausserdem|zudem|allerdings|` +
			`il|elle|ils|elles|ce|cela|cette|ces|cependant|mais|esto|este|esta|estos|pero|sin embargo|ademas)\b` +
			// A pronoun or a connective early in the sentence, before any noun that it could stand for.
			`|(?:\w+ ){1,2}(?:this|these|those|such|he|she|they|his|her|their|its|dies\w*)\b` +
			`|(?:if|when|once|because|since|as|although|while|after|before|note that) it\b` +
			`|(?:in|on|by|after|during|at|from|since|today|now)\b[^,]{0,30}, (?:` + pronoun + `)\b)` +
			`|, however,|\bthe (?:former|latter)\b|\b(?:in|for) (?:this|that|either|both|these) (?:cases?|reason|way)\b` +
			`|^(?:эт[аоиу]\S*|он|она|оно|они|его|ее|их|однако|но|также|поэтому|затем|кроме того|при этом|таким образом|тем не менее|например|` +
			`و?(?:هذا|هذه|هو|هي|ذلك|تلك|لكن|لذلك|مع ذلك|كما))[ ,،]` +
			`|^(?:这|這|那|它|他|她|其|该|此|但|然而|因此|所以|而|同时|另外|例如|相反|これ|それ|この|その|しかし|また|그|이는|하지만|또한)`)
	})
)

// mostLeanedOn is how many earlier sentences a quotation may bring with it.
const mostLeanedOn = 3

// withContext returns the sentence after those that it leans on, or nil if
// it cannot be made to read alone.
func (s *sourceSentence) withContext() []*sourceSentence {
	run := []*sourceSentence{s}
	for run[0].leansBack() {
		previous := run[0].previous
		if previous == nil || previous.shape != whole || len(run) > mostLeanedOn {
			return nil
		}
		run = slices.Insert(run, 0, previous)
	}
	return run
}
