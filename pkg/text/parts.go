package text

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Facet is one part of a topic.
type Facet struct {
	// Name is the part in the topic's own words: "Globex", or "received from".
	Name string
	// Query asks the topic of this part alone: "Globex on pricing".
	Query string
	// Thing marks a name or an item in a comparison, which evidence on it must
	// mention. Other parts could be answered in other words.
	Thing bool
}

// String is what to call the part where it stands alone.
func (f Facet) String() string {
	if f.Thing || strings.HasPrefix(f.Query, f.Name+" ") && StopWord(Fold(nextWord(f.Name))) {
		return f.Name
	}
	return f.Query
}

const (
	maxFacets     = 12
	maxTopicBytes = 2000
)

// Facets returns the things that a comparison names, or the questions that a
// topic of several parts asks. It is nil for a topic of one part.
func Facets(topic string) []Facet {
	if len(topic) > maxTopicBytes {
		return nil
	}
	var facets []Facet
	asked := questions(topic)
	for i, question := range asked {
		listed := listFacets(question)
		if listed == nil {
			listed = []Facet{{Name: question, Query: question}}
		}
		for _, facet := range listed {
			// "How did the Black Death spread, and how many died?" has one subject.
			if i > 0 && (leansBack(question) || !hasOwnSubject(question)) {
				facet.Query += " " + subjectOf(asked[0])
			}
			if !slices.ContainsFunc(facets, func(f Facet) bool { return f.Name == facet.Name }) {
				facets = append(facets, facet)
			}
		}
	}
	if len(facets) < 2 {
		return nil
	}
	return facets[:min(len(facets), maxFacets)]
}

var nextQuestion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[?？؟;；]\s*|,?\s(?:and|und|et|y|и)\s+((?:(?:in|on|at|by|to|for|from|with) )?(?:how|what|why|when|where|which|who|wie|was|warum|wann|wo|wer|welche[mnrs]?|comment|pourquoi|cómo|qué|как|что|почему|когда|где|кто|зачем)\s)`)
})

// questions cuts a topic where a new question begins. What follows the last
// question mark is an instruction ("Keep it short."), not a part.
func questions(topic string) []string {
	var found []string
	start, closed := 0, false
	for _, match := range nextQuestion().FindAllStringSubmatchIndex(topic, -1) {
		// "When and where did it open" is one question, and a URL's "?" ends none.
		question := strings.TrimSpace(topic[start:match[0]])
		if !HasSubject(question) || topic[match[0]:match[1]] == "?" && match[1] < len(topic) {
			continue
		}
		found = append(found, question)
		start, closed = match[1], strings.ContainsAny(topic[match[0]:match[1]], "?？؟")
		if match[2] >= 0 {
			start = match[2]
		}
	}
	if rest := strings.TrimSpace(topic[start:]); !closed && HasSubject(rest) {
		found = append(found, rest)
	}
	return found
}

// HasSubject reports whether s asks about anything, unlike "Tell me more" or "Thanks".
func HasSubject(s string) bool {
	return slices.ContainsFunc(Keywords(s), func(k Keyword) bool { return k.Kind != Framing })
}

// FollowUp returns a question that can be searched for alone: one that leans
// on the previous question ("When was it built?") gains that one's subject.
func FollowUp(previous, question string) string {
	if !leansBack(question) {
		return question
	}
	return strings.TrimSpace(question + " " + subjectOf(previous))
}

func hasOwnSubject(question string) bool {
	keywords := Keywords(question)
	return len(keywords) > 3 || slices.ContainsFunc(keywords, func(k Keyword) bool { return k.Kind == Name })
}

func leansBack(question string) bool {
	folded := Fold(question)
	return strings.HasPrefix(folded, "and ") || strings.HasPrefix(folded, "what about ") ||
		slices.ContainsFunc(Words(folded), func(word Span) bool { return pronouns()[folded[word.Start:word.End]] })
}

// subjectOf returns the most telling words of a question.
func subjectOf(question string) string {
	var words []string
	best := Pair
	eachKeyword(question, func(word string, keyword Keyword) {
		if keyword.Kind > best {
			best, words = keyword.Kind, nil
		}
		if keyword.Kind == best {
			words = append(words, word)
		}
	})
	return strings.Join(words, " ")
}

var pronouns = wordSet("it its they them their this these those he she his her es sie er il elle он она оно они его её их это", Fold)

// startsName reports whether a word is written as a name or a figure is.
func startsName(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.IsDigit(r) || r == '&' || strings.ContainsFunc(word, unicode.IsUpper)
}
