package library

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/store"
)

// fixture is a desk with a library. Paths are relative to the desk.
type fixture struct {
	*testing.T
	*Library
	dir    string
	traces []agent.Trace
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{T: t, dir: dir}
	f.Library = f.open()
	for name, content := range files {
		f.write(name, content)
	}
	return f
}

// open connects to the database anew, as another process would.
func (f *fixture) open() *Library {
	db, err := store.Open(f.path(".opco/operator.db"))
	f.must(err)
	f.Cleanup(func() { _ = db.Close() })
	return New(db, Options{Desk: f.dir, Exclude: []string{"briefs"}})
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) write(name, content string) {
	f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	f.must(os.WriteFile(f.path(name), []byte(content), 0o644))
}

func (f *fixture) synced(roots ...string) Scope {
	f.Helper()
	scope, err := f.Sync(f.Context(), roots, nil)
	f.must(err)
	return scope
}

func (f *fixture) view(roots ...string) *View {
	f.Helper()
	f.synced(roots...)
	return f.View(roots, nil, nil)
}

func (f *fixture) trace(trace agent.Trace) { f.traces = append(f.traces, trace) }

func (f *fixture) call(room int) *agent.Call {
	return &agent.Call{Room: room, Run: agent.NewRun(agent.RunOptions{Show: func(event agent.Event) { f.trace(*event.Trace) }})}
}

func (f *fixture) traced(kind agent.TraceKind, part string) bool {
	return slices.ContainsFunc(f.traces, func(trace agent.Trace) bool { return trace.Kind == kind && strings.Contains(trace.Subject, part) })
}

func (f *fixture) search(view *View, query string) []Hit {
	f.Helper()
	hits, err := view.Search(f.Context(), query, 100, f.trace)
	f.must(err)
	return hits
}

// finds checks the files that a query finds, in any order.
func (f *fixture) finds(view *View, query string, want ...string) {
	f.Helper()
	var got []string
	for _, hit := range f.search(view, query) {
		got = append(got, strings.TrimPrefix(filepath.ToSlash(hit.Source.URL), filepath.ToSlash(f.dir)+"/"))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(slices.Compact(got), want) {
		f.Errorf("%q finds %q, want %q", query, got, want)
	}
}

func TestAddAndRemove(t *testing.T) {
	f := newFixture(t, map[string]string{"docs/a.md": "Cranes lift boxes.", "docs/sub/b.md": "Cranes migrate."})
	if _, err := f.Add(t.Context(), []string{"docs", "absent"}); fault.KindOf(err) != fault.Usage {
		t.Errorf("adding a missing path: %v", err)
	}
	if roots, _ := f.Roots(t.Context()); roots != nil {
		t.Errorf("a failed add left %q", roots)
	}
	_, err := f.Add(t.Context(), []string{"docs", "docs/sub", "./docs/"})
	f.must(err)
	if scope := f.synced("docs", "docs/sub"); scope.Files != 2 || scope.Read != 2 {
		t.Errorf("overlapping roots: %+v", scope)
	}
	if _, err := f.Remove(t.Context(), []string{"docs/a.md"}); err == nil || !strings.Contains(err.Error(), "as part of") {
		t.Errorf("removing a file of a folder: %v", err)
	}

	_, err = f.Remove(t.Context(), []string{"docs"})
	f.must(err)
	roots, _ := f.Roots(t.Context())
	f.finds(f.View(roots, nil, nil), "cranes", "docs/sub/b.md")
	if left, _ := f.store.IndexedFiles(t.Context(), []string{f.path("docs/a.md")}); len(left) > 0 {
		t.Error("a removed file is still in the index")
	}
}

func TestMissingRoots(t *testing.T) {
	f := newFixture(t, map[string]string{"drive/a.md": "Cranes lift boxes."})
	if _, err := f.Sync(t.Context(), []string{"absent"}, nil); fault.KindOf(err) != fault.Usage {
		t.Errorf("a missing root: %v", err)
	}
	_, err := f.Add(t.Context(), []string{"drive"})
	f.must(err)
	view := f.view("drive")

	f.must(os.Rename(f.path("drive"), f.path("away")))
	if scope := f.synced("drive"); len(scope.Unreadable) != 1 || scope.Passages != 0 {
		t.Errorf("an unmounted drive: %+v", scope)
	}
	if f.finds(view, "cranes"); !f.traced(agent.Unread, "drive") {
		t.Errorf("traces = %+v", f.traces)
	}
	f.must(os.Rename(f.path("away"), f.path("drive")))
	if scope := f.synced("drive"); scope.Read != 0 || scope.Passages != 1 {
		t.Errorf("the drive is back: %+v", scope)
	}
}

func TestRootsOutOfUseAreDropped(t *testing.T) {
	f := newFixture(t, map[string]string{"once/a.md": "Cranes.", "kept/b.md": "Herons.", "now/c.md": "Storks."})
	f.synced("once", "kept")
	f.must(f.store.PutIndexRoot(t.Context(), store.IndexRoot{Path: f.path("once")}))
	f.must(f.store.PutIndexRoot(t.Context(), store.IndexRoot{Path: f.path("kept"), Kept: true}))
	f.synced("now")
	left, err := f.store.IndexedFiles(t.Context(), []string{f.path("once/a.md"), f.path("kept/b.md")})
	f.must(err)
	if len(left) != 1 || left[f.path("kept/b.md")].ID == 0 {
		t.Errorf("left in the index: %+v", left)
	}
}
