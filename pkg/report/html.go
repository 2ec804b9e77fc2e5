package report

import (
	_ "embed"
	"fmt"
	"html"
	"strings"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

//go:embed page.css
var pageStyle string

// page writes a brief as HTML. The page has no script: a sentence shows its
// quotations while it has the focus, which a tap, a click and the Tab key give.
type page struct {
	strings.Builder
	notes footnotes
}

// printf escapes its string arguments.
func (p *page) printf(format string, args ...any) {
	for i, arg := range args {
		if words, ok := arg.(string); ok {
			args[i] = html.EscapeString(words)
		}
	}
	fmt.Fprintf(p, format, args...)
}

// HTML returns the brief as one page that loads nothing.
func (b Brief) HTML() []byte {
	l := b.layout()
	p := &page{notes: footnotes{clean: b.Clean}}
	p.printf(`<!doctype html>
<html><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>%s</title>
<style>
`, l.front.Topic)
	p.WriteString(pageStyle + "</style></head>\n<body>\n")
	if b.Clean {
		p.WriteString(`<main class="clean">`)
	} else {
		p.WriteString("<main>")
	}
	p.printf("<header><p class=\"about\">%s</p>\n<h1 dir=\"auto\">%s</h1>\n", l.about(), l.front.Topic)
	p.verdicts(l.front.Verdicts)
	p.WriteString("<p class=\"small hint\">Select a sentence, or press Tab, to see its quotation.</p>\n")
	for _, notice := range l.notices {
		p.printf("<p class=\"notice\">%s</p>\n", notice)
	}
	p.WriteString("</header>\n")
	p.blocks(l.body)
	if len(l.unverified) > 0 {
		p.printf("<h2>%s</h2>\n<p class=\"small\">%s</p>\n<ul>\n", unverifiedHeading, unverifiedNote)
		for _, claim := range l.unverified {
			p.printf("<li dir=\"auto\">%s</li>\n", unverifiedLine(claim))
		}
		p.WriteString("</ul>\n")
	}
	p.sources()
	if len(l.traces) > 0 {
		p.printf("<h2>%s</h2>\n<ul class=\"small\">\n", tracesHeading)
		for _, line := range l.traces {
			p.printf("<li>%s</li>\n", line)
		}
		p.WriteString("</ul>\n")
	}
	p.WriteString("</main>\n</body></html>\n")
	return []byte(p.String())
}

// about is the line above the title.
func (l layout) about() string {
	line := "Research brief · " + l.front.Date
	if l.front.Model != "" {
		line += " · " + text.Line(l.front.Model, 0)
	}
	if l.front.Cost != "" {
		line += " · cost " + text.Line(l.front.Cost, 0)
	}
	return line
}

func (p *page) verdicts(counts map[Verdict]int) {
	if len(counts) == 0 {
		return
	}
	var key page
	p.WriteString(`<div class="bar" aria-hidden="true">`)
	for _, verdict := range Verdicts {
		if name, count := string(verdict), counts[verdict]; count > 0 {
			p.printf(`<span class="%s" style="flex-grow:%d"></span>`, name, count)
			key.printf("<li class=\"%s\"><b>%d %s</b>: %s</li>\n", name, count, name, meanings[verdict])
		}
	}
	p.WriteString("</div>\n<ul class=\"key\" aria-label=\"Verdicts\">\n" + key.String() + "</ul>\n")
}

func (p *page) blocks(blocks []block) {
	var open []string
	closeLists := func(depth int) {
		for len(open) > depth {
			p.WriteString("</li></" + open[len(open)-1] + ">\n")
			open = open[:len(open)-1]
		}
	}
	for _, b := range blocks {
		if b.kind != itemBlock {
			closeLists(0)
		}
		switch b.kind {
		case headingBlock:
			p.element(fmt.Sprintf("h%d", b.level), b.sentences)
		case quoteBlock:
			p.element("blockquote", b.sentences)
		case codeBlock:
			p.element("pre", b.sentences)
		case itemBlock:
			list, depth := "ul", min(b.level, len(open))
			if b.ordered {
				list = "ol"
			}
			if closeLists(depth + 1); depth < len(open) && open[depth] == list {
				p.WriteString("</li>\n")
			} else {
				closeLists(depth)
				open = append(open, list)
				p.WriteString("<" + list + " dir=\"auto\">\n")
			}
			p.WriteString("<li>")
			p.sentences(b.sentences)
		case tableBlock:
			p.table(b.rows)
		default:
			p.element("p", b.sentences)
		}
	}
	closeLists(0)
}

func (p *page) table(rows [][]cell) {
	p.WriteString("<div class=\"wide\"><table>\n")
	tag := "th"
	for _, row := range rows {
		p.WriteString("<tr>")
		for _, c := range row {
			p.element(tag, c)
		}
		p.WriteString("</tr>\n")
		tag = "td"
	}
	p.WriteString("</table></div>\n")
}

func (p *page) element(tag string, sentences []sentence) {
	p.WriteString("<" + tag + ` dir="auto">`)
	p.sentences(sentences)
	p.WriteString("</" + tag + ">\n")
}

var styleTags = map[style]string{emphasisStyle: "em", strongStyle: "strong", codeStyle: "code"}

func (p *page) sentences(sentences []sentence) {
	for i, s := range sentences {
		if i > 0 {
			p.WriteString(" ")
		}
		numbers := p.notes.add(s.claim)
		if len(numbers) > 0 {
			class := "claim"
			if !p.notes.clean {
				class += " " + string(s.claim.Verdict)
			}
			p.printf(`<span class="%s" tabindex="0"><span class="words">`, class)
		}
		for _, part := range s.shown() {
			if tag := styleTags[part.style]; tag != "" {
				p.printf("<%s>%s</%s>", tag, part.text, tag)
			} else {
				p.printf("%s", part.text)
			}
		}
		if len(numbers) > 0 {
			p.WriteString("</span>")
			p.evidence(s.claim, numbers)
			p.WriteString("</span>")
		}
		for _, flag := range flagsOf(s, p.notes.clean) {
			p.printf(` <i class="flag">%s</i>`, flag)
		}
	}
}

func (p *page) evidence(claim *Claim, numbers []int) {
	p.WriteString("<sup>")
	for i, number := range numbers {
		if i > 0 {
			p.WriteString(",")
		}
		p.printf(`<a href="#note-%d" tabindex="-1">%d</a>`, number, number)
	}
	p.WriteString(`</sup><span class="evidence" role="note"><span class="close" tabindex="-1" aria-hidden="true">Close</span>`)
	if p.notes.clean {
		p.WriteString("<b>Source</b>")
	} else {
		p.printf("<b>%s</b>", remarkOn(claim))
	}
	for _, number := range numbers {
		note := p.notes.list[number-1]
		before, after := note.context()
		p.WriteString(`<span class="context" dir="auto">`)
		if note.remark == agreesNote || note.remark == disagreesNote {
			p.printf("<b>%s</b> ", note.remark)
		}
		p.printf(`%s<mark>%s</mark>%s</span><span class="small">`, before, note.quote(), after)
		p.title(note.Passage.Source, note.webLink())
		p.printf("%s</span>", note.details())
	}
	p.WriteString("</span>")
}

func (p *page) title(source *evidence.Source, link string) {
	if link == "" {
		p.printf("<cite>%s</cite>", titleOf(source))
		return
	}
	p.printf(`<a href="%s" rel="noopener noreferrer"><bdi>%s</bdi></a>`, link, titleOf(source))
}

func (p *page) sources() {
	if len(p.notes.list) == 0 {
		return
	}
	p.printf("<h2>%s</h2>\n<ul class=\"notes sources\">\n", sourcesHeading)
	for _, source := range p.notes.sources() {
		p.WriteString("<li>")
		p.title(source, webLink(source))
		p.printf("%s</li>\n", sourceDetails(source))
	}
	p.WriteString("</ul>\n<h3>Quotations</h3>\n<ol class=\"notes\">\n")
	for i, note := range p.notes.list {
		p.printf(`<li id="note-%d">“<bdi>%s</bdi>” — `, i+1, note.quote())
		p.title(note.Passage.Source, note.webLink())
		p.printf("%s <i>%s</i></li>\n", note.details(), note.remark)
	}
	p.WriteString("</ol>\n")
}

// webLink is empty for a file: its path means nothing where an export is read.
func webLink(source *evidence.Source) string {
	if source.Origin != evidence.Web {
		return ""
	}
	return sourceLink(source, "")
}

func (q Quotation) webLink() string {
	if webLink(q.Passage.Source) == "" {
		return ""
	}
	return q.link("")
}
