package check

import (
	"context"
	"strings"
	"testing"

	"opco/pkg/evidence"
	"opco/pkg/report"
)

// desk is the evidence of one test. Its sources are S1, S2 and so on.
type desk struct {
	set evidence.Set
	Input
}

// add stores a source with a passage for each paragraph. One that holds a
// semicolon and a colon is a table's row.
func (d *desk) add(source evidence.Source, paragraphs ...string) *desk {
	if source.Origin == "" {
		source.Origin = evidence.Web
	}
	source.Text = strings.Join(paragraphs, "\n\n")
	source.Hash = evidence.HashOf(source.Text)
	at := 0
	for _, paragraph := range paragraphs {
		block := evidence.Block{Start: at, End: at + len(paragraph)}
		if strings.Contains(paragraph, "; ") && strings.Contains(paragraph, ": ") {
			block.Form = evidence.Table
		}
		source.Blocks, at = append(source.Blocks, block), block.End+2
	}
	d.set.Add(source.Passages()...)
	return d
}

func (d *desk) page(url string, paragraphs ...string) *desk {
	return d.add(evidence.Source{URL: url}, paragraphs...)
}

func (d *desk) calculation(text string, operands ...string) *desk {
	return d.add(evidence.Source{Origin: evidence.Calculation, Title: "Calculation", Operands: operands}, text)
}

func (d *desk) run(claims ...*report.Claim) Outcome {
	in := d.Input
	in.Claims, in.Pool = claims, d.set.All()
	if in.Cited == nil {
		in.Cited = func(c report.Citation) ([]evidence.Passage, error) { return d.set.Cited(c.Label), nil }
	}
	return Claims(context.Background(), in)
}

func (d *desk) check(text string, labels ...string) *report.Claim {
	claim := citing(text, labels...)
	d.run(claim)
	return claim
}

func citing(text string, labels ...string) *report.Claim {
	claim := &report.Claim{Text: text}
	for _, label := range labels {
		claim.Citations = append(claim.Citations, report.Citation{Marker: "[" + label + "]", Label: label})
	}
	return claim
}

func onePage(paragraphs ...string) *desk {
	return new(desk).page("https://one.example/", paragraphs...)
}

func expect(t *testing.T, claim *report.Claim, verdict report.Verdict, reason string) {
	t.Helper()
	if claim.Verdict != verdict || !strings.Contains(claim.Reason, reason) || verdict.Failed() == (claim.Reason == "") {
		t.Errorf("%q: got %s (%s), want %s (%s)", claim.Text, claim.Verdict, claim.Reason, verdict, reason)
	}
}
