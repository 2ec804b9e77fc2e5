package search

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"opco/pkg/fault"
)

var searXNG = provider{name: "searxng", title: "SearXNG", ask: askSearXNG}

func askSearXNG(ctx context.Context, s *service, query Query) (Hits, error) {
	// A word that starts with !, : or < is a command, and !! sends the query elsewhere.
	words := strings.Fields(query.Text)
	for i, word := range words {
		words[i] = strings.TrimLeft(word, "!:<?")
	}
	query.Text = strings.Join(words, " ")
	params := url.Values{"q": {query.withOperators(500, 80)}, "format": {"json"}}
	if query.Page > 0 {
		params.Set("pageno", strconv.Itoa(query.Page+1))
	}
	setIf(params, "language", query.Lang)
	setIf(params, "time_range", query.period())
	var reply struct {
		Results      *[]struct{ URL, Title, Content, PublishedDate string }
		Unresponsive []json.RawMessage `json:"unresponsive_engines"`
	}
	if err := s.decode(ctx, exchange{address: "/search", params: params}, &reply); err != nil {
		return Hits{}, err
	}
	if reply.Results == nil {
		return Hits{}, errMalformed()
	}
	if len(*reply.Results) == 0 && len(reply.Unresponsive) > 0 {
		return Hits{}, fault.New(fault.Outage, "it found nothing, and %d of its engines did not answer", len(reply.Unresponsive)).
			Next("check the server's engines")
	}
	hits := Hits{More: len(*reply.Results) > 0}
	for _, result := range *reply.Results {
		hits.Results = append(hits.Results, newHit(result.URL, result.Title, result.Content, result.PublishedDate))
	}
	return hits, nil
}

func setIf(params url.Values, name, value string) {
	if value != "" {
		params.Set(name, value)
	}
}
