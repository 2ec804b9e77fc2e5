package tools

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/fetch"
	"opco/pkg/lab"
	"opco/pkg/search"
)

func TestSearchingThenOpeningASourceByItsLabel(t *testing.T) {
	world := lab.Start(lab.Options{Pages: []lab.Page{{
		Site: "port.example", Path: "/report", Title: "Annual report",
		Text: "Container throughput rose to 14.2 million TEU.\n\n" + strings.Repeat("The weather was mild that winter. ", 40) + "\n\nDredging cost 40 million euros.",
	}}})
	defer world.Close()
	settings := config.Search{URL: world.URL}
	engine, err := search.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	pages, err := fetch.New(fetch.Options{Config: config.Fetch{AllowPrivate: []string{"127.0.0.0/8"}}})
	if err != nil {
		t.Fatal(err)
	}
	session := search.NewSession(t.Context(), search.Options{Engine: engine, Reader: search.NewResolver(settings, pages)})
	run := agent.NewRun(agent.RunOptions{})
	run.Seen.Evidence.Add(evidence.Passage{Source: &evidence.Source{Origin: evidence.File, URL: "/notes.md"}})

	for _, step := range []struct {
		tool      agent.Tool
		arguments string
		leaves    []string // what the registry must be told leaves the machine
		want      string
		failure   fault.Kind
	}{
		{WebSearch(session), `{"queries": ["container throughput"]}`, []string{"container throughput"}, "14.2 million", ""},
		{HTTPGet(session), `{"url": "[S2.1]", "query": "dredging"}`, nil, "40 million euros", ""},
		{HTTPGet(session), `{"url": "S1"}`, nil, "", fault.BadArguments},
		{HTTPGet(session), `{"url": "S9"}`, nil, "", fault.BadArguments},
		{HTTPGet(session), `{"url": "file:///notes.md"}`, []string{"file:///notes.md"}, "", fault.Declined},
	} {
		action, err := step.tool.Prepare(json.RawMessage(step.arguments))
		if err != nil {
			t.Fatal(err)
		}
		if leaves := slices.Concat(action.Intent.Queries, action.Intent.URLs); !slices.Equal(leaves, step.leaves) {
			t.Errorf("%s: the intent names %q", step.arguments, leaves)
		}
		result, err := action.Run(t.Context(), &agent.Call{Run: run})
		if shown := evidence.Render(run.Seen.Evidence.Add(result.Passages...)); fault.KindOf(err) != step.failure || !strings.Contains(shown, step.want) {
			t.Errorf("%s: got %q, %v", step.arguments, shown, err)
		}
	}
}
