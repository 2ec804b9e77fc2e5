package report

import (
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	mdast "github.com/yuin/goldmark/extension/ast"
)

// readBlocks flattens the children of parent. Their paragraphs become blocks of the given kind.
func (r *reader) readBlocks(parent ast.Node, kind blockKind, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if r.skipped[node] {
			continue
		}
		switch node := node.(type) {
		case *ast.Heading:
			r.readHeading(node)
		case *ast.Paragraph, *ast.TextBlock:
			b := block{kind: kind}
			if list, ok := parent.Parent().(*ast.List); ok && kind == itemBlock {
				b.level, b.ordered = depth-1, list.IsOrdered()
			}
			r.addProse(b, r.flatten(node))
		case *ast.List:
			for item := node.FirstChild(); item != nil; item = item.NextSibling() {
				r.readBlocks(item, itemBlock, depth+1)
			}
		case *ast.Blockquote:
			r.readBlocks(node, quoteBlock, depth)
		case *ast.FencedCodeBlock:
			r.readCode(node, string(node.Language(r.source)))
		case *ast.CodeBlock:
			r.readCode(node, "")
		case *ast.HTMLBlock:
			r.readHTML(node)
		case *mdast.Table:
			r.readTable(node)
		}
	}
}

func (r *reader) add(b block) {
	r.report.blocks = append(r.report.blocks, b)
}

var headingNumber = pattern(`^(?:\d{1,2}(?:\.\d{1,2})*[.)]|\d\.\d|[IVX]{1,4}\.) +`)

func (r *reader) readHeading(node *ast.Heading) {
	line := r.flatten(node).whole()
	if len(line.spans) == 0 {
		return
	}
	line = line.dropPrefix(len(headingNumber().FindString(line.text())))
	if r.report.Own {
		if r.part = partOf(line.text()); r.part >= changesPart {
			return
		}
	}
	// The title is the topic, or is replaced by it.
	isTitle := node.Level == 1 && len(r.report.blocks) == 0 && partOf(line.text()) == otherPart && len(line.citations) == 0
	if isTitle || strings.HasPrefix(strings.ToLower(line.text()), "research brief") {
		if r.report.Own || r.report.Front.Topic == "" {
			r.report.Front.Topic = strings.TrimPrefix(line.text(), titlePrefix)
		}
		return
	}
	r.add(block{kind: headingBlock, level: node.Level, sentences: []sentence{line}})
}

func (r *reader) addProse(b block, line flatText) {
	if r.report.Own && (r.part != unverifiedPart || !line.cites()) && r.takeGenerated(b.kind, line.whole()) {
		return
	}
	b.sentences = line.sentences(r.report.Own)
	if len(b.sentences) == 0 {
		return
	}
	if len(b.sentences) == 1 && b.sentences[0].onlyCites() {
		r.citeAbove(append(b.sentences[0].citations, b.sentences[0].asides...))
		return
	}
	// What a person adds among the generated sections is not one of their open questions.
	if r.part >= changesPart && r.part != unverifiedPart {
		r.add(fixed(headingBlock, 2, neutralHeading))
	}
	r.add(b)
}

// citeAbove gives the citations on a line of their own to the block before it.
func (r *reader) citeAbove(citations []Citation) {
	if len(r.report.blocks) == 0 {
		return
	}
	for _, group := range r.report.blocks[len(r.report.blocks)-1].groups() {
		for i := range group {
			if len(group[i].citations) == 0 || i == len(group)-1 {
				group[i].cite(citations...)
			}
		}
	}
}

func (r *reader) readCode(node ast.Node, language string) {
	code := strings.Trim(string(node.Lines().Value(r.source)), "\n")
	if strings.TrimSpace(code) == "" || r.part == tracesPart {
		return
	}
	if _, indented := node.(*ast.CodeBlock); indented && (draftLabel().MatchString(code) || strings.Contains(code, "[^") || strings.Contains(code, "](http")) {
		r.readLines(code)
		return
	}
	s := sentence{}
	if r.labelled {
		code = draftLabel().ReplaceAllStringFunc(code, func(marker string) string {
			s.cite(labelsIn(marker, marker[1:len(marker)-1])...)
			return ""
		})
	}
	if s.spans = []span{{strings.TrimRight(code, " \n"), codeStyle}}; s.spans[0].text != "" {
		r.add(block{kind: codeBlock, language: language, sentences: []sentence{s}})
	}
}

var (
	hiddenHTML = pattern(`(?is)<!--.*?(?:-->|$)|<(?:script|style)\b.*?(?:</(?:script|style)>|$)`)
	htmlAnchor = pattern(`(?is)<a\s[^<>]*href=["']([^"'<>]+)["'][^<>]*>(.*?)</a>`)
	htmlBreak  = pattern(`(?i)</?(?:p|div|li|tr|h\d|br|summary|blockquote)\b[^<>]*>`)
	htmlTag    = pattern(`</?[A-Za-z][^<>]*>`)
)

// readHTML keeps the words that a block of HTML would show.
func (r *reader) readHTML(node *ast.HTMLBlock) {
	markup := string(node.Lines().Value(r.source))
	if node.HasClosure() {
		markup += string(node.ClosureLine.Value(r.source))
	}
	markup = hiddenHTML().ReplaceAllString(markup, "")
	markup = htmlBreak().ReplaceAllString(strings.ReplaceAll(markup, "\n", " "), "\n")
	for line := range strings.Lines(markup) {
		f := flattener{reader: r}
		at := 0
		for _, anchor := range htmlAnchor().FindAllStringSubmatchIndex(line, -1) {
			f.raw.WriteString(htmlTag().ReplaceAllString(line[at:anchor[0]], ""))
			f.link(html.UnescapeString(line[anchor[2]:anchor[3]]), func() {
				f.raw.WriteString(htmlTag().ReplaceAllString(line[anchor[4]:anchor[5]], ""))
			})
			at = anchor[1]
		}
		f.raw.WriteString(htmlTag().ReplaceAllString(line[at:], ""))
		r.addProse(block{}, f.finish())
	}
}

// readLines takes prose that was indented by mistake.
func (r *reader) readLines(lines string) {
	for line := range strings.Lines(lines) {
		f := flattener{reader: r}
		words, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		f.raw.WriteString(words)
		b := block{}
		if isItem {
			b.kind = itemBlock
		}
		r.addProse(b, f.finish())
	}
}

var sourceColumn = pattern(`(?i)^(?:sources?|references?|refs?\.?|citations?|links?|source\(s\))$`)

func (r *reader) readTable(node *mdast.Table) {
	var rows [][]cell
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []cell
		for column := row.FirstChild(); column != nil; column = column.NextSibling() {
			f := flattener{reader: r}
			f.citesOnly = len(rows) > 0 && len(cells) < len(rows[0]) && sourceColumn().MatchString(plainText(rows[0][len(cells)]))
			f.walk(column)
			cells = append(cells, f.finish().sentences(r.report.Own))
		}
		rows = append(rows, cells)
	}
	r.add(block{kind: tableBlock, rows: rows})
}
