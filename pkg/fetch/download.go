package fetch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"html"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/publicsuffix"

	"opco/pkg/document"
	"opco/pkg/fault"
	"opco/pkg/store"
)

const (
	maxRedirects = 10
	// The limits count bytes after decompression.
	maxTextBytes = 8 << 20
	maxFileBytes = min(32<<20, document.MaxBytes)
	// maxRetryWait is the longest that a page named by the user is waited for again.
	maxRetryWait = 3 * time.Second
)

// visit is one download, with the redirects that it leads to.
type visit struct {
	target *url.URL
	named  bool
	cached *store.Page
}

type response struct {
	url    *url.URL
	status int
	header http.Header
	body   []byte
}

// download returns a successful response, or one that says the cached copy is current.
func (f *Fetcher) download(ctx context.Context, v visit) (*response, error) {
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	client, target, retried := f.newClient(), v.target, false
	for range maxRedirects + 1 {
		if !v.named {
			if err := f.checkRobots(ctx, target); err != nil {
				return nil, err
			}
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
		if err != nil {
			return nil, NetworkError(target.Host, err)
		}
		request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.5")
		conditional := v.cached != nil && v.cached.FinalURL == target.String() && addValidators(request.Header, v.cached)
		page, err := f.send(client, request)
		if err == nil && page.status == http.StatusNotAcceptable {
			request = request.Clone(ctx)
			request.Header.Set("Accept", "*/*")
			page, err = f.send(client, request)
		}
		if err != nil {
			return nil, err
		}
		if conditional && page.status == http.StatusNotModified {
			return page, nil
		}
		if location := page.redirect(); location != "" {
			if target, err = follow(target, location); err != nil {
				return nil, err
			}
			continue
		}
		if err = page.failure(); err == nil {
			return page, nil
		}
		// A search has other hits to turn to; the user's own URL gets a second try.
		wait := RetryAfter(page.header)
		if !v.named || retried || fault.KindOf(err) != fault.Outage || wait > maxRetryWait || !Pause(ctx, max(wait, 200*time.Millisecond)) {
			return nil, err
		}
		retried = true
	}
	return nil, fault.New(fault.Unreadable, "more than %d redirects", maxRedirects)
}

// newClient returns a client that leaves redirects to its caller. Some sites
// redirect until a cookie comes back, so it keeps those for the one visit.
func (f *Fetcher) newClient() *http.Client {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // never fails
	return &http.Client{
		Transport:     f.guard,
		Jar:           jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// send makes one request within its host's limits, and reads the reply.
func (f *Fetcher) send(client *http.Client, request *http.Request) (*response, error) {
	host := f.hosts.of(request.URL)
	leave, err := host.enter(request.Context())
	if err != nil {
		return nil, NetworkError(request.URL.Host, err)
	}
	defer leave()
	request.Header.Set("User-Agent", f.userAgent)
	reply, err := client.Do(request)
	if err != nil {
		return nil, NetworkError(request.URL.Host, err)
	}
	defer reply.Body.Close()
	page := &response{url: request.URL, status: reply.StatusCode, header: reply.Header}
	if reply.StatusCode == http.StatusTooManyRequests {
		host.rest(RetryAfter(reply.Header))
	}
	switch reply.StatusCode / 100 {
	case 2:
		if page.body, err = readBody(reply); err != nil {
			return nil, NetworkError(request.URL.Host, err)
		}
	case 4, 5:
		// The status is the answer; the body only helps to name a wall.
		page.body, _ = io.ReadAll(io.LimitReader(reply.Body, 64<<10))
	}
	return page, nil
}

// readBody picks the limit by the first bytes, so that an endless page or a
// video is dropped long before a large PDF would be.
func readBody(reply *http.Response) ([]byte, error) {
	reader := bufio.NewReader(reply.Body)
	head, err := reader.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	limit := int64(maxTextBytes)
	switch kind := http.DetectContentType(head); {
	case kind == "application/pdf" || kind == "application/zip":
		limit = maxFileBytes
	case strings.HasPrefix(kind, "video/"):
		return nil, fault.New(fault.Unreadable, "a video has no text to read")
	}
	var body bytes.Buffer
	if reply.ContentLength <= limit {
		body.Grow(int(max(reply.ContentLength, 0)) + bytes.MinRead)
		if _, err := body.ReadFrom(io.LimitReader(reader, limit+1)); err != nil {
			return nil, err
		}
	}
	if max(reply.ContentLength, int64(body.Len())) > limit {
		return nil, fault.New(fault.Unreadable, "larger than the limit of %d MB", limit>>20).
			Next("download it, and name the file instead")
	}
	return body.Bytes(), nil
}

var metaRefresh = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<noscript.*?</noscript|<!--.*?-->|<meta\s+http-equiv=["']?refresh["']?\s+content=["']\s*[0-5]\s*;\s*url=['"]?([^"'>]+)`)
})

// redirect returns where a response leads: by its status or, in a stub such as
// publishers put behind a DOI, by a prompt refresh.
func (r *response) redirect() string {
	switch {
	case r.status/100 == 3:
		return r.header.Get("Location")
	case r.status == http.StatusOK && len(r.body) < 4<<10 && strings.Contains(r.header.Get("Content-Type"), "html"):
		for _, match := range metaRefresh().FindAllSubmatch(r.body, -1) {
			if len(match[1]) > 0 {
				return html.UnescapeString(string(match[1]))
			}
		}
	}
	return ""
}

func follow(from *url.URL, location string) (*url.URL, error) {
	next, err := from.Parse(strings.TrimSpace(location))
	if err != nil {
		return nil, fault.New(fault.Unreadable, "a redirect to an invalid URL")
	}
	if next, err = ParseURL(next.String()); err != nil {
		return nil, fault.New(fault.Declined, "a redirect was refused: %w", err)
	}
	if name, _, _ := strings.Cut(next.Host, "."); name == "consent" && next.Host != from.Host {
		return nil, wall(consentPage)
	}
	return next, nil
}

func (r *response) failure() error {
	if err := wallInHeader(r.header); err != nil {
		return err
	}
	if r.status/100 == 2 {
		return nil
	}
	status := strings.TrimSpace(http.StatusText(r.status))
	if r.status == http.StatusNotFound || r.status == http.StatusGone {
		return fault.New(fault.NotFound, "a dead link (HTTP %d %s)", r.status, status)
	}
	if err := wallInMarkup(r.body); err != nil {
		return err
	}
	switch {
	case r.status == http.StatusUnauthorized || r.status == http.StatusPaymentRequired ||
		r.status == http.StatusForbidden || r.status == http.StatusUnavailableForLegalReasons:
		return fault.New(fault.Wall, "the site refused the request (HTTP %d %s)", r.status, status).Next(wallHint)
	case r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout || r.status/100 == 5:
		return fault.New(fault.Outage, "the site is down or busy (HTTP %d %s)", r.status, status).Next("try again later")
	}
	return fault.New(fault.Unreadable, "the site answered HTTP %d %s", r.status, status)
}

// NetworkError names the cause of a failed request. It leaves out the URL,
// which may hold a key or a password.
func NetworkError(host string, err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound && dns.Name == (&url.URL{Host: host}).Hostname() {
		return fault.New(fault.NotFound, "no host is named %s", dns.Name).Next("check the address and the network")
	}
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Outage, "%s took too long to answer", host).Next("try again later")
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return fault.New(fault.Outage, "%s cut its answer short", host).Next("try again later")
	}
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		err = dial.Err // without the address again
	}
	return fault.New(fault.Outage, "%s cannot be reached: %w", host, err).Next("check the address, the network and HTTPS_PROXY")
}
