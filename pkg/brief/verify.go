package brief

import (
	"context"
	"slices"
	"strings"

	"opco/pkg/check"
	"opco/pkg/report"
	"opco/pkg/text"
)

// Verified is the verdict on one claim of a report.
type Verified struct {
	Text    string         `json:"text"`
	Row     string         `json:"row,omitempty"`
	Column  string         `json:"column,omitempty"`
	Verdict report.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
	// URL is as cited. Of several, it is the one that Quote comes from.
	URL   string `json:"url"`
	Quote string `json:"quote"`
	Link  Link   `json:"link,omitempty"`
	// Archived is the copy of a dead link that Quote comes from.
	Archived string `json:"archived,omitempty"`
	// Warnings are what a verdict does not say, such as that another of its links is dead.
	Warnings []string `json:"warnings,omitempty"`
}

// Prepare reads the sources whose text the record lacks, each once and side by
// side, and returns the input for the check.
func (d *Document) Prepare(ctx context.Context, opener Opener) (check.Input, error) {
	if err := d.open(ctx, opener, false); err != nil {
		return check.Input{}, err
	}
	for _, claim := range d.Claims {
		for _, citation := range slices.Backward(claim.Citations) {
			if passages, _ := d.cited(citation); len(passages) > 0 {
				claim.DropTitle(citation, passages[0].Source)
			}
		}
	}
	return check.Input{Claims: d.Claims, Cited: d.cited, UserText: d.Front.Topic}, nil
}

// Restore gives each claim that has not passed its recorded verdict, if it
// stands as it was published and its quotations are in their sources. It
// returns how many it restored.
func (d *Document) Restore() int {
	recorded := map[string][]Claim{}
	for _, old := range d.Record.Claims {
		if old.Verdict.Passed() {
			var quotes []string
			for _, quote := range old.Quotes {
				quotes = append(quotes, quote.Text)
			}
			recorded[quotesKey(quotes)] = append(recorded[quotesKey(quotes)], old)
		}
	}
	restored, edited := 0, false
	for _, claim := range d.Claims {
		var quotes []string
		for _, citation := range claim.Citations {
			quotes = append(quotes, citation.Quote)
		}
		candidates := recorded[quotesKey(quotes)]
		at := slices.IndexFunc(candidates, func(old Claim) bool {
			return claim.Publishes(old.Text) && claim.Row == old.Row && claim.Column == old.Column && claim.Inferred == (old.Verdict == report.Inference)
		})
		// "It" means something else once the sentence before it does.
		if edited = at < 0 || edited && claim.Refers(); edited || claim.Verdict.Passed() {
			continue
		}
		if support, all := d.find(claim.Citations); all && len(support) > 0 {
			claim.Verdict, claim.Reason, claim.Support = candidates[at].Verdict, "", support
			restored++
		}
	}
	return restored
}

func quotesKey(quotes []string) string {
	for i, quote := range quotes {
		quotes[i] = text.Line(quote, 0)
	}
	slices.Sort(quotes)
	return strings.Join(slices.Compact(quotes), "\n")
}

// Unchecked reports whether a claim that cites something still has no verdict.
func (d *Document) Unchecked() bool {
	return slices.ContainsFunc(d.Claims, func(claim *report.Claim) bool { return claim.Verdict == "" && hasURL(claim) })
}

// Cites reports whether any claim leads to a source.
func (d *Document) Cites() bool {
	return slices.ContainsFunc(d.Claims, hasURL)
}

func hasURL(claim *report.Claim) bool {
	return slices.ContainsFunc(claim.Citations, func(c report.Citation) bool { return c.URL != "" })
}

// Weigh restores the footnotes on sources that agree or disagree, where those still say it.
func (d *Document) Weigh() {
	for _, claim := range d.Claims {
		claim.Agreeing, _ = d.find(claim.Agrees)
		claim.Conflicting, _ = d.find(claim.Disagrees)
	}
}

// Verdicts lists the checked claims in the order of the file.
func (d *Document) Verdicts() []Verified {
	list := make([]Verified, len(d.Claims))
	for i, claim := range d.Claims {
		v := Verified{Text: claim.Text, Row: claim.Row, Column: claim.Column, Verdict: claim.Verdict, Reason: claim.Reason}
		var quotes []string
		for _, quotation := range claim.Support {
			quotes = append(quotes, text.Line(quotation.Text, 0))
			if quotation.Passage.Source.Retracted && len(v.Warnings) == 0 {
				v.Warnings = append(v.Warnings, "the source is retracted")
			}
		}
		v.Quote = strings.Join(quotes, " … ")
		decisive := d.decisive(claim)
		for j, citation := range claim.Citations {
			if citation.URL == "" {
				continue
			}
			reading := d.target(citation).reading
			switch state := reading.state(); {
			case j == decisive && state == LinkArchived:
				v.Archived = reading.Source.URL
				v.Warnings = append(v.Warnings, "the link is dead; checked against the Wayback Machine's copy of "+reading.ArchivedOn)
			case j != decisive && state == LinkArchived:
				v.Warnings = append(v.Warnings, LinkDead.describe()+": "+citation.URL)
			case j != decisive && reading != nil && reading.Err != nil:
				v.Warnings = append(v.Warnings, state.describe()+": "+citation.URL)
			}
			if j == decisive {
				v.URL, v.Link = citation.URL, reading.state()
			}
		}
		list[i] = v
	}
	return list
}

// decisive is the index of the citation that a claim's verdict rests on, or -1.
func (d *Document) decisive(claim *report.Claim) int {
	first := -1
	for i, citation := range claim.Citations {
		if citation.URL == "" {
			continue
		}
		t := d.target(citation)
		if claim.Verdict == report.Unreachable {
			if t.reading != nil && t.reading.Err != nil {
				return i
			}
		} else if len(claim.Support) > 0 {
			if source := claim.Support[0].Passage.Source; slices.Contains(t.stored, source) || t.reading != nil && t.reading.Source == source {
				return i
			}
		}
		if first < 0 || len(t.passages) > 0 && len(d.target(claim.Citations[first]).passages) == 0 {
			first = i
		}
	}
	return first
}
