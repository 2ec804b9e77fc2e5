package search

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/fault"
)

var europePMC = provider{name: "europepmc", title: "Europe PMC", base: "https://www.ebi.ac.uk/europepmc/webservices/rest", perSecond: 10, ask: askEuropePMC}

func askEuropePMC(ctx context.Context, s *service, query Query) (Hits, error) {
	expression := strings.Join(keywords(query.Text), " ")
	if since := query.since(); since != "" {
		// An issue may be dated after the day on which it appears.
		expression = "(" + expression + ") AND FIRST_PDATE:[" + since + " TO " + time.Now().AddDate(1, 0, 0).Format(time.DateOnly) + "]"
	}
	// Paging is by cursor, so a later page is the tail of a longer first one.
	size := (query.Page + 1) * hitsPerPage
	papers, err := europePMCPapers(ctx, s, expression, size)
	hits := Hits{More: len(papers) == size}
	for _, paper := range papers[min(len(papers), size-hitsPerPage):] {
		hits.Results = append(hits.Results, paper.hit())
	}
	return hits, err
}

func lookUpPMC(ctx context.Context, s *service, id string) (*Paper, error) {
	papers, err := europePMCPapers(ctx, s, "PMCID:"+id, 1)
	if err != nil {
		return nil, err
	}
	if len(papers) == 0 {
		return nil, fault.New(fault.NotFound, "Europe PMC has no paper %s", id)
	}
	return papers[0], nil
}

func europePMCPapers(ctx context.Context, s *service, expression string, size int) ([]*Paper, error) {
	params := url.Values{"query": {expression}, "format": {"json"}, "resultType": {"core"}, "pageSize": {strconv.Itoa(size)}}
	var reply struct {
		HitCount   *int
		ErrMsg     string
		ResultList struct {
			Result []struct {
				ID, Source, PMCID, DOI, Title, AuthorString      string
				AbstractText, FirstPublicationDate, IsOpenAccess string
				JournalInfo                                      struct{ Journal struct{ Title string } }
				PubTypeList                                      struct{ PubType []string }
			}
		}
	}
	if err := s.decode(ctx, exchange{address: "/search", params: params}, &reply); err != nil {
		return nil, err
	}
	if reply.HitCount == nil {
		return nil, errReported(reply.ErrMsg)
	}
	var papers []*Paper
	for _, result := range reply.ResultList.Result {
		paper := withID(result.DOI)
		paper.Title, paper.Abstract = strings.TrimSuffix(result.Title, "."), plain(result.AbstractText)
		paper.Date, paper.Venue = result.FirstPublicationDate, result.JournalInfo.Journal.Title
		paper.Page = "https://europepmc.org/article/" + url.PathEscape(result.Source) + "/" + url.PathEscape(result.ID)
		paper.Retracted = slices.Contains(result.PubTypeList.PubType, "Retracted Publication")
		if result.Source == "PPR" {
			paper.Venue = "Preprint"
		}
		if result.IsOpenAccess == "Y" {
			paper.PMC = result.PMCID
		}
		if authors := strings.TrimSuffix(result.AuthorString, "."); authors != "" {
			paper.Authors = strings.Split(authors, ", ")
		}
		papers = append(papers, paper)
	}
	return papers, nil
}

// readPMC reads the full text as JATS, and cites the page that people read.
func readPMC(ctx context.Context, s *service, id string) (*evidence.Source, error) {
	body, err := s.call(ctx, exchange{address: "/" + url.PathEscape(id) + "/fullTextXML", header: http.Header{"Accept": {"application/xml"}}})
	if err != nil {
		return nil, err
	}
	return document.Read(ctx, document.Input{Data: body, URL: pmcPage + id, Origin: evidence.Web, ContentType: "application/xml; charset=utf-8"})
}
