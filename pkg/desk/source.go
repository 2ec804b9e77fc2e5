package desk

import (
	"opco/pkg/report"
)

// Source is a source that a brief or a reply rests on.
type Source struct {
	// ID is its label in the run, such as "S3".
	ID    string `json:"id"`
	URL   string `json:"url"`
	Title string `json:"title"`
	Date  string `json:"date,omitempty"`
}

// sourcesOf lists the sources behind a report's verified claims, in order of first use.
func (d *Desk) sourcesOf(checked *report.Report) []Source {
	sources := []Source{}
	listed := map[string]bool{}
	for _, claim := range checked.Claims {
		for _, quotation := range claim.Support {
			id, source := quotation.Passage.SourceLabel(), quotation.Passage.Source
			if !claim.Verdict.Failed() && !listed[id] && source.URL != "" {
				listed[id] = true
				sources = append(sources, Source{ID: id, URL: d.Shorten(source.URL), Title: source.Title, Date: source.Date})
			}
		}
	}
	return sources
}
