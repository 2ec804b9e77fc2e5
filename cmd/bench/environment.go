package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// environment is what every benchmark is given.
type environment struct {
	data    string   // the public data sets
	scratch string   // removed afterwards
	args    []string // what followed the flags
	opco    string
}

// binary returns the opco to measure, building it on first use.
func (e *environment) binary(ctx context.Context) (string, error) {
	if e.opco == "" {
		path := filepath.Join(e.scratch, "linked")
		if out, err := exec.CommandContext(ctx, "go", "build", "-o", path, "opco/cmd/opco").CombinedOutput(); err != nil {
			return "", fmt.Errorf("build opco: %w\n%s", err, out)
		}
		// A file fresh from the linker is cached in huge pages, all of which would
		// count as the program's memory. A copy is like an installed one.
		e.opco = filepath.Join(e.scratch, "opco")
		if out, err := exec.CommandContext(ctx, "cp", path, e.opco).CombinedOutput(); err != nil {
			return "", fmt.Errorf("copy opco: %w\n%s", err, out)
		}
	}
	return filepath.Abs(e.opco)
}

// readRows decodes a JSON Lines file of the data folder.
func readRows[Row any](env *environment, name string) ([]Row, error) {
	data, err := os.ReadFile(filepath.Join(env.data, name))
	if err != nil {
		return nil, fmt.Errorf("%w (name the data folder with -data)", err)
	}
	var rows []Row
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// article and question are the rows of qa/articles.jsonl and qa/questions.jsonl.
type article struct {
	ID, Lang, Title string
	Paragraphs      []string
}

type question struct {
	ID, Lang, Question string
	Answers, Articles  []string
	Hops               int
}

// englishParagraphs returns the text of the English articles, in order.
func englishParagraphs(env *environment) ([]string, error) {
	articles, err := readRows[article](env, "qa/articles.jsonl")
	var paragraphs []string
	for _, a := range articles {
		if a.Lang == "en" {
			paragraphs = append(paragraphs, a.Paragraphs...)
		}
	}
	return paragraphs, err
}

// quantile returns the value below which the fraction q of values falls.
func quantile[T cmp.Ordered](values []T, q float64) T {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(int(q*float64(len(sorted))), len(sorted)-1)]
}
