package fetch

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	intercept "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"opco/pkg/evidence"
	"opco/pkg/fault"
)

const (
	maxBrowsers      = 2
	renderTimeout    = 25 * time.Second
	maxPageRequests  = 200
	maxRenderedBytes = 64 << 20 // over all of a page's requests
	// A page is drawn when its text has stood still for quietLooks looks with
	// no request under way, or after maxLooks.
	lookEvery  = 100 * time.Millisecond
	quietLooks = 5
	maxLooks   = 80
)

// readShell renders a page that came without text, if the browser is on.
func (f *Fetcher) readShell(ctx context.Context, shell *response, named bool, empty error) (*evidence.Source, error) {
	if !bytes.Contains(shell.body, []byte("<script")) && !bytes.Contains(shell.body, []byte("<SCRIPT")) {
		return nil, empty
	}
	if f.tabs == nil {
		return nil, fault.New(fault.Unreadable, "%w", empty).Next("set fetch.browser to true to run the page's scripts in Chromium")
	}
	select {
	case f.tabs <- struct{}{}:
		defer func() { <-f.tabs }()
	case <-ctx.Done():
		return nil, NetworkError(shell.url.Host, ctx.Err())
	}
	limited, cancel := context.WithTimeout(ctx, renderTimeout)
	defer cancel()
	drawn, err := (&rendering{fetcher: f, client: f.newClient(), shell: shell, named: named}).run(limited)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fault.New(fault.Unreadable, "%s could not be rendered: %w", scriptShell, err)
	}
	return read(ctx, drawn)
}

// rendering answers the requests of one page in the browser, through the guard.
type rendering struct {
	fetcher *Fetcher
	client  *http.Client
	shell   *response
	named   bool

	requests, pending, received atomic.Int64
}

func (r *rendering) run(ctx context.Context) (*response, error) {
	tab, stop, err := launch(ctx)
	if err != nil {
		return nil, err
	}
	defer stop()
	err = chromedp.Listen(tab, func(event any) {
		if paused, ok := event.(*intercept.EventRequestPaused); ok {
			r.pending.Add(1)
			go r.answer(tab, paused, r.requests.Add(1))
		}
	})
	if err != nil {
		return nil, err
	}
	if _, err := chromedp.Call(tab, intercept.Enable, intercept.EnableParams{}); err != nil {
		return nil, err
	}
	if err := chromedp.Do(tab, chromedp.Navigate(withoutCredentials(r.shell.url))); err != nil {
		return nil, err
	}
	r.awaitText(tab)
	markup, err := chromedp.Run(tab, chromedp.Evaluate[string]("document.documentElement.outerHTML.slice(0, 8 << 20)"))
	if err != nil {
		return nil, err
	}
	// The browser, not a script, says where the page ended up.
	history, err := chromedp.Run(tab, chromedp.NavigationEntries())
	if err != nil {
		return nil, err
	}
	scheme, err := chromedp.Run(tab, chromedp.Evaluate[string]("location.protocol"))
	if err != nil {
		return nil, err
	}
	final, err := ParseURL(history.Entries[history.CurrentIndex].URL)
	if err != nil || scheme != final.Scheme+":" {
		return nil, errors.New("it leads to a page that could not be opened")
	}
	return &response{url: final, header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}, body: []byte(markup)}, nil
}

func (r *rendering) awaitText(tab context.Context) {
	var last, quiet int
	for look := 0; look < maxLooks && quiet < quietLooks && Pause(tab, lookEvery); look++ {
		// This fails while the page is navigating, which is one more reason to wait.
		length, err := chromedp.Run(tab, chromedp.Evaluate[int]("document.body.innerText.trim().length"))
		// A few words may be a spinner's, so they get a third of the time to change.
		early := length < 100 && look < maxLooks/3
		if quiet++; err != nil || early || length != last || r.pending.Load() > 0 {
			quiet = 0
		}
		last = length
	}
}

// answer ignores the browser's errors: they mean that it no longer wants the reply.
func (r *rendering) answer(tab context.Context, paused *intercept.EventRequestPaused, number int64) {
	defer r.pending.Add(-1)
	reply, err := r.shell, error(nil)
	if number > 1 {
		reply, err = r.forward(tab, paused, number)
	}
	if err != nil {
		_, _ = chromedp.Call(tab, intercept.FailRequest, intercept.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonBlockedByClient})
		return
	}
	fulfil := intercept.FulfillRequestParams{RequestID: paused.RequestID, ResponseCode: int64(reply.status), Body: reply.body}
	for name, values := range reply.header {
		for _, value := range values {
			fulfil.ResponseHeaders = append(fulfil.ResponseHeaders, &intercept.HeaderEntry{Name: name, Value: value})
		}
	}
	_, _ = chromedp.Call(tab, intercept.FulfillRequest, fulfil)
}

func (r *rendering) forward(ctx context.Context, paused *intercept.EventRequestPaused, number int64) (*response, error) {
	needed := []network.ResourceType{
		network.ResourceTypeDocument, network.ResourceTypeScript, network.ResourceTypeStylesheet,
		network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypePreflight,
	}
	if !slices.Contains(needed, paused.ResourceType) || number > maxPageRequests || r.received.Load() > maxRenderedBytes {
		return nil, errors.New("not needed for the text")
	}
	target, err := ParseURL(paused.Request.URL)
	if err != nil {
		return nil, err
	}
	if !r.named {
		if err := r.fetcher.checkRobots(ctx, target); err != nil {
			return nil, err
		}
	}
	var body bytes.Buffer
	for _, entry := range paused.Request.PostDataEntries {
		body.Write(entry.Bytes)
	}
	request, err := http.NewRequestWithContext(ctx, paused.Request.Method, target.String(), &body)
	if err != nil {
		return nil, err
	}
	for name, value := range paused.Request.Headers {
		if value, ok := value.(string); ok {
			request.Header.Set(name, value)
		}
	}
	request.Header.Del("Accept-Encoding") // left to the transport, which then unpacks
	reply, err := r.fetcher.send(r.client, request)
	if err == nil {
		r.received.Add(int64(len(reply.body)))
	}
	return reply, err
}
