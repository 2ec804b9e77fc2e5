package cli

import (
	"io"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"opco/pkg/text"
)

var markdownParser = sync.OnceValue(func() parser.Parser { return goldmark.New(goldmark.WithExtensions(extension.Table)).Parser() })

// renderMarkdown lays out a checked reply for a terminal. Such a reply has
// only simple blocks, and no links but those of its sources.
func renderMarkdown(out io.Writer, markdown string) string {
	r := &markdownRenderer{out: out, source: []byte(markdown)}
	return r.blocks(markdownParser().Parse(gmtext.NewReader(r.source)), "", "")
}

type markdownRenderer struct {
	out    io.Writer
	source []byte
	// addresses are those of the links in the block at hand.
	addresses []string
}

// blocks renders a node's children. The first line starts with lead, and the rest with indent.
func (r *markdownRenderer) blocks(parent ast.Node, lead, indent string) string {
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node, lead = node.NextSibling(), indent {
		if node != parent.FirstChild() {
			out.WriteString("\n")
			if node.HasBlankPreviousLines() || node.Kind() == tables.KindTable {
				out.WriteString("\n")
			}
		}
		out.WriteString(r.block(node, lead, indent))
	}
	return out.String()
}

func (r *markdownRenderer) block(node ast.Node, lead, indent string) string {
	var lines []string
	switch node := node.(type) {
	case *ast.Heading:
		return wrapIndented(r.out, r.inline(node, bold), lead)
	case *ast.Blockquote:
		return r.blocks(node, lead+"│ ", indent+"│ ")
	case *tables.Table:
		return r.table(node)
	case *ast.List:
		for item := node.FirstChild(); item != nil; item = item.NextSibling() {
			marker := "• "
			if node.IsOrdered() {
				marker = strconv.Itoa(node.Start+len(lines)) + ". "
			}
			lines = append(lines, r.blocks(item, indent+marker, indent+strings.Repeat(" ", ansi.StringWidth(marker))))
		}
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		for line := range strings.Lines(string(node.Lines().Value(r.source))) {
			lines = append(lines, indent+"    "+strings.ReplaceAll(text.Clean(strings.TrimRight(line, "\n")), "\t", "    "))
		}
	default:
		r.addresses = nil
		lines = []string{wrapIndented(r.out, r.inline(node, ""), lead)}
		// An address stays on one line, so that the terminal can open it.
		for _, address := range r.addresses {
			lines = append(lines, indent+paint(r.out, dim, address))
		}
	}
	return strings.Join(lines, "\n")
}

var entities = strings.NewReplacer("&lt;", "<", "&amp;", "&")

func (r *markdownRenderer) inline(parent ast.Node, how style) string {
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			words := string(node.Value(r.source))
			if !node.IsRaw() {
				words = entities.Replace(string(util.UnescapePunctuations([]byte(words))))
			}
			if node.SoftLineBreak() || node.HardLineBreak() {
				words += " "
			}
			if how == "" {
				out.WriteString(text.Clean(words))
			} else {
				out.WriteString(paint(r.out, how, words))
			}
		case *ast.Emphasis:
			out.WriteString(r.inline(node, r.emphasis(node)))
		case *ast.CodeSpan:
			out.WriteString(r.inline(node, cyan))
		case *ast.Link:
			r.addresses = append(r.addresses, readableAddress(string(node.Destination)))
			out.WriteString(r.inline(node, how))
		default:
			out.WriteString(r.inline(node, how))
		}
	}
	return out.String()
}

// emphasis colours opco's own marks, which alone have brackets that are not escaped.
func (r *markdownRenderer) emphasis(node *ast.Emphasis) style {
	first, isText := node.FirstChild().(*ast.Text)
	switch {
	case isText && strings.HasPrefix(string(r.source[first.Segment.Start:]), "[not verified"):
		return red
	case isText && r.source[first.Segment.Start] == '[':
		return yellow
	case node.Level == 1:
		return italic
	}
	return bold
}

// readableAddress leaves out the quotation in a page's address, and the escapes in a file's.
func readableAddress(address string) string {
	address, _, _ = strings.Cut(string(util.UnescapePunctuations([]byte(address))), "#:~:")
	if path, err := url.PathUnescape(address); err == nil && !strings.Contains(address, "://") {
		address = path
	}
	return text.Line(address, 0)
}

// table aligns its columns if they fit, and otherwise gives each row as a list.
func (r *markdownRenderer) table(table *tables.Table) string {
	var rows [][]string
	widths := make([]int, len(table.Alignments))
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil && len(cells) < len(widths); cell = cell.NextSibling() {
			var how style
			if len(rows) == 0 {
				how = bold
			}
			words := r.inline(cell, how)
			widths[len(cells)] = max(widths[len(cells)], ansi.StringWidth(words)+2)
			cells = append(cells, words)
		}
		rows = append(rows, cells)
	}
	total := 0
	for _, width := range widths {
		total += width
	}
	var lines []string
	for i, cells := range rows {
		line := ""
		for j, cell := range cells {
			switch {
			case total <= lineWidth(r.out):
				line += cell + strings.Repeat(" ", widths[j]-ansi.StringWidth(cell))
			case i > 0 && j == 0:
				line = wrapIndented(r.out, cell, "• ")
			case i > 0:
				line += "\n" + wrapIndented(r.out, rows[0][j]+": "+cell, "    ")
			}
		}
		if line != "" {
			lines = append(lines, strings.TrimRight(line, " "))
		}
	}
	return strings.Join(lines, "\n")
}
