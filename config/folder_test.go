package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"opco/pkg/fault"
)

const (
	database = StateDir + "/operator.db"
	someRows = "SQLite format 3\x00..."
)

// usedDesk is a desk in which the current user has run opco.
func usedDesk(t *testing.T) string {
	desk := filepath.Join(newDesk(t), "desk")
	c, err := Load(Options{Desk: desk})
	must(t, err)
	must(t, c.ClaimDatabase())
	save(t, desk, database, someRows)
	return desk
}

func copyOf(t *testing.T, desk string) string {
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(desk)))
	return copied
}

// expectAskedOnce requires a refusal that names want, until someone says yes.
func expectAskedOnce(t *testing.T, options Options, want string) {
	t.Helper()
	_, err := Load(options)
	if fault.KindOf(err) != fault.Usage || !strings.Contains(err.Error(), want) || !strings.Contains(fault.HintOf(err), "opco trust") {
		t.Fatalf("got %v, want a refusal for %q", err, want)
	}
	asking := options
	asking.Confirm = func(string, []string) (bool, error) { return true, nil }
	for _, options := range []Options{asking, options} {
		_, err = Load(options)
		must(t, err)
	}
}

func TestYourOwnDeskNeverAsks(t *testing.T) {
	desk := usedDesk(t)
	copied := copyOf(t, desk)
	_, err := Load(Options{Desk: copied})
	must(t, err)
	for _, name := range []string{database, StateDir} {
		must(t, os.Chmod(filepath.Join(copied, name), 0o755))
	}
	must(t, Default(copied).ClaimDatabase())
	for _, name := range []string{database, StateDir} {
		if info, _ := os.Stat(filepath.Join(copied, name)); info.Mode()&0o077 != 0 {
			t.Errorf("the restored %s has the mode %v", name, info.Mode())
		}
	}

	must(t, os.Rename(desk, desk+"-moved"))
	t.Setenv("HOME", "")
	_, err = Load(Options{Desk: desk + "-moved"})
	must(t, err)
}

func TestADatabaseFromSomeoneElseAsksOnce(t *testing.T) {
	theirs := usedDesk(t)
	unmarked := newDesk(t)
	expectAskedOnce(t, Options{Desk: copyOf(t, theirs)}, "did not make for you")

	save(t, unmarked, "data/notes.db", someRows)
	save(t, unmarked, "named.yaml", "sqlite_path: data/notes.db")
	expectAskedOnce(t, Options{Desk: unmarked, Name: "named.yaml"}, "notes.db")

	// Damage is for SQLite to report, unless a log would mend it.
	damaged := t.TempDir()
	save(t, damaged, database, "no header")
	_, err := Load(Options{Desk: damaged})
	must(t, err)
	save(t, damaged, database+"-wal", someRows)
	expectAskedOnce(t, Options{Desk: damaged}, "did not make for you")
}

func TestAMarkFromSomeoneElseIsReplaced(t *testing.T) {
	theirs := usedDesk(t)
	newDesk(t)
	download := copyOf(t, theirs)
	must(t, os.Remove(filepath.Join(download, database)))
	c, err := Load(Options{Desk: download})
	must(t, err)
	must(t, c.ClaimDatabase())
	save(t, download, database, someRows)
	_, err = Load(Options{Desk: download})
	must(t, err)
	expectAskedOnce(t, Options{Desk: copyOf(t, theirs)}, "did not make for you")
}

func TestALinkOutOfTheDeskAsksOnce(t *testing.T) {
	for _, name := range []string{BriefsDir, ProposalsDir, StateDir, database, markOf(database), database + "-locks/0", StateDir + "/failures", ProposalsDir + "/a/b.patch"} {
		desk := newDesk(t)
		link := filepath.Join(desk, name)
		must(t, os.MkdirAll(filepath.Dir(link), 0o700))
		must(t, os.Symlink(filepath.Join(t.TempDir(), "elsewhere"), link))
		expectAskedOnce(t, Options{Desk: desk}, "elsewhere")

		must(t, os.Remove(link))
		must(t, os.Symlink(filepath.Join(desk, "inside"), link))
		_, err := Load(Options{Desk: desk})
		must(t, err)
	}
}

func TestAFoundBudgetIsComparedWithYourOwn(t *testing.T) {
	desk := newDesk(t)
	save(t, UserDir(), FileName, "budget: {run_usd: 0.25, daily_usd: 2, run_tokens: 0}")
	for raw, want := range map[string]string{
		"budget: {run_usd: 0.5, daily_usd: 2}":                 "raises budget.run_usd from 0.25 to 0.5",
		"greeting: Hello":                                      "removes the cap budget.daily_usd",
		"budget: {run_usd: 0.25, daily_usd: 1, run_tokens: 0}": "removes the cap budget.run_tokens",
	} {
		save(t, desk, FileName, raw)
		expectAskedOnce(t, Options{Desk: desk}, want)
	}
}

func TestAnUnknownSearchProviderHasItsLine(t *testing.T) {
	for _, raw := range []string{"search:\n  url: ''\n  provider: bravo", "search:\n  fallback:\n  - bravo"} {
		_, err := Parse([]byte(raw), t.TempDir())
		if err == nil || !strings.Contains(err.Error(), "line 3") || !strings.Contains(fault.HintOf(err), "brave") {
			t.Errorf("%q: got %v", raw, err)
		}
	}
}
