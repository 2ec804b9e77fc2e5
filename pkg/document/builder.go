package document

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

const (
	// blockSize is the length, in Latin letters, that a passage aims at.
	blockSize = 700
	// longestRun is the most bytes that one sentence or line of code may take before it is cut.
	longestRun = 2400
	// A list item under tinyItem bytes may join its neighbours, up to sharedBlock bytes.
	tinyItem    = 120
	sharedBlock = 450

	maxHeadingRunes = 200
	maxTitleRunes   = 300
)

// builder collects a source's text and blocks in reading order.
type builder struct {
	source evidence.Source
	text   bytes.Buffer

	section string
	// bibliography is the heading level of the reference list that may be open, or 0,
	// and bibliographyStart the index of its first block.
	bibliography, bibliographyStart int
	// joinable says that the last block is a list, or leads into one.
	joinable bool
}

// reserve stops the reader if more bytes would pass the limits. Text can be far
// longer than its file, since each row repeats its columns' names.
func (b *builder) reserve(bytes int) {
	if b.text.Len()+bytes > maxTextBytes || len(b.source.Blocks) >= maxBlocks {
		panic(overLimit{tooLarge("more than %d MB of text, or %d passages", maxTextBytes>>20, maxBlocks)})
	}
}

// line appends one line of text and returns where it starts.
func (b *builder) line(s string) int {
	b.reserve(len(s))
	if b.text.Len() > 0 {
		b.text.WriteByte('\n')
	}
	b.text.WriteString(s)
	return b.text.Len() - len(s)
}

func (b *builder) block(start, end int, form evidence.Form, place evidence.Place) {
	if place.EndLine == place.Line {
		place.EndLine = 0
	}
	b.source.Blocks = append(b.source.Blocks, evidence.Block{Start: start, End: end, Heading: b.section, Form: form, Place: place})
	b.joinable = false
}

// heading opens a section. Level 1 is the highest.
func (b *builder) heading(title string, level int) {
	if title = oneLine(title); title == "" {
		return
	}
	if level <= b.bibliography {
		b.closeBibliography()
	}
	if b.bibliography == 0 && isBibliographyHeading(title) {
		b.bibliography, b.bibliographyStart = level, len(b.source.Blocks)
	}
	if b.source.Title == "" && b.text.Len() == 0 {
		b.source.Title = title
	}
	b.line(title)
	b.section, b.joinable = text.Line(title, maxHeadingRunes), false
}

// paragraph adds prose, as several blocks if it is long.
func (b *builder) paragraph(f *flow, place evidence.Place) {
	prose := f.String()
	if prose == "" {
		return
	}
	offset := b.line(prose)
	for _, span := range splitProse(prose) {
		place.Line, place.EndLine = f.lineAt(span.Start), f.lineAt(span.End-1)
		b.block(offset+span.Start, offset+span.End, evidence.Prose, place)
	}
	b.joinable = strings.HasSuffix(prose, ":")
}

// item adds a list item. Tiny ones say little alone, so neighbours share a block.
func (b *builder) item(f *flow, place evidence.Place) {
	if len(f.text) == 0 {
		return
	}
	tiny := len(f.text) < tinyItem
	if b.joinable && tiny {
		last := &b.source.Blocks[len(b.source.Blocks)-1]
		if last.End-last.Start+len(f.text) < sharedBlock && last.Place.Page == place.Page && last.Place.Slide == place.Slide {
			last.End, last.Item = b.line(f.String())+len(f.text), true
			if end := f.lineAt(len(f.text)); end != last.Place.Line {
				last.Place.EndLine = end
			}
			return
		}
	}
	first := len(b.source.Blocks)
	b.paragraph(f, place)
	for i := first; i < len(b.source.Blocks); i++ {
		b.source.Blocks[i].Item = true
	}
	b.joinable = b.joinable || tiny
}

// code adds lines as they are, in blocks that end at a blank line where they can.
// place.Line, if it is known, is that of the first line.
func (b *builder) code(listing string, place evidence.Place) {
	number, start, end, blanks := place.Line-1, -1, 0, 0
	numbered, started := place.Line > 0, false
	flush := func() {
		if start >= 0 {
			b.block(start, end, evidence.Code, place)
		}
		start = -1
	}
	for line := range strings.Lines(listing) {
		number++
		if line = strings.TrimRight(text.Clean(line), " \t\n"); strings.TrimSpace(line) == "" {
			blanks++
			continue
		}
		if size := end - start; size+len(line) > 2*blockSize || blanks > 0 && size > blockSize/2 && line[0] != ' ' && line[0] != '\t' || blanks > 0 && size > blockSize {
			flush()
		}
		for ; blanks > 0 && started; blanks-- {
			b.line("")
		}
		blanks, started = 0, true
		offset := b.line(line)
		for i, span := range cutLong(line, text.Span{End: len(line)}) {
			if i > 0 {
				flush()
			}
			if end = offset + span.End; start < 0 {
				start = offset + span.Start
				if numbered {
					place.Line = number
				}
			}
			if numbered {
				place.EndLine = number
			}
		}
	}
	flush()
}

// row adds one table row, as "Column: value; Column: value". A row is a block
// of its own, so that a figure cannot be credited to its neighbour.
func (b *builder) row(names, cells []string, place evidence.Place) {
	var joined strings.Builder
	for i, cell := range cells {
		if cell = oneLine(cell); cell == "" {
			continue
		}
		if joined.Len() > 0 {
			joined.WriteString("; ")
		}
		if i < len(names) && names[i] != "" {
			joined.WriteString(names[i])
			joined.WriteString(": ")
		}
		b.reserve(joined.Len() + len(cell))
		joined.WriteString(cell)
	}
	if joined.Len() == 0 {
		return
	}
	row := joined.String()
	offset := b.line(row)
	for _, span := range cutLong(row, text.Span{End: len(row)}) {
		b.block(offset+span.Start, offset+span.End, evidence.Table, place)
	}
}

func (b *builder) finish() *evidence.Source {
	b.closeBibliography()
	source := b.source
	source.Text = b.text.String()
	source.Hash = evidence.HashOf(source.Text)
	source.Title = cmp.Or(text.Line(source.Title, maxTitleRunes), text.Line(fileName(source.URL), maxTitleRunes))
	source.Venue = text.Line(source.Venue, maxTitleRunes)
	source.Authors = distinctLines(source.Authors)
	return &source
}

func distinctLines(values []string) []string {
	var lines []string
	for _, value := range values[:min(len(values), 100)] {
		if value = text.Line(value, maxHeadingRunes); value != "" && !slices.Contains(lines, value) {
			lines = append(lines, value)
		}
	}
	return lines
}

// splitProse cuts a paragraph at sentence ends into parts of about equal size.
func splitProse(prose string) []text.Span {
	total := weight(prose)
	if total <= blockSize+blockSize/7 {
		return []text.Span{{End: len(prose)}}
	}
	target := total / ((total + blockSize - 1) / blockSize)
	var spans []text.Span
	size := 0
	for _, sentence := range text.Sentences(prose) {
		for _, part := range cutLong(prose, sentence) {
			next := weight(prose[part.Start:part.End])
			if len(spans) == 0 || size+next/2 > target {
				spans, size = append(spans, part), 0
			}
			spans[len(spans)-1].End = part.End
			size += next + 1
		}
	}
	return spans
}

// weight is the length of s in Latin letters. A Chinese character says as much as three.
func weight(s string) int {
	size := len(s)
	for i := range len(s) {
		if s[i]&0xe0 == 0xc0 { // the first of a two-byte letter, such as Cyrillic or Arabic
			size--
		}
	}
	return size
}

// cutLong cuts a span that is too long for any passage, at spaces if it has them.
func cutLong(s string, span text.Span) []text.Span {
	var spans []text.Span
	for span.End-span.Start > longestRun {
		end := span.Start + longestRun/2
		for !utf8.RuneStart(s[end]) {
			end--
		}
		next := end
		if space := strings.LastIndexByte(s[span.Start:end], ' '); space > longestRun/4 {
			end, next = span.Start+space, span.Start+space+1
		}
		spans = append(spans, text.Span{Start: span.Start, End: end})
		span.Start = next
	}
	return append(spans, span)
}
