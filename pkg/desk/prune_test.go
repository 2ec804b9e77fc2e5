package desk

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"opco/pkg/agent"
	"opco/pkg/lab"
)

type decliner struct{}

func (decliner) Ask(context.Context, agent.Question) (agent.Response, error) {
	return agent.Response{}, nil
}

func TestPruneKeepsWhatIsInUse(t *testing.T) {
	d, _ := labDesk(t, lab.Options{}, "")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	notes := func(name string) Scope {
		path := d.Config.Resolve(name + ".txt")
		must(os.WriteFile(path, []byte("The harbour of "+name+" handled 40 ships in March."), 0o644))
		return Scope{From: []string{path}}
	}
	write := func(name string) (path, markdown, run string) {
		request := about("Ships in the harbour of " + name)
		request.Scope = notes(name)
		result, markdown := mustBrief(t, d, request, Door{})
		return d.Config.Resolve(result.Path), markdown, result.Run
	}
	write("Kept")
	path, markdown, _ := write("Moved")
	must(os.Mkdir(d.Config.Resolve("archive"), 0o755))
	must(os.WriteFile(d.Config.Resolve("archive/Other Name.MD"), []byte("\uFEFF"+strings.ReplaceAll(markdown, "\n", "\r\n")), 0o644))
	must(os.Remove(path))
	path, _, _ = write("Stripped")
	must(os.WriteFile(path, []byte("No front matter."), 0o644))
	path, _, run := write("Failed")
	_, err := d.RecordFailure(Failure{Run: run, Message: "too short"})
	must(err)
	must(os.Remove(path))
	declined := about("Ships in the harbour of Declined")
	declined.Scope, declined.Approve = notes("Declined"), true
	if _, err := d.Brief(t.Context(), declined, Door{Asker: decliner{}}); err == nil {
		t.Fatal("it was not declined")
	}
	_, err = d.Chat(t.Context(), ChatRequest{Text: "Ships in the harbour of Thread", Scope: notes("Thread")}, Door{})
	must(err)
	elsewhere := t.TempDir()
	path, _, _ = write("Elsewhere")
	must(os.Rename(path, filepath.Join(elsewhere, "sent.md")))
	path, _, _ = write("Deleted")
	must(os.Remove(path))

	for _, step := range []struct {
		request     PruneRequest
		freed, kept int
	}{
		{PruneRequest{DryRun: true}, 2, 6},
		{PruneRequest{Folders: []string{elsewhere}}, 1, 7},
		{PruneRequest{}, 1, 6},
		{PruneRequest{}, 0, 6},
	} {
		pruned, err := d.Prune(t.Context(), step.request)
		if err != nil || pruned.Texts != step.freed || pruned.KeptTexts != step.kept || (pruned.Bytes > 0) != (step.freed > 0) {
			t.Fatalf("%+v: %+v, %v", step, pruned, err)
		}
	}
	must(os.Remove(d.Config.Resolve("Moved.txt")))
	if result, err := d.Verify(t.Context(), VerifyRequest{Report: "archive/Other Name.MD"}, Door{}); err != nil {
		t.Errorf("the moved brief lost its text: %+v, %v", result, err)
	}
}
