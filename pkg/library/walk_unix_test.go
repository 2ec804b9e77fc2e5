//go:build unix

package library

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"opco/pkg/fault"
)

func TestLinksStayUnderTheRoot(t *testing.T) {
	f := newFixture(t, map[string]string{
		"d/a.md": "Cranes inside.", "d/sub/s.md": "Cranes below.", "d/.env": "Cranes hidden.", "out/s.md": "Cranes outside.",
	})
	for link, target := range map[string]string{
		"d/file.md": "../out/s.md", "d/folder": "../out", "d/loop": ".", "d/env.txt": ".env", "d/broken": "absent", "alias": "d",
	} {
		f.must(os.Symlink(target, f.path(link)))
	}
	view := f.view("alias")
	f.finds(view, "cranes", "d/a.md", "d/sub/s.md")
	if scope := f.synced("d"); len(scope.Unreadable) != 3 || !strings.Contains(scope.Unreadable[1].Cause, "outside") {
		t.Errorf("scope = %+v", scope)
	}

	f.must(os.RemoveAll(f.path("d/sub")))
	f.must(os.Symlink("../out", f.path("d/sub")))
	f.finds(view, "cranes", "d/a.md")
	if _, _, err := view.File(t.Context(), "sub/s.md"); fault.KindOf(err) != fault.BadArguments {
		t.Errorf("a file behind a link: %v", err)
	}
}

func TestPipesDoNotHang(t *testing.T) {
	f := newFixture(t, map[string]string{"d/a.md": "Cranes."})
	for _, name := range []string{"d/pipe.md", "d/.gitignore", "d/refs.bib"} {
		f.must(syscall.Mkfifo(f.path(name), 0o600))
	}
	if scope := f.synced("d"); scope.String() != "2 files, 1 unreadable" {
		t.Errorf("scope = %+v", scope)
	}
	if scope, _ := f.Scope(t.Context(), []string{"d"}); scope.String() != "2 files, 1 unreadable" {
		t.Errorf("the stored scope = %+v", scope)
	}
	f.finds(f.view("d"), "cranes", "d/a.md")
	if _, err := f.Sync(t.Context(), []string{"d/pipe.md"}, nil); fault.KindOf(err) != fault.Usage {
		t.Errorf("a named pipe: %v", err)
	}
}

func TestAFolderMovedBehindALink(t *testing.T) {
	f := newFixture(t, map[string]string{"d/a.md": "Cranes."})
	_, err := f.Add(t.Context(), []string{"d"})
	f.must(err)
	f.synced("d")
	f.must(os.Rename(f.path("d"), f.path("moved")))
	f.must(os.Symlink("moved", f.path("d")))
	roots, err := f.Roots(t.Context())
	f.must(err)
	f.finds(f.View(roots, nil, nil), "cranes", "moved/a.md")
	_, err = f.Remove(t.Context(), []string{"d"})
	f.must(err)
}
