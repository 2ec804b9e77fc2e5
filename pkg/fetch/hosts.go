package fetch

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"opco/pkg/fault"
)

const (
	// maxPerHost is how many requests one site serves for us at a time.
	maxPerHost = 8
	// maxHosts bounds what a long-running server remembers of sites.
	maxHosts = 2000
	maxRest  = 10 * time.Minute
)

// host is what is known of one site: a scheme, name and port.
type host struct {
	slots chan struct{}

	mu        sync.Mutex
	restUntil time.Time
	robots    *robots
}

type hosts struct {
	mu       sync.Mutex
	byOrigin map[string]*host
}

func (h *hosts) of(target *url.URL) *host {
	origin := target.Scheme + "://" + target.Host
	h.mu.Lock()
	defer h.mu.Unlock()
	known := h.byOrigin[origin]
	if known == nil {
		if h.byOrigin == nil || len(h.byOrigin) >= maxHosts {
			h.byOrigin = map[string]*host{}
		}
		known = &host{slots: make(chan struct{}, maxPerHost)}
		h.byOrigin[origin] = known
	}
	return known
}

// enter waits for a free slot, and for a short rest that the site has asked for.
func (h *host) enter(ctx context.Context) (leave func(), err error) {
	h.mu.Lock()
	rest := time.Until(h.restUntil)
	h.mu.Unlock()
	if rest > maxRetryWait {
		return nil, fault.New(fault.Outage, "the site asked for a pause, of which %s is left", rest.Round(time.Second)).Next("try again later")
	}
	if rest > 0 && !Pause(ctx, rest) {
		return nil, ctx.Err()
	}
	select {
	case h.slots <- struct{}{}:
		return func() { <-h.slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (h *host) rest(wait time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.restUntil = time.Now().Add(min(wait, maxRest))
}

// RetryAfter reads the header of that name, and is zero without one.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(value); err == nil {
		return max(time.Until(when), 0)
	}
	return 0
}

// Pause waits, and reports false if ctx ends first.
func Pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
