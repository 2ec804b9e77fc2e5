package store

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/fault"
)

func openAt(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(path)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func openFresh(t testing.TB) *Store {
	return openAt(t, filepath.Join(t.TempDir(), Folder, "operator.db"))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func webSource(text string) *evidence.Source {
	return &evidence.Source{
		Origin: evidence.Web, URL: "https://port.example/a", Title: "Port", Hash: evidence.HashOf(text), Text: text,
		Blocks: []evidence.Block{{End: len(text), Heading: "Traffic", Place: evidence.Place{Page: 2}}},
	}
}

func TestRunsAreFoundByPrefixAndFilter(t *testing.T) {
	s, ctx := openFresh(t), t.Context()
	for _, run := range []Run{
		{ID: "ab", Kind: "brief", Topic: "ports", Request: json.RawMessage(`{"words":5}`)},
		{ID: "abc", Kind: "chat", Thread: "t"},
		{ID: "b1", Kind: "chat", Thread: "t"},
	} {
		must(t, s.StartRun(ctx, run))
	}
	must(t, s.EndRun(ctx, "ab", Done, "briefs/x.md"))

	run, err := s.Run(ctx, "ab")
	must(t, err)
	if run.Status != Done || run.Path != "briefs/x.md" || string(run.Request) != `{"words":5}` || run.Ended.Before(run.Started) {
		t.Errorf("got %+v", run)
	}
	if run, _ := s.Run(ctx, "b"); run.ID != "b1" || !run.Ended.IsZero() || run.Request != nil {
		t.Errorf("by prefix: %+v", run)
	}
	for prefix, want := range map[string]fault.Kind{"a": fault.Usage, "%": fault.NotFound, "": fault.NotFound} {
		if _, err := s.Run(ctx, prefix); fault.KindOf(err) != want {
			t.Errorf("%q: got %v, want %s", prefix, err, want)
		}
	}
	for filter, want := range map[RunFilter]string{
		{}: "b1 abc ab", {Limit: 1}: "b1", {Thread: "t"}: "b1 abc", {Kind: "brief", Topic: "ports"}: "ab", {Status: Running}: "b1 abc",
	} {
		runs, err := s.Runs(ctx, filter)
		must(t, err)
		var ids []string
		for _, run := range runs {
			ids = append(ids, run.ID)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("%+v: got %q, want %q", filter, got, want)
		}
	}

	must(t, s.StartRun(ctx, run))
	if resumed, _ := s.Run(ctx, "ab"); resumed.Status != Running || !resumed.Ended.IsZero() || resumed.Started != run.Started {
		t.Errorf("resumed: %+v", resumed)
	}
	if err := s.StartRun(ctx, Run{ID: "ab", Kind: "brief", Topic: "another"}); err == nil {
		t.Error("another run took the same id")
	}
}

func TestEventsKeepTheirOrderAndStoreEachTextOnce(t *testing.T) {
	s, ctx := openFresh(t), t.Context()
	read, shown := webSource("Read, with a \x00 in it."), webSource("Shown to the model.")
	first, second := s.Log(Run{ID: "1", Thread: "t"}), s.Log(Run{ID: "2", Thread: "t"})
	must(t, first.Append(ctx, agent.Event{Kind: agent.ResultEvent, Step: "z", Result: &agent.Result{Read: []*evidence.Source{read}}}))
	must(t, second.Append(ctx, agent.Event{Kind: agent.MessageEvent, Step: "y", Message: &agent.Message{Passages: shown.Passages()}}))
	must(t, first.Append(ctx, agent.Event{Kind: agent.ResultEvent, Step: "x", Result: &agent.Result{Passages: read.Passages()}}))

	steps := func(events []agent.Event, err error) (order string) {
		must(t, err)
		for _, event := range events {
			order += event.Step
		}
		return order
	}
	got := []string{steps(s.Events(ctx, "1")), steps(s.ThreadEvents(ctx, "t")), steps(s.ThreadEvents(ctx, "t", agent.MessageEvent))}
	if !slices.Equal(got, []string{"zx", "zyx", "y"}) {
		t.Errorf("got %q", got)
	}
	for _, want := range []*evidence.Source{read, shown} {
		meta := *want
		meta.Text, meta.Blocks = "", nil
		if got, err := s.Source(ctx, &meta); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	var stored int
	must(t, s.db.QueryRow("SELECT count(*) FROM sources").Scan(&stored))
	if stored != 2 {
		t.Errorf("%d texts stored, want 2", stored)
	}
	if _, err := s.Source(ctx, webSource("never read")); fault.KindOf(err) != fault.NotFound {
		t.Errorf("got %v", err)
	}
}

func TestNoKeyReachesTheFile(t *testing.T) {
	const key = "sk-store-0123456789"
	t.Setenv("OPENAI_API_KEY", key)
	s, ctx := openFresh(t), t.Context()
	source, run := webSource("Before "+key+" after."), Run{ID: "1", Topic: key, Request: json.RawMessage(`"` + key + `"`)}
	must(t, s.StartRun(ctx, run))
	must(t, s.Log(run).Append(ctx, agent.Event{Step: key, Result: &agent.Result{Text: key, Passages: source.Passages()}}))
	must(t, s.Remember(ctx, key, key))
	must(t, s.CachePage(ctx, Page{URL: "https://a.example/?k=" + key, Source: source}))
	must(t, s.CachePage(ctx, Page{URL: "https://a.example/", Source: source}))

	stored, err := s.Source(ctx, source)
	must(t, err)
	if text := stored.Passages()[0].Text; !strings.HasSuffix(text, "] after.") {
		t.Errorf("blanking moved the block: %q", text)
	}
	must(t, s.Close())
	data, err := os.ReadFile(s.path)
	must(t, err)
	if bytes.Contains(data, []byte(key)) || !bytes.Contains(data, []byte("Before [hidden")) {
		t.Error("the key is in the file, or the text is not")
	}
}

func TestNotes(t *testing.T) {
	s, ctx := openFresh(t), t.Context()
	for _, key := range []string{"pref.units", "pref.语言", "prefix", "Pref.other", "pref.units"} {
		must(t, s.Remember(ctx, key, "of "+key))
	}
	for prefix, want := range map[string]int{"": 4, "pref.": 2, "pref_": 0, "%": 0} {
		if notes, err := s.Notes(ctx, prefix); err != nil || len(notes) != want {
			t.Errorf("%q: got %v, %v; want %d", prefix, notes, err, want)
		}
	}
	for _, want := range []bool{true, false} {
		value, found, err := s.Recall(ctx, "prefix")
		must(t, err)
		forgot, err := s.Forget(ctx, "prefix")
		must(t, err)
		if found != want || forgot != want || want && value != "of prefix" {
			t.Errorf("got %q, found %v, forgot %v; want %v", value, found, forgot, want)
		}
	}
}
