package document

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/text"
)

// Values is a whole column of a spreadsheet.
type Values struct {
	// Column is its name, as the header has it.
	Column string
	// Numbers are exact. 12.5% is 12.5, with the Unit "%".
	Numbers []decimal.Decimal
	Unit    string
	// Cells are the filled cells as they are displayed, notes below the table included.
	Cells []string
	// Count is the number of filled cells of data, numbers or not.
	Count int
	Place evidence.Place
	// Totals are the rows that were left out as the sheet's own totals.
	Totals []int
	// NotNumeric says why there are no Numbers. The column can still be counted.
	NotNumeric error
}

// Column reads a column of a CSV, TSV or XLSX file. The column is given by its
// name in any case, or else by its letter or its header's cell, such as C or C4.
// An empty sheet stands for the only one that has the column.
func Column(ctx context.Context, in Input, sheetName, column string) (values *Values, err error) {
	if len(in.Data) > MaxBytes {
		return nil, errTooManyBytes()
	}
	defer recoverInto(&err)
	sheets, book, err := openSheets(ctx, in)
	if err != nil {
		return nil, err
	}
	if book != nil {
		defer book.Close()
		if sheets, err = sheetsNamed(sheets, sheetName); err != nil {
			return nil, err
		}
	}
	found, err := findColumn(sheets, column)
	if err != nil {
		return nil, err
	}
	if found.book = book; book != nil {
		book.cells, book.bytes = 0, 0
		if found.stored, err = book.rows(ctx, found.sheet.storedName, excelize.Options{RawCellValue: true}); err != nil {
			return nil, err
		}
	}
	return found.values()
}

// openSheets returns no workbook for CSV.
func openSheets(ctx context.Context, in Input) ([]*sheet, *workbook, error) {
	notSheet := fault.New(fault.Usage, "not a CSV, TSV or XLSX file").Next("only a spreadsheet has columns to total")
	switch {
	case isPDF(in.Data):
		return nil, nil, notSheet
	case isOffice(in.Data):
		a, err := openArchive(in.Data)
		if err != nil {
			return nil, nil, err
		} else if !a.isWorkbook() {
			return nil, nil, notSheet
		}
		book, err := openWorkbook(a)
		if err != nil {
			return nil, nil, err
		}
		sheets, err := book.sheets(ctx)
		return sheets, book, err
	}
	content, err := Decode(in)
	if err != nil {
		return nil, nil, err
	}
	if formatOf(in, content) != csvFormat {
		return nil, nil, notSheet
	}
	only, err := parseCSV(content)
	return []*sheet{only}, nil, err
}

func sameName(a, b string) bool { return text.Fold(columnName(a)) == text.Fold(columnName(b)) }

func sheetsNamed(sheets []*sheet, name string) ([]*sheet, error) {
	if name == "" {
		return sheets, nil
	}
	var known []string
	for _, one := range sheets {
		if sameName(one.name, name) {
			return []*sheet{one}, nil
		}
		known = append(known, one.name)
	}
	return nil, fault.New(fault.Usage, "no sheet %q; the sheets are %s", name, listed(known)).Next("name one of those")
}

// sheetColumn is one column of one table.
type sheetColumn struct {
	sheet *sheet
	table *sheetTable
	index int
	// book, and its rows as they are stored, are there for XLSX.
	book   *workbook
	stored []gridRow
}

func (c sheetColumn) letter() string {
	letter, _ := excelize.ColumnNumberToName(c.index + 1)
	return letter
}

func (c sheetColumn) name() string {
	if c.index < len(c.table.names) && c.table.names[c.index] != "" {
		return c.table.names[c.index]
	}
	return c.letter()
}

// headerCell is the cell that holds the column's name, or else its first value.
func (c sheetColumn) headerCell() string {
	if header := c.table.header; len(header) > 0 {
		return fmt.Sprint(c.letter(), header[len(header)-1].place.Row)
	}
	return fmt.Sprint(c.letter(), c.table.rows[0].place.Row)
}

func (c sheetColumn) within(label string) string {
	if c.sheet.name == "" {
		return label
	}
	return label + " (sheet " + c.sheet.name + ")"
}

func findColumn(sheets []*sheet, wanted string) (sheetColumn, error) {
	var all []sheetColumn
	var known []string
	for _, one := range sheets {
		for _, table := range one.tables() {
			width := len(table.names)
			if width == 0 && len(table.rows) > 0 {
				width = len(table.rows[0].cells)
			}
			for index := range width {
				column := sheetColumn{sheet: one, table: &table, index: index}
				all, known = append(all, column), append(known, column.within(column.name()))
			}
		}
	}
	if len(all) == 0 {
		return sheetColumn{}, errNoText()
	}
	// A name such as "Q1" is more likely a column that is missing than a cell, so a cell must be a header's.
	for _, matches := range []func(sheetColumn) bool{
		func(c sheetColumn) bool { return c.name() == wanted },
		func(c sheetColumn) bool { return sameName(c.name(), wanted) },
		func(c sheetColumn) bool { // one part of a header of several rows
			return slices.ContainsFunc(c.table.header, func(row gridRow) bool { return wanted != "" && sameName(row.cell(c.index), wanted) })
		},
		func(c sheetColumn) bool { return c.letter() == wanted || c.headerCell() == wanted },
	} {
		found := slices.DeleteFunc(slices.Clone(all), func(c sheetColumn) bool { return !matches(c) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			var places []string
			for _, column := range found {
				places = append(places, column.within(column.headerCell()))
			}
			return sheetColumn{}, fault.New(fault.Usage, "more than one column is %q: %s", wanted, listed(places)).
				Next("name the sheet, or give the column as one of those cells")
		}
	}
	return sheetColumn{}, fault.New(fault.Usage, "no column %q; the columns are %s", wanted, listed(known)).Next("name one of those")
}

func listed(names []string) string {
	const most = 60
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
