package check

import (
	_ "embed"
	"iter"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"opco/pkg/text"
)

var (
	//go:embed words/grammar.txt
	grammarList string
	//go:embed words/senses.txt
	senseList string
	//go:embed words/figures.txt
	figureList string
)

// role is a set of the grammatical jobs that words/grammar.txt describes.
type role uint32

const (
	stop role = 1 << iota
	joint
	coordinator
	negator
	denial
	falsehood
	hedge
	caution
	pronoun
	speaker
	privative
	qualifier
	contention
	superlative
	multiple
	causal
	correlation
	decimalComma
	german
)

// sense numbers a set of synonyms. The sets of one line exclude one another.
type sense int32

const sensesPerLine = 8

func (s sense) line() sense { return s / sensesPerLine }

// phrase is what a word or a few mean inside a figure.
type phrase struct {
	kind  string // the first word of its line in words/figures.txt
	name  string // a unit's dimension, or which bound
	value float64
}

// lexicon holds the word lists, by folded word or by stem.
type lexicon struct {
	roles map[string]role
	// inflected holds the roles that all forms of a word have.
	inflected map[string]role
	senses    map[string][]sense
	opposed   map[sense]bool
	phrases   map[string]phrase
	// openers are the words that a phrase starts with.
	openers map[string]bool
	// han holds the listed words of several Han characters, which no space sets apart.
	han map[string]bool
}

// rising and falling are the senses of the first line of words/senses.txt.
const rising, falling sense = 0, 1

var lists = sync.OnceValue(func() *lexicon {
	l := &lexicon{
		roles: make(map[string]role, 1<<10), inflected: map[string]role{}, senses: make(map[string][]sense, 1<<11), opposed: make(map[sense]bool, 1<<9),
		phrases: make(map[string]phrase, 1<<10), openers: make(map[string]bool, 1<<10), han: map[string]bool{},
	}
	l.readGrammar()
	l.readSenses()
	l.readPhrases()
	return l
})

func (l *lexicon) readGrammar() {
	named := map[string]role{
		"stop": stop, "joint": joint, "coordinator": coordinator, "negator": negator, "falsehood": falsehood,
		"hedge": hedge, "caution": caution, "pronoun": pronoun, "speaker": speaker, "comma": decimalComma,
		"denial": denial, "privative": privative, "german": german | decimalComma,
		"qualifier": qualifier, "contention": contention, "superlative": superlative, "multiple": multiple,
		"causal": causal, "correlation": correlation,
	}
	for line := range listLines(grammarList) {
		name, words, _ := strings.Cut(line, ":")
		for _, word := range l.fields(words) {
			if r := named[name]; r&(denial|privative|contention|multiple|causal|correlation) != 0 {
				l.inflected[text.Stem(word)] |= r
			} else {
				l.roles[word] |= r
			}
		}
	}
}

func (l *lexicon) readSenses() {
	var next sense
	for line := range listLines(senseList) {
		sides := strings.Split(line, "|")
		for i, side := range sides {
			l.opposed[next+sense(i)] = len(sides) > 1
			for _, word := range l.fields(side) {
				stem := text.Stem(word)
				l.senses[stem] = append(l.senses[stem], next+sense(i))
			}
		}
		next += sensesPerLine
	}
}

func (l *lexicon) readPhrases() {
	for line := range listLines(figureList) {
		head, phrases, _ := strings.Cut(line, ":")
		fields := strings.Fields(head)
		meaning := phrase{kind: fields[0], name: fields[1]}
		meaning.value, _ = strconv.ParseFloat(fields[len(fields)-1], 64)
		for _, joined := range strings.Fields(phrases) {
			words := l.fields(strings.ReplaceAll(joined, "_", " "))
			l.phrases[meaning.kind+" "+strings.Join(words, " ")] = meaning
			l.openers[words[0]] = true
		}
	}
}

// fields folds the words of a list, and notes the Han ones among them.
func (l *lexicon) fields(list string) []string {
	words := strings.Fields(text.Fold(list))
	for _, word := range words {
		if first, size := utf8.DecodeRuneInString(word); size < len(word) && unicode.Is(unicode.Han, first) {
			l.han[word] = true
		}
	}
	return words
}

func listLines(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(list) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}
