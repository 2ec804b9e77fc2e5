package document

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"opco/pkg/fault"
)

var (
	// madeUpTitle is what a program, not an author, put in a file's properties.
	madeUpTitle = lazyRegexp(`(?i)^(untitled|microsoft (word|powerpoint) - |powerpoint presentation$|presentation\d*$|document\d*$|slide 1$)|\.(docx?|pdf|dvi|tex|indd|qxd|odt|rtf|pptx?|xlsx?)$`)
	pageNumber  = lazyRegexp(`(?i)^[-–— ]*((page|seite|p\.) ?)?(\d{1,4}|[ivx]{1,6})( ?(/|of|von) ?\d{1,4})?[-–— ]*$`)
	digitRun    = lazyRegexp(`\d{1,4}`)
	printedDOI  = lazyRegexp(`(?i)doi(:|\.org/)\s*10\.\S+`)
)

// isPDF allows for the junk that some servers put before the signature.
func isPDF(data []byte) bool {
	before, _, found := bytes.Cut(data[:min(len(data), sniffBytes)], []byte("%PDF-"))
	return found && (len(bytes.Trim(before, " \t\r\n\ufeff")) == 0 || bytes.HasSuffix(bytes.TrimSpace(data), []byte("%%EOF")))
}

func readPDF(ctx context.Context, b *builder, data []byte) error {
	file, err := engines().extract(ctx, data, pdfTimeLimit)
	switch {
	case err != nil:
		return err
	case file.Encrypted:
		return encrypted("PDF")
	case file.TooLong:
		return tooLarge("a PDF of more than %d pages, or %d MB of text", maxPDFPages, maxTextBytes>>20)
	case file.Damage != "":
		return damaged("PDF", errors.New(file.Damage))
	}
	if err := file.normalise(); err != nil {
		return err
	}
	file.describe(b)
	b.source.Gap = describeScans(file.Pages)
	dropRunningHeads(file.Pages)
	newPDFLayout(file.Pages).writeTo(b)
	if b.text.Len() == 0 {
		return errScanned()
	}
	return nil
}

func errScanned() error {
	return fault.New(fault.Unreadable, "scanned PDF: its pages are images, with no text").Next("add a text layer first, for example with ocrmypdf")
}

// normalise spells out ligatures and Arabic letter forms, and refuses text whose fonts do not say what it is.
func (f *pdfFile) normalise() error {
	known, unknown := 0, 0
	for _, page := range f.Pages {
		for _, line := range page.Lines {
			for i, cell := range line.Cells {
				var plain strings.Builder
				for _, r := range cell.Text {
					switch {
					case r == unicode.ReplacementChar || r < ' ' && r != lineEndHyphen:
						unknown++
					case r >= 0xfb00 && r <= 0xfdff || r >= 0xfe70 && r <= 0xfefc || r >= 0x2f00 && r <= 0x2fd5:
						plain.WriteString(norm.NFKC.String(string(r)))
						known++
					case r >= 0xe000 && r <= 0xf8ff:
						plain.WriteRune(r) // may be a bullet
						unknown++
					default:
						plain.WriteRune(r)
						known++
					}
				}
				line.Cells[i].Text = plain.String()
			}
		}
	}
	if 3*unknown > known {
		return fault.New(fault.Unreadable, "the PDF's fonts do not say which letters they draw").Next("recognise its text again, for example with ocrmypdf --force-ocr")
	}
	return nil
}

func (f *pdfFile) describe(b *builder) {
	b.describeProperties(f.Title, f.Author, strings.TrimPrefix(f.Created, "D:"))
	if len(f.Pages) == 0 {
		return
	}
	var dois []string
	for _, line := range f.Pages[0].Lines {
		dois = append(dois, printedDOI().FindAllString(line.text(), -1)...)
	}
	if len(dois) == 1 && len(f.Pages) > 1 { // on a single page, it may be that of a reference
		b.describe("", "", dois[0])
	}
}

// describeProperties takes what a PDF's or an office file's properties say.
func (b *builder) describeProperties(title, authors, date string) {
	if madeUpTitle().MatchString(title) {
		title = ""
	}
	b.describe(title, date, "")
	if b.source.Authors == nil {
		b.source.Authors = distinctLines(strings.Split(authors, ";"))
	}
}

func (l pdfLine) text() string {
	if len(l.Cells) == 1 {
		return l.Cells[0].Text
	}
	parts := make([]string, len(l.Cells))
	for i, cell := range l.Cells {
		parts[i] = cell.Text
	}
	return strings.Join(parts, " ")
}

// dropRunningHeads removes the lines in a page's margins that other pages repeat, and page numbers.
func dropRunningHeads(pages []pdfPage) {
	type place struct {
		baseline int
		text     string
	}
	margins := make([][]int, len(pages))
	repeats := map[place]int{}
	for number, page := range pages {
		margins[number] = marginLines(page)
		for _, i := range margins[number] {
			for _, form := range runningForms(page.Lines[i].text(), number) {
				repeats[place{int(page.Lines[i].Baseline / 3), form}]++
			}
		}
	}
	// A book's heads change with its sections, but stay at one height.
	body := bodySize(pages)
	atHeight := map[int]int{}
	for at, count := range repeats {
		if count >= 3 {
			atHeight[at.baseline] += count
		}
	}
	for number, page := range pages {
		for _, i := range slices.Backward(margins[number]) {
			line := page.Lines[i]
			said, height := line.text(), int(line.Baseline/3)
			repeated := slices.ContainsFunc(runningForms(said, number), func(form string) bool {
				return repeats[place{height, form}] >= max(min(3, len(pages)), 2)
			})
			numbered := pageNumber().MatchString(said) && !isYear(said)
			if line.Size < body*1.15 && (repeated || numbered || len(pages) > 10 && 2*atHeight[height] > len(pages)) {
				pages[number].Lines = slices.Delete(pages[number].Lines, i, i+1)
			}
		}
	}
}

// marginLines returns, in order, the lines near the top or bottom of a page that a gap parts from the rest.
func marginLines(page pdfPage) []int {
	order := make([]int, len(page.Lines))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return int(10 * (page.Lines[a].Baseline - page.Lines[b].Baseline)) })
	var found []int
	for range 2 {
		for count := min(4, len(order)-1); count > 0; count-- {
			inner, next := page.Lines[order[count-1]], page.Lines[order[count]]
			fromEdge := min(inner.Baseline, page.Height-inner.Baseline) / page.Height
			if math.Abs(inner.Baseline-next.Baseline) > 1.7*inner.Size && (fromEdge < 0.1 || count == 1 && fromEdge < 0.2 && !endsSentence(inner.text())) {
				found = append(found, order[:count]...)
				break
			}
		}
		slices.Reverse(order)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// runningForms is a line as it stands, and with each of its numbers taken as the page's.
func runningForms(line string, page int) []string {
	forms := []string{line}
	if endsSentence(line) {
		return forms
	}
	for _, span := range digitRun().FindAllStringIndex(line, 8) {
		number, _ := strconv.Atoi(line[span[0]:span[1]])
		forms = append(forms, line[:span[0]]+"\x00"+strconv.Itoa(number-page)+line[span[1]:])
	}
	return forms
}

// bodySize is the font size of most of the text.
func bodySize(pages []pdfPage) float64 {
	amounts := map[float64]int{}
	for _, page := range pages {
		for _, line := range page.Lines {
			amounts[math.Round(line.Size*2)/2] += len(line.text())
		}
	}
	return commonest(amounts)
}

func commonest(counts map[float64]int) (best float64) {
	for value, count := range counts {
		if count > counts[best] || count == counts[best] && value < best {
			best = value
		}
	}
	return best
}
