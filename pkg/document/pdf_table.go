package document

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"opco/pkg/evidence"
)

// unitsOf puts a page's lines in reading order. Most files draw one column
// after another. Lines that wide gaps divide are either a table, or columns of
// prose that were drawn side by side.
func unitsOf(lines []pdfLine, page int) []pdfUnit {
	var units []pdfUnit
	add := func(line pdfLine, cell pdfCell) {
		if cell.Text != "" {
			units = append(units, pdfUnit{pdfCell: cell, baseline: line.Baseline, size: line.Size, bold: line.Bold, page: page})
		}
	}
	lines = joinRows(lines)
	for start := 0; start < len(lines); {
		end := start + dividedRun(lines[start:])
		run := lines[start:end]
		columns, aligned := columnsOf(run)
		switch {
		case aligned && isProse(run):
			for end < len(lines) && len(lines[end].Cells) == 1 && lines[end-1].Baseline-lines[end].Baseline < 1.6*lines[end].Size && lines[end].Cells[0].Right < columns[1].Left {
				end++ // the first column is the longer
			}
			for column := range columns {
				for _, line := range lines[start:end] {
					for _, cell := range line.Cells {
						if nearestColumn(columns, cell) == column {
							add(line, cell)
						}
					}
				}
			}
		case aligned:
			units = append(units, pdfUnit{page: page, table: tableOf(run, columns, page)})
		default:
			for _, line := range run {
				add(line, pdfCell{Text: strings.TrimSpace(line.text()), Left: line.Cells[0].Left, Right: line.Cells[len(line.Cells)-1].Right})
			}
		}
		start = end
	}
	return units
}

// dividedRun is how many of the first lines belong together: divided ones, and
// the short lines right below them that a wrapped cell leaves. It is at least 1.
func dividedRun(lines []pdfLine) int {
	end, short := 1, 0
	for ; isDivided(lines[0]) && end < len(lines); end++ {
		line, row := lines[end], lines[end-1-short]
		drop := math.Abs(lines[end-1].Baseline-line.Baseline) / line.Size
		switch width := row.Cells[len(row.Cells)-1].Right - row.Cells[0].Left; {
		case isDivided(line) && drop < 3.2:
			short = 0
		case len(line.Cells) == 1 && drop < 1.4 && short < 3 && line.Cells[0].Right-line.Cells[0].Left < width*0.6:
			short++
		default:
			return end
		}
	}
	return end
}

// joinRows makes one line of those that follow each other along a baseline, as cells may.
func joinRows(lines []pdfLine) []pdfLine {
	var joined []pdfLine
	for _, line := range lines {
		if n := len(joined) - 1; n >= 0 && math.Abs(joined[n].Baseline-line.Baseline) < line.Size/2 {
			last := &joined[n].Cells[len(joined[n].Cells)-1]
			if gap := line.Cells[0].Left - last.Right; gap > -line.Size/2 {
				if gap < cellGap*line.Size {
					before, _ := utf8.DecodeLastRuneInString(last.Text)
					next := []rune(line.Cells[0].Text)
					switch power := mayBePower(before, next[:min(len(next), 2)]); {
					case power && line.Start-joined[n].Baseline > joined[n].Size/5:
						last.Text += "^"
					case power || gap > line.Size/8:
						last.Text += " "
					}
					last.Text, last.Right = last.Text+line.Cells[0].Text, line.Cells[0].Right
					line.Cells = line.Cells[1:]
				}
				joined[n].Cells = append(joined[n].Cells, line.Cells...)
				continue
			}
		}
		joined = append(joined, line)
	}
	return joined
}

// isDivided is false for a list item, whose only gap comes after its marker.
func isDivided(line pdfLine) bool {
	marker := line.Cells[0].Text + " "
	if len(line.Cells) == 2 && len(marker) < 7 {
		_, bulleted := cutBullet(marker)
		return !bulleted && !numberedItem().MatchString(marker) && !strings.HasPrefix(marker, "[")
	}
	return len(line.Cells) > 1
}

// columnsOf takes the columns from the fullest line, and reports whether the others line up under them.
func columnsOf(run []pdfLine) (columns []pdfCell, aligned bool) {
	columns = slices.Clone(slices.MaxFunc(run, func(a, b pdfLine) int { return len(a.Cells) - len(b.Cells) }).Cells)
	divided := 0
	for _, line := range run {
		if isDivided(line) {
			divided++
		}
		if len(line.Cells) == len(columns) {
			for i, cell := range line.Cells {
				columns[i].Left, columns[i].Right = min(columns[i].Left, cell.Left), max(columns[i].Right, cell.Right)
			}
		}
	}
	if divided < 2 || divided == 2 && len(columns) < 3 || len(columns) > widestSpan {
		return nil, false
	}
	for i := 1; i < len(columns); i++ {
		if columns[i].Left < columns[i-1].Right && columns[i].Right > columns[i-1].Left {
			return nil, false
		}
	}
	return columns, true
}

func nearestColumn(columns []pdfCell, cell pdfCell) int {
	best, most := 0, math.Inf(-1)
	for i, column := range columns {
		if overlap := min(column.Right, cell.Right) - max(column.Left, cell.Left); overlap > most {
			best, most = i, overlap
		}
	}
	return best
}

// isProse reports whether nearly every cell is a line's worth of words, many of them in mid-sentence.
func isProse(run []pdfLine) bool {
	cells, wordy, running := 0, 0, 0
	for _, line := range run {
		for _, cell := range line.Cells {
			cells++
			if cell.Right-cell.Left > 9*line.Size {
				wordy++
			}
			if startsLower(cell.Text) || !endsSentence(cell.Text) {
				running++
			}
		}
	}
	return 10*wordy >= 7*cells && 3*running >= cells
}

// isWrappedCells reports whether a line only goes on with the words of some cells above it.
func isWrappedCells(above, line pdfLine, columns, firstColumn int) bool {
	return len(line.Cells) < columns && above.Baseline-line.Baseline < 1.4*line.Size &&
		(firstColumn > 0 || startsLower(line.Cells[0].Text) || line.Bold && above.Bold) &&
		!slices.ContainsFunc(line.Cells, func(cell pdfCell) bool { return isNumber(cell.Text) })
}

func tableOf(run []pdfLine, columns []pdfCell, page int) *grid {
	table := &grid{}
	for i, line := range run {
		cells := make([]string, len(columns))
		if i > 0 && isWrappedCells(run[i-1], line, len(columns), nearestColumn(columns, line.Cells[0])) {
			cells, table.rows = table.rows[len(table.rows)-1].cells, table.rows[:len(table.rows)-1]
		}
		for _, cell := range line.Cells {
			at := nearestColumn(columns, cell)
			cells[at] = strings.TrimSpace(cells[at] + " " + cell.Text)
		}
		table.rows = append(table.rows, gridRow{cells: cells, place: evidence.Place{Page: page}})
	}
	if run[0].Bold && !run[len(run)/2].Bold {
		table.headerRows = 1
	}
	return table
}
