package text

import (
	"slices"
	"strings"
	"unicode"
)

// Keyword is a term of a query, with what can be said of it before any
// document is seen.
type Keyword struct {
	Term string
	Kind Kind
}

// Kind says how much a keyword tells about a query's subject.
type Kind int

// The kinds, least telling first.
const (
	Framing  Kind = iota // words the request: "explain", "happens", "latest"
	Pair                 // two characters, which may belong to different words
	Everyday             // see Common
	Rare                 // any other word, or a figure
	Name                 // a rare word with a capital
)

// Weight is the keyword's part in deciding whether a text is on the subject.
func (k Keyword) Weight() float64 {
	return [...]float64{Framing: 0.1, Pair: 0.7, Everyday: 1, Rare: 1.4, Name: 1.8}[k.Kind]
}

// Keywords returns the distinct terms of a query, in order.
func Keywords(query string) []Keyword {
	const most = 200 // a pasted page is searched by its beginning
	var keywords []Keyword
	first := true
	scan(query, func(word string) {
		term := cachedTerm(word)
		if term != "" && len(keywords) < most && !slices.ContainsFunc(keywords, func(k Keyword) bool { return k.Term == term }) {
			keywords = append(keywords, Keyword{term, kindOf(word, term, first)})
		}
		first = false
	})
	return keywords
}

func kindOf(word, term string, first bool) Kind {
	switch {
	case framing()[term]:
		return Framing
	case isPaired(firstRune(word)):
		return Pair
	case Common(Fold(word)):
		return Everyday
	case first && !isASCII(word), strings.ContainsFunc(word, unicode.IsDigit):
		// A capital says little at the start, in a language whose everyday words are unknown.
		return Rare
	case strings.ContainsFunc(word, unicode.IsUpper):
		return Name
	}
	return Rare
}

// framing holds the words that ask for something without saying what: an
// answer is not expected to repeat them.
var framing = wordSet(`
	explain describe tell summarize summarise summary overview outline introduction brief briefly please
	compare comparison contrast versus difference differ happen many kind sort latest recent main know
	mean exactly actually really pros cons advantage disadvantage drawback tradeoff detail info information
	example thing way get give want need say use work best good like one anything something everything
	hi hello hey thanks thank ok okay bye goodbye hallo danke hola gracias bonjour merci привет спасибо 你好 谢谢
	vergleich vergleiche vergleichen unterschied unterschiede erkläre beschreibe nennen passiert viele
	heißt lautet beispiel art war die hat man funktioniert
	сравни сравните сравнение разница объясни опишите расскажи назовите называется происходит такое
	compara comparar comparer comparaison diferencia explica expliquer
	قارن مقارنة الفرق اشرح اسم يحدث 比较 对比 区别 介绍 解释`, func(word string) string { return stem(Fold(word)) })
