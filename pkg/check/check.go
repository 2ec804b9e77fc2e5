// Package check gives every claim of a report a verdict.
package check

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"opco/pkg/evidence"
	"opco/pkg/report"
)

// Judge asks a model one question. Batches may be asked side by side.
type Judge func(ctx context.Context, batch int, system, prompt string) (string, error)

// Input is what a check works on.
type Input struct {
	// Claims that already have a verdict are left alone.
	Claims []*report.Claim
	// Cited returns the passages of a label, or all those of a URL's page. An
	// error makes the claim unreachable, with that reason. No passages and no
	// error means that the label is unknown.
	Cited func(report.Citation) ([]evidence.Passage, error)
	// Pool is all that the writer saw. It serves to move a wrong citation and
	// to weigh agreement and conflict.
	Pool []evidence.Passage
	// UserText is the person's own words, which a calculation may draw on.
	UserText string
	// Judge is nil when it is off.
	Judge Judge
	// JudgeRoom is the number of tokens that one prompt to the judge may take.
	JudgeRoom int
}

// Outcome is what a check has to say beyond its verdicts.
type Outcome struct {
	// JudgeNote says why the judge was not trusted, and is otherwise empty.
	JudgeNote string
}

// Claims fills in each claim's verdict, reason and quotations.
func Claims(_ context.Context, in Input) Outcome {
	for _, claim := range in.Claims {
		if claim.Verdict == "" {
			claim.Verdict, claim.Reason = decide(claim, in)
		}
	}
	return Outcome{}
}

func decide(claim *report.Claim, in Input) (report.Verdict, string) {
	if len(claim.Citations) == 0 {
		return report.Uncited, "it cites nothing"
	}
	var all string
	for _, citation := range claim.Citations {
		passages, err := in.Cited(citation)
		if err != nil {
			return report.Unreachable, err.Error()
		}
		if len(passages) == 0 {
			return report.Unsupported, fmt.Sprintf("no passage has the label %s", cmp.Or(citation.Label, citation.Marker))
		}
		for _, passage := range passages {
			if strings.Contains(passage.Text, claim.Text) {
				claim.Support = []report.Quotation{{Passage: passage, Text: claim.Text}}
				return report.Quoted, ""
			}
			all += " " + strings.ToLower(passage.Text)
		}
		claim.Support = append(claim.Support, report.Quotation{Passage: passages[0], Text: passages[0].Text})
	}
	words := strings.FieldsFunc(strings.ToLower(claim.Text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	found := 0
	for _, word := range words {
		if strings.Contains(all, word) {
			found++
		} else if unicode.IsDigit(rune(word[0])) {
			return report.Unsupported, "the source does not give the figure " + word
		}
	}
	switch {
	case claim.Inferred:
		return report.Inference, ""
	case 10*found < 6*len(words):
		return report.Unsupported, "nothing found that says this"
	}
	return report.Matched, ""
}
