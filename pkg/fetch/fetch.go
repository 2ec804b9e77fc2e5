// Package fetch turns a URL into a source.
//
// Every request, be it a page, a redirect, a robots.txt or something that a
// page in the browser asks for, goes through one transport, whose guard refuses
// private addresses when it dials. Redirects are followed by hand, so that each
// hop meets its own host's robots.txt and limits. What comes back is a source
// only if it is the page itself: a challenge, a consent form or an empty shell
// is an error that names its cause.
package fetch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/idna"

	"opco/config"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/store"
	"opco/pkg/text"
)

const (
	// agentName is the token that a robots.txt can address.
	agentName   = "opco"
	pageTimeout = 20 * time.Second
	maxURLBytes = 8 << 10
)

// Options configures a Fetcher.
type Options struct {
	Config config.Fetch
	// Contact is an e-mail address for the User-Agent header.
	Contact string
	// Store holds the cache; without one, nothing is cached.
	Store *store.Store
}

// Request names a page to read.
type Request struct {
	URL string
	// Named marks a URL that the user gave, for which robots.txt is not asked.
	Named bool
	// Fresh asks the site even if the cached copy has not expired.
	Fresh bool
}

// Fetcher reads pages. It is safe for concurrent use; a desk needs one.
type Fetcher struct {
	guard     *guard
	userAgent string
	cache     cache
	hosts     hosts
	timeout   time.Duration
	// tabs holds a token for each running browser, and is nil with the browser off.
	tabs chan struct{}
}

// New returns a Fetcher that uses the proxies named in the environment.
func New(options Options) (*Fetcher, error) {
	guard, err := newGuard(options.Config.AllowPrivate)
	if err != nil {
		return nil, err
	}
	fetcher := &Fetcher{
		guard:     guard,
		userAgent: UserAgent(options.Contact),
		cache:     cache{store: options.Store, scope: strings.Join(options.Config.AllowPrivate, ",")},
		timeout:   pageTimeout,
	}
	if options.Config.Browser {
		fetcher.tabs = make(chan struct{}, maxBrowsers)
	}
	return fetcher, nil
}

// UserAgent is how opco introduces itself to sites and services.
func UserAgent(contact string) string {
	about := "research assistant"
	if contact != "" {
		about += "; " + text.Line(contact, 200)
	}
	return agentName + "/1 (" + about + ")"
}

// Get reads one page. An error's kind tells a dead link (NotFound) from a wall
// (Wall), a site that is down (Outage), content that cannot be read
// (Unreadable) and an address that may not be opened (Declined).
func (f *Fetcher) Get(ctx context.Context, request Request) (*evidence.Source, error) {
	target, err := ParseURL(request.URL)
	if err != nil {
		return nil, err
	}
	cached := f.cache.page(ctx, target)
	if cached != nil && !request.Fresh && time.Now().Before(cached.Expires) {
		return cached.Source, nil
	}
	page, err := f.download(ctx, visit{target: target, named: request.Named, cached: cached})
	if err != nil {
		return nil, err
	}
	if page.status == http.StatusNotModified {
		f.cache.renew(ctx, *cached, page.header)
		return cached.Source, nil
	}
	source, err := read(ctx, page)
	if errors.Is(err, document.ErrNoText) {
		// What scripts draw can change while the shell does not, so it is not cached.
		return f.readShell(ctx, page, request.Named, err)
	}
	if err != nil {
		return nil, err
	}
	f.cache.keep(ctx, target, page, source)
	return source, nil
}

// read extracts a page's text, and refuses what only stands in front of it.
func read(ctx context.Context, page *response) (*evidence.Source, error) {
	source, err := document.Read(ctx, document.Input{
		Data:        page.body,
		URL:         withoutCredentials(page.url),
		Origin:      evidence.Web,
		ContentType: page.header.Get("Content-Type"),
	})
	if errors.Is(err, document.ErrNoText) {
		if wall := wallInMarkup(page.body); wall != nil {
			return nil, wall
		}
	}
	if err != nil {
		return nil, err
	}
	if err := notThePage(source, page.body); err != nil {
		return nil, err
	}
	return source, nil
}

// ParseURL accepts an http(s) URL, and returns it in the one form under which
// it is fetched and remembered: ASCII host, no default port, no fragment.
func ParseURL(raw string) (*url.URL, error) {
	if len(raw) > maxURLBytes {
		return nil, fault.New(fault.Declined, "the URL is longer than %d bytes", maxURLBytes)
	}
	raw, _, _ = strings.Cut(strings.TrimSpace(raw), "#")
	target, err := url.Parse(raw)
	if err != nil {
		return nil, fault.New(fault.Declined, "not a valid URL: %w", errors.Unwrap(err))
	}
	if target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "" {
		return nil, fault.New(fault.Declined, "only http and https URLs can be opened").Next("write it as https://HOST/PATH")
	}
	host, port := HostName(target.Hostname()), target.Port()
	if port == "80" && target.Scheme == "http" || port == "443" && target.Scheme == "https" {
		port = ""
	}
	target.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	target.RawQuery = strings.ReplaceAll(target.RawQuery, " ", "%20")
	if target.Path == "" {
		target.Path = "/"
	}
	return target, nil
}

// HostName returns a host as DNS knows it: lower case, in ASCII, with no final dot.
func HostName(host string) string {
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

func withoutCredentials(target *url.URL) string {
	public := *target
	public.User = nil
	return public.String()
}
