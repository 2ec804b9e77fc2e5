package document

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/net/html"

	"opco/pkg/evidence"
)

// readPPTX reads the slides that are shown, in their order, each with its charts and speaker's notes.
func readPPTX(ctx context.Context, b *builder, a *archive) error {
	presentation, err := a.tree(a.main)
	if err != nil {
		return err
	}
	related, err := a.relations(a.main)
	if err != nil {
		return err
	}
	targets := map[string]string{}
	for _, one := range related {
		targets[one.id] = one.target
	}
	number := 0
	for slide := range findAll(child(presentation, "presentation", "sldIdLst"), "sldId") {
		if number++; number > maxPDFPages {
			return tooLarge("more than %d slides", maxPDFPages)
		}
		for _, attr := range slide.Attr {
			if attr.Key == "id" && attr.Namespace != "" {
				if err := cmp.Or(ctx.Err(), readSlide(b, a, targets[attr.Val], evidence.Place{Slide: number})); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func readSlide(b *builder, a *archive, part string, place evidence.Place) error {
	slide, err := a.tree(part)
	if slide == nil {
		return cmp.Or(err, errMissingPart(part))
	}
	if shown := attribute(child(slide, "sld"), "show"); shown == "0" || shown == "false" {
		return nil
	}
	b.closeBibliography()
	b.section = ""
	title, blocks := "", len(b.source.Blocks)
	for shape := range findAll(slide, "sp") {
		if isSlideTitle(shape) {
			title = drawingText(shape)
			b.heading(title, 1)
		}
	}
	start := b.text.Len() - len(title)
	// A slide's title often is its finding, so one that says something is evidence too.
	if len(strings.Fields(title)) >= 5 {
		b.block(start, start+len(title), evidence.Prose, place)
	}
	readShapes(b, slide, place)
	if title != "" && len(b.source.Blocks) == blocks {
		b.block(start, start+len(title), evidence.Prose, place)
	}
	related, err := a.relations(part)
	if err != nil {
		return err
	}
	related.linkFrom(b)
	for _, one := range related {
		if one.kind != "chart" && one.kind != "notesSlide" && one.kind != "diagramData" {
			continue
		}
		tree, err := a.tree(one.target)
		if tree == nil {
			return cmp.Or(err, errMissingPart(one.target))
		}
		b.joinable = false
		readShapes(b, tree, place)
	}
	return nil
}

func placeholderOf(shape *html.Node) string {
	return attribute(child(shape, "nvSpPr", "nvPr", "ph"), "type")
}

func isSlideTitle(shape *html.Node) bool {
	return placeholderOf(shape) == "title" || placeholderOf(shape) == "ctrTitle"
}

func readShapes(b *builder, parent *html.Node, place evidence.Place) {
	for n := range parent.ChildNodes() {
		switch n.Data {
		case "sp":
			hidden := attribute(child(n, "nvSpPr", "cNvPr"), "hidden") == "1"
			if kind := placeholderOf(n); !hidden && !isSlideTitle(n) && kind != "sldNum" && kind != "ftr" && kind != "hdr" && kind != "dt" {
				readShapes(b, n, place)
			}
		case "p":
			b.item(flowOf(drawingText(n), 0), place)
		case "tbl":
			slideTable(n, place).writeTo(b)
		case "ser":
			readSeries(b, n, place)
		case "Fallback":
		default:
			readShapes(b, n, place)
		}
	}
}

func drawingText(parent *html.Node) string {
	var said strings.Builder
	for n := range parent.Descendants() {
		switch {
		case n.Type != html.ElementNode:
		case n.Data == "t":
			said.WriteString(runText(n))
		case n.Data == "br" || n.Data == "p":
			said.WriteString(" ")
		}
	}
	return oneLine(said.String())
}

func slideTable(table *html.Node, place evidence.Place) grid {
	var g grid
	if attribute(child(table, "tblPr"), "firstRow") == "1" {
		g.headerRows = 1
	}
	var above []string
	for tr := range findAll(table, "tr") {
		var cells []string
		for tc := range findAll(tr, "tc") {
			switch at := len(cells); {
			case attribute(tc, "vMerge") == "1" && at < len(above):
				cells = append(cells, above[at])
			case attribute(tc, "hMerge") == "1" && at > 0:
				cells = append(cells, cells[at-1])
			default:
				cells = append(cells, drawingText(tc))
			}
		}
		g.rows, above = append(g.rows, gridRow{cells, place}), cells
	}
	return g
}

// readSeries reads the values that a chart keeps of one of its series, as a row.
func readSeries(b *builder, series *html.Node, place evidence.Place) {
	categories := map[string]string{}
	for point := range findAll(child(series, "cat"), "pt") {
		categories[attribute(point, "idx")] = oneLine(categories[attribute(point, "idx")] + " " + textOf(point))
	}
	names, cells := []string{"Series"}, []string{textOf(find(child(series, "tx"), "v"))}
	for point := range findAll(child(series, "val"), "pt") {
		if value, ok := storedNumber(oneLine(textOf(point))); ok {
			names, cells = append(names, categories[attribute(point, "idx")]), append(cells, value.String())
		}
	}
	if len(cells) > 1 {
		b.row(names, cells, place)
	}
}
