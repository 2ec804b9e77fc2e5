package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"opco/pkg/lab"
)

func init() {
	register(benchmark{name: "overhead", about: "start-up, and a brief's own time and memory with no waits", run: benchOverhead})
	register(benchmark{name: "batch", about: "50 and 1,000 briefs against a model that takes 1 s a call", run: benchBatch})
	register(benchmark{name: "deep", about: "the wait for six sub-questions against one", run: benchDeep})
	register(benchmark{name: "twohop", about: "how often standard and deep get both articles into the evidence", run: benchTwoHop})
}

// englishWeb returns the English articles as pages on 50 sites, and the
// questions on them that take so many hops.
func englishWeb(env *environment, hops int) (pages []lab.Page, questions []question, err error) {
	articles, err := readRows[article](env, "qa/articles.jsonl")
	if err != nil {
		return nil, nil, err
	}
	for i, a := range articles {
		if a.Lang == "en" {
			pages = append(pages, lab.Page{Site: strconv.Itoa(i % 50), Path: "/" + a.ID, Title: a.Title, Text: strings.Join(a.Paragraphs, "\n\n")})
		}
	}
	questions, err = readRows[question](env, "qa/questions.jsonl")
	return pages, slices.DeleteFunc(questions, func(q question) bool { return q.Lang != "en" || q.Hops != hops }), err
}

func benchOverhead(ctx context.Context, env *environment) error {
	pages, questions, err := englishWeb(env, 1)
	if err != nil {
		return err
	}
	english, err := loadCorpus(env, "en")
	if err != nil {
		return err
	}
	frames, err := loadFurniture(env)
	if err != nil {
		return err
	}
	script := lab.Writer{Reword: true, Words: 300}.Script
	bare := lab.Start(lab.Options{Pages: pages, Script: script})
	defer bare.Close()
	furnished := lab.Start(lab.Options{Pages: furnishedWeb(english.articles, frames, untroubled), Script: script})
	defer furnished.Close()
	webBrief := func(run int) []string { return []string{"brief", questions[run*19].Question} }
	goroot, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	docs := filepath.Join(strings.TrimSpace(string(goroot)), "doc")
	for row, job := range []struct {
		name, target string
		world        *lab.Lab
		args         func(run int) []string
	}{
		{"--help", "about 10 ms", bare, func(int) []string { return []string{"--help"} }},
		{"web brief, judged", "100 ms, 60 MB", bare, webBrief},
		{"  in real page furniture", "100 ms, 60 MB", furnished, webBrief},
		{"--from Go's doc folder", "1 s", bare, func(int) []string {
			return []string{"brief", "What happens when a closed channel is sent to or received from?", "--from", docs, "--model", "extractive"}
		}},
	} {
		var costs []cost
		for run := range 31 {
			desk, err := newScratchDesk(ctx, env, fmt.Sprint("overhead-", row, "-", run), job.world.Config())
			if err != nil {
				return err
			}
			used, err := desk.run(ctx, nil, job.args(run)...)
			// The search engine finds nothing for a misspelt question or two.
			if err == nil {
				costs = append(costs, used)
			} else if run-len(costs) >= 2 {
				return err
			}
		}
		fmt.Printf("%-24s %s (a fresh desk each time; target %s)\n", job.name, summarise(costs), job.target)
	}
	return nil
}

func benchBatch(ctx context.Context, env *environment) error {
	pages, questions, err := englishWeb(env, 1)
	if err != nil {
		return err
	}
	for _, size := range []int{50, 1000} {
		world := lab.Start(lab.Options{Pages: pages, Script: lab.Writer{Reword: true}.Script, Timing: lab.Timing{FirstToken: time.Second}})
		defer world.Close()
		desk, err := newScratchDesk(ctx, env, fmt.Sprint("batch-", size), world.Config())
		if err != nil {
			return err
		}
		var topics strings.Builder
		for i := range size {
			// There are fewer questions than topics, and a batch drops repeats.
			fmt.Fprintln(&topics, strings.Repeat("Explain: ", i/len(questions))+questions[i*13%len(questions)].Question)
		}
		if err := desk.write("topics.txt", topics.String()); err != nil {
			return err
		}
		used, batchErr := desk.run(ctx, nil, "brief", "--topics", "topics.txt", "--jobs", "50")
		briefs, _ := filepath.Glob(filepath.Join(desk.dir, "briefs", "*.md"))
		if len(briefs) == 0 {
			return batchErr
		}
		fmt.Printf("%d of %d briefs, --jobs 50, %d model calls: %s\n", len(briefs), size, len(world.Requests()), summarise([]cost{used}))
	}
	fmt.Println("targets: 50 in under 6 s; 1,000 in under 300 MB")
	return nil
}

// planner adds deep research's two list turns to the lab's writer.
func planner(plan, gaps func(lab.Request) []string) lab.Script {
	return func(request lab.Request) lab.Reply {
		for start, list := range map[string]func(lab.Request) []string{"Plan:": plan, "Gaps:": gaps} {
			if strings.HasPrefix(request.Prompt(), start) {
				return lab.Reply{Text: "- " + strings.Join(list(request), "\n- ")}
			}
		}
		return lab.Writer{Reword: true}.Script(request)
	}
}

func benchDeep(ctx context.Context, env *environment) error {
	pages, questions, err := englishWeb(env, 1)
	if err != nil {
		return err
	}
	waits := map[int][]time.Duration{}
	for round := range 3 {
		for _, count := range []int{1, 6} {
			var plan []string
			for i := range count {
				plan = append(plan, questions[round*31+i*97].Question)
			}
			script := planner(func(lab.Request) []string { return plan }, func(lab.Request) []string { return plan[:1] })
			world := lab.Start(lab.Options{Pages: pages, Script: script, Timing: lab.Timing{FirstToken: time.Second}})
			defer world.Close()
			desk, err := newScratchDesk(ctx, env, fmt.Sprint("deep-", round, "-", count), world.Config())
			if err != nil {
				return err
			}
			used, err := desk.run(ctx, nil, "brief", plan[0], "--depth", "deep")
			if err != nil {
				return err
			}
			waits[count] = append(waits[count], used.wall)
		}
	}
	one, six := quantile(waits[1], 0.5), quantile(waits[6], 0.5)
	fmt.Printf("one sub-question %.2f s, six %.2f s: %.2f times (medians of 3; target 1.3)\n", one.Seconds(), six.Seconds(), six.Seconds()/one.Seconds())
	return nil
}

var properName = regexp.MustCompile(`\p{Lu}[\p{L}'-]+(?: \p{Lu}[\p{L}'-]+)+`)

// namesIn is the scripted model's whole idea of a lead: a run of capitalised words.
func namesIn(body, except string) []string {
	var names []string
	for _, name := range properName.FindAllString(body, -1) {
		if !strings.Contains(except, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func benchTwoHop(ctx context.Context, env *environment) error {
	pages, questions, err := englishWeb(env, 2)
	if err != nil {
		return err
	}
	script := planner(
		func(request lab.Request) []string {
			return append([]string{request.Topic()}, namesIn(request.Topic(), "")...)
		},
		func(request lab.Request) []string {
			_, notes, _ := strings.Cut(request.Prompt(), "## Summary")
			return namesIn(notes, request.Topic())
		})
	for _, depth := range []string{"standard", "deep"} {
		world := lab.Start(lab.Options{Pages: pages, Script: script})
		defer world.Close()
		desk, err := newScratchDesk(ctx, env, "twohop-"+depth, world.Config()+"check: {judge: \"off\"}\n")
		if err != nil {
			return err
		}
		both := 0
		for _, q := range questions {
			before := len(world.Requests())
			if _, err := desk.run(ctx, nil, "brief", q.Question, "--depth", depth); err != nil {
				continue // no brief: a miss
			}
			requests := slices.DeleteFunc(world.Requests()[before:], lab.Request.IsRepair)
			shown := requests[len(requests)-1].Passages()
			if !slices.ContainsFunc(q.Articles, func(id string) bool { return !shows(shown, pages, id) }) {
				both++
			}
		}
		fmt.Printf("%-8s both articles in the writer's evidence: %d of %d; %d input tokens a brief\n",
			depth, both, len(questions), world.Usage().Input/len(questions))
	}
	return nil
}

// shows reports whether any of the passages is from the article.
func shows(passages []lab.Passage, pages []lab.Page, articleID string) bool {
	page := pages[slices.IndexFunc(pages, func(page lab.Page) bool { return page.Path == "/"+articleID })]
	body := strings.Join(strings.Fields(page.Text), " ")
	return slices.ContainsFunc(passages, func(passage lab.Passage) bool { return strings.Contains(body, passage.Text) })
}
