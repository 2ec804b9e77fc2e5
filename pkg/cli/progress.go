package cli

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/desk"
)

// progress shows a run on stderr: a line for each thing done, and on a
// terminal a status line beneath them that is redrawn in place.
type progress struct {
	env     *Env
	live    bool
	started time.Time
	stop    chan struct{}

	mu            sync.Mutex
	stage         string
	hidden        bool
	printed       map[string]bool
	read, unread  int
	streamedWords int
	usage         budget.Usage
}

const (
	redrawEvery = 100 * time.Millisecond
	// maxUnreadLines keeps a folder of images or scans from burying the rest.
	maxUnreadLines = 10
)

// watch returns the door for a run, and a function that clears its status line.
func (e *Env) watch() (desk.Door, func()) {
	p := &progress{
		env: e, live: isTerminal(e.Err), started: time.Now(), stop: make(chan struct{}),
		stage: "starting", printed: map[string]bool{},
	}
	if p.live {
		go p.tick()
	}
	return desk.Door{Asker: terminalAsker{env: e}, Show: p.show}, sync.OnceFunc(func() {
		close(p.stop)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.hide()
	})
}

func (p *progress) tick() {
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
			p.mu.Lock()
			p.draw()
			p.mu.Unlock()
		}
	}
}

func (p *progress) show(event agent.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if event.Usage != nil {
		p.usage = p.usage.Add(*event.Usage)
	}
	drafting := !strings.Contains(event.Step, "judge") && !strings.Contains(event.Step, "repair")
	switch event.Kind {
	case agent.ProgressEvent:
		p.trace(*event.Trace)
	case agent.CallEvent:
		p.stage = event.Call.Name
	case agent.MessageEvent, agent.ResultEvent:
		if drafting {
			p.stage, p.streamedWords = "thinking", 0
		}
	case agent.DeltaEvent:
		if drafting {
			p.streamedWords += strings.Count(event.Delta.Text, " ")
			p.stage = fmt.Sprintf("writing, %d words", p.streamedWords)
		}
	case agent.GoalEvent:
		if line := describeGoalChange(*event.Goal); line != "" {
			p.print(paint(p.env.Err, dim, wrap(p.env.Err, line)))
		}
	case agent.QuestionEvent:
		p.hide()
	case agent.AnswerEvent:
		p.hidden = false
	}
}

func (p *progress) trace(trace agent.Trace) {
	line := trace.String()
	if trace.Kind == agent.Working {
		p.stage = line
		return
	}
	if p.env.desk != nil {
		trace.Subject = p.env.desk.Shorten(trace.Subject)
		line = trace.String()
	}
	if p.printed[line] {
		return
	}
	p.printed[line] = true
	switch trace.Kind {
	case agent.Notice, agent.Planned:
		p.print(wrap(p.env.Err, strings.TrimSpace(trace.Subject)))
	case agent.Unread:
		if p.unread++; p.unread <= maxUnreadLines {
			p.print(paint(p.env.Err, yellow, "  "+line))
		} else if p.unread == maxUnreadLines+1 {
			p.print(paint(p.env.Err, yellow, "  more are unreadable, and not listed here"))
		}
	case agent.Refused:
		p.print(paint(p.env.Err, yellow, "  "+line))
	case agent.ReadSource:
		p.read++
		fallthrough
	default:
		p.print(paint(p.env.Err, dim, p.cut("  "+line)))
	}
}

func (p *progress) print(line string) {
	if p.live && !p.hidden {
		line = "\r" + ansi.EraseEntireLine + line
	}
	fmt.Fprintln(p.env.Err, line)
}

func (p *progress) cut(line string) string {
	if width := widthOf(p.env.Err); width > 0 {
		return ansi.Truncate(line, width-1, "…")
	}
	return line
}

func (p *progress) hide() {
	if p.live && !p.hidden {
		fmt.Fprint(p.env.Err, "\r"+ansi.EraseEntireLine)
	}
	p.hidden = true
}

func (p *progress) draw() {
	if p.hidden {
		return
	}
	status := spinning(p.stage, p.started)
	if p.read > 0 {
		status += fmt.Sprintf(" · %d read", p.read)
	}
	if p.usage.Tokens() > 0 {
		status += " · " + describeUsage(p.usage)
	}
	fmt.Fprint(p.env.Err, "\r"+ansi.EraseEntireLine+paint(p.env.Err, dim, p.cut(status)))
}

func spinning(stage string, started time.Time) string {
	elapsed := time.Since(started)
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return fmt.Sprintf("%c %s · %.0fs", spinner[int(elapsed/redrawEvery)%len(spinner)], stage, elapsed.Seconds())
}

func describeUsage(usage budget.Usage) string {
	return fmt.Sprintf("%d tokens in, %d out, cost %s", usage.Input, usage.Output, usage.CostText())
}
