package cli

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/report"
	"opco/pkg/text"
)

// activity is a turn as it goes: a line for each thing done, and beneath those
// the answer so far, which the checked reply will replace.
type activity struct {
	desk    *desk.Desk
	started time.Time
	stage   string
	usage   budget.Usage
	goal    string
	unread  int
	printed map[string]bool

	draft strings.Builder
	// shown is the draft as it was rendered at the time shownAt.
	shown   []string
	shownAt time.Time
}

func newActivity(d *desk.Desk) *activity {
	return &activity{desk: d, started: time.Now(), stage: "thinking", printed: map[string]bool{}}
}

// quietTools say for themselves what they do, by a trace or a question.
var quietTools = []string{
	"web_search", "http_get", "retrieve", "workspace_search", "todo", "goal_set", "goal_complete", "plan_exit",
	"request_approval", "ask_user_clarification", "spawn_subagent", "wait_subagents",
}

// take follows an event, and returns the line that it leaves behind, if any.
func (a *activity) take(out io.Writer, event agent.Event) string {
	if event.Usage != nil {
		a.usage = a.usage.Add(*event.Usage)
	}
	answering := path.Dir(event.Step) == desk.TurnStep
	switch event.Kind {
	case agent.DeltaEvent:
		if answering && event.Delta.Restart {
			a.withdraw()
		}
		if answering {
			a.stage = "writing"
			a.draft.WriteString(event.Delta.Text)
		}
	case agent.ReplyEvent:
		// Words before a tool call are never checked, so they do not stay.
		if answering && len(event.Message.Calls) > 0 {
			a.withdraw()
		}
	case agent.CallEvent:
		a.stage = text.Line(event.Call.Name, 64)
	case agent.ResultEvent:
		if path.Dir(path.Dir(event.Step)) == desk.TurnStep {
			a.stage = "thinking"
		}
		return a.describeCall(out, event)
	case agent.GoalEvent:
		if event.Goal.Change == budget.GoalMetered {
			a.goal = event.Goal.Goal.Meter()
		} else if line := describeGoalChange(*event.Goal); line != "" {
			return paint(out, dim, wrapIndented(out, text.Clean(line), "  "))
		}
	case agent.ProgressEvent:
		if !event.Noted {
			return a.describeTrace(out, *event.Trace)
		}
	}
	return ""
}

func (a *activity) withdraw() {
	a.draft.Reset()
	a.shown = nil
}

func (a *activity) describeCall(out io.Writer, event agent.Event) string {
	call, result := event.Call, event.Result
	switch {
	case result.Failure == fault.Interrupted, result.Failure == fault.Declined && len(result.Traces) > 0:
		return ""
	case result.Failure != "":
		return activityLine(out, yellow, call.Name+": "+strings.TrimPrefix(result.Text, "Error: "))
	case !slices.Contains(quietTools, call.Name):
		return activityLine(out, dim, call.Name+" "+strings.TrimPrefix(call.Arguments, "{}"))
	}
	return ""
}

func (a *activity) describeTrace(out io.Writer, trace agent.Trace) string {
	trace.Subject = a.desk.Shorten(trace.Subject)
	line := trace.String()
	if trace.Kind == agent.Unread {
		a.unread++
	}
	switch {
	case trace.Kind == agent.Working:
		a.stage = line
	case trace.Kind == agent.Planned:
		return wrapIndented(out, text.Clean(trace.Subject), "  ")
	case a.printed[line], trace.Kind == agent.Unread && a.unread > maxUnreadLines:
	case trace.Kind == agent.Unread, trace.Kind == agent.Refused:
		a.printed[line] = true
		return paint(out, yellow, wrapIndented(out, config.Redact(line), "  "))
	case trace.Kind == agent.Notice:
		a.printed[line] = true
		return paint(out, dim, wrapIndented(out, line, "  "))
	default:
		a.printed[line] = true
		return activityLine(out, dim, line)
	}
	return ""
}

func activityLine(out io.Writer, how style, s string) string {
	return paint(out, how, ansi.Truncate("  "+text.Line(config.Redact(s), 0), lineWidth(out), "…"))
}

// lines is the answer so far and the status line. The first words show at once,
// and later ones with the next frame.
func (a *activity) lines(out io.Writer) []string {
	if a.draft.Len() > 0 && (a.shown == nil || time.Since(a.shownAt) >= frameEvery/2) {
		a.shown, a.shownAt = renderDraft(out, a.draft.String()), time.Now()
	}
	status := spinning(a.stage, a.started)
	if a.usage.Tokens() > 0 {
		status += " · " + describeUsage(a.usage)
	}
	if a.goal != "" {
		status += " · goal " + a.goal
	}
	lines := []string{""}
	if len(a.shown) > 0 {
		lines = append(append(lines, a.shown...), "")
	}
	return append(lines, paint(out, dim, fmt.Sprintf("%s · Ctrl-C stops", status)))
}

// renderDraft shows unchecked text faintly. It goes through the parser that
// writes the final reply, so no link, markup or key gets out that would not there.
func renderDraft(out io.Writer, draft string) []string {
	// A last word that is unfinished may yet become a label, an address or a key.
	if start := strings.LastIndexFunc(draft, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }); start < len(draft)-1 {
		word := strings.TrimLeftFunc(draft[max(start, 0):], func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII })
		if len(word) > longestPlainWord || strings.ContainsFunc(strings.TrimRight(word, ".,!?"), func(r rune) bool { return !unicode.IsLetter(r) }) {
			draft = strings.TrimSuffix(draft, word)
		}
	}
	parsed, err := report.Parse(config.Redact(draft))
	if err != nil {
		return nil
	}
	rendered := ansi.Strip(renderMarkdown(out, parsed.Reply("")))
	if rendered == "" {
		return nil
	}
	lines := strings.Split(rendered, "\n")
	for i, line := range lines {
		lines[i] = paint(out, dim, line)
	}
	return lines
}

const longestPlainWord = 12
