package tools

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/store"
	"opco/pkg/text"
)

// Notes under "pref." go into every prompt, so they are kept short.
const (
	maxNoteKey   = 100
	maxNoteValue = 4000
)

const memoryHelp = `Notes that outlive this conversation. Keys that start with "pref." are standing preferences, shown in every later run. Notes are not evidence.`

type memoryInput struct {
	Action string `json:"action" jsonschema:"write, read, list or delete"`
	Key    string `json:"key,omitempty" jsonschema:"For list, an optional prefix"`
	Value  string `json:"value,omitempty"`
}

func (in memoryInput) action() string { return strings.ToLower(strings.TrimSpace(in.Action)) }

func (in memoryInput) Intent() agent.Intent {
	if in.action() == "write" || in.action() == "delete" {
		return agent.Intent{Effect: agent.Remembers}
	}
	return agent.Intent{Effect: agent.Observes}
}

// Memory is the tool that reads and writes the desk's notes.
func Memory(notes *store.Store) agent.Tool {
	return agent.NewTool("memory", memoryHelp, agent.Observes, func(ctx context.Context, call *agent.Call, in memoryInput) (agent.Result, error) {
		key := strings.TrimSpace(in.Key)
		missing := agent.Result{Text: fmt.Sprintf("No note has the key %q.", text.Line(key, maxNoteKey))}
		switch in.action() {
		case "write":
			if err := CheckNote(key, in.Value); err != nil {
				return agent.Result{}, err
			}
			if err := notes.Remember(ctx, key, in.Value); err != nil {
				return agent.Result{}, err
			}
			return agent.Result{Text: fmt.Sprintf("Remembered %q.", key)}, nil
		case "read":
			value, found, err := notes.Recall(ctx, key)
			if !found {
				return missing, err
			}
			return agent.Result{Text: value, Private: true}, nil
		case "delete":
			if found, err := notes.Forget(ctx, key); !found || err != nil {
				return missing, err
			}
			return agent.Result{Text: fmt.Sprintf("Forgot %q.", key)}, nil
		case "list":
			listed, err := notes.Notes(ctx, key)
			if len(listed) == 0 {
				return agent.Result{Text: "No notes."}, err
			}
			return agent.Result{Text: listNotes(listed, call.Room), Private: true}, nil
		}
		return agent.Result{}, fault.New(fault.BadArguments, "action must be write, read, list or delete, not %.40q", in.Action)
	})
}

// CheckNote says why a note may not be kept, whoever wrote it.
func CheckNote(key, value string) error {
	switch {
	case key == "":
		return fault.New(fault.BadArguments, "a note needs a key")
	case utf8.RuneCountInString(key) > maxNoteKey || key != text.Line(key, 0):
		return fault.New(fault.BadArguments, "a note's key must be one plain line of at most %d characters", maxNoteKey)
	case strings.TrimSpace(value) == "":
		return fault.New(fault.BadArguments, "a note needs a value")
	case utf8.RuneCountInString(value) > maxNoteValue:
		return fault.New(fault.BadArguments, "a note's value may have at most %d characters", maxNoteValue).Next("shorten it, or split it over several keys")
	}
	return nil
}

// listNotes shows as many notes as fit in room tokens, and at least one.
func listNotes(notes []store.Note, room int) string {
	const preview, lastLineTokens = 200, 20
	var lines []string
	for i, note := range notes {
		line := note.Key + ": " + text.Line(note.Value, preview)
		if room -= text.Tokens(line) + 1; room < lastLineTokens && i > 0 {
			lines = append(lines, fmt.Sprintf("%d more: list them by a prefix in key.", len(notes)-i))
			break
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
