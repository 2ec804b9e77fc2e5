package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/brief"
	"opco/pkg/check"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/report"
	"opco/pkg/store"
)

// KindVerify is the kind of a run that judges a finished report. With no judge there is no run.
const KindVerify = "verify"

// VerifyRequest names a report, or holds it.
type VerifyRequest struct {
	// Report is a path or a URL.
	Report string `json:"report,omitempty"`
	// Markdown is the report itself, in any format, if Report is empty.
	Markdown string `json:"markdown,omitempty"`
	// Anywhere lets the path lie outside the desk. Only the terminal sets it.
	Anywhere bool `json:"-"`
}

// VerifyResult is the verdict on each claim of a report.
type VerifyResult struct {
	// Verified is set if there are claims, and all passed.
	Verified bool                   `json:"verified"`
	Counts   map[report.Verdict]int `json:"counts"`
	Claims   []brief.Verified       `json:"claims"`
	Notices  []string               `json:"notices,omitempty"`
	// Edited names the files of a bundle that were changed after it was made.
	Edited []string `json:"edited,omitempty"`
}

// Verify checks a report against the sources that it cites. If the report does
// not stand, it returns the result beside a fault.Rejected.
func (d *Desk) Verify(ctx context.Context, request VerifyRequest, door Door) (*VerifyResult, error) {
	var opened *openedReport
	var err error
	switch {
	case isWebAddress(request.Report):
		opened, err = d.downloadReport(ctx, request.Report)
	case request.Report != "":
		opened, err = d.openReport(ctx, request.Report, request.Anywhere)
	default:
		opened, err = d.parseReport(ctx, document.Input{Data: []byte(request.Markdown), Origin: evidence.File})
	}
	if err != nil {
		return nil, err
	}
	notices, err := d.checkReport(ctx, opened, door, true)
	if err != nil {
		return nil, err
	}
	result := &VerifyResult{Counts: map[report.Verdict]int{}, Claims: opened.Verdicts(), Notices: notices}
	failed := 0
	for _, claim := range result.Claims {
		if result.Counts[claim.Verdict]++; claim.Verdict.Failed() {
			failed++
		}
	}
	if listed := len(opened.Unverified); listed > 0 {
		result.Notices = append(result.Notices, fmt.Sprintf(`Left out: %s that the brief itself lists under "Not verified".`, count(listed, "statement")))
	}
	if opened.bundle != nil {
		result.Edited = opened.bundle.Edited
		result.Notices = append(result.Notices, digestNotice(opened.digest))
	}
	switch {
	case len(result.Edited) > 0:
		return result, fault.New(fault.Rejected, "the bundle was edited after it was made: %s", strings.Join(result.Edited, ", ")).Next("ask for a new copy")
	case len(result.Claims) == 0:
		return result, fault.New(fault.Rejected, "the report has no claims and no citations, so nothing was verified").Next("check that it is the right file")
	case !opened.Cites() && slices.ContainsFunc(opened.Claims, func(c *report.Claim) bool { return len(c.Citations) > 0 }):
		return result, fault.New(fault.Rejected, "the report's citation markers have no URL, so nothing was verified").
			Next("export it again with its links or its list of sources; copying from a chat often drops them")
	case !opened.Cites():
		return result, fault.New(fault.Rejected, "the report has no citations, so nothing was verified").
			Next("cite with links, [^1] footnotes, or [1] and a list of references")
	case failed > 0:
		return result, fault.New(fault.Rejected, "%d of %s did not pass", failed, count(len(result.Claims), "claim"))
	}
	result.Verified = true
	return result, nil
}

func digestNotice(digest string) string {
	return "The bundle's SHA-256 is " + digest + "."
}

// checkReport gives every claim a verdict, and returns what the person should know about them.
func (d *Desk) checkReport(ctx context.Context, opened *openedReport, door Door, judged bool) ([]string, error) {
	input, err := opened.Prepare(ctx, d.opener(opened, door, false))
	if err != nil {
		return nil, err
	}
	if opened.bundle != nil {
		// A bundle's record is its sender's word, so the rules go first. No judge: it must work offline.
		check.Claims(ctx, input)
		if taken := opened.Restore(); taken > 0 {
			return []string{fmt.Sprintf("For %s, the quotations are there and the verdict is the sender's: the rules alone do not bear it out.", count(taken, "claim"))}, ctx.Err()
		}
		return nil, ctx.Err()
	}
	opened.Restore()
	var m member
	if judged && opened.Unchecked() && d.Config.Check.Judge != "off" {
		if m, err = d.member(""); err != nil {
			return nil, err
		}
	}
	if m.checker.Judge == nil {
		check.Claims(ctx, input)
		return nil, ctx.Err()
	}
	var outcome check.Outcome
	record := store.Run{Kind: KindVerify, Agent: m.ID, Topic: opened.Front.Topic, Model: m.Model}
	err = d.perform(ctx, job{record: record, door: door}, func(ctx context.Context, run *agent.Run) (string, error) {
		run.Progress(agent.Trace{Kind: agent.Working, Subject: "checking"})
		outcome, err = m.checker.Claims(ctx, run, "judge", input)
		return "", err
	})
	if outcome.JudgeNote != "" {
		return []string{"Meaning was not checked for the claims marked matched: " + outcome.JudgeNote}, err
	}
	return nil, err
}
