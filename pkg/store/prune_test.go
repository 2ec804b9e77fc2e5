package store

import (
	"path/filepath"
	"testing"

	"opco/pkg/agent"
	"opco/pkg/evidence"
)

// A run finds a text stored, a prune deletes it, and only then does the run write its event.
func TestPruneBetweenLookAndWriteLosesNothing(t *testing.T) {
	s, err := Open(filepath.Join(t.TempDir(), "operator.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	ctx := t.Context()
	source := &evidence.Source{Origin: evidence.Web, Text: "A page.", Hash: evidence.HashOf("A page.")}
	event := agent.Event{Kind: agent.ResultEvent, Result: &agent.Result{Read: []*evidence.Source{source}}}
	if err := s.Log(Run{ID: "old"}).Append(ctx, event); err != nil {
		t.Fatal(err)
	}
	insert, err := runLog{store: s, run: "new"}.prepare(ctx, event)
	if err != nil {
		t.Fatal(err)
	}
	unused := map[string]bool{"old": true}
	if pruned, err := s.Prune(ctx, unused, false); err != nil || pruned.Texts != 1 {
		t.Fatalf("%+v, %v", pruned, err)
	}
	if err := s.write(ctx, insert); err != nil {
		t.Fatal(err)
	}
	if pruned, err := s.Prune(ctx, unused, false); err != nil || pruned.Texts != 0 {
		t.Errorf("a text that two runs share: %+v, %v", pruned, err)
	}
	if stored, err := s.Source(ctx, source); err != nil || stored.Text != source.Text {
		t.Errorf("%+v, %v", stored, err)
	}
}
