package cli

import (
	"cmp"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"opco/pkg/text"
)

// style is the parameter of an SGR sequence.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	italic style = "3"
	cyan   style = "36"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// isTerminal takes a reader or a writer.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// paint cleans s, and styles it if w is a terminal that wants colour.
func paint(w io.Writer, how style, s string) string {
	s = text.Clean(s)
	if !isTerminal(w) || os.Getenv("NO_COLOR") != "" {
		return s
	}
	return "\x1b[" + string(how) + "m" + s + "\x1b[0m"
}

// widthOf is the number of columns of w, and 0 if it is no terminal.
func widthOf(w io.Writer) int {
	if !isTerminal(w) {
		return 0
	}
	width, _, err := term.GetSize(int(w.(*os.File).Fd()))
	if err != nil {
		return 0
	}
	return width
}

// readingWidth is the longest line that is still easy to read.
const readingWidth = 100

// wrap cleans s, and breaks it between words if w is a terminal.
func wrap(w io.Writer, s string) string {
	if width := widthOf(w); width > 0 {
		return ansi.Wordwrap(text.Clean(s), min(width-1, readingWidth), "")
	}
	return text.Clean(s)
}

// lineWidth is the longest line to print on w.
func lineWidth(w io.Writer) int { return max(min(cmp.Or(widthOf(w), 80)-1, readingWidth), 9) }

// wrapIndented breaks clean or painted text into lines. The first starts with lead, and the rest line up under it.
func wrapIndented(w io.Writer, s, lead string) string {
	indent := ansi.StringWidth(lead)
	wrapped := ansi.Wrap(strings.ReplaceAll(s, "\t", "  "), max(lineWidth(w)-indent, 4), "")
	return lead + strings.ReplaceAll(wrapped, "\n", "\n"+strings.Repeat(" ", indent))
}

// printTable aligns rows of outside text in columns.
func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = text.Line(cell, 0)
		}
		if _, err := io.WriteString(table, strings.Join(cells, "\t")+"\n"); err != nil {
			return err
		}
	}
	return table.Flush()
}
