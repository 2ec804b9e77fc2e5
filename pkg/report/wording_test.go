package report

import (
	"strings"
	"testing"
)

func TestWhatStatesNothingNeedsNoVerdict(t *testing.T) {
	for sentence, claims := range map[string]int{
		"I now have enough to write the brief.":                        0,
		"Great question! Below is an overview of what happened.":       0,
		"Zu Italien konnte ich keine Angaben finden.":                  0,
		"Daten zu den Betriebskosten liegen in den Quellen nicht vor.": 0,
		"Les sources ne précisent pas le prix.":                        0,
		"I have enough evidence that the firm is bankrupt.":            1,
		"Die Firma konnte keine Käufer finden.":                        1,
	} {
		if parsed, err := Parse(sentence); err != nil || len(parsed.Claims) != claims {
			t.Errorf("%q: want %d claims (%v)", sentence, claims, err)
		}
	}
}

func TestThereRefersToTheSentenceBefore(t *testing.T) {
	for sentence, want := range map[string]bool{"Sales there halved.": true, "Today there are nine.": false, "In 2024 there were nine.": false, "Sometimes there is none.": false} {
		if (&Claim{Text: sentence, Previous: "Spain is small."}).Refers() != want {
			t.Errorf("%q: want %v", sentence, want)
		}
	}
}

func TestBareDigitsInsideASentence(t *testing.T) {
	parsed, err := Parse("Sales fell by 46% 2, while exports grew.1\n\n## Works cited\n\n1. https://a.example/\n2. https://b.example/\n")
	if err != nil || len(parsed.Claims[0].Citations) != 2 || parsed.Claims[0].Text != "Sales fell by 46%, while exports grew." {
		t.Errorf("%+v, %v", parsed.Claims[0], err)
	}
}

func TestAFindingStandsInForAFailedSummary(t *testing.T) {
	parsed, err := Parse("## Summary\n\nAll is well.\n\n## Key findings\n\n### Spain banned boilers\n\n- Sales fell [S1.1].\n- Jobs went [S1.1].\n")
	if err != nil {
		t.Fatal(err)
	}
	for _, claim := range parsed.Claims {
		if claim.Verdict = Matched; len(claim.Citations) == 0 {
			claim.Verdict = Uncited
		}
	}
	if brief := (Brief{Draft: parsed}).Markdown(); !strings.Contains(brief, "## Summary\n\nSales fell.\n\n## Key findings\n\n- Jobs went.") {
		t.Error(brief)
	}
}

func TestAQuotationKeepsItsSpeaker(t *testing.T) {
	parsed, err := Parse("> \"We need stable policy.\" — Paul Kenny [S1.1]")
	if err != nil || len(parsed.Claims) != 1 {
		t.Errorf("%d claims, %v", len(parsed.Claims), err)
	}
}

func TestPastedSpacesChangeNothing(t *testing.T) {
	parsed, err := Parse("---  \ntopic: Ports  \nverdicts: {quoted: 1}  \n---  \n\n##\u00A0Summary\n\n-\u00A0Sales fell.\n")
	if err != nil || !parsed.Own || len(parsed.Claims) != 1 || parsed.Claims[0].Text != "Sales fell." || parsed.Claims[0].Section != "Summary" {
		t.Errorf("%+v, %v", parsed, err)
	}
}

func TestATemplateKeepsAnEmptiedSection(t *testing.T) {
	parsed, err := Parse("## Evidence\n\nSales fell [S1.1].\n\n## Risks\n\n- Spain banned them.\n")
	if err != nil {
		t.Fatal(err)
	}
	parsed.Claims[0].Verdict, parsed.Claims[1].Verdict = Matched, Uncited
	if brief := (Brief{Draft: parsed, Template: "## Evidence\n## Risks\n"}).Markdown(); !strings.Contains(brief, "## Risks\n\n"+nothingVerified) || strings.Count(brief, nothingVerified) != 1 {
		t.Error(brief)
	}
}
