package document

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"opco/pkg/evidence"
)

// mostMergedCells is the largest sheet whose merged cells are looked up, as that loads it whole.
const mostMergedCells = 50_000

// workbook is an XLSX file that has passed the limits of openArchive.
type workbook struct {
	*excelize.File
	// cells and bytes are how much has been read; a shared string can fill any number of cells.
	cells, bytes int
}

// countTags is a writer that fails once it has been given too many.
type countTags struct{ left int }

func (c *countTags) Write(data []byte) (int, error) {
	if c.left -= bytes.Count(data, []byte("<")); c.left < 0 {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}

// checkWorkbook unpacks each part once, to refuse a bad one before the library holds it in memory.
func checkWorkbook(a *archive) error {
	inSheets := &countTags{left: 4 * maxCells}
	for name, part := range a.parts {
		counter, tooMany := &countTags{left: maxXMLTags}, errTooManyTags
		if strings.HasPrefix(name, "xl/worksheets/") {
			counter, tooMany = inSheets, errTooManyCells
		} else if strings.Contains(name, "/media/") || strings.Contains(name, "/pivotcache/") {
			continue
		}
		reader, err := part.Open()
		if err == nil {
			_, err = io.Copy(counter, reader)
		}
		if counter.left < 0 {
			return tooMany()
		} else if err != nil {
			return damaged("XLSX", err)
		}
	}
	return nil
}

func openWorkbook(a *archive) (*workbook, error) {
	if err := checkWorkbook(a); err != nil {
		return nil, err
	}
	// Equal limits keep it from unpacking to temporary files. The short date
	// is the one format that follows the reader's locale, not the file.
	file, err := excelize.OpenReader(bytes.NewReader(a.data), excelize.Options{
		UnzipSizeLimit: maxUnpackedBytes, UnzipXMLSizeLimit: maxUnpackedBytes, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, damaged("XLSX", err)
	}
	return &workbook{File: file}, nil
}

func readXLSX(ctx context.Context, b *builder, a *archive) error {
	book, err := openWorkbook(a)
	if err != nil {
		return err
	}
	defer book.Close()
	b.describe(fileName(b.source.URL), "", "") // "Sheet1" is no title
	sheets, err := book.sheets(ctx)
	for _, one := range sheets {
		b.closeBibliography()
		b.heading(one.name, 1)
		b.bibliography = 0
		one.writeTo(b)
	}
	return err
}

// sheets returns the visible sheets that hold anything, with values as they are displayed.
func (w *workbook) sheets(ctx context.Context) ([]*sheet, error) {
	var sheets []*sheet
	for _, name := range w.GetSheetList() {
		if visible, _ := w.GetSheetVisible(name); !visible {
			continue
		}
		before := w.cells
		rows, err := w.rows(ctx, name, excelize.Options{ShortDatePattern: "yyyy-mm-dd"})
		if err != nil {
			return nil, err
		}
		if len(rows) == 0 {
			continue
		}
		if w.cells-before <= mostMergedCells {
			w.repeatMergedLabels(name, rows)
		}
		sheets = append(sheets, &sheet{name: oneLine(name), storedName: name, rows: rows})
	}
	return sheets, nil
}

func (w *workbook) rows(ctx context.Context, name string, options excelize.Options) ([]gridRow, error) {
	stream, err := w.Rows(name)
	if err != nil {
		return nil, damaged("XLSX", err)
	}
	defer stream.Close()
	var rows []gridRow
	for number := 1; stream.Next(); number++ {
		cells, err := stream.Columns(options)
		if err != nil {
			return nil, damaged("XLSX", err)
		}
		for _, cell := range cells {
			w.bytes += len(cell)
		}
		if w.cells += len(cells); w.cells > maxCells || w.bytes > maxTextBytes || len(rows) > maxBlocks {
			return nil, errTooManyCells()
		}
		if filled(cells) > 0 {
			rows = append(rows, gridRow{cells, evidence.Place{Sheet: oneLine(name), Row: number}})
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if err := stream.Error(); err != nil {
		return nil, damaged("XLSX", err)
	}
	return rows, nil
}

// repeatMergedLabels copies a label into every cell that it spans. A number
// stays in one, so that it is counted once, and so does a title.
func (w *workbook) repeatMergedLabels(name string, rows []gridRow) {
	merges, _ := w.GetMergeCells(name, true)
	for _, merge := range merges[:min(len(merges), mostMergedCells)] {
		left, top, startErr := excelize.CellNameToCoordinates(merge.GetStartAxis())
		right, bottom, endErr := excelize.CellNameToCoordinates(merge.GetEndAxis())
		first, found := rowNumbered(rows, top)
		if cmp.Or(startErr, endErr) != nil || !found || right > widestSpan {
			continue
		}
		label := rows[first].cell(left - 1)
		if isNumber(label) && !isYear(label) || filled(rows[first].cells) == 1 && left == 1 && top == bottom {
			continue
		}
		for i := first; i < len(rows) && rows[i].place.Row <= bottom; i++ {
			rows[i].cells = append(rows[i].cells, make([]string, max(right-len(rows[i].cells), 0))...)
			for column := left - 1; column < right; column++ {
				rows[i].cells[column] = label
			}
		}
	}
}

func rowNumbered(rows []gridRow, number int) (int, bool) {
	return slices.BinarySearchFunc(rows, number, func(row gridRow, number int) int { return row.place.Row - number })
}

// isUncalculated reports whether a cell holds a formula that no spreadsheet program has worked out yet.
func (w *workbook) isUncalculated(name string, column, row int) bool {
	cell, _ := excelize.CoordinatesToCellName(column+1, row)
	formula, _ := w.GetCellFormula(name, cell)
	kind, _ := w.GetCellType(name, cell)
	return formula != "" && kind != excelize.CellTypeFormula
}
