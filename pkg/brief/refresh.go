package brief

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"opco/pkg/check"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/report"
)

// Change is what has become of a claim's quotation.
type Change string

// The changes, mildest first.
const (
	Unchanged   Change = "unchanged"
	Unreachable Change = "unreachable"
	Gone        Change = "gone"
	Changed     Change = "changed"
)

var severity = []Change{Unchanged, Unreachable, Gone, Changed}

// Refreshed is one claim after its sources were read again. Of several
// quotations, it shows the one that fared worst.
type Refreshed struct {
	Text   string `json:"text"`
	Row    string `json:"row,omitempty"`
	Column string `json:"column,omitempty"`
	Change Change `json:"change"`
	URL    string `json:"url"`
	Old    string `json:"old,omitempty"`
	New    string `json:"new,omitempty"`
	Reason string `json:"reason,omitempty"`

	site string
}

// Refresh reads every source again and compares it with what the brief quotes.
// A claim that cites nothing is left out. modified reports whether a file has
// been written since the brief was.
func (d *Document) Refresh(ctx context.Context, opener Opener, modified func(path string) bool) ([]Refreshed, error) {
	if err := d.open(ctx, opener, true); err != nil {
		return nil, err
	}
	r := refresher{Document: d, modified: modified, pages: map[*evidence.Source]*wording{}}
	results := []Refreshed{}
	for _, claim := range d.Claims {
		var worst Refreshed
		for _, citation := range claim.Citations {
			if citation.URL == "" {
				continue
			}
			if result := r.compare(ctx, claim, citation); slices.Index(severity, result.Change) > slices.Index(severity, worst.Change) {
				worst = result
			}
		}
		if worst.Change != "" {
			results = append(results, worst)
		}
	}
	return results, ctx.Err()
}

type refresher struct {
	*Document
	modified func(string) bool
	pages    map[*evidence.Source]*wording
}

func (r refresher) wording(source *evidence.Source) *wording {
	if r.pages[source] == nil {
		r.pages[source] = newWording(source)
	}
	return r.pages[source]
}

func (r refresher) compare(ctx context.Context, claim *report.Claim, citation report.Citation) Refreshed {
	t := r.target(citation)
	result := Refreshed{Text: claim.Text, Row: claim.Row, Column: claim.Column, Change: Unchanged, URL: citation.URL, Old: citation.Quote, site: siteOf(t.address)}
	now, err := t.reading.Source, t.reading.Err
	quoted, _ := citation.Find(t.passages)
	var then *evidence.Source
	if len(t.stored) > 0 {
		then = quoted.Passage.Source
	}
	switch {
	case t.address == "":
		// A calculation stands or falls with its operands, which are cited too.
	case fault.KindOf(err) == fault.NotFound:
		result.Change, result.Reason = Gone, err.Error()
	case err != nil:
		result.Change, result.Reason = Unreachable, t.reading.failure().Error()
	case then != nil && then.Origin == evidence.Calculation:
		if r.modified(t.address) && !slices.ContainsFunc(t.stored, func(s *evidence.Source) bool { return s.Hash == now.Hash }) {
			result.Change, result.Reason = Changed, "the file has been edited since its column was totalled"
		}
	case then != nil && now.Retracted && !then.Retracted:
		result.Change, result.Reason = Changed, "the source has been retracted"
	case then != nil && then.Hash == now.Hash:
	case citation.Quote == "":
		// A person added this link, and gave no quotation to compare.
		if again := recheck(ctx, claim, now); again.Verdict.Failed() {
			result.Change, result.Reason = Gone, again.Reason
		}
	case r.wording(now).has(citation.Quote, then == nil || r.wording(then).has(citation.Quote, true)):
	default:
		var before *wording
		if then != nil {
			before = r.wording(then)
		}
		result.New = r.wording(now).closest(citation.Quote, before)
		switch {
		case result.New != "":
			result.Change, result.Reason = Changed, consequence(ctx, claim, then, now)
		case now.AbstractOnly && (then == nil || !then.AbstractOnly):
			result.Change, result.Reason = Unreachable, "only the abstract can be read now"
		default:
			result.Change, result.Reason = Gone, "the source no longer says this"
		}
	}
	return result
}

// consequence says what a new wording means for a claim, where the rules can
// tell. They cannot if they had the same objection before, and a judge passed it.
func consequence(ctx context.Context, claim *report.Claim, then, now *evidence.Source) string {
	again := recheck(ctx, claim, now)
	switch {
	case !again.Verdict.Failed():
		return "the claim still passes the rules"
	case then != nil && recheck(ctx, claim, then).Reason == again.Reason, then == nil && len(claim.Citations) > 1:
		return ""
	}
	return again.Reason
}

// recheck applies the rules alone to a claim and one source.
func recheck(ctx context.Context, claim *report.Claim, source *evidence.Source) *report.Claim {
	again := *claim
	again.Verdict, again.Citations = "", []report.Citation{{URL: source.URL}}
	check.Claims(ctx, check.Input{
		Claims: []*report.Claim{&again},
		Cited:  func(report.Citation) ([]evidence.Passage, error) { return source.Passages(), nil },
	})
	return &again
}

func siteOf(address string) string {
	source := evidence.Source{Origin: evidence.File, URL: address}
	if strings.Contains(address, "://") {
		source.Origin = evidence.Web
	}
	return source.Site()
}

// ChangeLines words the results as the opening of the brief that replaces the one of that date.
func ChangeLines(results []Refreshed, date string) []string {
	var lines []string
	unchanged := 0
	for _, result := range results {
		old := cmp.Or(result.Old, result.Text)
		var line string
		switch {
		case result.Change == Unchanged:
			unchanged++
			continue
		case result.Change == Changed && result.New != "":
			line = fmt.Sprintf("Changed: %s said “%s” and now says “%s”", result.site, old, result.New)
		case result.Change == Changed:
			line = fmt.Sprintf("Changed: %s gave “%s”, and %s.", result.site, old, result.Reason)
		case result.Change == Gone:
			line = fmt.Sprintf("Gone: %s no longer has “%s”", result.site, old)
		default:
			line = fmt.Sprintf("Unreachable: %s could not be read again for “%s”", result.site, old)
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return append(lines, fmt.Sprintf("Unchanged: %d of the %d claims in the brief of %s.", unchanged, len(results), date))
}
