package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const repository = "../.."

func manualPages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(repository, "README.md"), filepath.Join(repository, "CHANGELOG.md")) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(content)
	}
	return pages
}

func TestCommandReferenceIsCurrent(t *testing.T) {
	generated, err := exec.Command("opco", "manual").Output()
	if err != nil {
		t.Fatal(err)
	}
	if string(generated) != manualPages(t)[filepath.Join(repository, "docs", "commands.md")] {
		t.Error("docs/commands.md is out of date: go run ./cmd/opco manual > docs/commands.md")
	}
}

var (
	fencedBlock  = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	relativeLink = regexp.MustCompile(`\]\(([^):#]+)[^):]*\)`)
	offlineBlock = regexp.MustCompile("(?s)```sh\n(# offline.*?)```")
)

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for path, page := range manualPages(t) {
		for _, link := range relativeLink.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

// TestExamplesInTheDocs runs each shell block that opens with "# offline" in a
// folder that holds what a fresh clone gives it.
func TestExamplesInTheDocs(t *testing.T) {
	scripts := t.TempDir()
	for path, page := range manualPages(t) {
		var example string
		for _, block := range offlineBlock.FindAllStringSubmatch(page, -1) {
			example += strings.ReplaceAll(block[1], "go run ./cmd/opco", "opco")
		}
		if example == "" {
			continue
		}
		script := "stdin .yes\nexec sh -e .example\n-- .yes --\ny\n-- .example --\n" + example
		if err := os.WriteFile(filepath.Join(scripts, filepath.Base(path)+".txtar"), []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	params := scriptParams(t, scripts)
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		for _, folder := range []string{"docs", "config"} {
			if err := os.CopyFS(filepath.Join(env.WorkDir, folder), os.DirFS(filepath.Join(repository, folder))); err != nil {
				return err
			}
		}
		return setup(env)
	}
	testscript.Run(t, params)
}
