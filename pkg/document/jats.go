package document

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// readJATS reads a journal article in the XML of PubMed Central, by renaming its elements to HTML's.
func readJATS(b *builder, content string) error {
	root, err := parseXML(content, "JATS article")
	if err != nil {
		return err
	}
	article := find(root, "article")
	meta := child(article, "front", "article-meta")
	describeArticle(b, meta)
	b.source.Venue = textOf(find(child(article, "front"), "journal-title"))
	b.source.Retracted = attribute(article, "article-type") == "retracted-article"
	b.source.AbstractOnly = child(article, "body") == nil

	read := func(part *html.Node) {
		if part != nil {
			renameToHTML(part, 1)
			page := layOut(part, nil)
			page.writeTo(b, page.pieces)
		}
	}
	for abstract := range findAll(meta, "abstract") {
		if child(abstract, "title") == nil {
			b.heading("Abstract", 1)
		}
		read(abstract)
	}
	b.section = ""
	read(child(article, "body"))
	b.section = ""
	read(child(article, "floats-group"))
	read(child(article, "back", "app-group"))
	return nil
}

func describeArticle(b *builder, meta *html.Node) {
	b.describe(textOf(child(meta, "title-group", "article-title")), "", "")
	for id := range findAll(meta, "article-id") {
		if attribute(id, "pub-id-type") == "doi" {
			b.describe("", "", textOf(id))
		}
	}
	for date := range findAll(meta, "pub-date") {
		written := dateOf(strings.TrimRight(textOf(child(date, "year"))+"-"+textOf(child(date, "month"))+"-"+textOf(child(date, "day")), "-"))
		if kind := attribute(date, "pub-type"); len(written) > len(b.source.Date) && !strings.Contains(kind, "release") && !strings.Contains(kind, "nihms") {
			b.source.Date = written
		}
	}
	for person := range findAll(meta, "contrib") {
		if cmp.Or(attribute(person, "contrib-type"), "author") == "author" {
			name := textOf(find(person, "given-names")) + " " + textOf(find(person, "surname"))
			b.source.Authors = append(b.source.Authors, cmp.Or(oneLine(name), textOf(child(person, "collab"))))
		}
	}
}

func renameToHTML(parent *html.Node, level int) {
	for n := range parent.ChildNodes() {
		if n.Type != html.ElementNode {
			continue
		}
		name, below := "span", level
		switch n.Data {
		case "p", "sup", "table", "thead", "tbody", "tr", "th", "td":
			name = n.Data
		case "sec", "app":
			name, below = "div", min(level+1, 6)
		case "title":
			if name = "h" + strconv.Itoa(level); parent.Data == "figure" {
				name = "p"
			}
		case "caption":
			name = "figure"
		case "list-item", "def-item":
			name = "li"
		case "preformat", "code":
			name = "pre"
		case "break":
			name = "br"
		case "list", "def-list", "table-wrap", "table-wrap-foot", "fig", "boxed-text", "disp-quote", "fn", "def":
			name = "div"
		case "ext-link":
			name = "a"
		case "ref-list", "tex-math", "object-id", "label", "annotation":
			name = "template"
		case "xref":
			if kind := attribute(n, "ref-type"); (kind == "bibr" || strings.HasSuffix(kind, "fn")) && isFigure(textOf(n)) {
				name = "template"
				dropBrackets(n)
			}
		}
		n.Data, n.DataAtom = name, atom.Lookup([]byte(name))
		renameToHTML(n, below)
	}
}

// dropBrackets removes the punctuation around the numbers of citations, as in " [1, 2]".
func dropBrackets(citation *html.Node) {
	if before := citation.PrevSibling; before != nil && before.Type == html.TextNode {
		if trimmed := strings.TrimRight(before.Data, " [("); strings.Trim(trimmed, ",;–-] ") == "" {
			before.Data = ""
		} else {
			before.Data = trimmed
		}
	}
	if after := citation.NextSibling; after != nil && after.Type == html.TextNode {
		after.Data = strings.TrimPrefix(strings.TrimPrefix(after.Data, "]"), ")")
	}
}
