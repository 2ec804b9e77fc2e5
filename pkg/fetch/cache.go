package fetch

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"opco/pkg/evidence"
	"opco/pkg/store"
)

const maxLifetime = 24 * time.Hour

// cache keeps extracted text, so a page that has not changed is neither sent
// nor parsed again. It only saves time: when it fails, the page is fetched.
type cache struct {
	store *store.Store
	// scope is the allowed private addresses. It is part of each key, so that a
	// page is not served from the cache once its address is no longer allowed.
	scope string
}

func (c cache) get(ctx context.Context, name string) *store.Page {
	if c.store == nil {
		return nil
	}
	page, err := c.store.CachedPage(ctx, c.key(name))
	if err != nil || page == nil || page.Source == nil {
		return nil
	}
	return page
}

func (c cache) put(ctx context.Context, page store.Page) {
	if c.store != nil {
		page.Fetched = time.Now()
		_ = c.store.CachePage(ctx, page)
	}
}

func (c cache) key(name string) string { return strings.TrimSpace(name + " " + c.scope) }

func (c cache) page(ctx context.Context, target *url.URL) *store.Page {
	if target.User != nil {
		return nil
	}
	return c.get(ctx, target.String())
}

func (c cache) keep(ctx context.Context, target *url.URL, page *response, source *evidence.Source) {
	entry := store.Page{
		URL:          c.key(target.String()),
		FinalURL:     page.url.String(),
		ETag:         page.header.Get("ETag"),
		LastModified: page.header.Get("Last-Modified"),
		Source:       source,
	}
	fresh, storable := lifetime(page.header)
	reusable := fresh > 0 || entry.ETag != "" || entry.LastModified != ""
	if storable && reusable && target.User == nil && page.url.User == nil {
		entry.Expires = time.Now().Add(fresh)
		c.put(ctx, entry)
	}
}

func (c cache) renew(ctx context.Context, entry store.Page, header http.Header) {
	if fresh, _ := lifetime(header); fresh > 0 {
		entry.Expires = time.Now().Add(fresh)
		c.put(ctx, entry)
	}
}

func (c cache) robots(ctx context.Context, address string) (rules robotRules, expires time.Time) {
	if entry := c.get(ctx, "robots "+address); entry != nil {
		return robotRules(entry.Source.Text), entry.Expires
	}
	return "", time.Time{}
}

func (c cache) keepRobots(ctx context.Context, address string, rules robotRules, expires time.Time) {
	source := &evidence.Source{Origin: evidence.Web, URL: address, Text: string(rules)}
	c.put(ctx, store.Page{URL: c.key("robots " + address), FinalURL: address, Expires: expires, Source: source})
}

// lifetime is how long the site says that a page stays current. Where it says
// nothing we do not guess: the next read asks whether the page has changed.
func lifetime(header http.Header) (fresh time.Duration, storable bool) {
	if expires, err := http.ParseTime(header.Get("Expires")); err == nil {
		fresh = time.Until(expires)
	}
	directives := strings.ToLower(strings.Join(header.Values("Cache-Control"), ","))
	for directive := range strings.SplitSeq(directives, ",") {
		if value, ok := strings.CutPrefix(strings.TrimSpace(directive), "max-age="); ok {
			seconds, _ := strconv.ParseInt(strings.Trim(value, `"`), 10, 32)
			age, _ := strconv.ParseInt(header.Get("Age"), 10, 32)
			fresh = time.Duration(seconds-max(age, 0)) * time.Second
		}
	}
	if strings.Contains(directives, "no-cache") {
		fresh = 0
	}
	return min(max(fresh, 0), maxLifetime), !strings.Contains(directives, "no-store")
}

// addValidators reports whether it made the request conditional.
func addValidators(header http.Header, cached *store.Page) bool {
	if cached.ETag != "" {
		header.Set("If-None-Match", cached.ETag)
	}
	if cached.LastModified != "" {
		header.Set("If-Modified-Since", cached.LastModified)
	}
	return cached.ETag != "" || cached.LastModified != ""
}
