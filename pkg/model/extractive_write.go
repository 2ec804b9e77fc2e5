package model

import (
	"cmp"
	"slices"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/report"
	"opco/pkg/text"
)

// The lengths, in words, where the request names none.
const (
	extractiveBriefWords  = 300
	extractiveAnswerWords = 90
)

const (
	nothingFound = "Nothing was found on this in the sources that could be searched."
	nothingAsked = "Nothing was found to quote, as that names no subject to search for."
)

// excerpts is what has been chosen for one reply.
type excerpts struct {
	parts []text.Facet
	room  int // words
	most  int // picks
	// picks are in the order of choosing, so the best come first.
	picks    []pick
	taken    map[*sourceSentence]bool
	prints   []text.Fingerprint
	answered map[int]bool // by part
}

type pick struct {
	sentences []*sourceSentence
	part      int
	score     float64
	list      bool // the sentences end with a whole list
}

func (t extractiveTurn) write(request agent.Request) string {
	isBrief := request.Purpose == agent.WriteBrief
	e := &excerpts{room: cmp.Or(request.Words, extractiveAnswerWords), taken: map[*sourceSentence]bool{}, answered: map[int]bool{}}
	if isBrief {
		e.room = cmp.Or(request.Words, extractiveBriefWords)
	}
	e.most = e.room/wordsPerPick + 1
	ranker := newSentenceRanker(t.passages)
	if e.parts = text.Facets(t.question); len(e.parts) == 0 {
		e.parts = []text.Facet{{Query: t.question}}
	}
	if text.HasSubject(t.question) {
		e.choose(ranker, t.question)
	} else {
		e.chooseOpenings(ranker.sentences)
	}
	switch {
	case len(e.picks) == 0 && len(t.passages) == 0 && !t.searched && !text.HasSubject(t.question):
		return nothingAsked
	case len(e.picks) == 0:
		return nothingFound
	case isBrief:
		return e.brief(t.question, t.passages)
	}
	return e.answer(t.question)
}

// wordsPerPick sets how many quotations a length allows, so that it is not
// filled with many short and ever weaker ones.
const wordsPerPick = 25

// choose lets the parts of the question take turns, each with its best quotation.
func (e *excerpts) choose(ranker *sentenceRanker, question string) {
	lists := e.rankParts(ranker, question)
	giveToBestPart(lists)
	for round, more := 0, true; more && len(e.picks) < e.most; round++ {
		more = false
		for part := range lists {
			for len(lists[part]) > 0 {
				next := lists[part][0]
				lists[part], more = lists[part][1:], true
				// Each part is answered, even if that takes more than the room.
				if e.add(pick{next.sentences, part, next.score, next.list}, round == 0) {
					break
				}
				// One sentence may answer two parts.
				e.answered[part] = e.answered[part] || e.taken[next.main]
			}
		}
	}
	e.addSequels(ranker.sentences)
}

// giveToBestPart leaves a sentence that suits several parts only to the one
// that it suits best, unless it is the best that another has.
func giveToBestPart(lists [][]quote) {
	best := map[*sourceSentence]float64{}
	for _, q := range slices.Concat(lists...) {
		best[q.main] = max(best[q.main], q.score)
	}
	for i, list := range lists {
		if len(list) > 1 {
			rest := slices.DeleteFunc(list[1:], func(q quote) bool { return q.score < best[q.main] })
			lists[i] = list[:1+len(rest)]
		}
	}
}

// rankParts returns the quotations for each part. If no part has any, it asks
// less: for the things compared, whatever is said of them; else the question whole.
func (e *excerpts) rankParts(ranker *sentenceRanker, question string) [][]quote {
	lists := make([][]quote, len(e.parts))
	for i, part := range e.parts {
		lists[i] = ranker.rank(part, question)
	}
	switch {
	case len(e.parts) == 1 || slices.ContainsFunc(lists, func(list []quote) bool { return len(list) > 0 }):
	case e.parts[0].Thing:
		for i, part := range e.parts {
			part.Query = part.Name
			lists[i] = ranker.rank(part, question)
		}
	default:
		e.parts = []text.Facet{{Query: question}}
		return e.rankParts(ranker, question)
	}
	return lists
}

// fewPicks is the number below which a reply is filled out from the best paragraphs.
const fewPicks = 5

// addSequels adds the sentences that follow the best ones, which often give
// the answer to what those only name.
func (e *excerpts) addSequels(sentences []*sourceSentence) {
	for i := 0; i < min(len(e.picks), 2) && len(e.picks) < fewPicks; i++ {
		last := e.picks[i].last()
		if at := last.position + 1; at < len(sentences) && sentences[at].previous == last && !sentences[at].opens && sentences[at].shape == whole && !sentences[at].leadsList() {
			e.add(pick{sentences: sentences[at].withContext(), part: e.picks[i].part}, false)
		}
	}
}

// chooseOpenings serves "summarise this page": it takes each paragraph's first sentence.
func (e *excerpts) chooseOpenings(sentences []*sourceSentence) {
	for _, s := range sentences {
		if s.opens && s.shape == whole && !s.leadsList() && len(e.picks) < e.most {
			e.add(pick{sentences: s.withContext()}, len(e.picks) == 0)
		}
	}
}

// add takes a sentence with its context, unless it is too long or said already.
func (e *excerpts) add(p pick, needed bool) bool {
	sentences := p.sentences
	if len(sentences) == 0 {
		return false
	}
	fingerprint := text.NewFingerprint(sentences[len(sentences)-1].text)
	fresh := slices.DeleteFunc(slices.Clone(sentences), func(s *sourceSentence) bool { return e.taken[s] })
	// A list with one line quoted elsewhere would have a hole in it.
	holed := p.list && slices.ContainsFunc(sentences, func(s *sourceSentence) bool { return s.listed && e.taken[s] })
	if holed || slices.ContainsFunc(e.prints, fingerprint.Repeats) {
		return false
	}
	words := 0
	for _, s := range fresh {
		words += s.words
	}
	if words > e.room && !needed || len(fresh) == 0 {
		return false
	}
	e.room -= words
	e.answered[p.part] = true
	for _, s := range fresh {
		e.taken[s], e.prints = true, append(e.prints, text.NewFingerprint(s.text))
	}
	// What leans on an earlier pick must stand right after it, wherever that goes.
	for i := range e.picks {
		if earlier := e.picks[i].sentences; len(fresh) < len(sentences) && earlier[len(earlier)-1] == fresh[0].previous {
			e.picks[i].sentences, e.picks[i].list = slices.Concat(earlier, fresh), p.list || e.picks[i].list
			return true
		}
	}
	e.picks = append(e.picks, pick{fresh, p.part, p.score, p.list})
	return true
}

func (p pick) first() *sourceSentence { return p.sentences[0] }
func (p pick) last() *sourceSentence  { return p.sentences[len(p.sentences)-1] }

// unanswered returns the parts of the question that got no quotation.
func (e *excerpts) unanswered() []text.Facet {
	var parts []text.Facet
	for i, part := range e.parts {
		if !e.answered[i] {
			parts = append(parts, part)
		}
	}
	return parts
}

func (e *excerpts) answer(question string) string {
	const mostInAnswer = 3
	said := []string{paragraphs(e.picks[:min(len(e.picks), max(mostInAnswer, len(e.parts)))], question)}
	for _, part := range e.unanswered() {
		said = append(said, "Nothing was found on “"+report.Escape(part.Name)+"”.")
	}
	return strings.Join(said, "\n\n")
}
