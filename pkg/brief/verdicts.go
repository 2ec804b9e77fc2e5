package brief

import (
	"context"
	"encoding/json"
	"path"

	"opco/pkg/agent"
	"opco/pkg/report"
)

// Claim is a verdict as the record and the doors give it.
type Claim struct {
	Text    string         `json:"text"`
	Row     string         `json:"row,omitempty"`
	Column  string         `json:"column,omitempty"`
	Verdict report.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
	Quotes  []Quote        `json:"quotes,omitempty"`
}

// Quote is a quotation behind a verdict, with the label of its passage.
type Quote struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// ClaimsOf lists a checked report's verdicts in order.
func ClaimsOf(checked *report.Report) []Claim {
	claims := make([]Claim, len(checked.Claims))
	for i, claim := range checked.Claims {
		claims[i] = Claim{Text: claim.Text, Row: claim.Row, Column: claim.Column, Verdict: claim.Verdict, Reason: claim.Reason}
		for _, quotation := range claim.Support {
			claims[i].Quotes = append(claims[i].Quotes, Quote{Label: quotation.Passage.Label, Text: quotation.Text})
		}
	}
	return claims
}

// CountFailed counts the claims that did not pass the check.
func CountFailed(claims []Claim) int {
	failed := 0
	for _, claim := range claims {
		if claim.Verdict.Failed() {
			failed++
		}
	}
	return failed
}

const verdictsStep = "verdicts"

// RecordVerdicts writes a report's final verdicts into the run's record.
func RecordVerdicts(ctx context.Context, run *agent.Run, checked *report.Report) error {
	_, err := agent.Once(ctx, run, verdictsStep, func() ([]Claim, error) { return ClaimsOf(checked), nil })
	return err
}

// VerdictsIn returns the verdicts that an event records, if it records any.
func VerdictsIn(event agent.Event) []Claim {
	var claims []Claim
	if event.Kind != agent.StepEvent || path.Base(event.Step) != verdictsStep || json.Unmarshal(event.Data, &claims) != nil {
		return nil
	}
	return claims
}
