package document

import (
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"strings"

	"golang.org/x/net/html"
)

const maxXMLTags = 2_000_000

// parseXML builds the same kind of tree as the HTML parser, so that one set of
// helpers walks both. Names lose their prefixes. No DTD or outside entity is read.
func parseXML(content, format string) (*html.Node, error) {
	if strings.Count(content, "<") > maxXMLTags || strings.Count(content, "=") > 2*maxXMLTags {
		return nil, errTooManyTags()
	}
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	root := &html.Node{Type: html.DocumentNode}
	for open, depth := root, 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, damaged(format, err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > maxNesting {
				return nil, errTooDeep()
			}
			n := &html.Node{Type: html.ElementNode, Data: token.Name.Local}
			for _, attr := range token.Attr {
				n.Attr = append(n.Attr, html.Attribute{Namespace: attr.Name.Space, Key: attr.Name.Local, Val: attr.Value})
			}
			open.AppendChild(n)
			open = n
		case xml.EndElement:
			open, depth = open.Parent, depth-1
		case xml.CharData:
			open.AppendChild(&html.Node{Type: html.TextNode, Data: string(token)})
		}
	}
}

func errTooManyTags() error { return tooLarge("more than %d XML tags in one part", maxXMLTags) }

func errTooDeep() error { return tooLarge("nested more than %d deep", maxNesting) }

// child follows a path of element names down from n. It returns nil where the path ends early.
func child(n *html.Node, path ...string) *html.Node {
	for _, name := range path {
		if n == nil {
			return nil
		}
		for n = n.FirstChild; n != nil && (n.Type != html.ElementNode || n.Data != name); {
			n = n.NextSibling
		}
	}
	return n
}

// findAll yields the outermost elements below n that have the name.
func findAll(n *html.Node, name string) iter.Seq[*html.Node] {
	var walk func(*html.Node, func(*html.Node) bool) bool
	walk = func(parent *html.Node, yield func(*html.Node) bool) bool {
		for n := range parent.ChildNodes() {
			if found := n.Type == html.ElementNode && n.Data == name; found && !yield(n) || !found && !walk(n, yield) {
				return false
			}
		}
		return true
	}
	return func(yield func(*html.Node) bool) {
		if n != nil {
			walk(n, yield)
		}
	}
}
