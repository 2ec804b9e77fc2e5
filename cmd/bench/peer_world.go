package main

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"opco/pkg/lab"
	"opco/pkg/text"
)

const (
	medianPage = 250 * time.Millisecond
	pageSigma  = 0.6
	slowPage   = 8 * time.Second
	// Of the pages that hold no answer, this share is slow, and as many again refuse.
	troubleShare = 0.05
	// snippetRunes is the most at which the peer reads pages: it takes a longer snippet for the whole page.
	snippetRunes = 100
)

var worldTiming = lab.Timing{FirstToken: 500 * time.Millisecond, TokensIn: 20_000, TokensOut: 100, Search: 600 * time.Millisecond}

// fate is what asking for one page costs. It depends only on the topic and the page, so it is the same for everyone.
type fate struct {
	robots, page time.Duration
	refuses      bool
}

func fateOf(t topic, a article, slowPages bool) fate {
	random := randomFor(t.text + a.ID)
	request := func() time.Duration {
		return time.Duration(float64(medianPage) * math.Exp(pageSigma*random.NormFloat64()))
	}
	f := fate{robots: request(), page: request()}
	switch luck := random.Float64(); {
	case slices.ContainsFunc(t.articles, func(own article) bool { return own.ID == a.ID }):
	case luck < troubleShare && slowPages:
		f.page = slowPage
	case luck >= 1-troubleShare:
		f.refuses = true
	}
	return f
}

func untroubled(article) fate { return fate{} }

func randomFor(name string) *rand.Rand {
	seed := fnv.New64()
	seed.Write([]byte(name))
	return rand.New(rand.NewPCG(seed.Sum64(), 0))
}

// furnishedWeb puts each article in a real page, on a site of its own.
func furnishedWeb(articles []article, frames []furniture, fateOf func(article) fate) []lab.Page {
	var pages []lab.Page
	for _, a := range articles {
		f, frame := fateOf(a), frames[randomFor(a.ID).IntN(len(frames))]
		page := lab.Page{Site: a.ID, Path: "/" + a.ID, Title: a.Title, Text: strings.Join(a.Paragraphs, "\n\n"), Delay: f.page}
		if f.refuses {
			page.Status = http.StatusForbidden
		} else {
			page.Handler = func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/html; charset=utf-8")
				fmt.Fprint(w, frame.around(a.Title, a.Paragraphs))
			}
		}
		pages = append(pages, page, lab.Page{
			Site: a.ID, Path: "/robots.txt", Body: "User-agent: *\nDisallow: /admin/\n", ContentType: "text/plain", Delay: f.robots, Unlisted: true,
		})
	}
	return pages
}

// topic is a question, or a comparison of its articles.
type topic struct {
	text     string
	articles []article
	// answers is empty for a comparison.
	answers []string
}

// corpus is the articles of one language, and the questions that a passage can answer.
type corpus struct {
	articles  []article
	questions []topic
}

func loadCorpus(env *environment, lang string) (corpus, error) {
	articles, err := readRows[article](env, "qa/articles.jsonl")
	if err != nil {
		return corpus{}, err
	}
	questions, err := readRows[question](env, "qa/questions.jsonl")
	if err != nil {
		return corpus{}, err
	}
	c := corpus{articles: slices.DeleteFunc(articles, func(a article) bool { return a.Lang != lang })}
	for _, q := range questions {
		if q.Lang == lang && q.Answers[0] != "yes" && q.Answers[0] != "no" {
			own := slices.DeleteFunc(slices.Clone(c.articles), func(a article) bool { return !slices.Contains(q.Articles, a.ID) })
			c.questions = append(c.questions, topic{text: text.Line(q.Question, 0), articles: own, answers: q.Answers})
		}
	}
	if len(c.questions) == 0 {
		return c, fmt.Errorf("the data has no questions in %q", lang)
	}
	return c, nil
}

// draw returns so many questions. A smaller draw from one seed is the start of a larger one.
func (c corpus) draw(count int, seed uint64) []topic {
	var drawn []topic
	for _, at := range rand.New(rand.NewPCG(seed, 1)).Perm(len(c.questions))[:min(count, len(c.questions))] {
		drawn = append(drawn, c.questions[at])
	}
	return drawn
}

// comparisons returns topics that each name five articles.
func (c corpus) comparisons(count int, seed uint64) []topic {
	random := rand.New(rand.NewPCG(seed, 2))
	drawn := make([]topic, count)
	for i := range drawn {
		var titles []string
		for _, at := range random.Perm(len(c.articles))[:5] {
			drawn[i].articles, titles = append(drawn[i].articles, c.articles[at]), append(titles, c.articles[at].Title)
		}
		drawn[i].text = "Compare " + strings.Join(titles[:4], ", ") + " and " + titles[4]
	}
	return drawn
}

// answeredIn reports whether evidence holds an answer, with the words that
// stand before or after it in its article; for a comparison, a sentence of each article.
func (t topic) answeredIn(evidence string) bool {
	const contextBytes, shortestSentence = 20, 30
	plain := func(s string) string { return squeeze(text.Fold(s)) }
	evidence = plain(evidence)
	covered := 0
	for _, a := range t.articles {
		body := strings.Join(a.Paragraphs, "\n")
		if len(t.answers) == 0 && slices.ContainsFunc(text.Sentences(body), func(s text.Span) bool {
			return s.End-s.Start >= shortestSentence && strings.Contains(evidence, plain(body[s.Start:s.End]))
		}) {
			covered++
		}
		for _, answer := range t.answers {
			answer = plain(answer)
			around := strings.Split(plain(body), answer)
			for i := range len(around) - 1 {
				before, after := around[i][max(len(around[i])-contextBytes, 0):], around[i+1][:min(len(around[i+1]), contextBytes)]
				if len(before) == contextBytes && strings.Contains(evidence, before+answer) || len(after) == contextBytes && strings.Contains(evidence, answer+after) {
					return true
				}
			}
		}
	}
	return covered == len(t.articles)
}
