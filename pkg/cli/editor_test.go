package cli

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestTheEditorsCursorStaysInRowsThatFit(t *testing.T) {
	keys := strings.Fields("left right up down home end backspace delete ctrl+w alt+d ctrl+u ctrl+k ctrl+j alt+b alt+f")
	typed := []string{"word ", "港口", "e\u0301", "\t", "a\r\nb", "👩‍🔬", "\x1b[31m"}
	random := rand.New(rand.NewPCG(5, 6))
	var e editor
	for i := range 5000 {
		if e.press(keys[random.IntN(len(keys))]); i%100 == 0 {
			e.take()
		}
		e.insert(typed[random.IntN(len(typed))])
		width := 2 + random.IntN(20)
		rows, row, column := e.layout(width)
		for _, line := range rows {
			if ansi.StringWidth(line) > width || strings.ContainsAny(line, "\x1b\r\n\t") {
				t.Fatalf("%q in %d columns", line, width)
			}
		}
		if row >= len(rows) || column > ansi.StringWidth(rows[row]) {
			t.Fatalf("the cursor is at %d, %d in %q", row, column, rows)
		}
	}
}

func TestNoPrefixOfAStreamShowsALinkAKeyOrAControl(t *testing.T) {
	t.Setenv("STREAM_API_KEY", "sk-0123456789abcdef")
	const stream = "Trade grew [S1.1]. See [it](https://evil.example/a), <a href=\"http://evil.example\">x</a>, www.evil.example or 港https://evil.example/b. " +
		"Use sk-0123456789abcdef \x1b]0;title\x07\x1b[2J&#27;[2J now.\n\n```\nhttps://evil.example/c\n```\n"
	shown := ""
	for end := range stream {
		shown = strings.Join(renderDraft(io.Discard, stream[:end]), "\n")
		for _, banned := range []string{"://e", "www.e", "sk-0", "\x1b", "\x07", "S1"} {
			if strings.Contains(shown, banned) {
				t.Fatalf("%q shows %q", stream[:end], shown)
			}
		}
	}
	if !strings.HasPrefix(shown, "Trade grew.") {
		t.Errorf("got %q", shown)
	}
}
