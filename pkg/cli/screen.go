package cli

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// screen is a terminal in raw mode. What is printed goes to its scrollback for
// good; beneath that is a live region, which is redrawn whole.
type screen struct {
	out     *os.File
	printed []string
	// live is the region as last drawn, with the cursor's place in it.
	live        []string
	row, column int
	width       int
}

// size falls back on 80 by 24 for a terminal that does not know its own.
func (s *screen) size() (width, height int) {
	width, height, err := term.GetSize(int(s.out.Fd()))
	if err != nil || width == 0 || height == 0 {
		return 80, 24
	}
	return max(width, 10), height
}

// print queues text for the next draw.
func (s *screen) print(lines string) { s.printed = append(s.printed, strings.Split(lines, "\n")...) }

// draw writes what was printed and then the live region, in one write, so that
// nothing flickers. Of a region taller than the screen, the end is shown.
func (s *screen) draw(live []string, row, column int) {
	width, height := s.size()
	hidden := min(max(len(live)-max(height-1, 1), 0), row)
	live, row = live[hidden:min(len(live), hidden+max(height-1, 1))], row-hidden
	for i, line := range live {
		live[i] = ansi.Truncate(line, width-1, "…")
	}
	if len(s.printed) == 0 && slices.Equal(live, s.live) && row == s.row && column == s.column && width == s.width {
		return
	}
	// A terminal that was made narrower has wrapped the rows above the cursor.
	up := s.column / width
	for _, line := range s.live[:s.row] {
		up += max(1, (ansi.StringWidth(line)+width-1)/width)
	}
	// Erasing from the screen's very first cell would make some terminals keep a copy in their scrollback.
	frame := "\r" + repeated(ansi.CursorUp, up) + " " + ansi.EraseScreenBelow + "\r" + ansi.EraseLineRight +
		strings.Join(append(s.printed, live...), "\r\n") +
		"\r" + repeated(ansi.CursorUp, len(live)-1-row) + repeated(ansi.CursorForward, column)
	_, _ = io.WriteString(s.out, frame) // a closed terminal ends the input too
	s.printed, s.live, s.row, s.column, s.width = nil, live, row, column, width
}

// repeated leaves out a move of zero, which a terminal takes as one.
func repeated(move func(int) string, n int) string {
	if n <= 0 {
		return ""
	}
	return move(n)
}

func (s *screen) clear() {
	_, _ = io.WriteString(s.out, ansi.CursorHomePosition+ansi.EraseEntireScreen)
	s.live, s.row, s.column = nil, 0, 0
}
