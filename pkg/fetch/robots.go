package fetch

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"time"

	"opco/pkg/fault"
)

// The limits of RFC 9309, and how long a failure to read the file is remembered.
const (
	robotsBytes     = 512 << 10
	robotsRedirects = 5
	robotsLifetime  = 24 * time.Hour
	robotsRetry     = 10 * time.Second
)

// robots is one site's rules. The other fields are set once ready is closed.
type robots struct {
	ready   chan struct{}
	rules   robotRules
	err     error
	expires time.Time
}

func (r *robots) expired() bool {
	select {
	case <-r.ready:
		return time.Now().After(r.expires)
	default:
		return false
	}
}

// Prepare asks for the robots.txt of a page that may be wanted soon, which
// also opens the connection. It returns at once.
func (f *Fetcher) Prepare(ctx context.Context, rawURL string) {
	if target, err := ParseURL(rawURL); err == nil {
		f.robotsOf(ctx, target)
	}
}

func (f *Fetcher) checkRobots(ctx context.Context, target *url.URL) error {
	site := f.robotsOf(ctx, target)
	select {
	case <-site.ready:
	case <-ctx.Done():
		return NetworkError(target.Host, ctx.Err())
	}
	if site.err != nil {
		return site.err
	}
	if !site.rules.allow(target.RequestURI()) {
		return fault.New(fault.Wall, "%w", ErrRobots).Next("name the URL yourself to read it")
	}
	return nil
}

// robotsOf starts one request for all who want a site's rules. It outlives the
// first caller's context, on which the others must not depend.
func (f *Fetcher) robotsOf(ctx context.Context, target *url.URL) *robots {
	host := f.hosts.of(target)
	host.mu.Lock()
	defer host.mu.Unlock()
	if host.robots == nil || host.robots.expired() {
		site := &robots{ready: make(chan struct{})}
		host.robots = site
		go f.loadRobots(context.WithoutCancel(ctx), target.Scheme+"://"+target.Host+"/robots.txt", site)
	}
	return host.robots
}

func (f *Fetcher) loadRobots(ctx context.Context, address string, site *robots) {
	defer close(site.ready)
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	rules, expires := f.cache.robots(ctx, address)
	if time.Now().After(expires) {
		if rules, site.err = f.downloadRobots(ctx, address); site.err != nil {
			site.expires = time.Now().Add(robotsRetry)
			return
		}
		expires = time.Now().Add(robotsLifetime)
		f.cache.keepRobots(ctx, address, rules, expires)
	}
	site.rules, site.expires = rules, expires
}

// downloadRobots takes a missing file to allow everything, and one that the
// server fails to give to allow nothing.
func (f *Fetcher) downloadRobots(ctx context.Context, address string) (robotRules, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", NetworkError(address, err)
	}
	request.Header.Set("User-Agent", f.userAgent)
	client := f.newClient()
	client.CheckRedirect = func(_ *http.Request, via []*http.Request) error {
		if len(via) > robotsRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}
	reply, err := client.Do(request)
	if err != nil {
		return "", NetworkError(request.URL.Host, err)
	}
	defer reply.Body.Close()
	// Reading an error page too keeps the connection for the page that follows.
	body, err := io.ReadAll(io.LimitReader(reply.Body, robotsBytes))
	switch {
	case reply.StatusCode/100 == 5:
		return "", fault.New(fault.Outage, "the site's robots.txt answered HTTP %d", reply.StatusCode).Next("try again later")
	case reply.StatusCode/100 != 2:
		return "", nil
	case err != nil:
		return "", NetworkError(request.URL.Host, err)
	}
	return parseRobots(string(body)), nil
}
