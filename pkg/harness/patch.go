package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"opco/config"
	"opco/pkg/document"
	"opco/pkg/fault"
)

// Limits on a change.
const (
	maxLessonRunes = 400
	maxRounds      = 32
)

// Change is what a patch does to the config. Exactly one field is set.
type Change struct {
	Lesson string `json:"system_prompt_append,omitempty"`
	Rounds *int   `json:"max_tool_rounds,omitempty"`
}

// Patch is one change, and why it was proposed.
type Patch struct {
	ID      string    `json:"id"`
	Created time.Time `json:"created,omitzero"`
	Cause   Cause     `json:"cause,omitzero"`
	// Failures are the newest of those behind the patch, by id.
	Failures []string `json:"failures"`
	Reason   string   `json:"reason"`
	// ConfigHash names the config that the patch was made for.
	ConfigHash string `json:"config_hash"`
	Change
	Eval *Eval `json:"eval,omitempty"`

	Status Status `json:"-"`
	Path   string `json:"-"`
}

// patchFields is all that a patch file may hold.
var patchFields = []string{"id", "created", "cause", "failures", "reason", "config_hash", "system_prompt_append", "max_tool_rounds", "eval"}

// parsePatch reads a patch file, which a person may have saved from any editor.
func parsePatch(data []byte) (*Patch, error) {
	content, err := document.Decode(document.Input{Data: data})
	if err != nil {
		return nil, fmt.Errorf("it is not a text file in UTF-8: %w", err)
	}
	patch := &Patch{}
	if err := decodeStrictly(content, patchFields, patch); err != nil {
		return nil, err
	}
	return patch, patch.settle()
}

// decodeStrictly decodes one JSON object, and refuses a field that is not
// allowed or comes twice. encoding/json alone would take the last of two, in
// any letter case, so that what a person reads first need not be what is applied.
func decodeStrictly(content string, allowed []string, into any) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(content), &fields); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("it is not valid JSON, line %d: %w", 1+strings.Count(content[:syntax.Offset], "\n"), err)
		}
		return errors.New("it is not a JSON object")
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(allowed, name) {
			return fmt.Errorf("the field %.60q is not allowed: a patch changes system_prompt_append or max_tool_rounds, and nothing else", name)
		}
	}
	if countFields(content) > len(fields) {
		return errors.New("it has a field twice")
	}
	err := json.Unmarshal([]byte(content), into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", strings.TrimPrefix(mistyped.Field, "Change."), mistyped.Value)
	}
	if misspelt, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("the time %.40q must be written as in 2027-01-31T09:30:00Z", misspelt.Value)
	}
	return err
}

// countFields counts the members of a valid JSON object, repeats included.
func countFields(object string) (count int) {
	decoder := json.NewDecoder(strings.NewReader(object))
	_, err := decoder.Token()
	for ; err == nil && decoder.More(); count++ {
		_, err = decoder.Token()
		err = cmp.Or(err, decoder.Decode(new(json.RawMessage)))
	}
	return count
}

// settle puts a lesson on one line, and refuses a change that is out of bounds.
func (c *Change) settle() error {
	c.Lesson = strings.Join(strings.Fields(c.Lesson), " ")
	switch length := utf8.RuneCountInString(c.Lesson); {
	case (c.Lesson == "") == (c.Rounds == nil):
		return errors.New("it must have one change: either system_prompt_append or max_tool_rounds")
	case c.Rounds != nil && (*c.Rounds < 1 || *c.Rounds > maxRounds):
		return fmt.Errorf("max_tool_rounds must be from 1 to %d, not %d", maxRounds, *c.Rounds)
	case length > maxLessonRunes:
		return fmt.Errorf("system_prompt_append has %d characters, and may have %d", length, maxLessonRunes)
	case strings.ContainsFunc(c.Lesson, isHidden):
		return errors.New("system_prompt_append has control or invisible characters, which the diff would not show")
	}
	return nil
}

// isHidden spares the joiners, which Persian and Indic spelling need.
func isHidden(r rune) bool { return !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) }

func (c Change) equals(other Change) bool {
	return strings.EqualFold(c.Lesson, other.Lesson) && (c.Rounds == nil || other.Rounds != nil && *c.Rounds == *other.Rounds)
}

// String is the change in one line.
func (c Change) String() string {
	if c.Rounds != nil {
		return fmt.Sprintf("max_tool_rounds: %d", *c.Rounds)
	}
	return "system_prompt + " + c.Lesson
}

// applyTo returns the config that the change makes of cfg.
func (c Change) applyTo(cfg *config.Config) (*config.Config, error) {
	switch {
	case c.Rounds != nil && *c.Rounds != cfg.MaxToolRounds:
		return cfg.WithRounds(*c.Rounds)
	case c.Rounds == nil && !strings.Contains(cfg.Lessons()+"\n", "\n- "+c.Lesson+"\n"):
		return cfg.WithLesson(c.Lesson)
	}
	return nil, fault.New(fault.Rejected, "the config already has this change").Next("file the patch away with opco harness reject")
}
