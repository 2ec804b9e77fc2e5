package model

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"opco/pkg/text"
)

// signals orders the sentences that hold about as much of a question. It is
// added to coverage, which is at most 1.
func (in inquiry) signals(q quote) float64 {
	s := q.main
	return 0.3*in.phrasing(s) + 0.25*focus(s, in.words) + 0.25*in.kind.fit(q, in.words) +
		0.2*in.standing[s.passage.Label] + 0.1*coverage(s, in.siblings) + 0.1*in.dwells(s)
}

// phrasesOf returns the pairs of keywords that stand side by side in a question, folded.
func phrasesOf(question string) []string {
	var phrases []string
	folded := text.Fold(question)
	words := text.Words(folded)
	for i := 1; i < len(words); i++ {
		phrase := folded[words[i-1].Start:words[i].End]
		if keywords := text.Keywords(phrase); len(keywords) == 2 && keywords[0].Kind != text.Framing && keywords[1].Kind != text.Framing {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}

// phrasing is the share of the question's phrases that a sentence has as they
// are: "closed channel", not "the channel is closed".
func (in inquiry) phrasing(s *sourceSentence) float64 {
	folded, kept := text.Fold(s.text), 0.0
	for _, phrase := range in.phrases {
		if strings.Contains(folded, phrase) && !strings.Contains(text.Fold(s.passage.Source.Title), phrase) {
			kept++
		}
	}
	return kept / float64(max(len(in.phrases), 1))
}

// focus is how far a sentence is about the question, and does not merely
// touch on it: by its first word, and by its heading.
func focus(s *sourceSentence, words []askedWord) float64 {
	share := func(terms []string) float64 {
		other := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return asked(words, term) })
		return float64(len(terms)-len(other)) / float64(max(len(terms), 1))
	}
	return 0.25*share(s.terms[:1]) + 0.75*share(text.Terms(s.passage.Heading))
}

// dwells is 1 for a sentence that names its part of the question more than once.
func (in inquiry) dwells(s *sourceSentence) float64 {
	named := 0
	for _, term := range s.terms {
		if len(in.own) > 0 && term == in.own[0].Term {
			named++
		}
	}
	return float64(min(named/2, 1))
}

func asked(words []askedWord, term string) bool {
	return slices.ContainsFunc(words, func(word askedWord) bool { return word.Kind != text.Framing && word.forms[term] > 0 })
}

// readability marks down what is hard to take in, or says little.
func readability(q quote) float64 {
	if q.asked && !q.sentences[0].listed && q.sentences[0].leansBack() {
		return 0.8
	} else if q.asked {
		return 1
	}
	s, factor := q.main, 1-0.05*float64(min(len(q.sentences)-1, mostLeanedOn))
	switch {
	case s.words < 7 && !s.isTagline():
		factor *= 0.85
	case s.words > 45:
		factor *= 1 - float64(s.words-45)/300
	}
	if s.shape == entry {
		factor *= 0.7
	}
	if strings.Contains(s.text, "://") {
		factor *= 0.85
	}
	// An item in a catalogue: "name: what it is".
	if label, _, found := strings.Cut(s.text, ": "); found && s.shape == whole && strings.Count(label, " ") < 3 {
		factor *= 0.7
	}
	return factor
}

// answerKind is what a question's own wording says of its answer.
type answerKind int

const (
	anyAnswer answerKind = iota
	figure
	reason
	definition
	series // steps, or the members of a set
)

var answerCues = sync.OnceValue(func() (cues struct{ figure, reason, series, because, defines *regexp.Regexp }) {
	cues.figure = regexp.MustCompile(`^(?:when|wann|quand|cuando)\b|\bhow (?:many|much|long|old|big|large|far|often)\b|\b(?:what|which) (?:year|date|percent)|\bwie ?viel|когда|сколько|متي|多少|哪一?年|时候`)
	cues.reason = regexp.MustCompile(`\b(?:why|warum|pourquoi)\b|почему|لماذا|为什么`)
	cues.series = regexp.MustCompile(`\bhow (?:(?:do|can|should) (?:i|we|you)|to)\b|^(?:which|what) (?:\S+ ){0,2}\w{2,}[^isu\W]s (?:are|were|do|does|did|must|can|should|will)\b|^list\b|\b(?:steps|quels|quelles)\b|какие|哪些`)
	cues.because = regexp.MustCompile(`\b(?:because|due to|so that|in order to|reason|caused?|since|weil|wegen|parce)\b|потому|из-за|بسبب|因为|由于`)
	cues.defines = regexp.MustCompile(`^(?:\S+ ){1,6}?(?:\([^)]*\) )?(?:(?:is|are|was|were|ist|sind|est) (?:an?|the|defined as|eine?|une?)|means|refers to|provides|specifies|implements|-) |^[^,]{1,30}是`)
	return cues
})

// broadQuestion is the most keywords that a question asking "what is it?" has.
const broadQuestion = 3

func answerKindOf(question string) answerKind {
	switch folded := text.Fold(question); {
	case answerCues().figure.MatchString(folded):
		return figure
	case answerCues().reason.MatchString(folded):
		return reason
	case answerCues().series.MatchString(folded):
		return series
	case len(slices.DeleteFunc(text.Keywords(question), func(k text.Keyword) bool { return k.Kind == text.Framing })) <= broadQuestion:
		return definition
	}
	return anyAnswer
}

// fit is 1 for a sentence of the wanted kind.
func (kind answerKind) fit(q quote, words []askedWord) float64 {
	s, fits := q.main, false
	switch kind {
	case series:
		fits = q.asked || strings.Count(s.text, ", ") >= 3
	case figure:
		fits = slices.ContainsFunc(s.terms, func(term string) bool { return strings.ContainsFunc(term, unicode.IsDigit) && !asked(words, term) })
	case reason:
		fits = answerCues().because.MatchString(text.Fold(s.text))
	case definition:
		fits = s.isTagline() || asked(words, s.terms[0]) && answerCues().defines.MatchString(text.Fold(s.text))
	}
	if fits {
		return 1
	}
	return 0
}
