package main

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"opco/pkg/agent"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/fetch"
	"opco/pkg/search"
	"opco/pkg/text"
)

func init() {
	register(benchmark{name: "search", about: "how long web_search waits, and what not waiting costs in answers", run: benchSearch})
}

const (
	searchQuestions = 120
	searchTime      = 600 * time.Millisecond
	planningTime    = 500 * time.Millisecond
)

// slowWeb is the English articles behind a BM25 engine, with no network. Its
// snippets are each article's opening, which seldom shows the answer.
type slowWeb struct {
	articles []article
	index    *text.Index
	question question
	instant  bool
	reads    *atomic.Int64
}

func (w slowWeb) Search(ctx context.Context, query search.Query) (search.Hits, error) {
	if !w.instant {
		fetch.Pause(ctx, searchTime)
	}
	scores := w.index.Scores(query.Text)
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var hits search.Hits
	for _, at := range order[:10] {
		found := w.articles[at]
		hits.Results = append(hits.Results, search.Hit{URL: "https://" + found.ID + ".example/", Title: found.Title, Snippet: text.Line(found.Paragraphs[0], 160)})
	}
	return hits, nil
}

func (w slowWeb) Get(ctx context.Context, request fetch.Request) (*evidence.Source, error) {
	w.reads.Add(1)
	found := w.articles[slices.IndexFunc(w.articles, func(a article) bool { return request.URL == "https://"+a.ID+".example/" })]
	seed := fnv.New64()
	seed.Write([]byte(w.question.ID + found.ID))
	random := rand.New(rand.NewPCG(seed.Sum64(), 0))
	delay := time.Duration(float64(250*time.Millisecond) * math.Exp(0.6*random.NormFloat64()))
	luck := random.Float64()
	if slices.Contains(w.question.Articles, found.ID) {
		luck = 1
	}
	if luck < 0.05 {
		delay = 8 * time.Second
	}
	if !w.instant && !fetch.Pause(ctx, delay) {
		return nil, ctx.Err()
	}
	if luck >= 0.05 && luck < 0.10 {
		return nil, fault.New(fault.Wall, "HTTP 403")
	}
	return document.FromText(evidence.Source{Origin: evidence.Web, URL: request.URL, Title: found.Title}, strings.Join(found.Paragraphs, "\n\n")), nil
}

func benchSearch(ctx context.Context, env *environment) error {
	articles, err := readRows[article](env, "qa/articles.jsonl")
	if err != nil {
		return err
	}
	questions, err := readRows[question](env, "qa/questions.jsonl")
	if err != nil {
		return err
	}
	web := slowWeb{articles: slices.DeleteFunc(articles, func(a article) bool { return a.Lang != "en" })}
	var docs []string
	for _, a := range web.articles {
		docs = append(docs, a.Title+"\n"+strings.Join(a.Paragraphs, "\n"))
	}
	web.index = text.NewIndex(docs)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(questions), func(i, j int) { questions[i], questions[j] = questions[j], questions[i] })

	fmt.Println("One search and one median page take 0.85 s.")
	fmt.Printf("%-5s %-22s %9s %8s %8s %8s %7s %6s\n", "hops", "pages", "answered", "median", "mean", "p95", "tokens", "read")
	for _, hops := range []int{1, 2} {
		chosen := slices.DeleteFunc(slices.Clone(questions), func(q question) bool { return q.Lang != "en" || q.Hops != hops })
		chosen = chosen[:min(len(chosen), searchQuestions)]
		for _, mode := range []string{"instant", "slow", "slow, topic warmed"} {
			web.instant, web.reads = mode == "instant", new(atomic.Int64)
			if err := searchRow(ctx, web, chosen, mode); err != nil {
				return err
			}
		}
	}
	return nil
}

// searchRow plays a model that asks one query: the question, without its stop words.
func searchRow(ctx context.Context, web slowWeb, questions []question, mode string) error {
	waits, tokens := make([]time.Duration, len(questions)), make([]int, len(questions))
	var answered, waited atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(12)
	for i, q := range questions {
		group.Go(func() error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			web := web
			web.question = q
			session := search.NewSession(ctx, search.Options{Engine: web, Reader: web, Topic: q.Question})
			if strings.HasSuffix(mode, "warmed") {
				session.Warm()
				fetch.Pause(ctx, planningTime)
			}
			query := slices.DeleteFunc(strings.Fields(q.Question), func(word string) bool { return text.StopWord(text.Fold(word)) })
			started := time.Now()
			result, err := session.Find(ctx, &agent.Call{Run: agent.NewRun(agent.RunOptions{})}, []string{strings.Join(query, " ")}, "")
			waits[i] = time.Since(started)
			waited.Add(int64(waits[i]))
			shown := evidence.Render(new(evidence.Set).Add(result.Passages...))
			tokens[i] = text.Tokens(shown + result.Text)
			// The answer counts only in a passage of one of the question's own articles.
			if slices.ContainsFunc(result.Passages, func(p evidence.Passage) bool {
				return slices.Contains(q.Articles, strings.TrimSuffix(p.Source.Site(), ".example")) &&
					slices.ContainsFunc(q.Answers, func(answer string) bool { return strings.Contains(text.Fold(p.Text), text.Fold(answer)) })
			}) {
				answered.Add(1)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	count := float64(len(questions))
	fmt.Printf("%-5d %-22s %5d/%-3d %6.2f s %6.2f s %6.2f s %7d %6.1f\n", questions[0].Hops, mode, answered.Load(), len(questions),
		quantile(waits, 0.5).Seconds(), time.Duration(waited.Load()).Seconds()/count, quantile(waits, 0.95).Seconds(), quantile(tokens, 0.5), float64(web.reads.Load())/count)
	return nil
}
