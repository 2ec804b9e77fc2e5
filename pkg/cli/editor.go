package cli

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"opco/pkg/text"
)

// editor is a message of several lines that is being typed, with the keys of a
// shell. It touches no terminal, so a turn can go on drawing above it.
type editor struct {
	runes  []rune
	cursor int
	// history has the oldest first. While recalled points into it, unsent keeps what was being typed.
	history  []string
	recalled int
	unsent   string
}

func (e *editor) String() string { return string(e.runes) }

func (e *editor) set(s string) { e.runes, e.cursor = []rune(s), len([]rune(s)) }

// insert takes typed or pasted text. Terminals paste a line end as a carriage return.
func (e *editor) insert(s string) {
	added := []rune(text.Clean(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s)))
	e.runes = slices.Insert(e.runes, e.cursor, added...)
	e.cursor += len(added)
}

// take empties the editor, and returns and remembers what it held.
func (e *editor) take() string {
	message := strings.TrimSpace(e.String())
	e.remember(message)
	e.set("")
	return message
}

func (e *editor) remember(message string) {
	if message != "" && (len(e.history) == 0 || e.history[len(e.history)-1] != message) {
		e.history = append(e.history, message)
	}
	e.recalled = len(e.history)
}

// press acts on a named key, such as "ctrl+a".
func (e *editor) press(key string) {
	previous, next := max(e.cursor-1, 0), min(e.cursor+1, len(e.runes))
	switch key {
	case "left", "ctrl+b":
		e.cursor = previous
	case "right", "ctrl+f":
		e.cursor = next
	case "alt+b", "alt+left", "ctrl+left":
		e.cursor = e.wordStart()
	case "alt+f", "alt+right", "ctrl+right":
		e.cursor = e.wordEnd()
	case "home", "ctrl+a":
		e.cursor = e.lineStart(e.cursor)
	case "end", "ctrl+e":
		e.cursor = e.lineEnd(e.cursor)
	case "backspace", "ctrl+h":
		e.cut(previous, e.cursor)
	case "delete", "ctrl+d":
		e.cut(e.cursor, next)
	case "ctrl+w", "alt+backspace":
		e.cut(e.wordStart(), e.cursor)
	case "alt+d":
		e.cut(e.cursor, e.wordEnd())
	case "ctrl+u":
		e.cut(min(e.lineStart(e.cursor), previous), e.cursor)
	case "ctrl+k":
		e.cut(e.cursor, max(e.lineEnd(e.cursor), next))
	case "ctrl+j", "alt+enter", "shift+enter":
		e.insert("\n")
	case "up", "ctrl+p":
		if start := e.lineStart(e.cursor); start > 0 {
			e.cursor = min(e.lineStart(start-1)+e.cursor-start, start-1)
		} else {
			e.recall(-1)
		}
	case "down", "ctrl+n":
		if end := e.lineEnd(e.cursor); end < len(e.runes) {
			e.cursor = min(end+1+e.cursor-e.lineStart(e.cursor), e.lineEnd(end+1))
		} else {
			e.recall(1)
		}
	}
}

func (e *editor) cut(from, to int) { e.runes, e.cursor = slices.Delete(e.runes, from, to), from }

func (e *editor) recall(step int) {
	to := e.recalled + step
	if to < 0 || to > len(e.history) {
		return
	}
	if e.recalled == len(e.history) {
		e.unsent = e.String()
	}
	if e.recalled = to; to == len(e.history) {
		e.set(e.unsent)
	} else {
		e.set(e.history[to])
	}
}

func (e *editor) back(at int, over func(rune) bool) int {
	for at > 0 && over(e.runes[at-1]) {
		at--
	}
	return at
}

func (e *editor) forward(at int, over func(rune) bool) int {
	for at < len(e.runes) && over(e.runes[at]) {
		at++
	}
	return at
}

func inLine(r rune) bool { return r != '\n' }
func inWord(r rune) bool { return !unicode.IsSpace(r) }

func (e *editor) lineStart(at int) int { return e.back(at, inLine) }
func (e *editor) lineEnd(at int) int   { return e.forward(at, inLine) }
func (e *editor) wordStart() int       { return e.back(e.back(e.cursor, unicode.IsSpace), inWord) }
func (e *editor) wordEnd() int         { return e.forward(e.forward(e.cursor, unicode.IsSpace), inWord) }

// layout breaks the text into rows of at most width columns, and finds the cursor in them.
func (e *editor) layout(width int) (rows []string, row, column int) {
	var line strings.Builder
	used, at := 0, 0
	// A closing line end gives the cursor a place after the last character.
	for rest := e.String() + "\n"; rest != ""; {
		cluster, columns := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
		rest = rest[len(cluster):]
		shown := cluster
		if cluster == "\t" {
			shown, columns = "  ", 2
		}
		if used > 0 && used+columns > width {
			rows, used = append(rows, line.String()), 0
			line.Reset()
		}
		if at <= e.cursor {
			row, column = len(rows), used
		}
		if at += utf8.RuneCountInString(cluster); cluster == "\n" {
			rows, used = append(rows, line.String()), 0
			line.Reset()
		} else {
			line.WriteString(shown)
			used += columns
		}
	}
	return rows, row, column
}
