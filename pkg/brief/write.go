// Package brief turns a topic into a checked Markdown file: research and
// draft, check, one repair turn, approval, publication. Every stage is a named
// step of an agent.Run, so calling Write again on a run's record resumes it.
package brief

import (
	"context"
	"fmt"
	"slices"
	"time"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/report"
)

// Writer writes briefs.
type Writer struct {
	Agent   *agent.Agent
	Checker Checker
	// Extractive selects sentences when nothing that Agent wrote can be verified.
	Extractive agent.Model
}

// Draft is a checked brief that has not been published.
type Draft struct {
	Request Request
	Report  *report.Report
	Model   string
	Date    time.Time
	// Notices are what a reader must know about how the brief was made.
	Notices  []string
	NotFound []string
}

// Write researches the topic and returns the checked draft.
func (w Writer) Write(ctx context.Context, run *agent.Run, request Request, date time.Time) (*Draft, error) {
	research := w.research
	if request.Depth == Deep {
		research = w.goDeep
	}
	outcome, err := research(ctx, run, request)
	// A server may reveal its real context size only once the model is loaded.
	info := w.Agent.Model.Info(ctx)
	if info.ContextHint != "" {
		run.Note(agent.Trace{Kind: agent.Notice, Subject: info.ContextHint})
	}
	if err != nil {
		return nil, err
	}
	draft := &Draft{Request: request, Date: date, Model: info.Label(), Notices: noticesFor(request, info, outcome.Outcome)}
	if err := w.verify(ctx, run, draft, outcome.Text); err != nil {
		return nil, err
	}
	draft.NotFound = append(outcome.open, partsNotFound(request.Topic, run.Seen.Evidence.All())...)
	return draft, nil
}

// verify checks and repairs the model's text into draft.Report.
func (w Writer) verify(ctx context.Context, run *agent.Run, draft *Draft, markdown string) error {
	run.Progress(agent.Trace{Kind: agent.Working, Subject: "checking"})
	checked, err := w.Checker.draft(ctx, run, "judge", markdown, nil)
	if err != nil {
		return err
	}
	info := w.Agent.Model.Info(ctx)
	mend := w.repair
	if info.Extractive {
		mend = w.dropOwnWords
	}
	if checked, err = mend(ctx, run, checked); err != nil {
		return err
	}
	if !anyVerified(checked.Report) && !info.Extractive && !draft.Request.Strict {
		draft.Notices = append(draft.Notices, fmt.Sprintf(
			"Nothing that %s wrote could be verified, so the findings are the best whole sentences of the sources, word for word.", info.Label()))
		if checked, err = w.extract(ctx, run, draft.Request, checked); err != nil {
			return err
		}
	}
	if !anyVerified(checked.Report) && (!draft.Request.Strict || len(checked.Claims) == 0) {
		return NoEvidence(run, "nothing that was read answers the topic")
	}
	if checked.judgeNote != "" && slices.ContainsFunc(checked.Claims, func(claim *report.Claim) bool { return claim.Verdict == report.Matched }) {
		draft.Notices = append(draft.Notices, "Meaning was not checked for the sentences marked matched: "+checked.judgeNote)
	}
	draft.Report = checked.Report
	return nil
}

// extract puts the sources' own sentences before a draft that failed whole,
// which stays for "Not verified".
func (w Writer) extract(ctx context.Context, run *agent.Run, request Request, failed *checkedDraft) (*checkedDraft, error) {
	selector := &agent.Agent{ID: w.Agent.ID, Model: w.Extractive}
	outcome, err := selector.Talk(ctx, run.Child("extract"), request.task(run.Seen.Evidence.All()))
	if err != nil {
		return nil, err
	}
	return w.Checker.draft(ctx, run, "judge-extract", outcome.Text+"\n\n## Key findings\n\n"+failed.markdown, failed)
}

// dropOwnWords removes a heading that the extractive model made of the topic's
// words, where it reads as a statement: nobody claimed it.
func (w Writer) dropOwnWords(ctx context.Context, run *agent.Run, draft *checkedDraft) (*checkedDraft, error) {
	dropped := map[*report.Claim]string{}
	for _, claim := range draft.Claims {
		if len(claim.Citations) == 0 {
			dropped[claim] = ""
		}
	}
	if len(dropped) == 0 {
		return draft, nil
	}
	return w.Checker.draft(ctx, run, "judge-repair", draft.Rewrite(dropped), draft)
}

func anyVerified(checked *report.Report) bool {
	return slices.ContainsFunc(checked.Claims, func(claim *report.Claim) bool { return claim.Verdict.Passed() })
}

// ExtractiveNotice tells a reader that no model wrote the text, and how to add one.
const ExtractiveNotice = "No model wrote this: it is made of whole sentences from the sources, word for word. " +
	"To add a model, run opco init, or set a key such as OPENAI_API_KEY."

// LimitName completes "stopped at ...".
func LimitName(limit fault.Kind) string {
	switch limit {
	case fault.RoundLimit:
		return "its limit on tool rounds (max_tool_rounds)"
	case fault.BudgetLimit:
		return "its budget"
	default:
		return "its time limit"
	}
}

func noticesFor(request Request, info agent.ModelInfo, outcome agent.Outcome) []string {
	var notices []string
	if info.Extractive {
		notices = append(notices, ExtractiveNotice)
	}
	if info.Extractive && (request.Template != "" || request.Method != "" || request.Language != "") {
		notices = append(notices, "Only a model can follow a template or a skill, or translate.")
	}
	if outcome.Limit != "" {
		notices = append(notices, "The research stopped at "+LimitName(outcome.Limit)+", so it may be incomplete.")
	}
	if outcome.Truncated {
		notices = append(notices, "The model reached its output limit, so the end of its text is missing.")
	}
	return notices
}
