package report

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/bidi"

	"opco/pkg/evidence"
)

// wordFile writes a brief as WordprocessingML.
type wordFile struct {
	body, footnotes wordPart
	notes           footnotes
	// count numbers the footnotes. Word cannot refer to one twice.
	count int
	// lists says of each list whether it is numbered.
	lists []bool
}

// DOCX returns the brief as a Word file with real footnotes.
func (b Brief) DOCX() ([]byte, error) {
	l := b.layout()
	w := &wordFile{notes: footnotes{clean: b.Clean}}
	w.plain("Remark", l.about())
	w.plain("Title", l.front.Topic)
	var counts []string
	for _, verdict := range Verdicts {
		if count := l.front.Verdicts[verdict]; count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s: %s.", count, verdict, meanings[verdict]))
		}
	}
	for _, line := range append(counts, l.notices...) {
		w.plain("Remark", line)
	}
	w.blocks(l.body)
	if len(l.unverified) > 0 {
		w.plain("Heading1", unverifiedHeading)
		w.plain("Remark", unverifiedNote)
		var items []block
		for _, claim := range l.unverified {
			items = append(items, fixed(itemBlock, 0, unverifiedLine(claim)))
		}
		w.blocks(items)
	}
	for i, source := range w.notes.sources() {
		if i == 0 {
			w.plain("Heading1", sourcesHeading)
		}
		w.body.paragraph("Normal", "", func() {
			w.body.title(source, webLink(source))
			w.body.run("", sourceDetails(source))
		})
	}
	for i, line := range l.traces {
		if i == 0 {
			w.plain("Heading1", tracesHeading)
		}
		w.plain("Remark", line)
	}
	return w.pack(l.front.Topic)
}

func (w *wordFile) plain(style, words string) {
	w.paragraph(style, "", fixed(paragraphBlock, 0, words).sentences)
}

func (w *wordFile) blocks(blocks []block) {
	// open holds the number of the list at each depth.
	var open []int
	for _, b := range blocks {
		if b.kind != itemBlock {
			open = nil
		}
		switch b.kind {
		case headingBlock:
			w.paragraph(fmt.Sprintf("Heading%d", min(b.level-1, 3)), "", b.sentences)
		case quoteBlock, codeBlock:
			w.paragraph("Quote", "", b.sentences)
		case itemBlock:
			depth := min(b.level, len(open), listLevels-1)
			if depth == len(open) || w.lists[open[depth]-1] != b.ordered {
				w.lists = append(w.lists, b.ordered)
				open = append(open[:depth], len(w.lists))
			}
			open = open[:depth+1]
			w.paragraph("ListParagraph", fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, depth, open[depth]), b.sentences)
		case tableBlock:
			w.table(b.rows)
		default:
			w.paragraph("Normal", "", b.sentences)
		}
	}
}

func (w *wordFile) table(rows [][]cell) {
	const textWidth = 9026 // A4 less its margins, in twentieths of a point
	const rule = ` w:val="single" w:sz="4" w:space="0" w:color="BFBFBF"/>`
	w.body.WriteString(`<w:tbl><w:tblPr><w:tblW w:w="5000" w:type="pct"/><w:tblBorders><w:bottom` + rule + `<w:insideH` + rule + `</w:tblBorders></w:tblPr><w:tblGrid>`)
	w.body.WriteString(strings.Repeat(fmt.Sprintf(`<w:gridCol w:w="%d"/>`, textWidth/len(rows[0])), len(rows[0])) + "</w:tblGrid>")
	style := "HeaderCell"
	for _, row := range rows {
		w.body.WriteString("<w:tr>")
		for _, c := range row {
			w.body.WriteString("<w:tc>")
			w.paragraph(style, "", c)
			w.body.WriteString("</w:tc>")
		}
		w.body.WriteString("</w:tr>")
		style = "Cell"
	}
	w.body.WriteString("</w:tbl><w:p/>")
}

var runStyles = map[style]string{emphasisStyle: "Emphasis", strongStyle: "Strong", codeStyle: "Code"}

func (w *wordFile) paragraph(style, properties string, sentences []sentence) {
	if rightToLeft(plainText(sentences)) {
		properties += "<w:bidi/>"
	}
	w.body.paragraph(style, properties, func() {
		for i, s := range sentences {
			if i > 0 {
				w.body.run("", " ")
			}
			for _, part := range s.shown() {
				w.body.run(runStyles[part.style], part.text)
			}
			for j, number := range w.notes.add(s.claim) {
				if j > 0 {
					w.body.run("FootnoteReference", ",")
				}
				w.footnote(w.notes.list[number-1])
			}
			for _, flag := range flagsOf(s, w.notes.clean) {
				w.body.run("Emphasis", " ["+flag+"]")
			}
		}
	})
}

func rightToLeft(words string) bool {
	for _, r := range words {
		switch properties, _ := bidi.LookupRune(r); properties.Class() {
		case bidi.L:
			return false
		case bidi.R, bidi.AL:
			return true
		}
	}
	return false
}

func (w *wordFile) footnote(note footnote) {
	const reference = `<w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>`
	w.count++
	fmt.Fprintf(&w.body, reference+`<w:footnoteReference w:id="%d"/></w:r>`, w.count)
	part := &w.footnotes
	fmt.Fprintf(part, `<w:footnote w:id="%d">`, w.count)
	part.paragraph("FootnoteText", "", func() {
		part.WriteString(reference + "<w:footnoteRef/></w:r>")
		part.run("", " “"+note.quote()+"” — ")
		part.title(note.Passage.Source, note.webLink())
		part.run("", note.details())
		if note.remark != "" {
			part.run("Emphasis", " "+note.remark)
		}
	})
	part.WriteString("</w:footnote>")
}

// wordPart is the content of one XML part, with the links that it makes.
type wordPart struct {
	strings.Builder
	links []string
}

func (p *wordPart) paragraph(style, properties string, content func()) {
	p.WriteString(`<w:p><w:pPr><w:pStyle w:val="` + style + `"/>` + properties + "</w:pPr>")
	content()
	p.WriteString("</w:p>")
}

func (p *wordPart) run(style, words string) {
	p.WriteString("<w:r>")
	if style != "" {
		p.WriteString(`<w:rPr><w:rStyle w:val="` + style + `"/></w:rPr>`)
	}
	for i, line := range strings.Split(words, "\n") {
		if i > 0 {
			p.WriteString("<w:br/>")
		}
		p.WriteString(`<w:t xml:space="preserve">` + escapeXML(line) + "</w:t>")
	}
	p.WriteString("</w:r>")
}

func (p *wordPart) title(source *evidence.Source, link string) {
	if link == "" {
		p.run("Emphasis", titleOf(source))
		return
	}
	p.links = append(p.links, link)
	fmt.Fprintf(p, `<w:hyperlink r:id="link%d">`, len(p.links))
	p.run("Hyperlink", titleOf(source))
	p.WriteString("</w:hyperlink>")
}
