package config

import (
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"

	"opco/pkg/fault"
)

const (
	// lessonsHeading opens the end of system_prompt, where accepted patches gather.
	lessonsHeading = "Lessons from past runs:"
	// maxLessons caps that part, in characters: every model call pays for it.
	maxLessons = 2000
)

// Lessons returns the part of system_prompt that accepted patches wrote, or "".
// It also follows the persona of an agent that has its own.
func (c *Config) Lessons() string {
	at := strings.Index(c.SystemPrompt, lessonsHeading)
	if at < 0 {
		return ""
	}
	return strings.TrimSpace(c.SystemPrompt[at:])
}

// WithLesson returns the config with one line added to the lessons in system_prompt.
func (c *Config) WithLesson(lesson string) (*Config, error) {
	addition := "\n- " + lesson
	if c.Lessons() == "" {
		addition = "\n\n" + lessonsHeading + addition
	}
	if utf8.RuneCountInString(c.Lessons()+addition) > maxLessons {
		return nil, fault.New(fault.Rejected, "the lessons in system_prompt would pass %d characters", maxLessons).
			Next("merge or remove some of the lines under %q in %s", lessonsHeading, c.name())
	}
	want := *c
	want.SystemPrompt = strings.TrimSpace(c.SystemPrompt + addition)
	return c.edited(&want, "system_prompt", func(file yamlText) []string {
		return file.extend("system_prompt", strings.TrimSpace(c.SystemPrompt), addition)
	})
}

// WithRounds returns the config with another max_tool_rounds.
func (c *Config) WithRounds(rounds int) (*Config, error) {
	want := *c
	want.MaxToolRounds = rounds
	return c.edited(&want, "max_tool_rounds", func(file yamlText) []string {
		return file.setNumber("max_tool_rounds", strconv.Itoa(rounds))
	})
}

// edited returns want with the bytes that say it. Writing the YAML out again
// would lose its layout, so the text is edited in place; and since YAML has many
// spellings, each attempt is read back, and only one that means want is taken.
func (c *Config) edited(want *Config, key string, attempts func(yamlText) []string) (*Config, error) {
	before, err := Parse(c.Raw, c.Desk)
	if err != nil {
		return nil, err
	}
	before.SystemPrompt, before.MaxToolRounds = want.SystemPrompt, want.MaxToolRounds
	root, err := c.document()
	if err != nil {
		return nil, err
	}
	for _, attempt := range attempts(yamlText{text: c.text(), root: root}) {
		raw, err := encodingOf(c.Raw).NewEncoder().Bytes([]byte(attempt))
		if err != nil {
			continue
		}
		if after, err := Parse(raw, c.Desk); err == nil && sameMeaning(*before, *after) {
			want.SystemPrompt, want.Raw, want.Hash, want.lines = after.SystemPrompt, raw, after.Hash, after.lines
			return want, nil
		}
	}
	return nil, fault.New(fault.Rejected, "%s cannot be changed in %s without changing something else", key, c.name()).
		Next("write that key out by itself, with no anchor or alias")
}

// sameMeaning ignores how the prompt's lines are folded.
func sameMeaning(a, b Config) bool {
	for _, c := range []*Config{&a, &b} {
		c.Raw, c.Hash, c.lines, c.SystemPrompt = nil, "", nil, strings.Join(strings.Fields(c.SystemPrompt), " ")
	}
	return reflect.DeepEqual(a, b)
}

// encodingOf tells the encodings that YAML allows by their first bytes, so that
// a file can be written back as it was saved.
func encodingOf(raw []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(raw, []byte("\ufeff")):
		return unicode.UTF8BOM
	}
	return encoding.Nop
}

func (c *Config) text() string {
	decoded, _ := encodingOf(c.Raw).NewDecoder().Bytes(c.Raw) // the parser has read these bytes
	return string(decoded)
}

// Diff is the unified diff from c's file to other's, for a person to read.
func (c *Config) Diff(other *Config) string {
	name := c.name()
	if c.Path == "" {
		name = FileName
	}
	lines := func(c *Config) []byte { return []byte(lineBreak().ReplaceAllString(c.text(), "\n")) }
	_, changes, _ := strings.Cut(string(diff.Diff(name, lines(c), name, lines(other))), "\n")
	return Redact(changes)
}

// Settings returns every key's value, defaults included, under the names of the file.
func (c *Config) Settings() (map[string]any, error) {
	written, err := yaml.Marshal(c)
	if err != nil {
		return nil, fmt.Errorf("write out the settings: %w", err)
	}
	var settings map[string]any
	return settings, yaml.Unmarshal(written, &settings)
}
