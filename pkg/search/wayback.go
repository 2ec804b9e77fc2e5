package search

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/fetch"
)

var wayback = provider{name: "wayback", title: "the Wayback Machine", base: "https://archive.org", atOnce: 4}

// Archived reads the Wayback Machine's latest copy of a dead link, and returns
// it with the day on which it was taken. A URL that could give something away,
// by its host, its credentials or its query, is not sent: that is Declined.
func (r *Resolver) Archived(ctx context.Context, link string) (source *evidence.Source, taken string, err error) {
	target, err := fetch.ParseURL(link)
	if err != nil {
		return nil, "", err
	}
	if target.User != nil || target.RawQuery != "" || strings.Contains(target.Path, ";") || !r.pages.Public(ctx, target) {
		return nil, "", fault.New(fault.Declined, "a URL with a private host, credentials or a query is not sent to the Wayback Machine")
	}
	var reply struct {
		Snapshots struct {
			Closest struct {
				Available              bool
				Status, Timestamp, URL string
			}
		} `json:"archived_snapshots"`
	}
	if err := r.archive.decode(ctx, exchange{address: "/wayback/available", params: url.Values{"url": {target.String()}}}, &reply); err != nil {
		return nil, "", fmt.Errorf("%s: %w", r.archive.title, err)
	}
	snapshot := reply.Snapshots.Closest
	when, err := time.Parse("20060102150405", snapshot.Timestamp)
	if err != nil || !snapshot.Available || snapshot.Status != "200" {
		return nil, "", fault.New(fault.NotFound, "the Wayback Machine has no copy")
	}
	shown := strings.Replace(snapshot.URL, "http://web.archive.org/", "https://web.archive.org/", 1)
	// id_ asks for the page as it was, without the archive's toolbar.
	original := strings.Replace(shown, "/"+snapshot.Timestamp+"/", "/"+snapshot.Timestamp+"id_/", 1)
	read, err := r.pages.Get(ctx, fetch.Request{URL: original, Named: true})
	if err != nil {
		return nil, "", fmt.Errorf("the archived copy: %w", err)
	}
	archived := *read
	archived.URL = shown
	return &archived, when.Format(time.DateOnly), nil
}
