package check

import (
	"errors"
	"strings"
	"testing"

	"opco/pkg/evidence"
	"opco/pkg/report"
)

const throughput = "Container throughput at Rotterdam rose 3.1% to 14.2 million TEU in 2024."

func TestCitationsThatLeadNowhere(t *testing.T) {
	d := onePage(throughput)
	expect(t, d.check(throughput), report.Uncited, "cites no source")
	expect(t, d.check(throughput, "S9.9"), report.Unsupported, "no passage has the label S9.9")
	expect(t, d.check(throughput, "S9.9", "S1.1"), report.Quoted, "")
	marked := &report.Claim{Text: throughput, Citations: []report.Citation{{Marker: "【4†source】"}}}
	linked := &report.Claim{Text: throughput, Citations: []report.Citation{{URL: "https://invented.example/"}}}
	settled := &report.Claim{Text: "Anything.", Verdict: report.Supported}
	d.run(marked, linked, settled)
	expect(t, marked, report.Uncited, "【4†source】 has no URL")
	expect(t, linked, report.Unsupported, "no text that was read")
	expect(t, settled, report.Supported, "")
}

func TestUnreachableSources(t *testing.T) {
	d := onePage(throughput)
	d.Cited = func(c report.Citation) ([]evidence.Passage, error) {
		if c.URL == "https://one.example/" {
			return d.set.All(), nil
		}
		return nil, errors.New("open " + c.URL + ": no such file")
	}
	check := func(text string, urls ...string) *report.Claim {
		claim := &report.Claim{Text: text}
		for _, url := range urls {
			claim.Citations = append(claim.Citations, report.Citation{URL: url})
		}
		d.run(claim)
		return claim
	}
	for _, path := range []string{"/home/kim/Secret Deal/notes.md", "../Secret/notes.md", "Secret/notes.md", `C:\Secret\notes.md`, "file:///Secret/notes.md"} {
		if claim := check(throughput, path); claim.Verdict != report.Unreachable || claim.Reason != "open notes.md: no such file" {
			t.Errorf("%s: %s: %s", path, claim.Verdict, claim.Reason)
		}
	}
	expect(t, check(throughput, "https://dead.example/a/b"), report.Unreachable, "https://dead.example/a/b")
	expect(t, check(throughput, "https://dead.example/", "https://one.example/"), report.Quoted, "")
	expect(t, check("Penguins cannot fly.", "https://dead.example/", "https://one.example/"), report.Unreachable, "dead.example")
	expect(t, check(strings.Replace(throughput, "rose", "fell", 1), "https://dead.example/", "https://one.example/"), report.Unsupported, "rose")
}

func TestCitedQuotationMustBeInTheSource(t *testing.T) {
	d := onePage(throughput)
	d.Judge = honestJudge
	for quotation, verdict := range map[string]report.Verdict{
		"rose 3.1% to 14.2 million":           report.Quoted,
		"Container throughput … TEU in 2024.": report.Quoted,
		"rose 3.1% to 12.4 million":           report.Unsupported,
		"4.2 million TEU":                     report.Unsupported,
		"TEU in 2024 … Container throughput":  report.Unsupported,
	} {
		claim := citing(throughput, "S1")
		claim.Citations[0].Quote = quotation
		d.run(claim)
		expect(t, claim, verdict, "")
	}
}

func labelsOf(claim *report.Claim) string {
	var labels []string
	for _, citation := range claim.Citations {
		labels = append(labels, citation.Label)
	}
	return strings.Join(labels, " ")
}

func TestWrongCitationIsMoved(t *testing.T) {
	d := onePage("The port employs 1,300 people.", throughput).page("https://two.example/", "Antwerp handled 13.5 million TEU.")
	for _, c := range []struct{ text, cited, want string }{
		{throughput, "S1.1", "S1.2"},
		{throughput, "S1.7", "S1.2"},
		{"Antwerp handled about 13.5 million TEU.", "S1.2", "S2.1"},
		{"Rotterdam's throughput rose to 14.2 million TEU, while Antwerp handled 13.5 million.", "S1.2", "S1.2 S2.1"},
	} {
		if claim := d.check(c.text, c.cited); claim.Verdict.Failed() || labelsOf(claim) != c.want {
			t.Errorf("%q: %s %s, cites %s", c.text, claim.Verdict, claim.Reason, labelsOf(claim))
		}
	}
	if claim := d.check("Antwerp handled 14.2 million TEU.", "S1.1"); !claim.Verdict.Failed() || labelsOf(claim) != "S1.1" {
		t.Errorf("a false claim was moved to %s", labelsOf(claim))
	}
}

func TestInference(t *testing.T) {
	d := onePage(throughput, "Antwerp handled 13.5 million TEU.")
	infer := func(text string, labels ...string) *report.Claim {
		claim := citing(text, labels...)
		claim.Inferred = true
		d.run(claim)
		return claim
	}
	expect(t, infer("Rotterdam is probably the busier of the two, ahead of Antwerp.", "S1"), report.Inference, "")
	expect(t, infer("Demand seems to be recovering.", "S1.1"), report.Inference, "")
	expect(t, infer("Rotterdam should pass 15 million TEU soon.", "S1"), report.Unsupported, "brings in 15 million")
	expect(t, infer("This puts pressure on Hamburg.", "S1"), report.Unsupported, "brings in Hamburg")
	expect(t, infer(strings.Replace(throughput, "rose", "fell", 1), "S1"), report.Unsupported, "rose")
	expect(t, infer("Demand seems to be recovering."), report.Uncited, "premises")
}

func TestCalculations(t *testing.T) {
	d := onePage("Rotterdam handled 14.2 million TEU in 2024.", "Antwerp handled 13.5 million TEU in 2024.").
		calculation("14.2 - 13.5 = 0.7", "14.2", "13.5").
		calculation("0.7 / 13.5 * 100 = 5.185185185 (rounded)", "0.7", "13.5", "100").
		calculation("14.2 * 1.37 = 19.454", "14.2", "1.37").
		calculation("100 * 12 = 1200", "100", "12").
		calculation("250 * 12 = 3000", "250", "12").
		add(evidence.Source{Origin: evidence.Calculation, URL: "/data/sales.csv", Title: "sales.csv"}, "sum of Revenue in sales.csv (rows 2-90) = 48210.5").
		calculation("77 + 1 = 78", "77", "1").calculation("78 - 1 = 77", "78", "1")
	d.UserText = "What does a rent of $250 a month cost in a year?"
	lead := d.check("Rotterdam handled 700,000 TEU more than Antwerp.", "S1", "S2")
	expect(t, lead, report.Matched, "")
	if len(lead.Support) != 3 || lead.Support[0].Text != "14.2 - 13.5 = 0.7" {
		t.Errorf("support: %v", lead.Support)
	}
	expect(t, d.check("Rotterdam handled 5.2% more than Antwerp.", "S1", "S3"), report.Matched, "")
	expect(t, d.check("Rotterdam handled 6.2% more than Antwerp.", "S1", "S3"), report.Unsupported, "the calculation gives 5.185")
	expect(t, d.check("Hamburg handled 5.2% more than Antwerp.", "S1", "S3"), report.Unsupported, "Hamburg")
	expect(t, d.check("The difference is 0.7 million.", "S2"), report.Unsupported, "the calculation uses 14.2")
	if gap := d.check("The gap is 0.7 million TEU.", "S2"); gap.Verdict != report.Matched || len(gap.Citations) != 3 {
		t.Errorf("the operands' passages were not cited: %s %v", gap.Reason, gap.Citations)
	}
	expect(t, d.check("Rotterdam handled 19.5 million TEU.", "S1", "S4"), report.Unsupported, "the calculation uses 1.37")
	expect(t, d.check("14.2 * 1.37 = 19.454", "S4"), report.Unsupported, "the calculation uses")
	expect(t, d.check("Rotterdam has 1,200 cranes.", "S1", "S5"), report.Unsupported, "the calculation uses")
	expect(t, d.check("A rent of $250 a month comes to $3,000 a year.", "S6"), report.Matched, "")
	expect(t, d.check("Total revenue was about 48,200.", "S7"), report.Matched, "")
	expect(t, d.check("Total revenue was 48,210.5 in 2031.", "S7"), report.Unsupported, "2031")
	expect(t, d.check("Rotterdam has 78 cranes.", "S1", "S8", "S9"), report.Unsupported, "the calculation uses")
}

func TestCalculationMayChangeThePeriod(t *testing.T) {
	d := onePage("Dredging cost 40 million euros last year.").calculation("40 / 12 = 3.333333333 (rounded)", "40", "12")
	expect(t, d.check("Dredging cost 3.33 million euros a month.", "S1", "S2"), report.Matched, "")
}

func sitesOf(quotations []report.Quotation) string {
	var sites []string
	for _, q := range quotations {
		sites = append(sites, q.Passage.Source.Site())
	}
	return strings.Join(sites, " ")
}

func TestWeightOfEvidence(t *testing.T) {
	d := new(desk).page("https://port.example/report", throughput).
		page("https://news.port.example/a", "In 2024 Rotterdam's container throughput was 14.2 million TEU.").
		page("https://mirror.example/", throughput+" Read more.").
		page("https://agrees.example/", "Rotterdam's container throughput reached 14.2 million TEU in 2024, a record.").
		page("https://rounds.example/", "Container throughput at Rotterdam was 14 million TEU in 2024.").
		page("https://differs.example/", "In 2024, container throughput at Rotterdam was 13.8 million TEU.").
		page("https://earlier.example/", "In 2023, container throughput at Rotterdam was 13.4 million TEU.").
		page("https://other.example/", "In 2024, container throughput at Antwerp was 13.5 million TEU.").
		add(evidence.Source{Origin: evidence.File, URL: "/notes/port.md"}, "For 2024 I have Rotterdam container throughput at 14.2 million TEU.")
	claim := d.check("Rotterdam's container throughput was 14.2 million TEU in 2024.", "S1.1")
	expect(t, claim, report.Matched, "")
	if agreeing, conflicting := sitesOf(claim.Agreeing), sitesOf(claim.Conflicting); agreeing != "agrees.example" || conflicting != "differs.example" {
		t.Errorf("agreeing %q, conflicting %q", agreeing, conflicting)
	}
}
