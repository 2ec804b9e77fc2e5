package desk

import (
	"opco/pkg/brief"
	"opco/pkg/evidence"
)

// Source is a source that a brief or a reply rests on.
type Source struct {
	// ID is its label in the run, such as "S3".
	ID    string `json:"id"`
	URL   string `json:"url"`
	Title string `json:"title"`
	Date  string `json:"date,omitempty"`
}

// sourcesOf lists the sources behind the verified claims, in order of first use.
func (d *Desk) sourcesOf(claims []brief.Claim, shown *evidence.Set) []Source {
	sources := []Source{}
	listed := map[string]bool{}
	for _, claim := range claims {
		for _, quote := range claim.Quotes {
			for _, passage := range shown.Cited(quote.Label) {
				if id, source := passage.SourceLabel(), passage.Source; !claim.Verdict.Failed() && !listed[id] && source.URL != "" {
					listed[id] = true
					sources = append(sources, Source{ID: id, URL: d.Shorten(source.URL), Title: source.Title, Date: source.Date})
				}
			}
		}
	}
	return sources
}
