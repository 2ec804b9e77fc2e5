package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"opco/pkg/agent"
	"opco/pkg/desk"
)

const barCells = 24

// libraryBar shows work on the library: notices on stderr, and a bar on a terminal.
type libraryBar struct {
	env   *Env
	desk  *desk.Desk
	width int // 0 if stderr is no terminal

	started, drawn time.Time
}

func newLibraryBar(env *Env, d *desk.Desk) *libraryBar {
	return &libraryBar{env: env, desk: d, width: widthOf(env.Err)}
}

func (b *libraryBar) watch() desk.LibraryWatch {
	return desk.LibraryWatch{Progress: b.draw, Trace: func(trace agent.Trace) {
		b.clear()
		trace.Subject = b.desk.Shorten(trace.Subject)
		fmt.Fprintln(b.env.Err, wrap(b.env.Err, trace.String()))
	}}
}

func (b *libraryBar) draw(stage string, done, total int) {
	if b.width == 0 || done > 0 && time.Since(b.drawn) < redrawEvery {
		return
	}
	if b.drawn = time.Now(); done == 0 {
		b.started = b.drawn
	}
	filled := barCells * done / total
	line := fmt.Sprintf("%s %s%s %d of %d", stage, strings.Repeat("█", filled), strings.Repeat("░", barCells-filled), done, total)
	if elapsed := b.drawn.Sub(b.started); elapsed > 2*time.Second {
		line += fmt.Sprintf(", %s left", (elapsed / time.Duration(done) * time.Duration(total-done)).Round(time.Second))
	}
	fmt.Fprint(b.env.Err, "\r"+ansi.EraseEntireLine+ansi.Truncate(line, b.width-1, "…"))
}

func (b *libraryBar) clear() {
	if !b.drawn.IsZero() {
		fmt.Fprint(b.env.Err, "\r"+ansi.EraseEntireLine)
		b.drawn = time.Time{}
	}
}
