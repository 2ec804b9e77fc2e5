package search

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

var openAlex = provider{name: "openalex", title: "OpenAlex", base: "https://api.openalex.org", keys: []string{"OPENALEX_API_KEY"}, perSecond: 10, ask: askOpenAlex}

type openAlexWork struct {
	ID, DOI, Title string
	Date           string `json:"publication_date"`
	Retracted      bool   `json:"is_retracted"`
	Authorships    []struct {
		Author struct {
			Name string `json:"display_name"`
		}
	}
	Primary  openAlexLocation `json:"primary_location"`
	Open     openAlexLocation `json:"best_oa_location"`
	Abstract map[string][]int `json:"abstract_inverted_index"`
}

type openAlexLocation struct {
	PDF    string `json:"pdf_url"`
	Page   string `json:"landing_page_url"`
	Source struct {
		Name string `json:"display_name"`
	}
}

func openAlexParams(s *service) url.Values {
	params := url.Values{"select": {"id,doi,title,publication_date,is_retracted,authorships,primary_location,best_oa_location,abstract_inverted_index"}}
	setIf(params, "api_key", s.key)
	return params
}

func askOpenAlex(ctx context.Context, s *service, query Query) (Hits, error) {
	params := openAlexParams(s)
	params.Set("search", strings.Join(keywords(query.Text), " "))
	params.Set("per-page", strconv.Itoa(hitsPerPage))
	params.Set("page", strconv.Itoa(query.Page+1))
	var filters []string
	if since := query.since(); since != "" {
		filters = append(filters, "from_publication_date:"+since)
	}
	if query.Lang != "" {
		filters = append(filters, "language:"+query.language())
	}
	setIf(params, "filter", strings.Join(filters, ","))
	var reply struct {
		errorInside
		Results []openAlexWork
	}
	if err := s.decode(ctx, exchange{address: "/works", params: params}, &reply); err != nil {
		return Hits{}, err
	}
	hits := Hits{More: len(reply.Results) == hitsPerPage}
	for _, work := range reply.Results {
		hits.Results = append(hits.Results, work.paper().hit())
	}
	return hits, reply.err()
}

func lookUpDOI(ctx context.Context, s *service, doi string) (*Paper, error) {
	var work openAlexWork
	if err := s.decode(ctx, exchange{address: "/works/doi:" + doiPath(doi)[1:], params: openAlexParams(s)}, &work); err != nil {
		return nil, err
	}
	paper := work.paper()
	paper.DOI = doi
	return paper, nil
}

func (w openAlexWork) paper() *Paper {
	paper := withID(w.DOI)
	paper.Title, paper.Date, paper.Venue, paper.Retracted = w.Title, w.Date, w.Primary.Source.Name, w.Retracted
	paper.Page = w.ID
	if w.Primary.Page != "" {
		paper.Page = w.Primary.Page
	}
	for _, authorship := range w.Authorships {
		paper.Authors = append(paper.Authors, authorship.Author.Name)
	}
	for _, address := range []string{w.Open.PDF, w.Open.Page} {
		if preprint := withID(address); preprint.ArXiv != "" {
			paper.ArXiv = preprint.ArXiv
		} else if address != "" && !slices.Contains(paper.Copies, address) {
			paper.Copies = append(paper.Copies, address)
		}
	}
	wordAt := map[int]string{}
	for word, positions := range w.Abstract {
		for _, position := range positions {
			wordAt[position] = word
		}
	}
	var words []string
	for _, position := range slices.Sorted(maps.Keys(wordAt)) {
		words = append(words, wordAt[position])
	}
	paper.Abstract = plain(strings.Join(words, " "))
	return paper
}
