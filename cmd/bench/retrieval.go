package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
)

func init() {
	register(benchmark{
		name:  "retrieval",
		about: "nDCG@10 of `library search` on SciFact; with the arguments URL MODEL, with embeddings too",
		run:   benchRetrieval,
	})
}

type judgedQuery struct {
	Text     string
	Relevant map[string]int
}

func benchRetrieval(ctx context.Context, env *environment) error {
	if len(env.args) != 0 && len(env.args) != 2 {
		return errors.New("give no arguments, or an embeddings server's URL and its model")
	}
	corpus, err := readRows[struct{ ID, Title, Text string }](env, "retrieval/corpus.jsonl")
	if err != nil {
		return err
	}
	queries, err := readRows[judgedQuery](env, "retrieval/queries.jsonl")
	if err != nil {
		return err
	}
	desk, err := newScratchDesk(ctx, env, "scifact", "model: extractive\n")
	for i := 0; err == nil && i < len(corpus); i++ {
		err = desk.write("corpus/"+corpus[i].ID+".md", "# "+corpus[i].Title+"\n\n"+corpus[i].Text+"\n")
	}
	if err != nil {
		return err
	}
	fmt.Printf("%d abstracts, a file each; %d queries\n", len(corpus), len(queries))
	if err := scoreRetrieval(ctx, desk, queries, "by words (target 0.68)"); err != nil || len(env.args) == 0 {
		return err
	}
	if err := desk.write("operator.yaml", fmt.Sprintf("embedding_base_url: %q\nembedding_model: %q\n", env.args[0], env.args[1])); err != nil {
		return err
	}
	return scoreRetrieval(ctx, desk, queries, "with "+env.args[1])
}

// scoreRetrieval takes the ten passages as they are shown: a second one from
// the same abstract uses up a place and earns nothing.
func scoreRetrieval(ctx context.Context, desk scratchDesk, queries []judgedQuery, label string) error {
	indexing, err := desk.runLibrary(ctx, &struct{}{}, "add", "corpus")
	if err != nil {
		return err
	}
	var sum, squares float64
	for _, query := range queries {
		var found struct{ Results []struct{ Path string } }
		if _, err := desk.runLibrary(ctx, &found, "search", "-n", "10", "--", query.Text); err != nil {
			return err
		}
		var gain, ideal float64
		seen := map[string]bool{}
		for rank, result := range found.Results {
			if id := strings.TrimSuffix(filepath.Base(result.Path), ".md"); !seen[id] {
				seen[id], gain = true, gain+float64(query.Relevant[id])/math.Log2(float64(rank+2))
			}
		}
		for rank := range min(10, len(query.Relevant)) {
			ideal += 1 / math.Log2(float64(rank+2))
		}
		sum, squares = sum+gain/ideal, squares+gain/ideal*gain/ideal
	}
	n := float64(len(queries))
	mean := sum / n
	fmt.Printf("nDCG@10 %.3f ± %.3f (standard error) %s; indexed in %.1f s\n", mean, math.Sqrt((squares/n-mean*mean)/(n-1)), label, indexing.wall.Seconds())
	return nil
}

// runLibrary fails on any notice, such as one that embeddings were left out.
func (d scratchDesk) runLibrary(ctx context.Context, result any, args ...string) (cost, error) {
	var stdout, stderr bytes.Buffer
	cmd := d.command(ctx, append([]string{"--json", "library"}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	used, err := measure(cmd)
	if err != nil || stderr.Len() > 0 {
		return used, errors.Join(fmt.Errorf("opco library %s: %s", args[0], &stderr), err)
	}
	return used, json.Unmarshal(stdout.Bytes(), result)
}
