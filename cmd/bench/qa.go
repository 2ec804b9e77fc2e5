package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/text"
)

func init() {
	register(benchmark{name: "qa", about: "how often ranking finds the answer, in five languages", run: runQA})
}

// qaRoom is the evidence, in tokens, in which the answer is looked for.
const qaRoom = 3500

// qaSet is the questions of one language and kind, with all their articles.
type qaSet struct {
	name      string
	questions []question
	sources   []*evidence.Source
	passages  []evidence.Passage
}

func runQA(ctx context.Context, env *environment) error {
	sets, err := loadQASets(env)
	if err != nil {
		return err
	}
	fmt.Printf("%-10s %9s %8s %7s %7s %12s %14s %10s\n", "set", "questions", "passages", "top 1", "top 5", "in evidence", "nothing found", "off topic")
	for _, set := range sets {
		if err := ctx.Err(); err != nil {
			return err
		}
		set.report()
	}
	fmt.Printf("in evidence: within %d tokens (target 85%%). nothing found: although the answer was there.\n", qaRoom)
	fmt.Println("off topic: nothing found, rightly, once the question's own articles are taken away.")
	sets[len(sets)-1].reportComparisons()
	return nil
}

// loadQASets returns a set for each language, and last the two-hop questions.
func loadQASets(env *environment) ([]*qaSet, error) {
	articles, err := readRows[article](env, "qa/articles.jsonl")
	if err != nil {
		return nil, err
	}
	questions, err := readRows[question](env, "qa/questions.jsonl")
	if err != nil {
		return nil, err
	}
	var sets []*qaSet
	for _, kind := range []struct {
		lang, idPrefix string
		hops           int
	}{{"en", "xquad", 1}, {"de", "xquad", 1}, {"ru", "xquad", 1}, {"ar", "xquad", 1}, {"zh", "xquad", 1}, {"en", "hotpotqa", 2}} {
		set := &qaSet{name: fmt.Sprintf("%s, %d-hop", kind.lang, kind.hops)}
		for _, a := range articles {
			if a.Lang == kind.lang && strings.HasPrefix(a.ID, kind.idPrefix) {
				source := document.FromText(evidence.Source{Origin: evidence.File, URL: a.ID, Title: a.Title}, strings.Join(a.Paragraphs, "\n\n"))
				set.sources, set.passages = append(set.sources, source), append(set.passages, source.Passages()...)
			}
		}
		set.questions = slices.DeleteFunc(slices.Clone(questions), func(q question) bool { return q.Lang != kind.lang || q.Hops != kind.hops })
		if len(set.questions) == 0 || len(set.sources) == 0 {
			return nil, fmt.Errorf("the data has no questions for %s", set.name)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// answeredBy reports whether a passage of the question's own articles holds an answer.
func (q question) answeredBy(passages []evidence.Passage) bool {
	return slices.ContainsFunc(passages, func(p evidence.Passage) bool {
		return slices.Contains(q.Articles, p.Source.URL) && q.answeredIn(p.Text)
	})
}

func (q question) answeredIn(body string) bool {
	plain := func(s string) string { return strings.Join(strings.Fields(text.Fold(s)), "") }
	return slices.ContainsFunc(q.Answers, func(answer string) bool { return strings.Contains(plain(body), plain(answer)) })
}

func (s *qaSet) report() {
	var first, five, inEvidence, nothing, offTopic int
	count := func(counter *int, hit bool) {
		if hit {
			*counter++
		}
	}
	for _, q := range s.questions {
		rankings := evidence.Rank([]string{q.Question}, s.passages)
		ranked := rankings[0].Passages
		picked, _ := evidence.Pick(rankings, qaRoom)
		count(&first, q.answeredBy(ranked[:min(1, len(ranked))]))
		count(&five, q.answeredBy(ranked[:min(5, len(ranked))]))
		count(&inEvidence, q.answeredBy(picked))
		count(&nothing, len(picked) == 0)

		others := slices.DeleteFunc(slices.Clone(s.passages), func(p evidence.Passage) bool { return slices.Contains(q.Articles, p.Source.URL) })
		count(&offTopic, len(evidence.Rank([]string{q.Question}, others)[0].Passages) == 0)
	}
	percent := func(n int) float64 { return 100 * float64(n) / float64(len(s.questions)) }
	fmt.Printf("%-10s %9d %8d %6.1f%% %6.1f%% %11.1f%% %13.1f%% %9.1f%%\n", s.name, len(s.questions), len(s.passages),
		percent(first), percent(five), percent(inEvidence), percent(nothing), percent(offTopic))
}

// reportComparisons asks to compare five articles by their titles, among the
// whole set, and counts how often the evidence has a passage of each.
func (s *qaSet) reportComparisons() {
	const trials = 100
	random := rand.New(rand.NewPCG(1, 2))
	complete := 0
	for range trials {
		var titles []string
		for _, at := range random.Perm(len(s.sources))[:5] {
			titles = append(titles, s.sources[at].Title)
		}
		topic := "Compare " + strings.Join(titles[:4], ", ") + " and " + titles[4]
		picked, _ := evidence.Pick(evidence.Rank([]string{topic}, s.passages), qaRoom)
		if !slices.ContainsFunc(titles, func(title string) bool {
			return !slices.ContainsFunc(picked, func(p evidence.Passage) bool { return p.Source.Title == title })
		}) {
			complete++
		}
	}
	fmt.Printf("five-way comparisons with all five in the evidence: %d of %d\n", complete, trials)
}
