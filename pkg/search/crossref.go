package search

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"opco/config"
)

var crossref = provider{name: "crossref", title: "Crossref", base: "https://api.crossref.org", perSecond: 5, atOnce: 1}

func newCrossref(settings config.Search) *service {
	limits := crossref
	if settings.Contact != "" {
		limits.perSecond, limits.atOnce = 10, 3
	}
	return newService(limits, settings)
}

// crossrefRecord is the publisher's record of a paper.
type crossrefRecord struct {
	Title     []string
	Container []string `json:"container-title"`
	Abstract  string
	Author    []struct{ Given, Family, Name string }
	Issued    struct {
		Parts [][]int `json:"date-parts"`
	}
	// The affected paper carries updated-by; the notice itself carries update-to.
	UpdatedBy []struct{ Type string } `json:"updated-by"`
}

func lookUpCrossref(ctx context.Context, s *service, doi string) (crossrefRecord, error) {
	params := url.Values{}
	setIf(params, "mailto", s.contact)
	var reply struct{ Message crossrefRecord }
	err := s.decode(ctx, exchange{address: "/works" + doiPath(doi), params: params}, &reply)
	return reply.Message, err
}

func (r crossrefRecord) updated(kinds ...string) bool {
	for _, update := range r.UpdatedBy {
		if slices.Contains(kinds, strings.ReplaceAll(strings.ToLower(update.Type), "-", "_")) {
			return true
		}
	}
	return false
}

// complete adds to a paper what its index did not say.
func (r crossrefRecord) complete(paper *Paper) {
	paper.Retracted = paper.Retracted || r.updated("retraction", "withdrawal", "removal")
	if paper.Title == "" && len(r.Title) > 0 {
		paper.Title = r.Title[0]
	}
	if paper.Venue == "" && len(r.Container) > 0 {
		paper.Venue = plain(r.Container[0])
	}
	if paper.Abstract == "" {
		paper.Abstract = plain(r.Abstract)
	}
	if len(paper.Authors) == 0 {
		for _, author := range r.Author {
			paper.Authors = append(paper.Authors, strings.TrimSpace(author.Given+" "+author.Family+author.Name))
		}
	}
	if paper.Date == "" && len(r.Issued.Parts) > 0 {
		var parts []string
		for _, part := range r.Issued.Parts[0] {
			if part > 0 {
				parts = append(parts, fmt.Sprintf("%02d", part))
			}
		}
		paper.Date = strings.Join(parts, "-")
	}
}
