package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"opco/config"
	"opco/pkg/fault"
	"opco/pkg/fetch"
)

// Sources are the places that a search can ask.
var Sources = []string{webSource, "openalex", "arxiv", "europepmc", "wikipedia"}

const webSource = "web"

const (
	// restAfterFailure is how long a failed service is passed over, unless it names a time.
	restAfterFailure = 30 * time.Second
	maxRetryWait     = 5 * time.Second
)

// engine sends a web query down a chain of services, and any other to its index.
type engine struct {
	web     []*service
	indexes map[string]*service
}

// New returns the engine that the settings describe. It uses no network.
func New(settings config.Search) (Engine, error) {
	chain, err := webChain(settings)
	if err != nil {
		return nil, err
	}
	e := &engine{web: chain, indexes: map[string]*service{}}
	for _, index := range []provider{openAlex, arXiv, europePMC, wikipedia} {
		e.indexes[index.name] = newService(index, settings)
	}
	return e, nil
}

// Describe says who receives web queries.
func Describe(settings config.Search) string {
	chain, err := webChain(settings)
	if err != nil {
		return "nobody: " + err.Error()
	}
	var labels []string
	for _, s := range chain {
		labels = append(labels, s.label())
	}
	return strings.Join(labels, ", then ")
}

func webChain(settings config.Search) ([]*service, error) {
	if err := checkEndpoints(settings); err != nil {
		return nil, err
	}
	server := cmp.Or(settings.URL, settings.Endpoints[searXNG.name], os.Getenv("SEARXNG_URL"))
	names := chosenProviders(settings, server)
	if settings.URL != "" && !slices.Contains(names, searXNG.name) {
		// Guessing either way would send a key, or the queries, to the wrong party.
		return nil, fault.New(fault.Usage, "search.url names a SearXNG server, but search.provider is %s", names[0]).
			Next("remove search.url; to reach %s at another address, set search.endpoints.%[1]s", names[0])
	}
	var chain []*service
	for _, name := range names {
		if name == "keyless" {
			for _, p := range keylessProviders() {
				chain = append(chain, newService(p, settings))
			}
			continue
		}
		s, err := namedService(name, settings, server)
		if err != nil {
			return nil, err
		}
		chain = append(chain, s)
	}
	return chain, nil
}

// Service is a web search service that takes a key.
type Service struct{ Name, KeyVariable string }

// Keyed lists those services, in the order in which "auto" takes them.
func Keyed() []Service {
	var services []Service
	for _, p := range keyedProviders() {
		services = append(services, Service{p.name, p.keys[0]})
	}
	return services
}

func keyedProviders() []provider { return []provider{brave, tavily, exa, serper, keenable} }
func keylessProviders() []provider {
	return []provider{keenableKeyless, tavilyKeyless, exaMCP, parallelMCP}
}

func allProviders() []provider {
	return slices.Concat(keyedProviders(), keylessProviders(), []provider{searXNG, openAlex, arXiv, europePMC, wikipedia, crossref, doiOrg, wayback})
}

// chosenProviders resolves "auto". Someone who runs a search server does so to
// keep queries at home, so a key that happens to be set does not join that chain.
func chosenProviders(settings config.Search, server string) []string {
	var names []string
	switch first := strings.ToLower(cmp.Or(settings.Provider, "auto")); {
	case first != "auto":
		names = []string{first}
	case server != "":
		names = []string{searXNG.name}
	default:
		for _, p := range keyedProviders() {
			if slices.ContainsFunc(p.keys, func(variable string) bool { return config.Key(variable) != "" }) {
				names = append(names, p.name)
			}
		}
	}
	for _, name := range settings.Fallback {
		if name = strings.ToLower(name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return []string{"keyless"}
	}
	return names
}

func namedService(name string, settings config.Search, server string) (*service, error) {
	if name == searXNG.name {
		if server == "" {
			return nil, fault.New(fault.Usage, "SearXNG is chosen, but has no address").Next("set search.url")
		}
		s := newService(searXNG, settings)
		s.base, s.replaced = strings.TrimSuffix(strings.TrimRight(server, "/"), "/search"), true
		return s, nil
	}
	known := []string{"auto", "keyless", searXNG.name}
	for _, p := range keyedProviders() {
		if known = append(known, p.name); p.name != name {
			continue
		}
		s := newService(p, settings)
		if s.key == "" {
			return nil, fault.New(fault.Usage, "%s is chosen for search, but %s is not set", p.title, p.keys[0]).
				Next("set %s, or choose another search.provider", p.keys[0])
		}
		return s, nil
	}
	return nil, fault.New(fault.Usage, "unknown search provider %q", name).Next("%s", config.Suggest(name, known))
}

// checkEndpoints refuses a misspelt name, which would leave the public address in use.
func checkEndpoints(settings config.Search) error {
	var known []string
	for _, p := range allProviders() {
		if !slices.Contains(known, p.name) {
			known = append(known, p.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Endpoints)) {
		if !slices.Contains(known, name) {
			return fault.New(fault.Usage, "search.endpoints: unknown service %q", name).Next("%s", config.Suggest(name, known))
		}
	}
	return nil
}

// Search falls through on any failure but a bad key, which the user must hear of.
func (e *engine) Search(ctx context.Context, query Query) (Hits, error) {
	chain := e.web
	if index := e.indexes[query.Source]; index != nil {
		chain = []*service{index}
	}
	var asked, failures []string
	for i := 0; ; i++ {
		s, last := chain[i], i == len(chain)-1
		var hits Hits
		err := s.resting(last)
		if err == nil {
			asked = append(asked, s.label())
			hits, err = s.search(ctx, query, last)
		}
		hits.Service = strings.Join(asked, ", then ")
		if err == nil {
			for _, failure := range failures {
				hits.Notices = append(hits.Notices, fmt.Sprintf("%s. %s answered instead.", failure, s.label()))
			}
			return hits, nil
		}
		if last || ctx.Err() != nil || fault.KindOf(err) == fault.BadKey {
			return hits, fmt.Errorf("search failed: %s: %w", strings.Join(append(failures, s.label()), "; "), err)
		}
		failures = append(failures, fmt.Sprintf("%s: %v", s.label(), err))
	}
}

// search tries again only when no other service is left to turn to.
func (s *service) search(ctx context.Context, query Query, retry bool) (Hits, error) {
	for attempt := 1; ; attempt++ {
		hits, err := s.ask(ctx, s, query)
		if err == nil || ctx.Err() != nil {
			return hits, err
		}
		status, asked := statusOf(err), time.Duration(0)
		if cause, ok := errors.AsType[*refused](err); ok {
			asked = cause.retryAfter
		}
		var wait time.Duration
		switch {
		case status == http.StatusTooManyRequests && attempt <= 4:
			// Some plans allow one query a second, so those sent side by side spread out.
			wait = max(asked, time.Second) + rand.N(time.Duration(attempt)*300*time.Millisecond)
		case status/100 == 5 && attempt <= 2:
			wait = max(asked, time.Duration(attempt)*250*time.Millisecond)
		}
		if !retry || wait == 0 || wait > maxRetryWait || !fetch.Pause(ctx, wait) {
			// A request that is invalid says nothing about the next one.
			if status != http.StatusBadRequest && status != http.StatusUnprocessableEntity || fault.KindOf(err) != fault.Outage {
				s.rest(err, cmp.Or(asked, restAfterFailure))
			}
			return hits, err
		}
	}
}

func (s *service) rest(cause error, wait time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.restCause, s.restUntil = cause, time.Now().Add(min(wait, time.Hour))
}

// resting returns a recent failure. The last service of a chain is asked all
// the same, unless it has rejected the key or named a time.
func (s *service) resting(last bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().After(s.restUntil) {
		return nil
	}
	cause, _ := errors.AsType[*refused](s.restCause)
	if last && fault.KindOf(s.restCause) != fault.BadKey && (cause == nil || cause.retryAfter == 0) {
		return nil
	}
	return s.restCause
}
