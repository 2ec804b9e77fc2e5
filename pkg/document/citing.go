package document

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"opco/pkg/evidence"
)

// Markdown returns a report as Markdown, with its links and footnotes where
// they stand. Read drops those, and they are what a report's check starts from.
func Markdown(ctx context.Context, in Input) (markdown string, err error) {
	if len(in.Data) > MaxBytes {
		return "", errTooManyBytes()
	}
	defer recoverInto(&err)
	if isOffice(in.Data) {
		if a, err := openArchive(in.Data); err == nil && strings.HasPrefix(a.main, "word/") {
			return wordMarkdown(a)
		}
	}
	if isOffice(in.Data) || isPDF(in.Data) {
		return textMarkdown(ctx, in)
	}
	if len(bytes.TrimSpace(in.Data)) == 0 {
		return "", nil
	}
	content, err := Decode(in)
	if err != nil || formatOf(in, content) != htmlFormat {
		return content, err
	}
	return pageMarkdown(content)
}

var raisedNumber = lazyRegexp(`([\pP%]|\pL{4})\^(\d{1,3}(?:,\d{1,3})*)`)

// textMarkdown is for the formats whose links are lost, and whose printed references are all there is.
func textMarkdown(ctx context.Context, in Input) (string, error) {
	// The builder is left unfinished, since finishing drops the list of references.
	b := &builder{source: evidence.Source{Origin: in.Origin, URL: in.URL}}
	if err := readFormat(ctx, b, in); err != nil {
		return "", err
	}
	var out strings.Builder
	all, done := b.text.String(), 0
	for _, block := range b.source.Blocks {
		// What lies between the blocks is headings.
		for heading := range strings.Lines(strings.TrimSpace(all[done:block.Start])) {
			out.WriteString("\n\n## " + heading + "\n")
		}
		out.WriteString("\n\n" + strings.ReplaceAll(all[block.Start:block.End], "\n", "\n\n"))
		done = block.End
	}
	return raisedNumber().ReplaceAllString(out.String(), "$1<sup>$2</sup>"), nil
}

func pageMarkdown(content string) (string, error) {
	root, err := parseHTML(content, 0)
	if err != nil {
		return "", err
	}
	furniture := []string{"nav", "aside", "form", "button", "svg", "template", "img"}
	if main := find(root, "main"); main != nil {
		root = main
	} else if articles := slices.Collect(findAll(root, "article")); len(articles) == 1 {
		root = articles[0]
	} else {
		furniture = append(furniture, "header", "footer")
	}
	convert := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithHeaderPromotion(true), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	))
	for _, name := range furniture {
		convert.Register.TagType(name, converter.TagTypeRemove, converter.PriorityEarly)
	}
	// A raised number is a citation, and would otherwise run into the word before it.
	convert.Register.RendererFor("sup", converter.TagTypeInline, func(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
		if find(n, "a") != nil || n.Parent.Data == "a" {
			return converter.RenderTryNext
		}
		_, _ = w.WriteString("<sup>" + html.EscapeString(textOf(n)) + "</sup>") // a buffer
		return converter.RenderSuccess
	}, converter.PriorityEarly)
	markdown, err := convert.ConvertNode(root)
	if err != nil {
		return "", damaged("page", err)
	}
	return string(markdown), nil
}
