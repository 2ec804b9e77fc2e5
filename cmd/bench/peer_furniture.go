package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	titleMark = "@@TITLE@@"
	textMark  = "@@TEXT@@"
)

// furniture is a saved web page with marks in the place of its headline and its article.
type furniture string

func (f furniture) around(title string, paragraphs []string) string {
	var body strings.Builder
	for _, paragraph := range paragraphs {
		body.WriteString("<p>" + html.EscapeString(paragraph) + "</p>\n")
	}
	return strings.NewReplacer(titleMark, html.EscapeString(title), textMark, body.String()).Replace(string(f))
}

// loadFurniture returns the saved pages whose article can be taken out.
func loadFurniture(env *environment) ([]furniture, error) {
	pages, err := readRows[pageTruth](env, "pages/truth.jsonl")
	if err != nil {
		return nil, err
	}
	var all []furniture
	for _, page := range pages {
		data, err := gunzipFile(filepath.Join(env.data, "pages", page.ID+".html.gz"))
		if err != nil {
			return nil, err
		}
		root, err := html.Parse(strings.NewReader(string(data)))
		if err != nil {
			return nil, err
		}
		if !markArticle(root, page.Text) {
			continue
		}
		markHeadline(root)
		var emptied strings.Builder
		if html.Render(&emptied, root) == nil {
			all = append(all, furniture(emptied.String()))
		}
	}
	if len(all) == 0 {
		return nil, errors.New("no saved page has its article in paragraphs")
	}
	return all, nil
}

// markArticle empties the elements whose text is part of the article, and marks
// the place of the longest paragraph. It reports whether that took nearly all of it.
func markArticle(root *html.Node, article string) bool {
	const shortest = 12
	article = squeeze(article)
	var parts []*html.Node
	taken := 0
	for n := range root.Descendants() {
		if !slices.Contains([]atom.Atom{atom.P, atom.Li, atom.H2, atom.H3, atom.H4, atom.Blockquote, atom.Tr}, n.DataAtom) || within(n, parts) {
			continue
		}
		if said := squeeze(textBelow(n)); len(said) >= shortest && strings.Contains(article, said) {
			parts, taken = append(parts, n), taken+len(said)
		}
	}
	paragraphs := slices.DeleteFunc(slices.Clone(parts), func(n *html.Node) bool { return n.DataAtom != atom.P })
	if len(paragraphs) == 0 || 100*taken < 95*len(article) {
		return false
	}
	longest := slices.MaxFunc(paragraphs, func(a, b *html.Node) int { return cmp.Compare(len(textBelow(a)), len(textBelow(b))) })
	longest.Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: textMark}, longest)
	for _, part := range parts {
		part.Parent.RemoveChild(part)
	}
	return true
}

func markHeadline(root *html.Node) {
	for _, n := range slices.Collect(root.Descendants()) {
		switch n.DataAtom {
		case atom.Title, atom.H1:
			if !strings.Contains(textBelow(n), textMark) {
				n.FirstChild, n.LastChild = nil, nil
				n.AppendChild(&html.Node{Type: html.TextNode, Data: titleMark})
			}
		case atom.Meta:
			content := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "content" })
			if content >= 0 && slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key != "content" && strings.HasSuffix(a.Val, "title") }) {
				n.Attr[content].Val = titleMark
			}
		default:
		}
	}
}

func within(n *html.Node, others []*html.Node) bool {
	return len(others) > 0 && slices.Contains(slices.Collect(n.Ancestors()), others[len(others)-1])
}

func textBelow(n *html.Node) string {
	var out strings.Builder
	for below := range n.Descendants() {
		if below.Type == html.TextNode {
			out.WriteString(below.Data)
		}
	}
	return out.String()
}

// squeeze removes white space, in which readers of one page differ.
func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }
