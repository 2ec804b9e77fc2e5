package check

import (
	"os"
	"strings"
	"testing"

	"opco/pkg/evidence"
	"opco/pkg/report"
)

// eachCase calls visit for every claim of a file under testdata.
func eachCase(t testing.TB, name string, visit func(d *desk, mark, claim string)) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var d *desk
	for line := range listLines(string(data)) {
		mark, rest, _ := strings.Cut(line, " ")
		if mark != ">" {
			visit(d, mark, rest)
		} else if title, body, titled := strings.Cut(rest, " :: "); titled {
			d = new(desk).add(evidence.Source{Title: title}, body)
		} else {
			d = onePage(rest)
		}
	}
}

func TestRules(t *testing.T) {
	verdicts := map[string]report.Verdict{"=": report.Quoted, "+": report.Matched, "-": report.Unsupported}
	eachCase(t, "rules.txt", func(d *desk, mark, line string) {
		claim, reason, _ := strings.Cut(line, " => ")
		expect(t, d.check(claim, "S1"), verdicts[mark], reason)
	})
}

func TestMostRewordingsAreJudgedRightly(t *testing.T) {
	right, total := map[string]int{}, map[string]int{}
	eachCase(t, "rewordings.txt", func(d *desk, mark, claim string) {
		if total[mark]++; d.check(claim, "S1").Verdict.Failed() == (mark == "-") {
			right[mark]++
		}
	})
	if 100*right["+"] < 90*total["+"] || 100*right["-"] < 95*total["-"] || total["+"] < 100 {
		t.Errorf("right %v of %v", right, total)
	}
}

func TestSupportIsTheFewestWholeSentences(t *testing.T) {
	d := onePage("The port is old. It handled 14.2 million TEU in 2024. The weather was mild. A new terminal opened in May.")
	for claim, want := range map[string]string{
		"Some 14.2 million TEU were handled in 2024.":                   "It handled 14.2 million TEU in 2024.",
		"It handled 14.2 million TEU and opened a new terminal in May.": "It handled 14.2 million TEU in 2024.|A new terminal opened in May.",
	} {
		var got []string
		for _, q := range d.check(claim, "S1.1").Support {
			got = append(got, q.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q rests on %q", claim, got)
		}
	}
}

func TestTitleAndDateAreContext(t *testing.T) {
	d := new(desk).add(evidence.Source{Title: "Norvane annual report", Date: "2025-02-01"},
		"Our rival Halden lost customers.", "We hired 300 engineers this year.")
	expect(t, d.check("Norvane hired 300 engineers in 2025.", "S1"), report.Matched, "")
	expect(t, d.check("Halden hired 300 engineers.", "S1"), report.Unsupported, "Halden")
	expect(t, d.check("Norvane hired 300 engineers in 2019.", "S1"), report.Unsupported, "2019")
}

func TestSeveralLabelsAreDrawnOnTogether(t *testing.T) {
	d := onePage("Rotterdam handled 14.2 million TEU.").page("https://two.example/", "Antwerp handled 13.5 million TEU.")
	claim := d.check("Rotterdam handled 14.2 million TEU, against 13.5 million at Antwerp.", "S1.1", "S2.1")
	expect(t, claim, report.Matched, "")
	if len(claim.Support) != 2 {
		t.Errorf("support: %v", claim.Support)
	}
}

func TestCells(t *testing.T) {
	d := onePage("Rotterdam handled 14.2 million TEU in 2024 and 13.4 million in 2023. Antwerp handled 13.5 million TEU in 2024.",
		"Rotterdam offers shore power. Antwerp does not offer shore power.")
	for _, c := range []struct {
		row, column, text string
		passes            bool
	}{
		{"Rotterdam", "Volume", "14.2 million TEU", true},
		{"Antwerp", "Volume", "14.2 million TEU", false},
		{"Hamburg", "Volume", "14.2 million TEU", false},
		{"Volume", "Antwerp", "13.5 million TEU", true},
		{"Volume", "Antwerp", "14.2 million TEU", false},
		{"Rotterdam", "2023", "13.4 million", true},
		{"Rotterdam", "2023", "14.2 million", false},
		{"Antwerp", "TEU (millions)", "13.5", true},
		{"Rotterdam", "Shore power", "Yes", true},
		{"Rotterdam", "Shore power", "No", false},
		{"Antwerp", "Shore power", "No", true},
		{"Antwerp", "Shore power", "Yes", false},
	} {
		claim := citing(c.text, "S1")
		claim.Row, claim.Column = c.row, c.column
		if d.run(claim); claim.Verdict.Failed() == c.passes {
			t.Errorf("%v: %s %s", c, claim.Verdict, claim.Reason)
		}
	}
}

func TestAFigureOfAnotherMeasureIsNoContradiction(t *testing.T) {
	claim := citing("90", "S1")
	claim.Row, claim.Column = "Rotterdam", "Berths"
	onePage(throughput).run(claim)
	expect(t, claim, report.Unsupported, "nothing found that gives 90")
}

func TestPronounMustReferToTheSameName(t *testing.T) {
	d := onePage("Rotterdam handled 14.2 million TEU in 2024.")
	for previous, verdict := range map[string]report.Verdict{"Rotterdam is large.": report.Matched, "Antwerp is large.": report.Unsupported} {
		claim := citing("It handled 14.2 million TEU in 2024.", "S1")
		claim.Previous = previous
		d.run(claim)
		expect(t, claim, verdict, "")
	}
}
