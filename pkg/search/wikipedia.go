package search

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"
)

var wikipedia = provider{name: "wikipedia", title: "Wikipedia", atOnce: 3, ask: askWikipedia}

// askWikipedia gives the articles' own pages as hits: the API's extracts lack the tables.
func askWikipedia(ctx context.Context, s *service, query Query) (Hits, error) {
	site := cmp.Or(s.base, "https://"+cmp.Or(query.language(), "en")+".wikipedia.org")
	// Every word of a query must be in an article, and a question mark is a wildcard.
	params := url.Values{
		"action": {"query"}, "format": {"json"}, "formatversion": {"2"}, "list": {"search"},
		"srsearch": {shorten(strings.Join(keywords(query.Text), " "), 300, 50)},
		"srlimit":  {strconv.Itoa(hitsPerPage)}, "sroffset": {strconv.Itoa(query.Page * hitsPerPage)},
	}
	var reply struct {
		errorInside
		Query struct {
			Search []struct{ Title, Snippet string }
		}
	}
	if err := s.decode(ctx, exchange{address: site + "/w/api.php", params: params}, &reply); err != nil {
		return Hits{}, err
	}
	hits := Hits{More: len(reply.Query.Search) == hitsPerPage}
	for _, result := range reply.Query.Search {
		path := url.URL{Path: "/wiki/" + strings.ReplaceAll(result.Title, " ", "_")}
		hits.Results = append(hits.Results, newHit(site+path.EscapedPath(), result.Title, result.Snippet, ""))
	}
	return hits, reply.err()
}
