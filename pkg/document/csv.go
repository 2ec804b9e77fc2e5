package document

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"opco/pkg/evidence"
	"opco/pkg/fault"
)

// sampleBytes is how much of a file shows its separator.
const sampleBytes = 32 << 10

func parseCSV(content string) (*sheet, error) {
	separator, _ := separatorOf(content)
	if first, rest, _ := strings.Cut(content, "\n"); len(first) == len("sep=;") && strings.HasPrefix(first, "sep=") {
		separator, content = rune(first[4]), "\n"+rest
	}
	if strings.Count(content, string(separator)) > maxCells {
		return nil, errTooManyCells()
	}
	rows, err := parseRows(content, separator, false)
	if errors.Is(err, csv.ErrBareQuote) { // an inch mark
		rows, err = parseRows(content, separator, true)
	}
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, fault.New(fault.Unreadable, "damaged CSV: line %d: %w", syntax.StartLine, syntax.Err).Next(`close the quotation, and write a " inside it as ""`)
	}
	return &sheet{rows: rows, commaSeparated: separator == ','}, err
}

// parseRows numbers the rows as a spreadsheet would: a blank line is one, and so is a record of several lines.
func parseRows(content string, separator rune, lazyQuotes bool) ([]gridRow, error) {
	reader := csv.NewReader(strings.NewReader(content))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, lazyQuotes, separator != '\t'
	var rows []gridRow
	for inCells := 0; len(rows) <= maxBlocks; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		line, _ := reader.FieldPos(0)
		row := gridRow{cells, evidence.Place{Row: line - inCells}}
		for _, cell := range cells {
			inCells += strings.Count(cell, "\n")
		}
		if filled(cells) > 0 {
			rows = append(rows, row)
		}
	}
	return nil, errTooManyCells()
}

// separatorOf picks the separator that gives the most rows one width, and returns those rows' share.
// The comma comes last, as it also stands inside numbers and prose.
func separatorOf(content string) (best rune, share float64) {
	best = ','
	sample := content[:min(len(content), sampleBytes)]
	for _, separator := range "\t;|," {
		if !strings.ContainsRune(sample, separator) {
			continue
		}
		rows, _ := parseRows(sample, separator, true)
		widths := map[float64]int{}
		for _, row := range rows {
			if len(row.cells) > 1 {
				widths[float64(len(row.cells))]++
			}
		}
		if fit := float64(widths[commonest(widths)]) / float64(len(rows)); fit > share {
			best, share = separator, fit
		}
	}
	return best, share
}

// looksLikeCSV is for text whose name does not say so: a header, then rows of short cells with numbers.
func looksLikeCSV(head string) bool {
	separator, share := separatorOf(head)
	if share < 0.9 {
		return false
	}
	rows, _ := parseRows(head, separator, true)
	return len(rows) > 2 && filled(rows[0].cells) > 1 && looksLikeHeader(rows[0].cells) && len(strings.Join(rows[0].cells, "")) < 25*len(rows[0].cells) &&
		slices.ContainsFunc(rows[1].cells, isNumber) && slices.ContainsFunc(rows[2].cells, isNumber)
}
