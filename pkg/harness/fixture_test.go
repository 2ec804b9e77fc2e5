package harness

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"opco/config"
	"opco/pkg/desk"
	"opco/pkg/fault"
)

// TestMain keeps the records of trust out of the user's own folder.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "opco-home")
	if err != nil {
		panic(err)
	}
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		_ = os.Setenv(name, home)
	}
	defer os.RemoveAll(home)
	m.Run()
}

// workshop is a desk whose gate passes without running. The real gate is tested
// through the program, in testdata/script/harness_*.txtar.
type workshop struct {
	*testing.T
	dir     string
	notices []string
}

const plainConfig = "model: extractive # no key\nsystem_prompt: |\n  Be brief.\nmax_tool_rounds: 3\n"

func newWorkshop(t *testing.T, settings string) *workshop {
	w := &workshop{T: t, dir: t.TempDir()}
	w.write(config.FileName, settings)
	return w
}

// open starts afresh from the files, as each command does.
func (w *workshop) open() *Harness {
	w.Helper()
	name, err := config.Find(w.dir, "")
	w.check(err)
	cfg, err := config.Load(config.Options{Desk: w.dir, Name: name})
	w.check(err)
	d := desk.Open(cfg)
	w.Cleanup(func() { _ = d.Close() })
	h := New(d, func(notice string) { w.notices = append(w.notices, notice) })
	h.gate = func(context.Context, *config.Config) ([]string, error) { return nil, nil }
	return h
}

func (w *workshop) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *workshop) refused(kind fault.Kind, err error) {
	w.Helper()
	if fault.KindOf(err) != kind {
		w.Fatalf("got %v, want an error of the kind %s", err, kind)
	}
}

func (w *workshop) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workshop) write(name, content string) {
	w.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.check(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w *workshop) read(name string) string {
	w.Helper()
	content, err := os.ReadFile(w.path(name))
	w.check(err)
	return string(content)
}

func (w *workshop) fail(failures ...desk.Failure) {
	w.Helper()
	for _, failure := range failures {
		_, err := w.open().desk.RecordFailure(failure)
		w.check(err)
	}
}

// propose requires so many pending patches, and returns them.
func (w *workshop) propose(want int) []Preview {
	w.Helper()
	proposal, err := w.open().Propose(w.Context())
	w.check(err)
	if len(proposal.Patches) != want {
		w.Fatalf("%d patches are pending, want %d; notices: %q", len(proposal.Patches), want, w.notices)
	}
	return proposal.Patches
}

// patch writes a patch by hand, for the config as it is now.
func (w *workshop) patch(id, change string) {
	w.Helper()
	w.write("proposals/patch_"+id+".json", `{"id": "`+id+`", "config_hash": "`+w.open().cfg.Hash+`", `+change+`}`)
}

func (w *workshop) accept(id string) error {
	_, err := w.open().Accept(w.Context(), id, func(Preview) {})
	return err
}

func (w *workshop) revert(id string) error {
	_, err := w.open().Revert(w.Context(), id)
	return err
}

func reported(words string) desk.Failure { return desk.Failure{Kind: desk.Reported, Message: words} }
