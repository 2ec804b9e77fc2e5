package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

// contextBytes is about how much is shown on either side of a quotation.
const contextBytes = 240

// context is the text on either side of a quotation. A private source shows none.
func (q Quotation) context() (before, after string) {
	source, passage := q.Passage.Source, q.Passage
	if source.Origin != evidence.Web {
		return "", ""
	}
	before, after, found := strings.Cut(Quotation{Text: passage.Text}.quote(), q.quote())
	if !found {
		return "", ""
	}
	// The passages next to it count too, within one section of prose.
	neighbour := func(i int) string {
		if i < 0 || i >= len(source.Blocks) || source.Blocks[i].Heading != passage.Heading || source.Blocks[i].Form != evidence.Prose {
			return ""
		}
		return source.Passage(source.Blocks[i]).Text
	}
	if at := slices.Index(source.Blocks, passage.Block); at >= 0 {
		before, after = neighbour(at-1)+" "+before, after+" "+neighbour(at+1)
	}
	if cut := len(before) - contextBytes; cut > 0 {
		for cut < len(before) && !utf8.RuneStart(before[cut]) {
			cut++
		}
		before = "… " + before[cut+strings.IndexByte(before[cut:min(len(before), cut+40)], ' ')+1:]
	}
	if cut := contextBytes; len(after) > cut {
		for !utf8.RuneStart(after[cut]) {
			cut--
		}
		if space := strings.LastIndexByte(after[:cut], ' '); space > cut-40 {
			cut = space
		}
		after = after[:cut] + " …"
	}
	return strings.TrimLeft(text.Line(before, 0)+" ", " "), strings.TrimRight(" "+text.Line(after, 0), " ")
}
