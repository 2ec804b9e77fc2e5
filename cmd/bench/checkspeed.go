package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"syscall"
	"time"

	"opco/pkg/check"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/report"
	"opco/pkg/text"
)

func init() {
	register(benchmark{name: "checkspeed", about: "time and memory of checking a brief, and 1,000 claims against 100 long pages", run: benchCheckSpeed})
}

func benchCheckSpeed(ctx context.Context, env *environment) error {
	paragraphs, err := englishParagraphs(env)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 2))
	page := func(n, size int) *evidence.Source {
		var body strings.Builder
		for body.Len() < size {
			body.WriteString(paragraphs[random.IntN(len(paragraphs))] + "\n\n")
		}
		return document.FromText(evidence.Source{Origin: evidence.Web, URL: fmt.Sprintf("https://site%d.example/", n), Title: "Page"}, body.String())
	}

	var set evidence.Set
	for n := range 12 {
		set.Add(page(n, 2000).Passages()...)
	}
	pool := set.All()
	var times []time.Duration
	for range 21 {
		in := check.Input{Pool: pool, Cited: func(c report.Citation) ([]evidence.Passage, error) { return set.Cited(c.Label), nil }}
		for range 40 {
			passage := pool[random.IntN(len(pool))]
			in.Claims = append(in.Claims, &report.Claim{Text: looseCopy(passage, random), Citations: []report.Citation{{Label: passage.Label}}})
		}
		started := processTime()
		check.Claims(ctx, in)
		times = append(times, processTime()-started)
	}
	fmt.Printf("40 claims, %d passages: %v of CPU at first, then a median of %v (target 20ms)\n", len(pool), times[0].Round(100*time.Microsecond), quantile(times, 0.5).Round(100*time.Microsecond))

	var sentences []string
	var sources []*evidence.Source
	for n := range 100 {
		source := page(n, 100_000)
		for range 10 {
			block := source.Blocks[random.IntN(len(source.Blocks))]
			sentences, sources = append(sentences, looseCopy(source.Passage(block), random)), append(sources, source)
		}
	}
	runtime.GC()
	started, cpu := time.Now(), processTime()
	byRules(ctx, sentences, sources, 0)
	wall, cpu := time.Since(started), processTime()-cpu
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return err
	}
	fmt.Printf("1,000 claims, 100 pages of 100 KB: %v, %v of CPU, %d MB at the process's peak (targets 2s, 150 MB)\n",
		wall.Round(time.Millisecond), cpu.Round(time.Millisecond), usage.Maxrss/1024)
	return nil
}

// looseCopy is a sentence of the passage less one word, so that every rule runs.
func looseCopy(passage evidence.Passage, random *rand.Rand) string {
	spans := text.Sentences(passage.Text)
	span := spans[random.IntN(len(spans))]
	words := strings.Fields(passage.Text[span.Start:span.End])
	words[random.IntN(len(words))] = ""
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
