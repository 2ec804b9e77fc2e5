// Package lab is a closed world on loopback: a scripted model, a search engine
// and the sites that it finds. It keeps a record of what it was asked.
//
// It imports only the standard library, because the harness gate copies these
// files into a module of their own.
package lab

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Options describes a world. The zero value has a competent model, no pages and no delays.
type Options struct {
	// Script answers the model's requests, concurrently. The default is Competent.
	Script Script
	Pages  []Page
	Timing Timing
	// Snippet is how many characters of a page a search result shows; the default is 160.
	Snippet int
	// Key, if set, is the bearer token that the model demands.
	Key string
}

// Timing slows the world down. A zero field is no delay.
type Timing struct {
	FirstToken time.Duration
	// TokensIn and TokensOut are the model's speeds, a second.
	TokensIn, TokensOut float64
	Search              time.Duration
	// Page is the delay of the pages that have none of their own.
	Page time.Duration
}

// Lab is a running world. It is safe for concurrent use.
type Lab struct {
	// URL is the root of the server, and the address of its search engine.
	URL string

	options Options
	server  *http.Server
	// origins maps the name of a site to where it listens.
	origins map[string]string
	web     *web

	mu       sync.Mutex
	faults   []Fault
	requests []Request
	queries  []string
	visits   []string
	calls    int
}

// Start serves a world until Close. Like httptest.NewServer, it panics if it
// cannot listen on loopback.
func Start(options Options) *Lab {
	if options.Script == nil {
		options.Script = Competent
	}
	l := &Lab{options: options, origins: map[string]string{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", l.serveChat)
	routes.HandleFunc("POST /v1/responses", l.serveResponses)
	routes.HandleFunc("POST /v1/embeddings", l.serveEmbeddings)
	routes.HandleFunc("GET /v1/models", l.serveModels)
	routes.HandleFunc("/search", l.serveSearch)
	routes.HandleFunc("/", l.servePage)
	l.server = &http.Server{Handler: routes}

	listeners := []net.Listener{l.listen("")}
	for _, page := range options.Pages {
		if l.origins[page.Site] == "" {
			listeners = append(listeners, l.listen(page.Site))
		}
	}
	l.URL = l.origins[""]
	l.web = newWeb(options.Pages, l.PageURL)
	for _, listener := range listeners {
		go func() { _ = l.server.Serve(listener) }() // it ends with Close
	}
	return l
}

// listen gives a site an address of its own, or just a port on systems that
// have only one loopback address.
func (l *Lab) listen(site string) net.Listener {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.%d:0", 1+len(l.origins)%254))
	if err != nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		panic("lab: " + err.Error())
	}
	l.origins[site] = "http://" + listener.Addr().String()
	return listener
}

// Close stops the server, and breaks off what is in flight.
func (l *Lab) Close() { _ = l.server.Close() }

// ModelName is the one model that the server lists. It answers to any name.
const ModelName = "lab"

// ModelURL is the model's base_url.
func (l *Lab) ModelURL() string { return l.URL + "/v1" }

// Config is an operator.yaml that points at the lab and nowhere else. Its
// top-level keys are model, base_url, search, fetch and prices.
func (l *Lab) Config() string {
	return fmt.Sprintf(`model: %s
base_url: %s
search: {provider: searxng, url: %q}
fetch: {allow_private: [127.0.0.0/8]}
prices: {%s: {input: 1, output: 2}}
`, ModelName, l.ModelURL(), l.URL, ModelName)
}

// Inject queues faults. Each spoils one of the next requests to the model.
func (l *Lab) Inject(faults ...Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.faults = append(l.faults, faults...)
}

// Requests returns the model's requests, embeddings included, as they arrived.
func (l *Lab) Requests() []Request { return snapshot(l, &l.requests) }

// Queries returns what was searched for.
func (l *Lab) Queries() []string { return snapshot(l, &l.queries) }

// Visits returns the URLs that were asked of the sites, whether or not they
// exist, less robots.txt and the routes by which a model server is recognised.
func (l *Lab) Visits() []string { return snapshot(l, &l.visits) }

// Usage is the sum of what the model has reported.
func (l *Lab) Usage() (total Usage) {
	for _, request := range l.Requests() {
		total.Input += request.Usage.Input
		total.Output += request.Usage.Output
	}
	return total
}

func snapshot[T any](l *Lab, list *[]T) []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(*list)
}

func record[T any](l *Lab, list *[]T, entry T) (index int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*list = append(*list, entry)
	return len(*list) - 1
}

// waitUntil reports false if the client left first.
func waitUntil(ctx context.Context, at time.Time) bool {
	if wait := time.Until(at); wait > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
	return ctx.Err() == nil
}
