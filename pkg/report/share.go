package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

// Sharing says what an export may keep of private sources.
type Sharing struct {
	// Folder, if set, is where the stand-ins for private files are said to be.
	// Otherwise they have no address.
	Folder string
	// WholeText keeps all of a private source's text, not only its quotations.
	WholeText bool
}

var (
	localPath   = pattern(`(^|[\s"“(])(?:~|\.\.?|[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+`)
	publicTrace = pattern(`^(?:Read|Unreadable):`)
)

// Share prepares the brief to leave the desk. It changes the draft, so that no
// format can show a private source's path, or more of its text than is quoted.
// It returns the private sources that are quoted.
func (b *Brief) Share(how Sharing) []*evidence.Source {
	quotations := b.quotations()
	var private []*evidence.Source
	standIns, files := map[string]*evidence.Source{}, map[string]int{}
	for _, quotation := range quotations {
		source := quotation.Passage.Source
		if !source.Private() {
			continue
		}
		if files[source.URL] == 0 {
			private = append(private, source)
			files[source.URL] = len(private)
		}
		standIn := standIns[source.URL+source.Hash]
		if standIn == nil {
			standIn = newStandIn(source, files[source.URL], how)
			standIns[source.URL+source.Hash] = standIn
		}
		quotation.Passage.Source = standIn
		if !how.WholeText || source.Origin == evidence.Calculation {
			quotation.Passage = addQuotation(standIn, *quotation)
		}
	}
	for _, standIn := range standIns {
		standIn.Hash = evidence.HashOf(standIn.Text)
	}

	// A query, a reason or a change may repeat words of a file that the brief does not quote.
	draft := b.Draft
	sawPrivate := len(private) > 0 || slices.ContainsFunc(draft.traces, func(line string) bool { return strings.HasPrefix(line, "Files ") })
	draft.traces = slices.DeleteFunc(draft.traces, func(line string) bool {
		return !publicTrace().MatchString(line) && (sawPrivate || !strings.HasPrefix(line, "Searched:"))
	})
	for _, claim := range slices.Concat(draft.Claims, draft.Unverified) {
		if claim.Reason = localPath().ReplaceAllString(claim.Reason, "$1"); sawPrivate {
			claim.Reason = ""
		}
	}
	b.Changes = slices.DeleteFunc(b.Changes, func(line string) bool {
		return sawPrivate && !strings.HasPrefix(line, "Unchanged: ") && !slices.ContainsFunc(quotations, func(q *Quotation) bool {
			return !isLocal(*q) && strings.Contains(line, ": "+q.Passage.Source.Site()+" ")
		})
	})
	for i, notice := range b.Notices {
		b.Notices[i] = localPath().ReplaceAllString(notice, "$1")
	}
	return private
}

// Cited returns every source that the brief's footnotes quote.
func (b Brief) Cited() []*evidence.Source {
	var sources []*evidence.Source
	seen := map[*evidence.Source]bool{}
	for _, quotation := range b.quotations() {
		if source := quotation.Passage.Source; !seen[source] {
			sources, seen[source] = append(sources, source), true
		}
	}
	return sources
}

func (b Brief) quotations() []*Quotation {
	var quotations []*Quotation
	for _, claim := range claimsIn(b.layout().body) {
		for _, list := range [][]Quotation{claim.Support, asides(claim.Agreeing), asides(claim.Conflicting)} {
			for i := range list {
				quotations = append(quotations, &list[i])
			}
		}
	}
	return quotations
}

func newStandIn(source *evidence.Source, number int, how Sharing) *evidence.Source {
	standIn := *source
	standIn.Title, standIn.URL, standIn.Links = titleOf(source), "", nil
	if source.Origin != evidence.Calculation {
		standIn.Origin = evidence.File
	}
	if how.Folder != "" {
		standIn.URL = filepath.Join(how.Folder, fmt.Sprintf("private-%d.txt", number))
	}
	if !how.WholeText || source.Origin == evidence.Calculation {
		standIn.Text, standIn.Blocks = "", nil
	}
	return &standIn
}

// addQuotation makes a quotation a passage of its own in a stand-in's text.
func addQuotation(standIn *evidence.Source, quotation Quotation) evidence.Passage {
	words := text.Clean(quotation.Text)
	for _, block := range standIn.Blocks {
		if standIn.Text[block.Start:block.End] == words {
			return standIn.Passage(block)
		}
	}
	block := evidence.Block{Start: len(standIn.Text), End: len(standIn.Text) + len(words), Form: quotation.Passage.Form, Place: quotation.place()}
	standIn.Text, standIn.Blocks = standIn.Text+words+"\n\n", append(standIn.Blocks, block)
	return standIn.Passage(block)
}
