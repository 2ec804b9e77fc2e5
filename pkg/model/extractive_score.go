package model

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

// quote is a sentence that bears on a question, after any that it leans on.
type quote struct {
	sentences []*sourceSentence
	score     float64
	// coverage is the share of the question that the sentence and its setting hold.
	coverage float64
}

func (q quote) main() *sourceSentence { return q.sentences[len(q.sentences)-1] }

// How much a keyword counts, by where it stands. In the sentence it counts in full.
const (
	inHeading  = 0.7
	inTitle    = 0.6
	inPrevious = 0.45
	inPassage  = 0.3
)

const (
	// answerCoverage is what the best sentence must reach, or there is no answer.
	answerCoverage = 0.5
	// nearBest is the share of the best score that other sentences must reach.
	nearBest = 0.68
)

// sentenceRanker orders the sentences of the evidence for any question.
type sentenceRanker struct {
	sentences []*sourceSentence
	passages  []evidence.Passage
	index     *text.Index // each sentence, then each one's heading, then each one's title
}

func newSentenceRanker(passages []evidence.Passage) *sentenceRanker {
	r := &sentenceRanker{sentences: readSentences(passages), passages: passages}
	n := len(r.sentences)
	docs := make([]string, 3*n)
	for i, s := range r.sentences {
		docs[i], docs[n+i], docs[2*n+i] = s.text, s.passage.Heading, s.passage.Source.Title
	}
	r.index = text.NewIndex(docs)
	return r
}

// askedWord is a keyword of a question, with its worth in each sentence.
type askedWord struct {
	text.Keyword
	weight float64
	forms  map[string]float32
	worth  []float64
}

func (r *sentenceRanker) weigh(keyword text.Keyword) askedWord {
	n := len(r.sentences)
	match := r.index.Match(keyword)
	has := func(doc int) float64 { return float64(min(match.Counts[doc], 1)) }
	inPassages, holders := map[string]float64{}, 0.0
	for i, s := range r.sentences {
		inPassages[s.passage.Label] = max(inPassages[s.passage.Label], has(i))
		holders += has(i)
	}
	word := askedWord{Keyword: keyword, weight: keyword.Weight(), forms: match.Forms, worth: make([]float64, n)}
	if holders > 0 {
		// The evidence was chosen for these words, so their frequency in it is given little say.
		word.weight *= 0.6 + 0.25*math.Log(float64(n)/holders)
	} else if keyword.Kind == text.Pair {
		word.weight /= 2
	}
	for i, s := range r.sentences {
		word.worth[i] = max(has(i), inHeading*has(n+i), inTitle*has(2*n+i), inPassage*inPassages[s.passage.Label])
		if s.previous != nil {
			word.worth[i] = max(word.worth[i], inPrevious*has(s.previous.position))
		}
	}
	return word
}

// rank returns the quotations for one part of a question, best first.
func (r *sentenceRanker) rank(part text.Facet) []quote {
	var words []askedWord
	for _, keyword := range text.Keywords(part.Query) {
		words = append(words, r.weigh(keyword))
	}
	own := text.Keywords(part.Name)
	ranked := evidence.Rank([]string{part.Query}, r.passages)[0].Passages
	standing := map[string]float64{}
	for place, passage := range ranked {
		standing[passage.Label] = 1 / math.Sqrt(float64(1+place))
	}
	wanted := answerKindOf(part.Query)

	var quotes []quote
	for _, s := range r.sentences {
		if s.shape == unquotable || len(own) > 0 && !mentions(s, own, words) {
			continue
		}
		q := quote{coverage: coverage(s, words)}
		if q.sentences = s.withContext(); q.sentences == nil || q.coverage == 0 {
			continue
		}
		q.score = (q.coverage + 0.2*standing[s.passage.Label] + 0.2*phrasing(s, words) + 0.2*wanted.fit(s, words)) * readability(q)
		quotes = append(quotes, q)
	}
	slices.SortStableFunc(quotes, func(a, b quote) int { return cmp.Compare(b.score, a.score) })
	answers := func(q quote) bool { return q.coverage >= answerCoverage }
	if !part.Thing && (len(ranked) == 0 || !slices.ContainsFunc(quotes, answers)) || len(quotes) == 0 {
		return nil
	}
	best := quotes[0]
	return slices.DeleteFunc(quotes, func(q quote) bool {
		return q.score < nearBest*best.score || q.main().shape < best.main().shape && q.main().passage.Form != evidence.Table
	})
}

// mentions reports whether a sentence, its heading or its title names a part
// of the question by the most telling of that part's own words.
func mentions(s *sourceSentence, own []text.Keyword, words []askedWord) bool {
	telling := slices.MaxFunc(own, func(a, b text.Keyword) int { return int(a.Kind - b.Kind) }).Kind
	return slices.ContainsFunc(words, func(word askedWord) bool {
		named := slices.ContainsFunc(own, func(k text.Keyword) bool { return k.Kind == telling && k.Term == word.Term })
		return named && (word.worth[s.position] >= inTitle || word.worth[s.position] >= inPrevious && s.leansBack())
	})
}

func coverage(s *sourceSentence, words []askedWord) float64 {
	var held, total float64
	for _, word := range words {
		held += word.weight * word.worth[s.position]
		total += word.weight
	}
	return held / total
}

// phrasing is the share of the question's neighbouring words that are
// neighbours in the sentence too: "closed channel", not "channel ... closed".
func phrasing(s *sourceSentence, words []askedWord) float64 {
	var pairs, kept float64
	for i := 1; i < len(words); i++ {
		if words[i-1].Kind == text.Framing || words[i].Kind == text.Framing {
			continue
		}
		pairs++
		for at := 1; at < len(s.terms); at++ {
			if words[i-1].forms[s.terms[at-1]] > 0 && words[i].forms[s.terms[at]] > 0 {
				kept++
				break
			}
		}
	}
	return kept / max(pairs, 1)
}

// readability marks down what is hard to take in, or says little.
func readability(q quote) float64 {
	s, factor := q.main(), 1-0.05*float64(len(q.sentences)-1)
	switch {
	case s.words < 7:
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
	return factor
}

// answerKind is what a question's own wording says of its answer.
type answerKind int

const (
	anyAnswer answerKind = iota
	figure
	reason
	definition
)

var answerCues = sync.OnceValue(func() (cues struct{ figure, reason, because, defines *regexp.Regexp }) {
	cues.figure = regexp.MustCompile(`^(?:when|wann|quand|cuando)\b|\bhow (?:many|much|long|old|big|large|far|often)\b|\b(?:what|which) (?:year|date|percent)|\bwie ?viel|когда|сколько|متي|多少|哪一?年|时候`)
	cues.reason = regexp.MustCompile(`\b(?:why|warum|pourquoi)\b|почему|لماذا|为什么`)
	cues.because = regexp.MustCompile(`\b(?:because|due to|so that|in order to|reason|caused?|since|weil|wegen|parce)\b|потому|из-за|بسبب|因为|由于`)
	cues.defines = regexp.MustCompile(`^(?:\S+ ){1,6}?(?:\([^)]*\) )?(?:(?:is|are|was|were|ist|sind|est) (?:an?|the|eine?|une?)|means|refers to|provides|specifies|implements|-) |^[^,]{1,30}是`)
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
	case len(slices.DeleteFunc(text.Keywords(question), func(k text.Keyword) bool { return k.Kind == text.Framing })) <= broadQuestion:
		return definition
	}
	return anyAnswer
}

// fit is 1 for a sentence of the wanted kind.
func (kind answerKind) fit(s *sourceSentence, words []askedWord) float64 {
	asked := func(term string) bool {
		return slices.ContainsFunc(words, func(word askedWord) bool { return word.forms[term] > 0 })
	}
	fits := false
	switch kind {
	case figure:
		fits = slices.ContainsFunc(s.terms, func(term string) bool { return strings.ContainsFunc(term, unicode.IsDigit) && !asked(term) })
	case reason:
		fits = answerCues().because.MatchString(text.Fold(s.text))
	case definition:
		fits = asked(s.terms[0]) && answerCues().defines.MatchString(text.Fold(s.text))
	}
	if fits {
		return 1
	}
	return 0
}
