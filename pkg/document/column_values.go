package document

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"opco/pkg/fault"
	"opco/pkg/text"
)

const totalWords = `(grand |sub-? ?)?totals?|sum|summe|zwischensumme|gesamt(summe|ergebnis)?|insgesamt|totale|totaal|somme|suma|итого|всего|合计|总计|合計|小计|小計|المجموع`

var (
	totalLabel = lazyRegexp(`(?i)^(` + totalWords + `|average|mean|avg|median)[:.]?$`)
	// partlyTotalLabel is "North total" or "Total 2024", but also the name of an oil company.
	partlyTotalLabel = lazyRegexp(`(?i)^(` + totalWords + `|all|overall)([ :(]|$)| (` + totalWords + `):?$`)
	shownAsDate      = lazyRegexp(`(?i)\d[-/:]\d|\d\.\d+\.\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|true|false)|[年月日]`)
)

func (c sheetColumn) values() (*Values, error) {
	values := &Values{Column: c.name()}
	totals, err := c.totalRows()
	if err != nil {
		return nil, err
	}
	mark, notes := c.decimalMark(), c.table.firstNote()
	for i, row := range c.table.rows {
		shown := row.cell(c.index)
		switch {
		case totals[i]:
			values.Totals = append(values.Totals, row.place.Row)
			continue
		case c.book == nil && len(c.table.header) > 0 && filled(row.cells[min(len(c.table.names), len(row.cells)):]) > 0:
			return nil, fault.New(fault.Usage, "row %d has more cells than the header, so its columns may be shifted", row.place.Row).
				Next("put quotation marks around a value that holds the separator, or name the extra column")
		case shown == "" && c.book != nil && c.book.isUncalculated(c.sheet.storedName, c.index, row.place.Row):
			return nil, c.badCell(row, "is a formula that was never calculated", "open the file in a spreadsheet program and save it")
		case strings.Trim(shown, "-–— ") == "":
			continue
		}
		if values.Cells = append(values.Cells, oneLine(shown)); i >= notes {
			continue
		}
		if values.Count++; values.Count == 1 {
			values.Place = row.place
		}
		values.Place.EndRow = row.place.Row
		if values.NotNumeric == nil {
			values.NotNumeric = c.addNumber(values, row, mark)
		}
	}
	if len(values.Cells) == 0 {
		return nil, fault.New(fault.Usage, "column %q is empty", c.name()).Next("name another")
	}
	if values.NotNumeric != nil {
		values.Numbers, values.Unit = nil, ""
	}
	return values, nil
}

// firstNote is the row where the lines of text below a table start, such as its source.
func (t sheetTable) firstNote() int {
	first := len(t.rows)
	for i := len(t.rows) - 1; i > 0 && filled(t.names) > 1; i-- {
		row := t.rows[i]
		if filled(row.cells) > 1 || row.cell(0) == "" || isNumber(row.cell(0)) {
			break
		}
		if strings.Contains(row.cell(0), ": ") || row.place.Row > t.rows[i-1].place.Row+1 {
			first = i
		}
	}
	return first
}

func (c sheetColumn) badCell(row gridRow, problem, fix string) error {
	return fault.New(fault.Usage, "row %d of column %q: %q %s", row.place.Row, c.name(), text.Line(row.cell(c.index), 40), problem).Next("%s", fix)
}

func (c sheetColumn) addNumber(values *Values, row gridRow, mark rune) error {
	shown := row.cell(c.index)
	written, isWritten := parseNumber(shown)
	value, isStored := c.storedValue(row)
	switch {
	case isStored && (isWritten || !shownAsDate().MatchString(shown)):
		if strings.Contains(shown, "%") {
			value, written.unit = value.Shift(2), "%"
		}
	case !isWritten:
		return c.badCell(row, "is not a number", "correct or empty that cell, or count the column instead")
	case written.isAmbiguous() && mark == 0:
		return c.badCell(row, "could have a decimal mark or a thousands separator", "write the numbers without thousands separators, or save the file as XLSX")
	case written.mark() != 0 && written.mark() != mark:
		return c.badCell(row, "has another decimal mark than the cells above it", "write every number in the column the same way")
	default:
		value = written.value(mark)
	}
	if len(values.Numbers) > 0 && written.unit != values.Unit && (written.unit == "%" || values.Unit == "%" || written.unit != "" && values.Unit != "") {
		return c.badCell(row, "has another unit than the cells above it", "convert the column to one unit")
	}
	values.Numbers, values.Unit = append(values.Numbers, value), cmp.Or(values.Unit, written.unit)
	return nil
}

// storedValue is a worksheet's number in full, however few of its digits are displayed.
func (c sheetColumn) storedValue(row gridRow) (decimal.Decimal, bool) {
	at, found := rowNumbered(c.stored, row.place.Row)
	if !found {
		return decimal.Decimal{}, false
	}
	return storedNumber(c.stored[at].cell(c.index))
}

// decimalMark is the one that the column shows, or else the rest of its table. It is 0 if nothing does.
func (c sheetColumn) decimalMark() rune {
	groupedByComma := false
	for _, row := range c.table.rows {
		if n, ok := parseNumber(row.cell(c.index)); ok {
			if n.mark() != 0 {
				return n.mark()
			}
			groupedByComma = groupedByComma || strings.Contains(n.digits, ",") && n.unit != "$" && n.unit != "£"
		}
	}
	var mark rune
	for _, row := range c.table.rows[:min(len(c.table.rows), 1000)] {
		for _, cell := range row.cells {
			if n, ok := parseNumber(cell); ok && n.mark() != 0 {
				if mark != 0 && mark != n.mark() {
					return 0
				}
				mark = n.mark()
			}
		}
	}
	if mark == 0 && c.sheet.commaSeparated && !groupedByComma {
		return '.' // a program that separates with commas writes decimal points
	}
	return mark
}

// runningSum follows one column down a table, to tell whether a cell adds up those above it.
type runningSum struct {
	all, group decimal.Decimal
	rows       int
}

// totalRows finds the rows in which the table adds itself up. A label alone is
// not proof, and neither is a sum alone.
func (c sheetColumn) totalRows() (map[int]bool, error) {
	totals := map[int]bool{}
	rows := c.table.rows
	if !slices.ContainsFunc(rows, func(row gridRow) bool { return labelOf(row, rows[0]) != dataLabel }) {
		return totals, nil
	}
	sums := map[int]runningSum{}
	mark := cmp.Or(c.decimalMark(), '.')
	for i, row := range rows {
		label := labelOf(row, rows[0])
		if label != dataLabel {
			totals[i] = addsUp(row, sums, mark, label)
			if !totals[i] && label == plainTotal {
				last := !slices.ContainsFunc(rows[i+1:min(i+20, len(rows))], func(below gridRow) bool {
					return filled(below.cells) > 1 && labelOf(below, rows[0]) == dataLabel
				})
				if !last && (i > 0 || !addsUp(row, sumsOf(rows[1:], mark), mark, label)) {
					return nil, fault.New(fault.Usage, "row %d is labelled as a total, but is not the sum of the rows above it", row.place.Row).
						Next("remove that row if it is a total, or rename it if it is data")
				}
				totals[i] = true
			}
		}
		if !totals[i] {
			addRow(sums, row, mark)
			continue
		}
		for column, sum := range sums {
			sum.group = decimal.Zero
			sums[column] = sum
		}
	}
	return totals, nil
}

type rowLabel int

const (
	dataLabel rowLabel = iota
	noLabel
	partTotal
	plainTotal
)

// labelOf looks at the first cell that has words. first is the table's first row.
func labelOf(row, first gridRow) rowLabel {
	for column := range row.cells {
		switch cell := row.cell(column); {
		case cell == "" || isNumber(cell):
		case len(cell) < 30 && totalLabel().MatchString(cell):
			return plainTotal
		case len(cell) < 80 && partlyTotalLabel().MatchString(cell):
			return partTotal
		default:
			return dataLabel
		}
	}
	if row.cell(0) == "" && filled(row.cells) < filled(first.cells) {
		return noLabel
	}
	return dataLabel
}

func addRow(sums map[int]runningSum, row gridRow, mark rune) {
	for column, cell := range row.cells {
		if n, ok := parseNumber(cell); ok {
			value, sum := n.value(cmp.Or(n.mark(), mark)), sums[column]
			sums[column] = runningSum{sum.all.Add(value), sum.group.Add(value), sum.rows + 1}
		}
	}
}

func sumsOf(rows []gridRow, mark rune) map[int]runningSum {
	sums := map[int]runningSum{}
	for _, row := range rows {
		addRow(sums, row, mark)
	}
	return sums
}

// addsUp reports whether a cell of the row is the sum of its group, or of all the rows so far.
// Displayed values are rounded, so a labelled row may be off by that, up to a hundredth.
func addsUp(row gridRow, sums map[int]runningSum, mark rune, label rowLabel) bool {
	for column, cell := range row.cells {
		n, ok := parseNumber(cell)
		sum := sums[column]
		if !ok || sum.rows == 0 || label == noLabel && sum.rows < 2 {
			continue
		}
		value := n.value(cmp.Or(n.mark(), mark))
		slack := decimal.Min(decimal.New(int64(sum.rows)*5, value.Exponent()-1), value.Abs().Shift(-2))
		if label == noLabel {
			slack = decimal.Min(slack, value.Abs().Shift(-3))
		}
		if !value.IsZero() && (value.Sub(sum.all).Abs().LessThanOrEqual(slack) || value.Sub(sum.group).Abs().LessThanOrEqual(slack)) {
			return true
		}
	}
	return false
}
