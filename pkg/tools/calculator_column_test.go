package tools

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"opco/pkg/agent"
	"opco/pkg/library"
	"opco/pkg/store"
)

func TestCalculatorTotalsWholeColumns(t *testing.T) {
	dir := t.TempDir()
	sales := "Region,Revenue,Share\n"
	for row := 1; row <= 999; row++ {
		sales += fmt.Sprintf("R%d,%d.1,%d%%\n", row, row, row%2)
	}
	for name, content := range map[string]string{"d/sales.csv": sales, "d/a/x.csv": sales, "d/b/x.csv": "Revenue,N\n5,a\n6,b\n", "outside.csv": sales} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	saveWorkbook(t, filepath.Join(dir, "d", "fees.xlsx"))
	db, err := store.Open(filepath.Join(dir, "operator.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	shelf := library.New(db, library.Options{Desk: dir})
	if _, err := shelf.Sync(t.Context(), []string{"d"}, nil); err != nil {
		t.Fatal(err)
	}
	tool := Calculator(shelf.View([]string{"d"}, nil, nil))

	for _, test := range []struct{ expression, file, column, want string }{
		{"sum", "sales.csv", "revenue", "sum of Revenue in sales.csv (rows 2 to 1000) = 499599.9"},
		{"COUNT(Region)", "SALES.csv", "Region", "= 999"},
		{"average", "sales.csv", "Share", "= 0.500500500501% (rounded)"},
		{"max", "b/x.csv", "Revenue", "(rows 2 to 3) = 6"},
		{"sum", "fees.xlsx", "Fee", "sum of Fee in fees.xlsx (sheet Sheet1, rows 2 to 4, without the sheet's own totals) = 1200.312"},
		{"max", "fees.xlsx", "Share", "= 62.5%"},
		{"count", "fees.xlsx", "Quay", "= 3"},
		{"7/2", "", "", "7/2 = 3.5"},
		{"sum", "x.csv", "Revenue", "2 files are named"},
		{"sum", "../outside.csv", "Revenue", "not among the files"},
		{"sum", "sales.csv", "Profit", "the columns are Region, Revenue, Share"},
		{"sum", "sales.csv", "Region", "R1"},
		{"sum(Revenue)/2", "sales.csv", "Revenue", "a total needs"},
	} {
		action, err := tool.Prepare(fmt.Appendf(nil, `{"expression": %q, "file": %q, "column": %q}`, test.expression, test.file, test.column))
		if err != nil {
			t.Fatal(err)
		}
		result, err := action.Run(t.Context(), &agent.Call{Run: agent.NewRun(agent.RunOptions{})})
		got := fmt.Sprint(err, result.Text)
		if len(result.Passages) > 0 {
			got = result.Passages[0].Text
			if passage := result.Passages[0]; test.file != "" && (!passage.Source.Private() || passage.Place.Row != 2 || passage.Source.Operands != nil) {
				t.Errorf("%+v: cited as %+v of %+v", test, passage.Place, passage.Source)
			}
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

// saveWorkbook writes a sheet with a total of its own, that displays fewer digits than it holds.
func saveWorkbook(t *testing.T, path string) {
	book := excelize.NewFile()
	var errs []error
	for i, row := range [][]any{{"Quay", "Fee", "Share"}, {"North", 0.104, 0.125}, {"South", 0.204, 0.625}, {"East", 1200.004, 0.25}, {"Total", 1200.312, 1}} {
		errs = append(errs, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	const twoDecimals, percent = 4, 10
	for column, format := range map[string]int{"B": twoDecimals, "C": percent} {
		style, err := book.NewStyle(&excelize.Style{NumFmt: format})
		errs = append(errs, err, book.SetCellStyle("Sheet1", column+"2", column+"5", style))
	}
	if err := errors.Join(append(errs, book.SaveAs(path))...); err != nil {
		t.Fatal(err)
	}
}
