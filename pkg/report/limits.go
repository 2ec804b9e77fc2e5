package report

import (
	"strings"

	"opco/pkg/fault"
)

// The limits of Parse, far above any real report.
const (
	maxBytes = 8 << 20
	// maxNesting counts the bytes of indentation, bullets and ">" that open a line.
	maxNesting = 400
	// maxCells bounds a table, whose short rows are filled out to the width of its header.
	maxCells = 200_000
	// maxMarkup counts the brackets and emphasis marks in one paragraph, since
	// matching them takes quadratic time at worst.
	maxMarkup = 10_000
)

var (
	tableRule = pattern(`^ {0,3}\|? *:?-+:? *\|[ |:-]*\n?$`)
	itemStart = pattern(`^ *(?:[-*+] |\d+[.)] |\[\^[^\]]+\]:)`)
)

// checkLimits refuses, in one pass over the lines, what would take the Markdown parser too long.
func checkLimits(body string) error {
	var number, markup, columns, cells int
	var inList, inTable bool
	openFence := ""
	for line := range strings.Lines(body) {
		number++
		trimmed := strings.TrimSpace(line)
		if openFence != "" {
			if strings.HasPrefix(trimmed, openFence) {
				openFence = ""
			}
			continue
		}
		if strings.HasPrefix(line, "```") && fenceLine().MatchString(trimmed) {
			openFence = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`"))]
		}
		opening := line[:len(line)-len(strings.TrimLeft(line, " \t>-*+0123456789.)"))]
		if len(opening) > maxNesting && strings.Trim(opening, "-") != "" {
			return fault.New(fault.Unreadable, "line %d of the report is nested too deeply", number).Next("flatten its lists and quotations")
		}
		isItem := itemStart().MatchString(line)
		if inList = trimmed != "" && (inList || isItem && markup == 0 || strings.HasPrefix(line, "- ")); trimmed == "" {
			columns, inTable = 0, false
		}
		if trimmed == "" || inList && isItem || inTable {
			markup = 0
		}
		columns, inTable = max(columns, strings.Count(line, "|")), inTable || tableRule().MatchString(line)
		if cells += columns; cells > maxCells {
			return fault.New(fault.Unreadable, "the report's tables have more than %d cells", maxCells).Next("split it into parts")
		}
		for _, mark := range []string{"[", "*", "_", "`", "<"} {
			markup += strings.Count(line, mark)
		}
		if markup > maxMarkup {
			return fault.New(fault.Unreadable, "the paragraph at line %d of the report has more than %d brackets and emphasis marks", number, maxMarkup).
				Next("break it up with blank lines")
		}
	}
	return nil
}
