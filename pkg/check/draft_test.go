package check

import (
	"slices"
	"strings"
	"testing"

	"opco/pkg/evidence"
	"opco/pkg/report"
)

const markets = "Germany saw the steepest drop, with sales down 48% to 193,000 units. France remained the biggest market with 546,000 units."

func (d *desk) draft(t *testing.T, markdown string) []*report.Claim {
	t.Helper()
	parsed, err := report.Parse(markdown)
	if err != nil {
		t.Fatal(err)
	}
	d.run(parsed.Claims...)
	return parsed.Claims
}

// rejecting is a careful judge that also says no to a claim with one of these words.
func rejecting(words ...string) Judge {
	return answering(func(sources, claim string) string {
		if slices.Contains(baseless, claim) || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(claim, word) }) {
			return "no"
		}
		if strings.Contains(claim, ".000") {
			return "yes"
		}
		return literalAnswer(sources, claim)
	})
}

func TestALeadInSharesItsBulletsCitation(t *testing.T) {
	const draft = "- **France is the biggest market.** It sold 546,000 units [S1.1].\n" +
		"- **Germany was hit hardest.** Its sales fell 48% [S1.1].\n" +
		"- **France banned boilers.** France sold 546,000 units [S1.1].\n"
	d := onePage(markets)
	claims := d.draft(t, draft)
	expect(t, claims[0], report.Matched, "")
	expect(t, claims[4], report.Uncited, "it cites no source")
	d.Judge = rejecting("banned")
	claims = d.draft(t, draft)
	if got := verdictsOf(claims); !strings.HasPrefix(got, "supported supported supported supported uncited") || len(claims[2].Citations) != 1 || len(claims[4].Citations) != 0 {
		t.Errorf("with a judge: %s", got)
	}
}

func TestAForeignSentenceStaysUncitedAndSaysWhatTheNextSourceHas(t *testing.T) {
	d := onePage(markets)
	d.Cited = func(report.Citation) ([]evidence.Passage, error) { return d.set.All(), nil }
	claims := d.draft(t, "France is the biggest market. Germany's sales were down 38%. Germany sold 193,000 units ([a](https://one.example/)).")
	expect(t, claims[0], report.Uncited, "the next one cited in its paragraph matches it")
	expect(t, claims[1], report.Uncited, "48%, not 38%")
}

func TestAnInferenceIsJudgedAndShowsEachPremise(t *testing.T) {
	d := onePage(markets, "Subsidies were withdrawn in the spring.")
	d.Judge = rejecting("explode")
	claims := d.draft(t, "Policy seems to explain Germany's drop [inference][S1.1][S1.2].\n\nThe units explode [inference][S1.1].")
	expect(t, claims[0], report.Inference, "")
	expect(t, claims[1], report.Unsupported, "does not follow")
	if len(claims[0].Support) != 2 {
		t.Errorf("premises: %v", claims[0].Support)
	}
}

func TestNoJudgePassesAChangeWithTheWrongSign(t *testing.T) {
	d := onePage("Sales in the region fell by an average of 22% in 2024, the association said.", markets)
	d.Judge = rejecting()
	expect(t, d.check("Sales rose 22% in 2024.", "S1.1"), report.Unsupported, "“fell”, not “rose”")
}

func TestACellHasTheLanguageOfItsReport(t *testing.T) {
	d := onePage(markets)
	d.Judge = rejecting()
	claims := d.draft(t, "Der Absatz ist in Deutschland auf 193.000 Geräte gesunken [S1.1].\n\n| Land | Absatz |\n|---|---|\n| Frankreich | 546.000 [S1.1] |\n| Frankreich | 645.000 [S1.1] |")
	if got := verdictsOf(claims); got != "supported supported unsupported" {
		t.Error(got)
	}
}

func TestAColumnMayNameTheYearBefore(t *testing.T) {
	d := new(desk).add(evidence.Source{Title: "Sales in 2024"}, markets)
	claims := d.draft(t, "| Country | Change vs. 2023 | Change vs. 2019 |\n|---|---|---|\n| Germany | −48% [S1.1] | −48% [S1.1] |")
	if got := verdictsOf(claims); got != "matched unsupported" {
		t.Error(got)
	}
}

func TestTheJudgeSeesTheCalculationOfAClaimThatTheRulesFailed(t *testing.T) {
	d := onePage("Rotterdam handled 14.2 million TEU, and Antwerp 13.5 million.").calculation("14.2 - 13.5 = 0.7", "14.2", "13.5")
	claim := citing("The Dutch port of Rotterdam handled 0.7 million TEU more than Antwerp.", "S1", "S2")
	promptsFor(d, claim)
	if claim.Verdict != report.Supported || claim.Support[0].Text != "14.2 - 13.5 = 0.7" {
		t.Errorf("%s (%s) on %v", claim.Verdict, claim.Reason, claim.Support)
	}
}
