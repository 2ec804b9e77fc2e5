package document

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

// pdfUnit is a line of text, or a whole table, on a numbered page.
type pdfUnit struct {
	pdfCell
	baseline, size float64
	bold           bool
	page           int
	table          *grid
}

// pdfLayout turns lines back into headings and paragraphs.
type pdfLayout struct {
	units []pdfUnit
	// body is the usual font size, and leading the usual distance between lines, in font sizes.
	body, leading float64
	// compounds are the words that the text writes with a hyphen inside a line.
	compounds map[string]bool
}

func newPDFLayout(pages []pdfPage) *pdfLayout {
	l := &pdfLayout{body: bodySize(pages), compounds: map[string]bool{}}
	for i, page := range pages {
		l.units = append(l.units, unitsOf(page.Lines, i+1)...)
	}
	distances := map[float64]int{}
	for i, unit := range l.units {
		if i > 0 && !endsSentence(l.units[i-1].Text) && l.isFull(i-1) {
			if distance := (l.units[i-1].baseline - unit.baseline) / unit.size; distance > 0.8 && distance < 3 {
				distances[math.Round(distance*20)/20]++
			}
		}
		for word := range strings.FieldsSeq(unit.Text) {
			if strings.Contains(word, "-") {
				l.compounds[bareWord(word)] = true
			}
		}
	}
	l.leading = max(commonest(distances), 1.2)
	return l
}

func bareWord(word string) string {
	return strings.ToLower(strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }))
}

func (l *pdfLayout) writeTo(b *builder) {
	for start := 0; start < len(l.units); {
		if table := l.units[start].table; table != nil {
			table.writeTo(b)
			start++
			continue
		}
		end := start + 1
		for end < len(l.units) && l.continues(end) {
			end++
		}
		l.writeParagraph(b, l.units[start:end])
		start = end
	}
}

// continues reports whether the unit at i belongs to the paragraph before it.
func (l *pdfLayout) continues(i int) bool {
	before, line := l.units[i-1], l.units[i]
	if line.table != nil || startsItem(before.Text, line.Text) || isBibliographyHeading(before.Text) || isBibliographyHeading(line.Text) {
		return false
	}
	drop := (before.baseline - line.baseline) / max(line.size, before.size)
	samePage := before.page == line.page
	if samePage && math.Abs(drop) < 0.7 && line.Left > before.Right-line.size { // the rest of a line, after a raised or lowered part
		return true
	}
	// A line's size may be that of some smaller words in it, such as code.
	if difference := math.Abs(before.size-line.size) / before.size; difference > 0.08 &&
		(difference > 0.25 || max(before.size, line.size) > l.body*1.05 || drop < 0 || !samePage || endsSentence(before.Text) || !l.isFull(i-1)) {
		return false
	}
	midSentence := !endsSentence(before.Text) && startsLower(line.Text) || strings.HasSuffix(before.Text, string(lineEndHyphen))
	if !samePage || drop < 0 { // the top of another page or column
		return midSentence || !endsSentence(before.Text) && !line.bold && l.isFull(i-1)
	}
	switch {
	case drop > l.leading*1.25:
		return midSentence && drop < 2.5
	case midSentence:
		return true
	case before.bold != line.bold:
		return false
	case before.size > l.body*1.15:
		return true
	case endsSentence(before.Text) && line.Left > before.Left+line.size/2 && !strings.ContainsFunc(line.Text, isRightToLeft):
		return false
	}
	return l.isFull(i - 1)
}

// isFull reports whether a line reaches the margin that the lines around it show.
func (l *pdfLayout) isFull(i int) bool {
	line := l.units[i]
	left, right := line.Left, line.Right
	for _, near := range l.units[max(i-4, 0):min(i+5, len(l.units))] {
		if near.table == nil && min(math.Abs(near.Left-line.Left), math.Abs(near.Right-line.Right)) < 3*line.size && near.size < line.size*1.3 {
			left, right = min(left, near.Left), max(right, near.Right)
		}
	}
	room := right - line.Right
	if strings.ContainsFunc(line.Text, isRightToLeft) {
		room = line.Left - left
	}
	return line.Right-line.Left > 12*line.size && room < min((right-left)/5, 6*line.size)
}

func isRightToLeft(r rune) bool { return r >= 0x590 && r <= 0x6ff }

func (l *pdfLayout) writeParagraph(b *builder, lines []pdfUnit) {
	// The flow's line numbers stand for pages here.
	f := &flow{}
	for i, line := range lines {
		said, hyphenated := strings.CutSuffix(line.Text, string(lineEndHyphen))
		if stem, found := strings.CutSuffix(said, "-"); found && stem != "" && !strings.HasSuffix(stem, " ") {
			said, hyphenated = stem, true // PDFium misses those that end a column but not the page's line
		}
		if i == 0 {
			said, _ = cutBullet(said)
		}
		f.write(said, line.page)
		switch {
		case hyphenated && (i+1 == len(lines) || l.keepsHyphen(said, lines[i+1].Text)):
			f.write("-", line.page)
		case !hyphenated:
			f.write("\n", line.page)
		}
	}
	prose, first := f.String(), lines[0]
	if level := l.headingLevel(prose, lines); level > 0 {
		if first.page == 1 && first.size == l.largestOnFirstPage() && first.size > l.body*1.15 {
			b.describe(prose, "", "")
		}
		b.heading(prose, level)
		return
	}
	// A paragraph that runs over a page is parted at a sentence, so that each block opens at its own page.
	start := 0
	if first.page != lines[len(lines)-1].page {
		for _, sentence := range text.Sentences(prose) {
			if page := f.lineAt(start); f.lineAt(sentence.Start) != page {
				b.paragraph(flowOf(prose[start:sentence.Start], 0), evidence.Place{Page: page})
				start = sentence.Start
			}
		}
	}
	_, bulleted := cutBullet(first.Text)
	if rest, place := flowOf(prose[start:], 0), (evidence.Place{Page: f.lineAt(start)}); bulleted || !endsSentence(prose) {
		b.item(rest, place)
	} else {
		b.paragraph(rest, place)
	}
}

// keepsHyphen reports whether a hyphen at the end of a line is part of the word.
func (l *pdfLayout) keepsHyphen(line, next string) bool {
	stem := line[strings.LastIndexByte(line, ' ')+1:]
	rest, _, _ := strings.Cut(next, " ")
	return !startsLower(next) || strings.ContainsAny(stem, "0123456789-") || strings.Contains(rest, "-") || l.compounds[bareWord(stem+"-"+rest)]
}

// headingLevel is 0 for text that is not a heading. A large line that states a figure is a finding, as on a slide.
func (l *pdfLayout) headingLevel(prose string, lines []pdfUnit) int {
	first := lines[0]
	words := strings.Fields(prose)
	_, bulleted := cutBullet(first.Text)
	level := max(10-int(4*first.size/l.body), 1)
	switch {
	case isBibliographyHeading(prose):
		return level
	case len(lines) > 3 || len(prose) > 160 || len(prose) < 3 || strings.HasSuffix(prose, ".") || !strings.ContainsFunc(prose, unicode.IsLetter) || strings.ContainsAny(prose, "%$€£="):
		return 0
	case bulleted || len(words) > 12 && (first.page > 1 || first.size != l.largestOnFirstPage()):
		return 0
	case first.size > l.body*1.15, first.bold && lines[len(lines)-1].bold && first.size > l.body*0.95 && len(words) <= 12:
		return level
	}
	return 0
}

func (l *pdfLayout) largestOnFirstPage() (size float64) {
	end := slices.IndexFunc(l.units, func(unit pdfUnit) bool { return unit.page > 1 })
	if end < 0 {
		end = len(l.units)
	}
	for _, unit := range l.units[:min(end, 30)] {
		size = max(size, unit.size)
	}
	return size
}
