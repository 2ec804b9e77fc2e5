package search

import (
	"context"
	"encoding/xml"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"opco/pkg/fault"
)

const arXivTitle = "arXiv"

var arXiv = provider{name: "arxiv", title: arXivTitle, base: "https://export.arxiv.org", perSecond: 1.0 / 3, atOnce: 1, ask: askArXiv}

func askArXiv(ctx context.Context, s *service, query Query) (Hits, error) {
	// Few abstracts hold every word of a long question; relevance then sorts a looser match.
	words, joint := keywords(query.Text), " AND all:"
	if len(words) > 4 {
		joint = " OR all:"
	}
	expression := "all:" + strings.Join(words, joint)
	if !query.Since.IsZero() {
		const minute = "200601021504"
		expression = "(" + expression + ") AND submittedDate:[" + query.Since.Format(minute) + " TO " + time.Now().UTC().AddDate(0, 0, 1).Format(minute) + "]"
	}
	papers, err := arXivFeed(ctx, s, url.Values{
		"search_query": {expression}, "sortBy": {"relevance"},
		"start": {strconv.Itoa(query.Page * hitsPerPage)}, "max_results": {strconv.Itoa(hitsPerPage)},
	})
	hits := Hits{More: len(papers) == hitsPerPage}
	for _, paper := range papers {
		hits.Results = append(hits.Results, paper.hit())
	}
	return hits, err
}

func lookUpArXiv(ctx context.Context, s *service, id string) (*Paper, error) {
	papers, err := arXivFeed(ctx, s, url.Values{"id_list": {id}})
	if err != nil {
		return nil, err
	}
	if len(papers) == 0 {
		return nil, fault.New(fault.NotFound, "arXiv has no paper %s", id)
	}
	return papers[0], nil
}

func arXivFeed(ctx context.Context, s *service, params url.Values) ([]*Paper, error) {
	body, err := s.call(ctx, exchange{address: "/api/query", params: params, header: http.Header{"Accept": {"application/atom+xml, */*"}}})
	if err != nil {
		return nil, err
	}
	var feed struct {
		XMLName xml.Name `xml:"feed"`
		Entries []struct {
			ID        string   `xml:"id"`
			Title     string   `xml:"title"`
			Summary   string   `xml:"summary"`
			Published string   `xml:"published"`
			DOI       string   `xml:"doi"`
			Authors   []string `xml:"author>name"`
		} `xml:"entry"`
	}
	if xml.Unmarshal(body, &feed) != nil {
		return nil, errMalformed()
	}
	var papers []*Paper
	for _, entry := range feed.Entries {
		if strings.Contains(entry.ID, "/api/errors") {
			return nil, errReported(entry.Summary)
		}
		if paper := withID(entry.ID); paper.ArXiv != "" {
			paper.DOI, paper.Title, paper.Authors = withID(entry.DOI).DOI, entry.Title, entry.Authors
			paper.Venue, paper.Date, paper.Abstract = arXivTitle, day(entry.Published), strings.Join(strings.Fields(entry.Summary), " ")
			papers = append(papers, paper)
		}
	}
	return papers, nil
}

// arXivPage is the address of a paper's "abs", "html" or "pdf".
func arXivPage(s *service, form, id string) string {
	site := "https://arxiv.org"
	if s.replaced {
		site = s.base
	}
	return site + "/" + form + "/" + id
}
