package document

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"opco/pkg/fault"
)

// describeColumn is "numbers unit rows totals", or the error.
func describeColumn(in Input, sheet, column string) string {
	values, err := Column(context.Background(), in, sheet, column)
	if err == nil {
		err = values.NotNumeric
	}
	if err != nil {
		return fmt.Sprintf("%s: %v", fault.KindOf(err), err)
	}
	return fmt.Sprintf("%v%s %s!%d-%d %v", values.Numbers, values.Unit, values.Place.Sheet, values.Place.Row, values.Place.EndRow, values.Totals)
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	for name, content := range map[string]string{
		"a.csv":       "Quay,Fee\nNorth,1.5\n",
		"semi.csv":    "\ufeffQuay;Fee\r\nNorth;1.5\r\n;\r\n",
		"a.tsv":       "Quay\tFee\nNorth\t1.5",
		"spaced.csv":  "\"Quay\", \"Fee\",\n North , 1.5 ,\n",
		"hinted.csv":  "sep=|\nQuay|Fee\nNorth|1.5\n",
		"titled.csv":  "Fees, as of May\n\nQuay;Fee\nNorth;1.5\n",
		"unnamed.txt": "Quay,Fee\nSouth,2\nNorth,1.5\n",
	} {
		if source := mustRead(t, file(name, content)); !strings.HasSuffix(source.Text, "Quay: North; Fee: 1.5") {
			t.Errorf("%s: %q", name, source.Text)
		}
	}
	wantOutline(t, file("a.csv", "Quay,Note\n\"North\nside\",12\" pipe\n\nSouth,none\n"), " | !2 | Quay: North side; Note: 12\" pipe", " | !4 | Quay: South; Note: none")
	wantRefusal(t, file("a.csv", "Quay,Fee\n\"North,1\nSouth,2\n"), "damaged CSV: line 2")
}

func TestColumn(t *testing.T) {
	for content, want := range map[string]string{
		"Quay,Fee\nA,0.1\nB,0.2\nC,\n":                                     "[0.1 0.2] !2-3 []",
		"Quay;FEE \nA;1.234,50\nB;1.000\nC;(3)\n":                          "[1234.5 1000 -3] !2-4 []",
		"Quay,Fee\nA,\"$1,200\"\nB,-$5\n":                                  "[1200 -5]$ !2-3 []",
		"Quay;Fee\nA;1 200,5 €\nB;−2 €\n":                                  "[1200.5 -2]€ !2-3 []",
		"Fees 2025\n\nFee\n1\n2\n":                                         "[1 2] !4-5 []",
		"Quay,Fee\nA,1\nB,2\nTotal,3\n\nSource: port\n":                    "[1 2] !2-3 [4]",
		"Quay,Fee\nA,1\nB,2\n,3\n":                                         "[1 2] !2-3 [4]",
		"Quay,Fee\nA,1\nB,2\nC,3\n":                                        "[1 2 3] !2-4 []",
		"Quay,Fee\nTotal,3\nA,1\nB,2\n":                                    "[1 2] !3-4 [2]",
		"Firm,Fee\nShell,10\nTotal SA,20\nBP,5\n":                          "[10 20 5] !2-4 []",
		"Quay,Fee\nA,1\nB,2\nEast total,3\nC,4\nSubtotal,4\nGrand total,7": "[1 2 4] !2-5 [4 6 7]",
		"Quay,Fee\n,EUR\nA,１２\nB,2\n":                                      "[12 2] !3-4 []",
		"Ship,Ship,Cost,Cost\nName,Flag,Fee,Tax\nA,NL,1,2\n":               "[1] !3-3 []",
		"Quay,Fee\nA,1\nQuay,Fee\nB,2\n":                                   "[1 2] !2-4 []",
		"Quay,Fee\nA,1\n\nShip,Length\nX,300\n":                            "[1] !2-2 []",

		"Firm,Fee\nShell,10\nTotal,20\nBP,5\n":   "usage: row 3 is labelled as a total",
		"Quay,Fee\nA,1\n\nB,n/a\nC,3\n":          `usage: row 4 of column "Fee": "n/a" is not a number`,
		"Quay;Fee\nA;1.234\n":                    `usage: row 2 of column "Fee": "1.234" could have`,
		"Quay;Fee\nA;1.5\nB;2,5\n":               "has another decimal mark",
		"Quay,Fee\nA,$1\nB,€2\n":                 "has another unit",
		"Quay,Fee\nA,5\nB,1,200\nC,7\n":          "row 3 has more cells than the header",
		"Quay,Cost\nA,1\n":                       `usage: no column "fee"; the columns are Quay, Cost`,
		"Fee,Fee\n1,2\n":                         `more than one column is "fee": A1, B1`,
		"Quay,Fee\nA,1\n\n2025\nQuay,Fee\nA,2\n": `more than one column is "fee": B1, B5`,
	} {
		if got := describeColumn(file("a.csv", content), "", "fee"); !strings.Contains(got, want) {
			t.Errorf("%q:\ngot  %s\nwant %s", content, got, want)
		}
	}
}

func TestColumnOfAWorkbook(t *testing.T) {
	book := excelize.NewFile()
	must(book.NewSheet("Later"))
	for sheet, rows := range map[string][][]any{"Sheet1": {{"Quay", "Fee"}, {"A", 0.30000000000000004}}, "Later": {{"Quay", "Fee"}, {"A", 1}, {"B", 2}}} {
		for i, row := range rows {
			must(0, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
		}
	}
	must(0, book.SetCellFormula("Later", "B3", "B2*2"))
	must(0, book.UpdateLinkedValue()) // leaves the formula without a result
	two, cargo := file("two.xlsx", must(book.WriteToBuffer()).String()), fixture(t, "cargo.xlsx")
	for _, test := range []struct {
		in                  Input
		sheet, column, want string
	}{
		{cargo, "", "tonnes", "[1200.1 8400.2] Cargo!4-5 [6]"},
		{cargo, "CARGO", "D", "[12.5 87.5]% Cargo!4-5 [6]"},
		{cargo, "", "Opened", `"15 Mar 2023" is not a number`},
		{cargo, "Ships", "Tonnes", `no sheet "Ships"; the sheets are Cargo`},
		{two, "", "Fee", "B1 (sheet Sheet1), B1 (sheet Later)"},
		{two, "sheet1", "Fee", "[0.3] Sheet1!2-2"},
		{two, "Later", "Fee", "never calculated"},
		{fixture(t, "report.docx"), "", "Berths", "not a CSV"},
	} {
		if got := describeColumn(test.in, test.sheet, test.column); !strings.Contains(got, test.want) {
			t.Errorf("%s %s:\ngot  %s\nwant %s", test.sheet, test.column, got, test.want)
		}
	}
}

func TestSumIsExactInEitherLocaleWithOrWithoutATotal(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 200 {
		content, want := "Quay;Fee\n", decimal.Zero
		for i := range 1 + random.IntN(40) {
			fee := decimal.New(random.Int64N(2_000_000)-500_000, -2)
			content, want = content+fmt.Sprintf("Quay %d;%s\n", i, fee.StringFixed(2)), want.Add(fee)
		}
		if round%2 == 0 {
			content += "Total;" + want.StringFixed(2)
		}
		if round%3 == 0 {
			content = strings.ReplaceAll(content, ".", ",")
		}
		values, err := Column(context.Background(), file("a.csv", content), "", "Fee")
		if err != nil || !decimal.Sum(decimal.Zero, values.Numbers...).Equal(want) {
			t.Fatalf("%s\ngot %+v, %v; want %s", content, values, err, want)
		}
	}
}

func TestColumnOfText(t *testing.T) {
	values, err := Column(context.Background(), file("a.csv", "Weekly briefs\n\nTopic;Owner\nTotal cost of cranes;A\nTides, in 2025;\nQuays;B\n\nSource: board\n"), "", "topic")
	if err != nil || strings.Join(values.Cells, "|") != "Total cost of cranes|Tides, in 2025|Quays|Source: board" || values.Count != 3 || values.NotNumeric == nil {
		t.Errorf("%+v, %v", values, err)
	}
}
