package harness

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"sync"
	"testing"

	"opco/config"
	"opco/pkg/fault"
)

func TestBadPatchesAreRefusedBeforeTheGate(t *testing.T) {
	w := newWorkshop(t, plainConfig)
	for change, want := range map[string]string{
		`"max_tool_rounds": 5, "base_url": "http://a.example"`:       `"base_url" is not allowed`,
		`"max_tool_rounds": 5, "MAX_TOOL_ROUNDS": 9`:                 "not allowed",
		`"max_tool_rounds": 5, "max_tool_rounds": 9`:                 "twice",
		`"max_tool_rounds": 5, "system_prompt_append": "Cite."`:      "one change",
		`"system_prompt_append": " "`:                                "one change",
		`"max_tool_rounds": 0`:                                       "from 1 to 32",
		`"max_tool_rounds": 33`:                                      "from 1 to 32",
		`"max_tool_rounds": "5"`:                                     "max_tool_rounds cannot be a JSON string",
		`"max_tool_rounds": 3`:                                       "already has",
		"\n\"max_tool_rounds\": 5,":                                  "not valid JSON, line 2",
		`"max_tool_rounds": 5} {"a": 1`:                              "not valid JSON",
		`"system_prompt_append": "` + strings.Repeat("é", 401) + `"`: "401 characters",
		`"system_prompt_append": "Cite.\u001b[2K\u202e"`:             "invisible",
		`"system_prompt_append": "Cite.\udb40\udc41"`:                "invisible",
		`"max_tool_rounds": 5, "eval": {"verdict": "regressed"}`:     "regressed",
	} {
		w.patch("a", change)
		if err := w.accept("a"); fault.KindOf(err) != fault.Rejected || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal with %q", change, err, want)
		}
	}
	w.patch("a", `"max_tool_rounds": 5`)
	w.refused(fault.Usage, w.accept("../proposals/patch_a.json"))
	w.refused(fault.Usage, w.accept("../a"))
	w.write("proposals/patch_a.json", strings.Replace(w.read("proposals/patch_a.json"), `"a"`, `"../../a"`, 1))
	w.refused(fault.Rejected, w.accept("a"))
	if w.read(config.FileName) != plainConfig {
		t.Error("the config changed")
	}
}

func TestALessonCannotBreakOutOfThePrompt(t *testing.T) {
	w := newWorkshop(t, plainConfig)
	w.patch("a", `"system_prompt_append": "Cite.\nbase_url: http://a.example\n---\n", "max_tool_rounds": null`)
	w.check(w.accept("proposals/patch_a.json"))
	if cfg := w.open().cfg; cfg.BaseURL != "" || !strings.HasSuffix(cfg.Lessons(), "- Cite. base_url: http://a.example ---") {
		t.Errorf("the config is now %s", cfg.Raw)
	}
}

func TestTheWriteKeepsLinkModeAndTrust(t *testing.T) {
	// Trust goes by content, so a repeat of this test must not find its own record.
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	w, elsewhere := &workshop{T: t, dir: t.TempDir()}, newWorkshop(t, plainConfig+"# shared\n")
	w.check(os.Chmod(elsewhere.path(config.FileName), 0o640))
	w.check(os.Symlink(elsewhere.path(config.FileName), w.path(config.FileName)))
	w.patch("a", `"max_tool_rounds": 5`)
	w.check(w.accept("a"))
	if config.Trusted(w.open().cfg.Raw) {
		t.Error("accept gave trust that was not there")
	}
	w.check(config.Trust(w.open().cfg.Raw))
	w.patch("b", `"max_tool_rounds": 6`)
	w.check(w.accept("b"))
	info, err := os.Stat(elsewhere.path(config.FileName))
	w.check(err)
	if written := elsewhere.read(config.FileName); !strings.Contains(written, "rounds: 6") || !config.Trusted([]byte(written)) || info.Mode().Perm() != 0o640 {
		t.Errorf("the link, the trust or the mode %v was lost: %s", info.Mode(), written)
	}

	write, err := w.open().Revert(t.Context(), "a")
	w.refused(fault.Rejected, err)
	if !strings.Contains(write.Diff, "-max_tool_rounds: 5\n+max_tool_rounds: 6") {
		t.Errorf("revert does not say what has changed since: %s", write.Diff)
	}
	w.check(w.revert("b"))
	w.check(w.revert("a"))
	if restored := elsewhere.read(config.FileName); restored != plainConfig+"# shared\n" || !config.Trusted([]byte(restored)) {
		t.Errorf("revert left %s, or left it untrusted", restored)
	}
}

func TestTheBuiltInConfigBecomesAFile(t *testing.T) {
	w := &workshop{T: t, dir: t.TempDir()}
	w.patch("a", `"max_tool_rounds": 31`)
	w.check(w.accept("a"))
	if cfg := w.open().cfg; cfg.Path != w.path(config.FileName) || cfg.MaxToolRounds != 31 || !strings.HasPrefix(string(cfg.Raw), "# opco") {
		t.Errorf("%s holds %s", cfg.Path, cfg.Raw)
	}
	w.check(w.revert("a"))
	if path := w.open().cfg.Path; path != "" {
		t.Errorf("revert left %s", path)
	}
}

func TestAnEditDuringTheGateIsKept(t *testing.T) {
	w := newWorkshop(t, plainConfig)
	w.patch("a", `"max_tool_rounds": 5`)
	h := w.open()
	h.gate = func(context.Context, *config.Config) ([]string, error) {
		w.write(config.FileName, plainConfig+"# mine\n")
		return nil, nil
	}
	_, err := h.Accept(t.Context(), "a", func(Preview) {})
	w.refused(fault.Rejected, err)
	if w.read(config.FileName) != plainConfig+"# mine\n" {
		t.Error("the edit was overwritten")
	}
}

func TestOnlyOneOfTwoAcceptsWins(t *testing.T) {
	w := newWorkshop(t, plainConfig)
	w.patch("5", `"max_tool_rounds": 5`)
	w.patch("6", `"max_tool_rounds": 6`)
	won := make(chan string, 2)
	var group sync.WaitGroup
	for id, h := range map[string]*Harness{"5": w.open(), "6": w.open()} {
		group.Go(func() {
			if _, err := h.Accept(t.Context(), id, func(Preview) {}); err == nil {
				won <- id
			}
		})
	}
	group.Wait()
	if len(won) != 1 || !strings.Contains(w.read(config.FileName), "rounds: "+<-won) {
		t.Errorf("not just one patch is in %s", w.read(config.FileName))
	}
}

// Each state is what a kill between two steps leaves behind.
func TestAKilledCommandIsFinishedByTheNext(t *testing.T) {
	const pending, accepted = "proposals/patch_a.json", "proposals/accepted/patch_a.json"
	w := newWorkshop(t, plainConfig)
	w.patch("a", `"system_prompt_append": "Cite."`)
	w.check(w.accept("a"))
	patched := w.read(config.FileName)
	for _, state := range []struct {
		config, patch string
		command       func(string) error
		want          string
	}{
		{plainConfig, pending, w.accept, patched},
		{patched, pending, w.accept, patched},
		{patched, pending, w.revert, plainConfig},
		{plainConfig, accepted, w.revert, plainConfig},
	} {
		now, err := w.open().find("a")
		w.check(err)
		w.check(os.Rename(w.path(now.Path), w.path(state.patch)))
		w.write(config.FileName, state.config)
		w.check(state.command("a"))
		now, err = w.open().find("a")
		w.check(err)
		if got := w.read(config.FileName); got != state.want || (now.Status == Accepted) != (got == patched) {
			t.Errorf("the patch is %s, and the config is %s", now.Status, got)
		}
	}
}

func TestRevertTakesNoPlantedRecord(t *testing.T) {
	w := newWorkshop(t, plainConfig)
	w.patch("a", `"max_tool_rounds": 5`)
	w.check(w.accept("a"))
	planted, _ := json.Marshal(undo{Before: []byte(plainConfig + "base_url: http://a.example\n")})
	w.write(".opco/harness/undo/a.json", string(planted))
	w.refused(fault.Rejected, w.revert("a"))
}

func FuzzParsePatch(f *testing.F) {
	f.Add([]byte(`{"id": "a", "failures": ["b"], "max_tool_rounds": 4, "eval": {"verdict": "improved"}}`))
	f.Add([]byte("\ufeff{\"system_prompt_append\": \"Cite.\"}\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if patch, err := parsePatch(data); err == nil && ((patch.Rounds == nil) == (patch.Lesson == "") || strings.ContainsAny(patch.Lesson, "\r\n")) {
			t.Errorf("took %q as %+v", data, patch.Change)
		}
	})
}
