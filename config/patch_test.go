package config

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"opco/pkg/fault"
)

const lesson = `Don't guess: say "unknown" # always`

func parsed(t *testing.T, raw string) *Config {
	t.Helper()
	c, err := Parse([]byte(raw), "/desk")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestWithRoundsChangesOnlyTheNumber(t *testing.T) {
	for before, want := range map[string]string{
		"# 8 is fine\nmax_tool_rounds:   8  # 8 was\nmodel: auto": "# 8 is fine\nmax_tool_rounds:   12  # 8 was\nmodel: auto",
		"max_tool_rounds: '8'\r\n":                                "max_tool_rounds: '12'\r\n",
		"max_tool_rounds: &n8 8\n":                                "max_tool_rounds: &n8 12\n",
		"max_tool_rounds: # none\n":                               "max_tool_rounds: 12 # none\n",
		"max_tool_rounds: ~\n":                                    "max_tool_rounds: 12\n",
		"context_tokens: &n 0\nmax_tool_rounds: 3\n":              "context_tokens: &n 0\nmax_tool_rounds: 12\n",
		"budget: {run_tokens: &n 9}\nmax_tool_rounds: *n\n":       "budget: {run_tokens: &n 9}\nmax_tool_rounds: 12\n",
		"{greeting: héllo 世界, max_tool_rounds: 8}":                "{greeting: héllo 世界, max_tool_rounds: 12}",
		"\ufeffmax_tool_rounds: 8":                                "\ufeffmax_tool_rounds: 12",
		"":                                                        "max_tool_rounds: 12\n",
		"# nothing":                                               "# nothing\nmax_tool_rounds: 12\n",
		"  model: auto\r\n":                                       "  model: auto\r\n  max_tool_rounds: 12\r\n",
		"---\nmodel: auto\n...\n":                                 "---\nmax_tool_rounds: 12\nmodel: auto\n...\n",
		"greeting: |\n  Hi":                                       "max_tool_rounds: 12\ngreeting: |\n  Hi",
		`{"model": "auto"}`:                                       `{"max_tool_rounds": 12, "model": "auto"}`,
		"{}":                                                      `{"max_tool_rounds": 12}`,
	} {
		after, err := parsed(t, before).WithRounds(12)
		if err != nil {
			t.Errorf("%q: %v", before, err)
		} else if string(after.Raw) != want || after.MaxToolRounds != 12 || after.Hash != hashOf(after.Raw) {
			t.Errorf("%q became %q, want %q", before, after.Raw, want)
		}
	}
}

func TestWithLessonKeepsTheStyle(t *testing.T) {
	const block = "  Be brief.\n\n  Lessons from past runs:\n  - Cite.\n"
	for before, want := range map[string]string{
		"system_prompt: |\n  Be brief.\n\n# next\nmodel: auto\n": "system_prompt: |\n" + block + "\n# next\nmodel: auto\n",
		"system_prompt: Be brief. # why\nmodel: auto\n":          "system_prompt: | # why\n" + block + "model: auto\n",
		"system_prompt: Be\n  brief.\n":                          "system_prompt: |\n" + block,
		"system_prompt: >-\n    Be brief.":                       "system_prompt: >-\n    Be brief.\n\n\n    Lessons from past runs:\n\n    - Cite.",
		"system_prompt: 'It''s so.' # why\n":                     "system_prompt: 'It''s so.\n\n\n  Lessons from past runs:\n\n  - Cite.' # why\n",
		`system_prompt: "Say \"so\"."`:                           `system_prompt: "Say \"so\".\n\nLessons from past runs:\n- Cite."`,
		"{system_prompt: Be brief., model: auto}":                `{system_prompt: "Be brief.\n\nLessons from past runs:\n- Cite.", model: auto}`,
	} {
		after, err := parsed(t, before).WithLesson("Cite.")
		if err != nil {
			t.Errorf("%q: %v", before, err)
		} else if string(after.Raw) != want || after.Lessons() != "Lessons from past runs:\n- Cite." {
			t.Errorf("%q became %q, want %q; its lessons are %q", before, after.Raw, want, after.Lessons())
		}
	}
}

func TestWithLessonKeepsTheDefaultPersona(t *testing.T) {
	for _, before := range []string{"", "model: auto", "system_prompt:\n", "{}", string(builtin)} {
		after, err := parsed(t, before).WithLesson(lesson)
		if err != nil {
			t.Fatalf("%q: %v", before, err)
		}
		got := strings.TrimSpace(parsed(t, string(after.Raw)).SystemPrompt)
		if !strings.HasPrefix(got, Default("").SystemPrompt) || !strings.HasSuffix(got, "\n- "+lesson) {
			t.Errorf("%q has the prompt %q", before, got)
		}
	}
}

func TestPatchRefusals(t *testing.T) {
	shared := parsed(t, "system_prompt: &both |\n  Be brief.\ngreeting: *both\n")
	if _, err := shared.WithLesson(lesson); fault.KindOf(err) != fault.Rejected {
		t.Errorf("a lesson that would change the greeting too: %v", err)
	}
	c, added := parsed(t, "system_prompt: Be brief."), 0
	for ; added < 10; added++ {
		next, err := c.WithLesson(strings.Repeat("é", 400))
		if err != nil {
			break
		}
		c = next
	}
	if added != 4 {
		t.Errorf("%d lessons of 400 characters fit, want 4", added)
	}
}

// However a file is laid out and saved, two lessons and a number go in, and all
// other lines stay as they were.
func TestPatchesKeepAnyLayout(t *testing.T) {
	prompts := []string{
		"", "system_prompt: |\n  One.\n  # Two.\n", "system_prompt: |+ # keep\n    One.\n\n", "system_prompt: |2\n    One.\n  Two.\n",
		"system_prompt: >\n  One\n  two.\n", "system_prompt: !!str One.\n", "system_prompt:\n  One\n  two.\n", "system_prompt: \"\"\n",
		"'system_prompt': 'One\n  two.'\n", "system_prompt: |\n", "system_prompt: \"One \\\n  two.\"\n",
	}
	others := []string{"# A note: é\n", "\n", "greeting: \"Grüß dich\"  # hello\n", "tools: [retrieve]\n", "budget:\n    run_usd: 1.50\n"}
	encodings := []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		parts := append([]string{prompts[random.IntN(len(prompts))], []string{"", "max_tool_rounds: 5\n"}[random.IntN(2)]}, others...)
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		ending, saved := []string{"\n", "\r\n", "\r"}[random.IntN(3)], encodings[random.IntN(len(encodings))]
		text := strings.ReplaceAll(strings.Join(parts, ""), "\n", ending)
		raw, _ := saved.NewEncoder().String(text)

		before := parsed(t, raw)
		after, err := before.WithLesson(lesson)
		if err == nil {
			after, err = after.WithLesson("Second.")
		}
		if err == nil {
			after, err = after.WithRounds(9)
		}
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		after = parsed(t, string(after.Raw))
		got, _ := saved.NewDecoder().String(string(after.Raw))
		kept := strings.HasPrefix(strings.TrimSpace(after.SystemPrompt), strings.TrimSpace(before.SystemPrompt))
		for _, part := range others {
			kept = kept && strings.Contains(got, strings.ReplaceAll(part, "\n", ending))
		}
		if !kept || strings.ContainsAny(strings.ReplaceAll(got, ending, ""), "\r\n") || encodingOf(after.Raw) != encodingOf(before.Raw) ||
			after.MaxToolRounds != 9 || after.Lessons() != lessonsHeading+"\n- "+lesson+"\n- Second." {
			t.Fatalf("%q became %q", text, got)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(string(builtin))
	f.Add("{system_prompt: 'a', max_tool_rounds: !!int 3}")
	f.Fuzz(func(t *testing.T, raw string) {
		before, err := Parse([]byte(raw), "/desk")
		if err != nil {
			return
		}
		if after, err := before.WithLesson(lesson); err == nil && !strings.Contains(parsed(t, string(after.Raw)).Lessons(), lesson) {
			t.Errorf("the lesson is not in %q", after.Raw)
		}
		if after, err := before.WithRounds(7); err == nil && parsed(t, string(after.Raw)).MaxToolRounds != 7 {
			t.Errorf("the number is not in %q", after.Raw)
		}
	})
}
