package tools

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/store"
	"opco/pkg/text"
)

func TestMemory(t *testing.T) {
	notes, err := store.Open(filepath.Join(t.TempDir(), "notes.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer notes.Close()
	for _, step := range []struct {
		arguments, want string
		effect          agent.Effect
		private         bool
	}{
		{`{"action":"list"}`, "No notes.", agent.Observes, false},
		{`{"action":" Write","key":"pref.units","value":"metric,\nalways"}`, `Remembered "pref.units".`, agent.Remembers, false},
		{`{"action":"read","key":"pref.units"}`, "metric,\nalways", agent.Observes, true},
		{`{"action":"list","key":"pref."}`, "pref.units: metric, always", agent.Observes, true},
		{`{"action":"delete","key":"pref.units"}`, `Forgot "pref.units".`, agent.Remembers, false},
		{`{"action":"delete","key":"pref.units"}`, `No note has the key "pref.units".`, agent.Remembers, false},
		{`{"action":"read","key":"pref.units"}`, `No note has the key "pref.units".`, agent.Observes, false},
		{`{"action":"store","key":"k","value":"v"}`, string(fault.BadArguments), agent.Observes, false},
		{`{"action":"write","key":"k"}`, string(fault.BadArguments), agent.Remembers, false},
		{`{"action":"write","key":"a\nb","value":"v"}`, string(fault.BadArguments), agent.Remembers, false},
		{`{"action":"write","key":"k","value":"` + strings.Repeat("é", maxNoteValue+1) + `"}`, string(fault.BadArguments), agent.Remembers, false},
		{`{"action":"list"}`, "No notes.", agent.Observes, false},
	} {
		action, err := Memory(notes).Prepare(json.RawMessage(step.arguments))
		if err != nil {
			t.Fatal(err)
		}
		result, err := action.Run(t.Context(), &agent.Call{Room: 1000})
		if got := result.Text + string(fault.KindOf(err)); got != step.want || action.Intent.Effect != step.effect || result.Private != step.private {
			t.Errorf("%.80s: got %q, effect %d, private %v", step.arguments, got, action.Intent.Effect, result.Private)
		}
	}
}

func TestALongListOfNotesFitsItsRoom(t *testing.T) {
	var notes []store.Note
	for i := range 500 {
		notes = append(notes, store.Note{Key: fmt.Sprint("note.", i), Value: strings.Repeat("word ", 100)})
	}
	listed := listNotes(notes, 400)
	shown := strings.Count(listed, "note.")
	if text.Tokens(listed) > 400 || shown < 2 || !strings.Contains(listed, fmt.Sprint("\n", 500-shown, " more")) {
		t.Errorf("%d tokens:\n%s", text.Tokens(listed), listed)
	}
}
