package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"opco/pkg/lab"
	"opco/pkg/report"
	"opco/pkg/text"
)

func init() {
	register(benchmark{name: "verify", about: "opco verify, end to end, on 1,000 claims that cite 100 long pages", run: benchVerify})
}

func benchVerify(ctx context.Context, env *environment) error {
	const pageCount, paragraphsEach, claimsEach, runs = 100, 80, 10, 5
	paragraphs, err := englishParagraphs(env)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 1))
	pages, size := make([]lab.Page, pageCount), 0
	for i := range pages {
		var chosen []string
		for _, at := range random.Perm(len(paragraphs))[:paragraphsEach] {
			chosen = append(chosen, paragraphs[at])
		}
		pages[i] = lab.Page{Title: "Page " + strconv.Itoa(i), Text: strings.Join(chosen, "\n\n"), Unlisted: true}
		size += len(pages[i].Text)
	}
	world := lab.Start(lab.Options{Pages: pages})
	defer world.Close()
	var markdown strings.Builder
	for _, page := range pages {
		sentences := text.Sentences(page.Text)
		for _, at := range random.Perm(len(sentences))[:claimsEach] {
			fmt.Fprintf(&markdown, "%s [source](%s)\n\n", report.Escape(page.Text[sentences[at].Start:sentences[at].End]), world.PageURL(page))
		}
	}

	var costs []cost
	var result struct{ Counts map[string]int }
	for run := range runs {
		// A new desk each time, so that no page is cached.
		desk, err := newScratchDesk(ctx, env, "verify"+strconv.Itoa(run), world.Config())
		if err != nil {
			return err
		}
		if err := desk.write("report.md", markdown.String()); err != nil {
			return err
		}
		used, err := desk.run(ctx, &result, "--model", "extractive", "verify", "report.md")
		if err != nil {
			return err
		}
		costs = append(costs, used)
	}
	fmt.Printf("%d pages of %d KB, verdicts %v: %s\n", pageCount, size/pageCount>>10, result.Counts, summarise(costs))
	return nil
}
