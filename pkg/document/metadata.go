package document

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"
)

const maxLinks = 1000

var (
	numericDate = lazyRegexp(`^(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?(?:$|\D)|(\d\d)(\d\d)|$)`)
	doiPattern  = lazyRegexp(`\b10\.\d{4,9}/[^\s"<>\x00-\x1f]{1,200}`)
)

// describe fills in what the source does not have yet.
func (b *builder) describe(title, date, doi string) {
	b.source.Title = cmp.Or(b.source.Title, oneLine(title))
	if b.source.Date == "" && date != "" {
		b.source.Date = dateOf(date)
	}
	if b.source.DOI == "" && doi != "" {
		b.source.DOI = strings.TrimRight(oneLine(doiPattern().FindString(doi)), ".,;")
	}
}

// dateOf returns YYYY-MM-DD, YYYY-MM or YYYY, and "" for a date that is unknown or, like 01/02/2024, ambiguous.
func dateOf(written string) string {
	written = strings.TrimSpace(written)
	if m := numericDate().FindStringSubmatch(written); m != nil {
		written = strings.TrimRight(m[1]+"-"+m[2]+m[4]+"-"+m[3]+m[5], "-")
	}
	for _, form := range []struct{ layout, precision string }{
		{"2006-1-2", time.DateOnly}, {"2006-1", "2006-01"}, {"2006", "2006"},
		{"January 2, 2006", time.DateOnly}, {"Jan 2, 2006", time.DateOnly}, {"2 January 2006", time.DateOnly},
		{"2 Jan 2006", time.DateOnly}, {"2006 Jan 2", time.DateOnly}, {"January 2006", "2006-01"}, {"2006 Jan", "2006-01"},
		{time.RFC1123, time.DateOnly}, {time.RFC1123Z, time.DateOnly},
	} {
		if date, err := time.Parse(form.layout, written); err == nil && date.Year() > 1601 {
			return date.Format(form.precision)
		}
	}
	return ""
}

// link records where the text links to, if that is another web page.
func (b *builder) link(target string) {
	if len(b.source.Links) >= maxLinks || target == "" || target[0] == '#' {
		return
	}
	address, err := url.Parse(strings.TrimSpace(target))
	if err != nil {
		return
	}
	if base, err := url.Parse(b.source.URL); err == nil {
		address = base.ResolveReference(address)
	}
	address.Fragment = ""
	link := address.String()
	if (address.Scheme == "http" || address.Scheme == "https") && !slices.Contains(b.source.Links, link) {
		b.source.Links = append(b.source.Links, link)
	}
}
