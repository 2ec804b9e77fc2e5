package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// wordDraft writes one part of a Word file as Markdown.
type wordDraft struct {
	strings.Builder
	styles map[string]wordStyle
	links  map[string]string
}

func wordMarkdown(a *archive) (string, error) {
	related, err := a.relations(a.main)
	if err != nil {
		return "", err
	}
	styles, err := a.tree(related.ofType("styles"))
	if err != nil {
		return "", err
	}
	w := &wordDraft{styles: map[string]wordStyle{}}
	for style := range findAll(styles, "style") {
		w.styles[attribute(style, "styleId")] = wordStyleOf(attribute(child(style, "name"), "val"), child(style, "pPr"))
	}
	for _, kind := range []string{"body", "footnote", "endnote"} {
		part := related.ofType(kind + "s")
		if kind == "body" {
			part = a.main
		}
		tree, err := a.tree(part)
		if err != nil {
			return "", err
		}
		links, err := a.relations(part)
		if err != nil {
			return "", err
		}
		w.links = map[string]string{}
		for _, link := range links {
			w.links[link.id] = link.target
		}
		for n := range findAll(tree, kind) {
			if kind == "body" {
				w.blocks(n)
			} else {
				fmt.Fprintf(w, "\n[^%s%s]: %s\n", kind, attribute(n, "id"), w.line(n))
			}
		}
	}
	return w.String(), nil
}

func (w *wordDraft) blocks(parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch n.Data {
		case "p":
			id := attribute(child(n, "pPr", "pStyle"), "val")
			style, own := w.styles[id], wordStyleOf(id, child(n, "pPr"))
			switch level := cmp.Or(own.level, style.level); {
			case strings.HasPrefix(strings.ToLower(id), "toc"):
				continue
			case style.title || level > 0:
				w.WriteString(strings.Repeat("#", min(level+1, 6)) + " ")
			case style.listed || own.listed:
				w.WriteString("- ")
			}
			w.WriteString(w.line(n) + "\n\n")
		case "tbl":
			for i, row := range slices.Collect(findAll(n, "tr")) {
				cells := slices.Collect(findAll(row, "tc"))
				for _, cell := range cells {
					w.WriteString("| " + strings.ReplaceAll(w.line(cell), "|", `\|`) + " ")
				}
				if w.WriteString("|\n"); i == 0 {
					w.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
				}
			}
			w.WriteString("\n")
		case "del", "moveFrom", "Fallback":
		default:
			w.blocks(n)
		}
	}
}

func (w *wordDraft) line(parent *html.Node) string {
	var said strings.Builder
	w.runs(&said, parent)
	return oneLine(said.String())
}

func (w *wordDraft) runs(said *strings.Builder, parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch n.Data {
		case "t":
			if attribute(child(parent, "rPr", "vertAlign"), "val") == "superscript" {
				said.WriteString("<sup>" + textOf(n) + "</sup>")
			} else if attribute(child(parent, "rPr", "rStyle"), "val") != "FootnoteReference" {
				said.WriteString(textOf(n))
			}
		case "tab", "br", "cr":
			said.WriteString(" ")
		case "noBreakHyphen":
			said.WriteString("-")
		case "footnoteReference", "endnoteReference":
			said.WriteString("[^" + strings.TrimSuffix(n.Data, "Reference") + attribute(n, "id") + "]")
		case "hyperlink":
			target := w.links[attribute(n, "id")]
			if anchor := attribute(n, "anchor"); anchor != "" {
				target += "#" + anchor
			}
			said.WriteString("[")
			w.runs(said, n)
			said.WriteString("](<" + target + ">)")
		case "pPr", "tcPr", "del", "moveFrom", "Fallback":
		default:
			if w.runs(said, n); n.Data == "p" {
				said.WriteString(" ")
			}
		}
	}
}
