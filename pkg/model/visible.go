package model

import (
	"strings"
	"unicode"

	"opco/pkg/agent"
)

// thinkingTags enclose reasoning when the server has no parser for it.
var thinkingTags = []string{"think", "thinking", "thought"}

// visibleText streams a reply without its reasoning. What it has shown is
// always the start of the reply's text, or else it is withdrawn.
type visibleText struct {
	onText func(agent.Delta)
	// mayCall holds back text that starts like a tool call.
	mayCall bool

	written strings.Builder
	// start is where the answer begins in written; shown is how far it has been
	// passed on, and scanned how far it has been searched for tags.
	start, shown, scanned int
	// thinking is set inside reasoning; presumed, when no tag has opened it.
	thinking, presumed bool
	// held stops the stream at what may be a tool call.
	held           bool
	thought        bool
	closedUnopened bool
	// quoting is set by an opening tag in mid-text, whose closing tag is text too.
	quoting  bool
	breakDue bool
}

func (v *visibleText) writing() bool { return v.shown > v.start }

// paragraph parts the text so far from any that follows.
func (v *visibleText) paragraph() { v.breakDue = v.written.Len() > 0 }

func (v *visibleText) write(piece string) {
	if piece == "" {
		return
	}
	if v.breakDue {
		piece, v.breakDue = "\n\n"+piece, false
	}
	v.written.WriteString(piece)
	all := v.written.String()
	for v.scanned < len(all) {
		if !v.thinking && v.scanned == v.start && strings.IndexByte(" \t\r\n", all[v.scanned]) >= 0 {
			v.restartAt(v.scanned + 1)
			continue
		}
		step, decided := v.scan(all)
		if !decided {
			break
		}
		v.scanned += step
	}
	if !v.thinking && !v.held && strings.TrimSpace(piece) != "" {
		v.show(v.scanned)
	}
}

// scan reads the markup, if any, at the scanning point, and says how far to
// move. It is undecided while the text ends in what may become markup.
func (v *visibleText) scan(all string) (step int, decided bool) {
	rest := all[v.scanned:]
	atStart := v.scanned == v.start
	if v.mayCall && !v.thinking && !v.held && (atStart || rest[0] == '<' || all[v.scanned-1] == '\n') {
		starts, undecided := startsCall(rest, atStart)
		if undecided {
			return 0, false
		}
		if starts {
			v.show(v.scanned)
			v.held = true
		}
	}
	if rest[0] != '<' {
		return 1, true
	}
	for _, name := range thinkingTags {
		opening, closing := "<"+name+">", "</"+name+">"
		switch {
		case strings.HasPrefix(rest, opening):
			if atStart {
				v.thinking, v.presumed = true, false
			} else if !v.thinking {
				v.quoting = true
			}
			return len(opening), true
		case strings.HasPrefix(rest, closing):
			if !v.thinking || v.presumed {
				after := rest[len(closing):]
				if after == "" || after == " " {
					return 0, false
				}
				if v.thought || v.quoting || continuesSentence(after) {
					return len(closing), true
				}
			}
			v.closedUnopened = !v.thinking
			v.withdraw()
			v.thinking, v.presumed, v.held, v.thought = false, false, false, true
			v.restartAt(v.scanned + len(closing))
			return 0, true
		case strings.HasPrefix(opening, rest), strings.HasPrefix(closing, rest):
			return 0, false
		}
	}
	return 1, true
}

// continuesSentence tells a tag that the text is about from one that ends reasoning.
func continuesSentence(after string) bool {
	if strings.HasPrefix(after, "``") {
		return false
	}
	return strings.IndexByte("`.,;:)", after[0]) >= 0 || after[0] == ' ' && 'a' <= after[1] && after[1] <= 'z'
}

// parsedElsewhere notes reasoning in a field of its own: the text then has none.
func (v *visibleText) parsedElsewhere() {
	if v.presumed {
		v.thinking, v.presumed = false, false
	}
}

func (v *visibleText) restartAt(offset int) { v.start, v.shown, v.scanned = offset, offset, offset }

// show passes on the text up to end, less the white space that may turn out to trail.
func (v *visibleText) show(end int) {
	if piece := strings.TrimRightFunc(v.written.String()[v.shown:end], unicode.IsSpace); piece != "" {
		v.shown += len(piece)
		v.onText(agent.Delta{Text: piece})
	}
}

func (v *visibleText) withdraw() {
	if v.writing() {
		v.shown = v.start
		v.onText(agent.Delta{Restart: true})
	}
}

// finish returns the answer. Text that was only presumed to be reasoning is the
// answer after all, if the model came to its own end.
func (v *visibleText) finish(truncated bool) string {
	if v.scanned < v.written.Len() {
		v.write("\n") // nothing more will come to complete a tag
	}
	if v.thinking && (!v.presumed || truncated) {
		return ""
	}
	return v.written.String()[v.start:]
}

// settle makes what was shown equal to the final text.
func (v *visibleText) settle(final string) {
	rest, continues := strings.CutPrefix(final, v.written.String()[v.start:v.shown])
	if !continues {
		v.withdraw()
	}
	if rest != "" {
		v.onText(agent.Delta{Text: rest})
	}
}
