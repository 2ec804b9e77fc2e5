package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"opco/pkg/document"
	"opco/pkg/evidence"
)

func init() {
	register(benchmark{name: "pdf", about: "text of PDF files beside pdftotext's", run: benchPDF})
}

// benchPDF measures agreement, not accuracy: pdftotext keeps running heads, and
// does not repeat a table's column names in its rows.
func benchPDF(ctx context.Context, env *environment) error {
	paths, _ := filepath.Glob(filepath.Join(env.data, "pdf", "*.pdf"))
	if len(paths) == 0 {
		return fmt.Errorf("no PDF files in %s (name the data folder with -data)", filepath.Join(env.data, "pdf"))
	}
	for i, path := range append(paths[:1:1], paths...) {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		started := time.Now()
		source, readErr := document.Read(ctx, document.Input{Data: data, URL: path, Origin: evidence.File})
		ours := time.Since(started)
		if i == 0 {
			fmt.Printf("first file, with the engine's start: %d ms\n", ours.Milliseconds())
			fmt.Printf("%-38s %5s %8s %10s %8s %10s\n", "file", "pages", "word F1", "4-word F1", "opco ms", "pdftotext")
			continue
		}
		if readErr != nil {
			fmt.Printf("%-38s %v\n", filepath.Base(path), readErr)
			continue
		}
		started = time.Now()
		out, err := exec.CommandContext(ctx, "pdftotext", path, "-").Output()
		if err != nil {
			return fmt.Errorf("pdftotext %s: %w", path, err)
		}
		theirs := time.Since(started)
		got, want := norm.NFKC.String(source.Text), norm.NFKC.String(string(out))
		fmt.Printf("%-38s %5d %8.3f %10.3f %8d %10d\n", filepath.Base(path), strings.Count(want, "\f"),
			harmonicMean(shingleScores(got, want, 1)), harmonicMean(shingleScores(got, want, 4)), ours.Milliseconds(), theirs.Milliseconds())
	}
	return nil
}
