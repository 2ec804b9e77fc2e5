package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

// cslItem is a source as the Citation Style Language has it. BibTeX is written from it too.
type cslItem struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	Title     string    `json:"title"`
	Authors   []cslName `json:"author,omitempty"`
	Container string    `json:"container-title,omitempty"`
	Issued    *cslDate  `json:"issued,omitempty"`
	Accessed  *cslDate  `json:"accessed,omitempty"`
	DOI       string    `json:"DOI,omitempty"`
	URL       string    `json:"URL,omitempty"`
	Note      string    `json:"note,omitempty"`
}

type cslName struct {
	Family  string `json:"family,omitempty"`
	Given   string `json:"given,omitempty"`
	Literal string `json:"literal,omitempty"`
}

type cslDate struct {
	Parts [1][]int `json:"date-parts"`
}

const (
	cslArticle = "article-journal"
	cslPage    = "webpage"
	cslFile    = "document"
)

var notKey = pattern(`[^a-z0-9]+`)

func (b Brief) bibliography() []cslItem {
	notes := footnotes{}
	for _, claim := range claimsIn(b.layout().body) {
		notes.add(claim)
	}
	items := []cslItem{}
	taken := map[string]int{}
	for _, source := range notes.sources() {
		item := cslItem{
			Type: cslFile, Title: cmp.Or(text.Line(source.Title, 0), titleOf(source)), Container: text.Line(source.Venue, 0), Issued: dateParts(source.Date),
			DOI: text.Line(source.DOI, 0), URL: webLink(source), Note: strings.TrimSpace(warnings(source)),
		}
		if source.Origin == evidence.Web {
			item.Type, item.Container, item.Accessed = cslPage, cmp.Or(item.Container, source.Site()), dateParts(b.Date.Format(time.DateOnly))
		}
		if source.Venue != "" && (source.DOI != "" || source.Origin != evidence.Web) {
			item.Type = cslArticle
		}
		for _, author := range source.Authors {
			item.Authors = append(item.Authors, splitName(text.Line(author, 0)))
		}
		lead, _, _ := strings.Cut(cmp.Or(siteOf(source), item.Title), ".")
		if len(item.Authors) > 0 {
			lead = item.Authors[0].Family + item.Authors[0].Literal
		}
		lead = cmp.Or(notKey().ReplaceAllString(text.Fold(lead), ""), "source")
		if item.ID = lead[:min(len(lead), 24)]; item.Issued != nil {
			item.ID += strconv.Itoa(item.Issued.Parts[0][0])
		}
		if taken[item.ID]++; taken[item.ID] > 1 {
			item.ID += "-" + strconv.Itoa(taken[item.ID])
		}
		items = append(items, item)
	}
	return items
}

func dateParts(date string) *cslDate {
	var parts []int
	for part := range strings.SplitSeq(date, "-") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		parts = append(parts, number)
	}
	return &cslDate{Parts: [1][]int{parts}}
}

var (
	organisation = pattern(`(?i)\b(?:of|for|and|the|inc|ltd|group|team|staff|press|news|consortium|collaboration|committee|agency|institute|university|organi[sz]ation|authority)\b|[&\d]`)
	initials     = pattern(`^\p{Lu}{1,3}$`)
)

// splitName reads "Ada van Li", "Li, Ada" and "Li A".
func splitName(name string) cslName {
	words := strings.Fields(name)
	if len(words) < 2 || len(words) > 5 || organisation().MatchString(name) {
		return cslName{Literal: name}
	}
	if family, given, ok := strings.Cut(name, ", "); ok {
		return cslName{Family: family, Given: given}
	}
	last := len(words) - 1
	if initials().MatchString(words[last]) {
		return cslName{Family: strings.Join(words[:last], " "), Given: strings.Join(strings.Split(words[last], ""), ". ") + "."}
	}
	if particle := slices.IndexFunc(words, func(word string) bool { return word == strings.ToLower(word) }); particle > 0 {
		last = particle
	}
	return cslName{Family: strings.Join(words[last:], " "), Given: strings.Join(words[:last], " ")}
}

// CSL returns the brief's sources as CSL JSON.
func (b Brief) CSL() ([]byte, error) {
	items := b.bibliography()
	for i := range items {
		// A CSL processor reads tags in a title as formatting.
		items[i].Title = htmlTag().ReplaceAllStringFunc(items[i].Title, func(tag string) string { return "‹" + tag[1:len(tag)-1] + "›" })
	}
	data, err := json.MarshalIndent(items, "", "  ")
	return append(data, '\n'), err
}

// Braces are spelled out, since BibTeX counts even escaped ones.
var latexEscapes = []string{
	`\`, `\textbackslash{}`, "{", `\textbraceleft{}`, "}", `\textbraceright{}`, "~", `\textasciitilde{}`, "^", `\textasciicircum{}`,
	"<", `\textless{}`, ">", `\textgreater{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`,
}

// BibTeX returns the brief's sources as BibTeX entries.
func (b Brief) BibTeX() []byte {
	latex := strings.NewReplacer(latexEscapes...).Replace
	verbatim := func(address string) string {
		return percentEncode(address, func(r rune) bool { return strings.ContainsRune(`{}\^`, r) })
	}
	var out strings.Builder
	for _, item := range b.bibliography() {
		field := func(name, value string) {
			if value != "" {
				fmt.Fprintf(&out, "  %s = {%s},\n", name, value)
			}
		}
		kind, container := "misc", "howpublished"
		if item.Type == cslArticle {
			kind, container = "article", "journal"
		}
		fmt.Fprintf(&out, "@%s{%s,\n", kind, item.ID)
		var authors []string
		for _, name := range item.Authors {
			if name.Literal != "" {
				authors = append(authors, "{"+latex(name.Literal)+"}")
			} else {
				authors = append(authors, latex(name.Family+", "+name.Given))
			}
		}
		field("author", strings.Join(authors, " and "))
		field("title", "{"+latex(item.Title)+"}") // the inner braces keep its capitals
		field(container, latex(item.Container))
		if item.Issued != nil {
			parts := item.Issued.Parts[0]
			field("year", strconv.Itoa(parts[0]))
			if len(parts) > 1 {
				field("month", strconv.Itoa(parts[1]))
			}
		}
		field("doi", verbatim(item.DOI))
		field("url", verbatim(item.URL))
		if item.Accessed != nil {
			field("urldate", b.Date.Format(time.DateOnly))
		}
		field("note", item.Note)
		out.WriteString("}\n\n")
	}
	return []byte(out.String())
}
