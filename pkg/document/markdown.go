package document

import (
	"cmp"
	"sort"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	marktext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"gopkg.in/yaml.v3"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

const (
	maxMarkdownElements = 1_000_000
	// maxInlineMarks bounds the brackets and emphasis marks of one paragraph, as pairing them takes quadratic time.
	maxInlineMarks = 10_000
)

var markdownParser = sync.OnceValue(func() parser.Parser {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Footnote, extension.Strikethrough)).Parser()
})

// checkMarkdown refuses what would take the parser too much time or memory.
func checkMarkdown(content string) error {
	if len(content) > maxMarkupBytes {
		return tooLarge("more than %d MB of Markdown", maxMarkupBytes>>20)
	}
	elements, marks, columns, fence := 0, 0, 0, ""
	for line := range strings.Lines(content) {
		body := strings.TrimLeft(line, " \t>*+-.0123456789")
		prefix := line[:len(line)-len(body)]
		switch {
		case fence != "":
			if strings.HasPrefix(body, fence) {
				fence = ""
			}
			continue
		case prefix == "" && strings.HasPrefix(body, "```") && !strings.Contains(body[3:], "`"):
			fence = "```"
		case strings.TrimSpace(line) == "":
			marks, columns = 0, 0
		case strings.HasPrefix(body, "|") || strings.TrimSpace(prefix) != "" && strings.HasSuffix(prefix, " "):
			marks = 0
		}
		if strings.Count(prefix, ">")+strings.Count(prefix, " ")/2 > maxNesting {
			return errTooDeep()
		}
		found := strings.Count(line, "[") + strings.Count(line, "*") + strings.Count(line, "_") + strings.Count(line, "<") + strings.Count(line, "`") + strings.Count(line, "~")
		marks, columns = marks+found, max(columns, strings.Count(line, "|")) // a short row is padded to its table's width
		if elements += 1 + found + columns; marks > maxInlineMarks || elements > maxMarkdownElements {
			return tooLarge("more than %d lines, cells and marks of Markdown, or %d marks in one paragraph", maxMarkdownElements, maxInlineMarks)
		}
	}
	return nil
}

type markdownReader struct {
	*builder
	data       []byte
	lineStarts []int
}

func readMarkdown(b *builder, content string) {
	content = readFrontMatter(b, text.Clean(content))
	m := markdownReader{builder: b, data: []byte(content), lineStarts: lineStarts(content)}
	m.children(markdownParser().Parse(marktext.NewReader(m.data)), false)
}

var frontMatter = lazyRegexp(`(?s)^---[ \t]*\n(.*?)\n---[ \t]*\n`)

// readFrontMatter takes the title, date and authors, and leaves blank lines in their place.
func readFrontMatter(b *builder, content string) string {
	if !strings.HasPrefix(content, "---") {
		return content
	}
	match := frontMatter().FindStringSubmatch(content[:min(len(content), 16<<10)])
	var fields struct {
		Title, Date, DOI string
		Author, Authors  yaml.Node
	}
	if match == nil || yaml.Unmarshal([]byte(match[1]), &fields) != nil {
		return content
	}
	b.describe(fields.Title, fields.Date, fields.DOI)
	for _, field := range []yaml.Node{fields.Author, fields.Authors} {
		var names []string
		if field.Decode(&names) != nil {
			names = []string{field.Value}
		}
		b.source.Authors = append(b.source.Authors, names...)
	}
	return strings.Repeat("\n", strings.Count(match[0], "\n")) + content[len(match[0]):]
}

func lineStarts(content string) []int {
	var starts []int
	offset := 0
	for line := range strings.Lines(content) {
		starts = append(starts, offset)
		offset += len(line)
	}
	return starts
}

func (m markdownReader) lineOf(offset int) int { return sort.SearchInts(m.lineStarts, offset+1) }

func (m markdownReader) children(parent ast.Node, inList bool) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			title, _, _ := strings.Cut(m.flow(node).String(), " {#")
			m.heading(title, node.Level)
		case *ast.Paragraph, *ast.TextBlock:
			if inList {
				m.item(m.flow(node), evidence.Place{})
			} else {
				m.paragraph(m.flow(node), evidence.Place{})
			}
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			if lines := node.Lines(); lines.Len() > 0 {
				m.code(string(lines.Value(m.data)), evidence.Place{Line: m.lineOf(lines.At(0).Start)})
			}
		case *ast.HTMLBlock:
			if lines := node.Lines(); lines.Len() > 0 {
				readHTMLFragment(m.builder, string(lines.Value(m.data)), m.lineOf(lines.At(0).Start))
			}
		case *tables.FootnoteList:
			m.closeBibliography()
			m.section = ""
			m.children(node, false)
		case *tables.Table:
			m.table(node)
		default:
			m.children(node, inList || node.Kind() == ast.KindList)
		}
	}
}

func (m markdownReader) table(table *tables.Table) {
	rows := grid{headerRows: 1}
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var next gridRow
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			f := m.flow(cell)
			next.cells = append(next.cells, strings.ReplaceAll(f.String(), `\|`, "|"))
			next.place.Line = cmp.Or(next.place.Line, f.lineAt(0))
		}
		rows.rows = append(rows.rows, next)
	}
	rows.writeTo(m.builder)
}

func (m markdownReader) flow(node ast.Node) *flow {
	f := &flow{}
	m.inline(f, node)
	return f
}

func (m markdownReader) inline(f *flow, parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			value := node.Segment.Value(m.data)
			if !node.IsRaw() {
				value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
			}
			f.write(string(value), m.lineOf(node.Segment.Start))
			if node.SoftLineBreak() || node.HardLineBreak() {
				f.write("\n", 0)
			}
		case *ast.AutoLink:
			f.write(string(node.Label(m.data)), 0)
			m.link(string(node.URL(m.data)))
		case *ast.Link:
			m.link(string(node.Destination))
			m.inline(f, node)
		case *ast.RawHTML:
			f.write(textOfTag(string(node.Segments.Value(m.data))), 0)
		case *ast.Image, *tables.Strikethrough: // struck text was taken back
		default:
			m.inline(f, node)
		}
	}
}

// textOfTag is what a tag inside a paragraph leaves. One that HTML does not know, as in List<T>, is text.
func textOfTag(tag string) string {
	tokens := html.NewTokenizer(strings.NewReader(tag))
	kind := tokens.Next()
	switch name := tokens.Token().DataAtom; {
	case name == atom.Br:
		return " "
	case name == atom.Sup && kind == html.StartTagToken:
		return "^"
	case name == 0 && kind == html.StartTagToken:
		return tag
	}
	return ""
}
