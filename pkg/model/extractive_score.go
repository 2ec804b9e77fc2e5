package model

import (
	"cmp"
	"math"
	"slices"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

// quote is a sentence that bears on a question, after any that it leans on.
type quote struct {
	sentences []*sourceSentence
	score     float64
	// coverage is the share of the question that the sentence and its setting hold.
	coverage float64
	// answers is set if that is enough for the quotation to stand as an answer by itself.
	answers bool
	// main is the sentence that was scored.
	main *sourceSentence
	// list says that main's whole list is quoted, and asked that the question is about that list.
	list, asked bool
}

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
	// leastCoverage is what any other must reach.
	leastCoverage = 0.3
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
		docs[i], docs[2*n+i] = s.text, s.passage.Source.Title
		if s.passage.Heading != s.passage.Source.Title {
			docs[n+i] = s.passage.Heading
		}
	}
	r.index = text.NewIndex(docs)
	return r
}

// askedWord is a keyword of a question, with its worth in each sentence.
type askedWord struct {
	text.Keyword
	weight float64
	forms  map[string]float32
	// The rest is by the sentence's position.
	worth  []float64
	titled []bool // it is in the title
	headed []bool // it is in the title or the heading
	led    []bool // it is in the lead-in of the sentence's list
}

func (r *sentenceRanker) weigh(keyword text.Keyword) askedWord {
	n := len(r.sentences)
	match := r.index.Match(keyword)
	has := func(doc int) float64 { return float64(min(match.Counts[doc], 1)) }
	inPassages, holders := map[string]float64{}, 0.0
	for i, s := range r.sentences {
		inPassages[s.passage.Label] = max(inPassages[s.passage.Label], has(i))
		holders += max(has(i), has(2*n+i))
	}
	word := askedWord{Keyword: keyword, weight: keyword.Weight(), forms: match.Forms, worth: make([]float64, n), titled: make([]bool, n), headed: make([]bool, n), led: make([]bool, n)}
	if keyword.Kind == text.Framing {
		word.weight /= 10
	} else if holders > 0 {
		// The evidence was chosen for these words, so their frequency in it is given little say.
		word.weight *= 0.6 + 0.25*math.Log(float64(n)/holders)
	} else if keyword.Kind == text.Pair {
		word.weight /= 2
	}
	for i, s := range r.sentences {
		word.titled[i], word.headed[i] = has(2*n+i) > 0, has(n+i)+has(2*n+i) > 0
		word.worth[i] = max(has(i), inHeading*has(n+i), inTitle*has(2*n+i), inPassage*inPassages[s.passage.Label])
		if word.led[i] = s.list != nil && slices.ContainsFunc(s.list.lead, func(lead *sourceSentence) bool { return has(lead.position) > 0 }); word.led[i] {
			word.worth[i] = max(word.worth[i], inHeading)
		}
		if s.isTagline() {
			word.worth[i] = max(word.worth[i], has(2*n+i))
		}
		if s.previous != nil {
			word.worth[i] = max(word.worth[i], inPrevious*has(s.previous.position))
		}
	}
	return word
}

// inquiry is one part of a question, weighed against the evidence.
type inquiry struct {
	words []askedWord
	// siblings are the words of the question's other parts.
	siblings []askedWord
	// own are the keywords of the part's name, if the question has several parts.
	own     []text.Keyword
	phrases []string
	kind    answerKind
	// standing is 1 for the best passage, and falls with the rank.
	standing map[string]float64
}

func (r *sentenceRanker) inquire(part text.Facet, question string) inquiry {
	in := inquiry{own: text.Keywords(part.Name), phrases: phrasesOf(part.Query), kind: answerKindOf(part.Query), standing: map[string]float64{}}
	for _, keyword := range text.Keywords(part.Query) {
		in.words = append(in.words, r.weigh(keyword))
	}
	for _, keyword := range text.Keywords(question) {
		if keyword.Kind != text.Framing && !asked(in.words, keyword.Term) {
			in.siblings = append(in.siblings, r.weigh(keyword))
		}
	}
	for place, passage := range evidence.Rank([]string{part.Query}, r.passages)[0].Passages {
		in.standing[passage.Label] = 1 / math.Sqrt(float64(1+place))
	}
	return in
}

// rank returns the quotations for one part of a question, best first.
func (r *sentenceRanker) rank(part text.Facet, question string) []quote {
	in := r.inquire(part, question)
	var quotes []quote
	var coverages []float64
	for _, s := range r.sentences {
		q, held := quote{main: s, asked: in.asksFor(s), coverage: coverage(s, in.words)}, plainCoverage(s, in.words)
		if s.shape == unquotable || s.shape == pointer || held < leastCoverage || !in.namedBy(s) || !in.addressedBy(s, part.Thing) {
			continue
		}
		// A lead-in cannot be read without its list, nor an item that goes on with its sentence.
		q.list = q.asked || s.leadsList() || s.listed && s.list.lead != nil && s.passage.Form == evidence.Prose && s.shape == entry
		if q.sentences = s.withContext(); q.list {
			q.sentences = s.list.quoted()
		}
		if q.sentences != nil {
			q.score = readability(q) * (q.coverage + in.signals(q))
			q.answers = held >= answerCoverage && !in.inPassing(s)
			quotes, coverages = append(quotes, q), append(coverages, q.coverage)
		}
	}
	if len(in.standing) == 0 || !slices.ContainsFunc(quotes, func(q quote) bool { return q.answers }) {
		return nil
	}
	slices.SortStableFunc(quotes, func(a, b quote) int { return cmp.Compare(b.score, a.score) })
	slices.Sort(coverages)
	// Where several sentences hold the whole question, those that hold a part are not needed.
	best, enough := quotes[0], 0.88*coverages[max(0, len(coverages)-4)]
	kept := quotes[:1]
	for _, q := range quotes[1:] {
		fragment := q.main.shape < best.main.shape && q.main.passage.Form != evidence.Table && !q.asked
		near := q.score >= nearBest*best.score && q.coverage >= enough
		fills := q.answers && len(in.siblings) == 0 && len(kept) < fewPicks && q.score >= best.score/2
		if (near || fills) && !fragment && !in.isOnAnother(q.main, best.main) && !in.strays(q, best) {
			kept = append(kept, q)
		}
	}
	return kept
}

// isOnAnother reports whether s lacks a name or a year that the question gives
// and the best sentence has: it is then about another company, or another year.
func (in inquiry) isOnAnother(s, best *sourceSentence) bool {
	return slices.ContainsFunc(in.words, func(word askedWord) bool {
		specific := word.Kind == text.Name || word.Term[0] <= '9'
		return specific && word.worth[best.position] == 1 && word.worth[s.position] == 0
	})
}

// strays reports whether q holds less of the question than the best quotation,
// and a quarter of what that one says is nowhere near it: it then shares words
// with the question, and not its subject.
func (in inquiry) strays(q, best quote) bool {
	var said, absent float64
	for _, word := range in.words {
		if word.Kind != text.Framing && word.saidIn(best.main) {
			if said += word.weight; word.worth[q.main.position] == 0 {
				absent += word.weight
			}
		}
	}
	return q.coverage < best.coverage && absent >= said/4 && q.main.passage.Label != best.main.passage.Label
}

// inPassing reports whether a sentence has just one of several keywords, and
// that one is not what its source is about: "tapes in Australia" does not say
// what the capital of Australia is.
func (in inquiry) inPassing(s *sourceSentence) bool {
	var held []askedWord
	wanted := 0
	for _, word := range in.words {
		if word.Kind != text.Framing {
			if wanted++; word.worth[s.position] >= inPrevious {
				held = append(held, word)
			}
		}
	}
	return wanted > 1 && len(held) == 1 && !held[0].headed[s.position]
}

// namedBy reports whether a sentence, its heading or its title names this
// part of the question, by the most telling of the part's own words.
func (in inquiry) namedBy(s *sourceSentence) bool {
	if len(in.own) == 0 {
		return true
	}
	telling := slices.MaxFunc(in.own, func(a, b text.Keyword) int { return int(a.Kind - b.Kind) }).Kind
	return slices.ContainsFunc(in.words, func(word askedWord) bool {
		return word.Kind >= telling && in.owns(word) && (word.worth[s.position] >= inTitle || word.saidIn(s))
	})
}

func (in inquiry) owns(word askedWord) bool {
	return slices.ContainsFunc(in.own, func(k text.Keyword) bool { return k.Term == word.Term })
}

// addressedBy reports whether a sentence speaks of what is asked about its
// subject. Any sentence under the title "Black Death" has those two words, so
// it must have another, such as "spread", if the question has one.
func (in inquiry) addressedBy(s *sourceSentence, thing bool) bool {
	aspects, subjectSaid := 0, false
	for _, word := range in.words {
		switch {
		case word.Kind == text.Framing:
		case word.titled[s.position] || thing && in.owns(word):
			subjectSaid = subjectSaid || word.saidIn(s)
		case word.saidIn(s):
			return true
		default:
			aspects++
		}
	}
	return aspects == 0 && subjectSaid
}

// saidIn reports whether the word is in s, its own heading, or a sentence that it leans on.
func (word askedWord) saidIn(s *sourceSentence) bool {
	return word.worth[s.position] > inTitle || s.previous != nil && word.worth[s.previous.position] > inHeading && s.leansBack()
}

// plainCoverage is coverage without regard to frequencies: they order sentences
// well, but in so little text they cannot say whether the best is good enough.
func plainCoverage(s *sourceSentence, words []askedWord) float64 {
	var held, total float64
	for _, word := range words {
		held += word.Weight() * word.worth[s.position]
		if len(word.forms) > 0 {
			total += word.Weight()
		} else if word.Kind == text.Pair {
			total += word.Weight() / 2
		} else {
			total += word.Weight() * 0.85
		}
	}
	return held / total
}

func coverage(s *sourceSentence, words []askedWord) float64 {
	var held, total float64
	for _, word := range words {
		held += word.weight * word.worth[s.position]
		total += word.weight
	}
	return held / max(total, math.SmallestNonzeroFloat64)
}
