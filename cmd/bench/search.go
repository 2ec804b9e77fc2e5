package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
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
	register(benchmark{name: "search", about: "how long web_search waits, and what not waiting costs in answers (ARG: a seed)", run: benchSearch})
}

const (
	searchQuestions = 200
	// planningTime is what the side-by-side benchmark's model takes to write three queries.
	planningTime = 950 * time.Millisecond
)

// memoryWeb is the side-by-side benchmark's web with no network and no HTML,
// so that hundreds of questions take seconds.
type memoryWeb struct {
	articles []article
	index    *text.Index
	topic    topic
	instant  bool
	reads    *atomic.Int64
}

func (w memoryWeb) pause(ctx context.Context, wait time.Duration) bool {
	return w.instant || fetch.Pause(ctx, wait)
}

func (w memoryWeb) Search(ctx context.Context, query search.Query) (search.Hits, error) {
	w.pause(ctx, worldTiming.Search)
	scores := w.index.Scores(query.Text)
	var order []int
	for at, score := range scores {
		if score > 0 {
			order = append(order, at)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var hits search.Hits
	for _, at := range order[:min(len(order), 10)] {
		found := w.articles[at]
		hits.Results = append(hits.Results, search.Hit{URL: "https://" + found.ID + ".example/", Title: found.Title, Snippet: text.Line(found.Paragraphs[0], snippetRunes)})
	}
	return hits, nil
}

func (w memoryWeb) Get(ctx context.Context, request fetch.Request) (*evidence.Source, error) {
	w.reads.Add(1)
	id := strings.TrimSuffix(strings.TrimPrefix(request.URL, "https://"), ".example/")
	found := w.articles[slices.IndexFunc(w.articles, func(a article) bool { return a.ID == id })]
	fate := fateOf(w.topic, found, true)
	if !w.pause(ctx, fate.robots+fate.page) {
		return nil, ctx.Err()
	}
	if fate.refuses {
		return nil, fault.New(fault.Wall, "HTTP 403")
	}
	return document.FromText(evidence.Source{Origin: evidence.Web, URL: request.URL, Title: found.Title}, strings.Join(found.Paragraphs, "\n\n")), nil
}

func benchSearch(ctx context.Context, env *environment) error {
	seed, err := strconv.ParseUint(append(env.args, "1")[0], 10, 64)
	if err != nil {
		return err
	}
	fmt.Println("One search and one median page take 0.85 s; robots.txt takes as long as a page.")
	fmt.Printf("%-16s %-8s %9s %8s %8s %8s %7s %6s\n", "topics", "web", "answered", "median", "mean", "p95", "tokens", "read")
	for _, lang := range []string{"en", "de", "ru", "ar", "zh"} {
		c, err := loadCorpus(env, lang)
		if err != nil {
			return err
		}
		var docs []string
		for _, a := range c.articles {
			docs = append(docs, a.Title+"\n"+strings.Join(a.Paragraphs, "\n"))
		}
		web := memoryWeb{articles: c.articles, index: text.NewIndex(docs)}
		twoHop := c
		twoHop.questions = slices.DeleteFunc(slices.Clone(c.questions), func(t topic) bool { return len(t.articles) == 1 })
		sets := []heat{{name: lang, topics: c.draw(searchQuestions, seed)}}
		if len(twoHop.questions) > 0 {
			sets = append(sets, heat{name: lang + ", two hops", topics: twoHop.draw(searchQuestions, seed)},
				heat{name: lang + ", five-way", topics: c.comparisons(searchQuestions/2, seed)})
		}
		for _, set := range sets {
			for _, web.instant = range []bool{true, false} {
				if err := searchRow(ctx, web, set.name, set.topics); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// searchRow times the one call of a brief, whose topic was searched while the model planned.
func searchRow(ctx context.Context, web memoryWeb, name string, topics []topic) error {
	waits, tokens := make([]time.Duration, len(topics)), make([]int, len(topics))
	var answered, waited atomic.Int64
	web.reads = new(atomic.Int64)
	group, ctx := errgroup.WithContext(ctx)
	if web.instant {
		group.SetLimit(2)
	}
	for i, t := range topics {
		web.pause(ctx, 30*time.Millisecond) // so that they do not all want the CPU at once
		group.Go(func() error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			web := web
			web.topic = t
			session := search.NewSession(ctx, search.Options{Engine: web, Reader: web, Topic: t.text})
			session.Warm()
			web.pause(ctx, planningTime)
			started := time.Now()
			result, err := session.Find(ctx, &agent.Call{Run: agent.NewRun(agent.RunOptions{})}, t.queries(), "")
			waits[i] = time.Since(started)
			waited.Add(int64(waits[i]))
			shown := evidence.Render(new(evidence.Set).Add(result.Passages...))
			tokens[i] = text.Tokens(shown + result.Text)
			if t.answeredIn(shown) {
				answered.Add(1)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	count := float64(len(topics))
	fmt.Printf("%-16s %-8s %5d/%-3d %6.2f s %6.2f s %6.2f s %7d %6.1f\n", name, map[bool]string{true: "instant", false: "slow"}[web.instant], answered.Load(), len(topics),
		quantile(waits, 0.5).Seconds(), time.Duration(waited.Load()).Seconds()/count, quantile(waits, 0.95).Seconds(), quantile(tokens, 0.5), float64(web.reads.Load())/count)
	return nil
}
