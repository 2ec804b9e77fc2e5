package fetch

import (
	"context"

	"opco/pkg/document"
	"opco/pkg/evidence"
)

// Download returns the bytes of a page that the user named, for a caller that
// needs its markup. It has the guard and limits of Get, and no cache.
func (f *Fetcher) Download(ctx context.Context, address string) (document.Input, error) {
	target, err := ParseURL(address)
	if err != nil {
		return document.Input{}, err
	}
	page, err := f.download(ctx, visit{target: target, named: true})
	if err != nil {
		return document.Input{}, err
	}
	return document.Input{Data: page.body, URL: withoutCredentials(page.url), Origin: evidence.Web, ContentType: page.header.Get("Content-Type")}, nil
}
