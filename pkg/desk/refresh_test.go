package desk

import (
	"os"
	"strings"
	"testing"

	"opco/pkg/brief"
	"opco/pkg/fault"
	"opco/pkg/lab"
)

func TestRefresh(t *testing.T) {
	const neighbour = "Container throughput in Rotterdam rose 2.0% to 13.8 million TEU in 2024."
	original := throughput + "\n\n" + neighbour + "\n\n" + dredging
	page, now := livePage("port", original)
	world := reportLab(t, lab.Options{Pages: []lab.Page{page}})
	d := reportDesk(t, world, true)
	path := writeTestBrief(t, d)
	calls := len(world.Requests())
	revised := strings.Replace(throughput, "14.2", "13.9", 1)
	for _, c := range []struct {
		name, page string
		change     brief.Change
		now        string
		kind       fault.Kind
	}{
		{"same", original, brief.Unchanged, "", ""},
		{"moved, under a banner", "Join us at the harbour festival this weekend.\n\n" + dredging + " " + neighbour + "\n\n" + strings.ReplaceAll(throughput, " TEU", "&nbsp;TEU"), brief.Unchanged, "", ""},
		{"new figure", strings.Replace(original, throughput, revised, 1), brief.Changed, revised, fault.Rejected},
		{"denied", "It is false that c" + original[1:], brief.Changed, "It is false that c" + throughput[1:], fault.Rejected},
		{"removed", neighbour + "\n\n" + dredging, brief.Gone, "", fault.Rejected},
		{"dead", "404", brief.Gone, "", fault.Rejected},
		{"wall", "403", brief.Unreachable, "", fault.Outage},
		{"outage", "503", brief.Unreachable, "", fault.Outage},
	} {
		now.Store(c.page)
		results, err := d.Refresh(t.Context(), RefreshRequest{Brief: path}, Door{})
		if fault.KindOf(err) != c.kind {
			t.Errorf("%s: %v", c.name, err)
		}
		found := false
		for _, claim := range results[0].Claims {
			if claim.Old == throughput {
				if found = true; claim.Change != c.change || claim.New != c.now {
					t.Errorf("%s: %+v", c.name, claim)
				}
			}
		}
		if !found {
			t.Fatalf("%+v", results)
		}
	}
	if len(world.Requests()) != calls {
		t.Error("a model was called")
	}
}

func TestUpdateWritesANewBriefAndRetiresTheOld(t *testing.T) {
	world := reportLab(t, lab.Options{})
	d := reportDesk(t, world, false)
	notes := d.Config.Resolve("notes/port.md")
	putFile(t, notes, throughput+"\n\n"+dredging)
	path := writeTestBrief(t, d, "notes")
	old, _ := os.ReadFile(path)
	editFile(t, notes, "40 million", "55 million")
	results, err := d.Refresh(t.Context(), RefreshRequest{All: true, Update: true}, Door{})
	if fault.KindOf(err) != fault.Rejected || results[0].Updated == "" {
		t.Fatalf("%v: %+v", err, results)
	}
	updated, _ := os.ReadFile(d.Config.Resolve(results[0].Updated))
	opening, rest, _ := strings.Cut(string(updated), "## Summary")
	if !strings.Contains(opening, "## What changed\n\n- Changed: port.md said “"+dredging) || strings.Contains(rest, "40 million") || !strings.Contains(rest, "55 million") {
		t.Errorf("the new brief is\n%s", updated)
	}
	if kept, _ := os.ReadFile(path); string(kept) != string(old) || len(world.Queries()) > 0 {
		t.Errorf("the old brief was changed, or the web was searched for %q", world.Queries())
	}
	if again, err := d.Refresh(t.Context(), RefreshRequest{All: true}, Door{}); err != nil || len(again) != 1 || again[0].Path != results[0].Updated {
		t.Errorf("%v: %+v", err, again)
	}
	if _, err := d.Verify(t.Context(), VerifyRequest{Report: results[0].Updated}, Door{}); err != nil {
		t.Error(err)
	}

	if err := os.RemoveAll(d.Config.Resolve("notes")); err != nil {
		t.Fatal(err)
	}
	if _, err := d.Refresh(t.Context(), RefreshRequest{Brief: path, Update: true}, Door{}); fault.KindOf(err) != fault.Usage || len(world.Queries()) > 0 {
		t.Errorf("with its files gone: %v, searched %q", err, world.Queries())
	}
}
