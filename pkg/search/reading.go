package search

import (
	"errors"
	"net/url"
	"strings"
	"time"

	"opco/pkg/evidence"
	"opco/pkg/fetch"
)

// reading is one page or paper.
type reading struct {
	url     string
	named   bool
	paper   *Paper
	started time.Time
	done    bool
	source  *evidence.Source
	notice  string
	err     error
	// filtered is the filter that the page turned out to fail.
	filtered string
	// folded holds each passage, with its title and heading, as text.Fold gives it.
	folded []string
	traced bool
}

func (r *reading) usable() bool { return r.done && r.err == nil && r.filtered == "" }

// read starts on a page, unless it is known under any of its names. The lock must be held.
func (s *Session) read(hit Hit, named bool) *reading {
	keys := []string{pageKey(hit.URL)}
	if hit.Paper != nil {
		keys = append(keys, hit.Paper.identities()...)
	}
	for _, key := range keys {
		known := s.pages[key]
		if known == nil {
			continue
		}
		// What robots.txt kept from a search, the user may still ask for.
		again := named && !known.named && (!known.done || known.err != nil)
		if hit.Paper != nil && known.done && (known.err != nil || known.source.AbstractOnly) {
			hit.Paper, again = known.paper.with(hit.Paper)
		}
		if !again {
			return known
		}
		break
	}
	page := &reading{url: shown(hit.URL), named: named, paper: hit.Paper, started: time.Now()}
	for _, key := range keys {
		s.pages[key] = page
	}
	go s.load(page, hit)
	return page
}

func (s *Session) load(page *reading, hit Hit) {
	source, notice, err := s.get(fetch.Request{URL: hit.URL, Named: page.named}, hit.Paper)
	if teaser, ok := errors.AsType[*fetch.TeaserError](err); ok {
		source, err = teaser.Source, nil
	}
	var filtered string
	var folded []string
	if err == nil {
		filtered, folded = s.options.Filters.againstSource(source), foldPassages(source)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	page.source, page.notice, page.err, page.filtered, page.folded, page.done = source, notice, err, filtered, folded, true
	if err == nil {
		s.merge(page)
	}
	if !page.usable() && s.ctx.Err() == nil {
		s.replace(page)
	}
	s.announce()
}

func (s *Session) get(request fetch.Request, paper *Paper) (*evidence.Source, string, error) {
	if resolver, ok := s.options.Reader.(*Resolver); ok {
		return resolver.read(s.ctx, request, paper)
	}
	source, err := s.options.Reader.Get(s.ctx, request)
	return source, "", err
}

// merge makes one source of a page that was reached by two addresses, and of a
// paper's page and the paper as an index gave it. Any page can claim a DOI, so
// a page yields to the paper and never stands in for it.
func (s *Session) merge(page *reading) {
	key := pageKey(page.source.URL)
	if s.pages[key] == nil {
		s.pages[key] = page
	}
	if page.named || page.paper != nil {
		return
	}
	for _, first := range []*reading{s.pages[key], s.pages[pageKey(page.source.DOI)]} {
		if first != nil && first.usable() && !first.source.AbstractOnly {
			page.source, page.folded = first.source, first.folded
		}
	}
}

// replace gives each search that was counting on a failed page another one.
func (s *Session) replace(failed *reading) {
	for _, search := range s.searches {
		for _, lead := range search.leads[:search.taken] {
			if lead.page == failed && search.taken < hitsPerPage {
				s.take(search, 1)
			}
		}
	}
}

// shown is an address without its password, for traces and errors.
func shown(address string) string {
	if target, err := url.Parse(address); err == nil && target.User != nil {
		return target.Redacted()
	}
	return address
}

// pageKey is the same for addresses that differ only in what tracks a visitor,
// and for all the addresses of one paper.
func pageKey(address string) string {
	if paper, _ := identify(address); paper != nil {
		return paper.identities()[0]
	}
	target, err := fetch.ParseURL(address)
	if err != nil {
		return address
	}
	var kept []string
	for pair := range strings.SplitSeq(target.RawQuery, "&") {
		name, _, _ := strings.Cut(pair, "=")
		if !strings.HasPrefix(name, "utm_") && name != "gclid" && name != "fbclid" && name != "srsltid" {
			kept = append(kept, pair)
		}
	}
	return (&url.URL{Host: strings.TrimPrefix(target.Host, "www."), Path: target.Path, RawQuery: strings.Join(kept, "&")}).String()
}
