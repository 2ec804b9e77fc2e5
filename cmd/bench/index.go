package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"opco/config"
	"opco/pkg/desk"
	"opco/pkg/text"
)

func init() {
	register(benchmark{
		name:  "index",
		about: "`library add`, `search` and `sync` on 10,000 files of 10 passages; arguments multiply that: 1 10",
		run:   benchIndex,
	})
}

func benchIndex(ctx context.Context, env *environment) error {
	corpus, err := readRows[struct{ Text string }](env, "retrieval/corpus.jsonl")
	if err != nil {
		return err
	}
	queries, err := readRows[judgedQuery](env, "retrieval/queries.jsonl")
	if err != nil {
		return err
	}
	var all strings.Builder
	for _, abstract := range corpus {
		all.WriteString(abstract.Text + "\n")
	}
	sentences := text.Sentences(all.String())
	scales := env.args
	if len(scales) == 0 {
		scales = []string{"1"}
	}
	fmt.Println("targets at 100,000 passages: add 10 s and 200 MB; search 50 ms; unchanged sync 0.5 s")
	for _, scale := range scales {
		times, err := strconv.Atoi(scale)
		if err != nil {
			return err
		}
		desk, err := newScratchDesk(ctx, env, "index"+scale, "model: extractive\n")
		// A passage is two real sentences drawn at random, so that words are as frequent as in real text.
		random := rand.New(rand.NewPCG(1, 1))
		sentence := func() string {
			span := sentences[random.IntN(len(sentences))]
			return text.Line(all.String()[span.Start:span.End], 300)
		}
		for i := 0; err == nil && i < 10_000*times; i++ {
			var file strings.Builder
			for section := range 10 {
				fmt.Fprintf(&file, "## Part %c\n\n%s %s\n\n", 'A'+section, sentence(), sentence())
			}
			err = desk.write(fmt.Sprintf("files/%d/%d.md", i/200, i), file.String())
		}
		if err == nil {
			err = measureIndex(ctx, desk, queries[:min(len(queries), 50)])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func measureIndex(ctx context.Context, desk scratchDesk, queries []judgedQuery) error {
	var scope struct{ Files, Passages, Read int }
	added, err := desk.runLibrary(ctx, &scope, "add", "files")
	if err != nil {
		return err
	}
	db, err := os.Stat(filepath.Join(desk.dir, ".opco", "operator.db"))
	if err != nil {
		return err
	}
	fmt.Printf("%d files, %d passages; whole processes, start-up included\n", scope.Files, scope.Passages)
	fmt.Printf("  add     %.1f s (CPU %.1f s), peak %.0f MB, database %d MB\n", added.wall.Seconds(), added.cpu.Seconds(), added.peakMB, db.Size()>>20)

	var searches, syncs []cost
	for _, query := range queries {
		used, err := desk.runLibrary(ctx, &struct{}{}, "search", "--", query.Text)
		if err != nil {
			return err
		}
		searches = append(searches, used)
	}
	for range 3 {
		used, err := desk.runLibrary(ctx, &scope, "sync")
		if err != nil {
			return err
		}
		if scope.Read > 0 {
			return fmt.Errorf("sync read %d unchanged files", scope.Read)
		}
		syncs = append(syncs, used)
	}
	fmt.Printf("  search  %s\n  sync    %s\n", summarise(searches), summarise(syncs))
	return measureOpenIndex(ctx, desk.dir, queries)
}

// measureOpenIndex times a query as a chat or a server makes it, with the desk already open.
func measureOpenIndex(ctx context.Context, dir string, queries []judgedQuery) error {
	open := desk.Open(config.Default(dir))
	defer open.Close()
	var walls []time.Duration
	for _, query := range queries {
		started := time.Now()
		if _, err := open.SearchLibrary(ctx, query.Text, 10, desk.LibraryWatch{}); err != nil {
			return err
		}
		walls = append(walls, time.Since(started))
	}
	fmt.Printf("  a query in a running process: median %d ms, p95 %d ms\n", quantile(walls, 0.5).Milliseconds(), quantile(walls, 0.95).Milliseconds())
	return nil
}
