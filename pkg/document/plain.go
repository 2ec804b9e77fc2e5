package document

import (
	"strings"
	"unicode/utf8"

	"opco/pkg/evidence"
)

// Hard-wrapped prose has lines between these widths. Wider ones are whole paragraphs.
const (
	narrowestWrap = 45
	widestWrap    = 132
)

var numberedItem = lazyRegexp(`^\(?(\d{1,2}|[a-z])[.)] `)

// readPlain reads text in which a blank line, or the end of a line that was not wrapped, ends a paragraph.
func readPlain(b *builder, content string) {
	var group []string
	number := 1
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); line != "" {
			group = append(group, line)
		} else {
			readLines(b, group, number-len(group))
			group = group[:0]
		}
		number++
	}
	readLines(b, group, number-len(group))
}

// readLines reads lines that have no blank one among them. The first is numbered first.
func readLines(b *builder, lines []string, first int) {
	switch {
	case len(lines) > 1 && isRule(lines[1]) && len(lines[0]) < widestWrap:
		b.heading(lines[0], 2)
		lines, first = lines[2:], first+2
	case len(lines) == 1 && isBibliographyHeading(lines[0]):
		b.heading(lines[0], 2)
		return
	}
	width := 0
	for _, line := range lines {
		width = max(width, columns(line))
	}
	for start := 0; start < len(lines); {
		end := start + 1
		for end < len(lines) && isWrapped(lines[end-1], lines[end], width) {
			end++
		}
		unit, bulleted := cutBullet(strings.Join(lines[start:end], "\n"))
		switch {
		case isRule(unit):
		case bulleted || end-start < len(lines):
			b.item(flowOf(unit, first+start), evidence.Place{})
		default:
			b.paragraph(flowOf(unit, first+start), evidence.Place{})
		}
		start = end
	}
}

// isWrapped reports whether next goes on from line only because line was full.
func isWrapped(line, next string, width int) bool {
	if startsItem(line, next) || isRule(next) || isRule(line) {
		return false
	}
	if startsLower(next) && !endsSentence(line) && columns(line) > narrowestWrap/2 {
		return true
	}
	word, _, _ := strings.Cut(next, " ")
	full := columns(line)+min(columns(word), 20) >= width*85/100
	return full && width >= narrowestWrap && width <= widestWrap && !startAlike(line, next)
}

// startAlike reports whether two lines open with figures in the same places, as in a log.
func startAlike(line, next string) bool {
	const span = 5
	if len(line) < span || len(next) < span || !strings.ContainsAny(line[:span], "0123456789") {
		return false
	}
	for i := range span {
		if line[i] != next[i] && (!isDigit(line[i]) || !isDigit(next[i])) {
			return false
		}
	}
	return true
}

// startsItem reports whether next opens a list item. A figure that ends a wrapped sentence does not.
func startsItem(line, next string) bool {
	if _, bulleted := cutBullet(next); bulleted {
		return true
	}
	if !strings.ContainsAny(next[:min(len(next), 4)], ".)") || !numberedItem().MatchString(next) {
		return false
	}
	return endsSentence(line) || strings.HasSuffix(line, ":") || strings.HasSuffix(line, ";") || numberedItem().MatchString(line)
}

func cutBullet(line string) (rest string, found bool) {
	first, size := utf8.DecodeRuneInString(line)
	if strings.ContainsRune("•◦▪●○■‣\uf0b7\uf0a7", first) || strings.ContainsRune("-*", first) && strings.HasPrefix(line[size:], " ") {
		return strings.TrimSpace(line[size:]), true
	}
	return line, false
}

func isRule(line string) bool {
	return len(line) >= 3 && strings.Trim(line, "=-~_*^#") == ""
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// columns is the width of a line in an editor.
func columns(line string) int {
	width := 0
	for _, r := range line {
		if width++; isUnspaced(r) {
			width++
		}
	}
	return width
}
