package desk

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"opco/config"
	"opco/pkg/brief"
	"opco/pkg/lab"
)

const portTopic = "Container throughput in Rotterdam"

// labDesk opens a fresh desk on a lab. settings are further lines of its config.
func labDesk(t *testing.T, options lab.Options, settings string) (*Desk, *lab.Lab) {
	t.Helper()
	if options.Pages == nil {
		options.Pages = lab.Ports()
	}
	world := lab.Start(options)
	t.Cleanup(world.Close)
	cfg, err := config.Parse([]byte(world.Config()+settings), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	d := Open(cfg)
	t.Cleanup(func() { _ = d.Close() })
	return d, world
}

func about(topic string) BriefRequest { return BriefRequest{Request: brief.Request{Topic: topic}} }

// mustBrief returns a brief's result and its Markdown.
func mustBrief(t *testing.T, d *Desk, request BriefRequest, door Door) (*BriefResult, string) {
	t.Helper()
	result, err := d.Brief(t.Context(), request, door)
	if err != nil {
		t.Fatal(err)
	}
	markdown, err := os.ReadFile(d.Config.Resolve(result.Path))
	if err != nil {
		t.Fatal(err)
	}
	return result, string(markdown)
}

func filedFailures(t *testing.T, d *Desk) []Failure {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(d.FailuresDir(), "*.json"))
	failures := make([]Failure, len(paths))
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &failures[i])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return failures
}
