package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/text"
)

const (
	maxLinksListed = 10
	// noteRoom is kept for the lines that say which part this is.
	noteRoom = 50
)

// Open reads one page. With a query it returns the passages that bear on it;
// without, or if none does, the page-th part of the text, counted from 1.
func (s *Session) Open(ctx context.Context, call *agent.Call, url, query string, page int) (agent.Result, error) {
	named := call.Run.UserNamed(url)
	if url = strings.TrimSpace(url); !strings.Contains(url, "://") && !IsReference(url) {
		url = "https://" + url
	}
	source, err := s.open(ctx, call, url, named)
	if err != nil {
		return agent.Result{}, fmt.Errorf("%s: %w", text.Line(shown(url), 200), err)
	}
	result := agent.Result{Read: []*evidence.Source{source}}
	room := roomOf(call, roomForOne)
	// The links' share is fixed, so that the parts of a text do not move with the query.
	linkRoom := room / 10
	room = max(room-linkRoom-noteRoom, 1)
	if query = tidy(query); query != "" && page <= 1 {
		if result.Passages, _ = evidence.Pick(s.rank(ctx, call, []string{query}, source.Passages()), room); len(result.Passages) > 0 {
			slices.SortFunc(result.Passages, func(a, b evidence.Passage) int { return a.Start - b.Start })
		} else {
			result.Text = "Nothing in it matches the query, so this is how it begins.\n"
		}
	}
	if len(result.Passages) == 0 {
		parts := split(source, room)
		if page = max(page, 1); page > len(parts) {
			return agent.Result{}, fault.New(fault.BadArguments, "there is no page %d: the text has %d", page, len(parts))
		}
		result.Passages = parts[page-1]
		if page < len(parts) {
			result.Text += fmt.Sprintf("Page %d of %d. Ask for page %d, or give a query to get just what bears on it.\n", page, len(parts), page+1)
		}
	}
	if page <= 1 {
		result.Text += linksOf(source, cmp.Or(query, s.options.Topic), linkRoom)
	}
	result.Text = strings.TrimSpace(result.Text)
	return result, nil
}

// open holds a page that the user did not name to the run's filters.
func (s *Session) open(ctx context.Context, call *agent.Call, url string, named bool) (*evidence.Source, error) {
	if reason := s.options.Filters.against(url, ""); reason != "" && !named && withID(url).address() == "" {
		call.Trace(agent.Trace{Kind: agent.Refused, Subject: shown(url), Detail: reason})
		return nil, fault.New(fault.Declined, "%s", reason)
	}
	s.mu.Lock()
	page := s.read(Hit{URL: url}, named)
	for !page.done {
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			call.Trace(agent.Trace{Kind: agent.Unread, Subject: shown(url), Detail: "no answer in time"})
			return nil, ctx.Err()
		}
		s.mu.Lock()
	}
	filtered := page.filtered
	if named {
		filtered = ""
	}
	page.traced = true
	traces := append(page.traces(filtered), s.tell(page.notice)...)
	s.mu.Unlock()
	for _, trace := range traces {
		call.Trace(trace)
	}
	if filtered != "" {
		return nil, fault.New(fault.Declined, "%s", filtered)
	}
	return page.source, page.err
}

// split cuts a text into parts of at most room tokens each, between passages.
func split(source *evidence.Source, room int) [][]evidence.Passage {
	parts := [][]evidence.Passage{nil}
	room -= text.Tokens("S100: " + source.Title + " (" + source.Site() + ", " + source.Date + ")\n")
	used, heading := 0, ""
	for _, passage := range source.Passages() {
		cost := text.Tokens("[S100.100] " + passage.Text + "\n")
		section := text.Tokens("Section: " + passage.Heading + "\n")
		if used > 0 && used+cost+section > room {
			parts, used, heading = append(parts, nil), 0, ""
		}
		if used += cost; passage.Heading != heading {
			used, heading = used+section, passage.Heading
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], passage)
	}
	return parts
}

// linksOf lists the page's links whose addresses fit the query best.
func linksOf(source *evidence.Source, query string, room int) string {
	terms := weightsOf(query)
	links := slices.Clone(source.Links)
	fit := make(map[string]float64, len(links))
	for _, link := range links {
		fit[link] = terms.coverage(text.Fold(link))
	}
	slices.SortStableFunc(links, func(a, b string) int { return cmp.Compare(fit[b], fit[a]) })
	for limit := maxLinksListed; ; limit-- {
		if list := listLinks("Some of its links:", links, limit); text.Tokens(list) <= room || limit == 0 {
			return list
		}
	}
}
