package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strconv"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/fetch"
	"opco/pkg/search"
	"opco/pkg/store"
	"opco/pkg/text"
)

// Case is a past brief, with the text of everything that it read as it was then.
type Case struct {
	Run   string
	Topic string

	// usage is what the run used the first time, and cutAt the round at which its limit stopped it, if it did.
	usage   budget.Usage
	cutAt   int
	request BriefRequest
	// pages were on the web; files were the person's own, or named with --from.
	pages, files []*evidence.Source
}

// FindBrief returns the run of a brief, by its id, the start of that, or LastRun.
func (d *Desk) FindBrief(ctx context.Context, id string) (store.Run, error) {
	db, err := d.Store()
	if err != nil {
		return store.Run{}, err
	}
	return findBrief(ctx, db, id)
}

// Freeze makes a case of a brief. It returns nil for one that cannot be run
// again: it read nothing that is still stored, or its agent has left the roster.
func (d *Desk) Freeze(ctx context.Context, record store.Run) (*Case, error) {
	c := &Case{Run: record.ID, Topic: record.Topic}
	readable := json.Unmarshal(record.Request, &c.request) == nil
	onRoster := slices.ContainsFunc(d.Roster(), func(entry config.Agent) bool { return cmp.Or(c.request.Agent, entry.ID) == entry.ID })
	if !readable || !onRoster {
		return nil, nil
	}
	db, err := d.Store()
	if err != nil {
		return nil, err
	}
	events, err := db.Events(ctx, record.ID)
	if err != nil {
		return nil, err
	}
	c.usage = agent.UsageOf(events)
	for _, event := range events {
		if event.Kind == agent.ReplyEvent && event.Stop != nil && event.Stop.Reason == fault.RoundLimit {
			c.cutAt, _ = strconv.Atoi(path.Base(event.Step)) // a reply's step ends with its round
		}
	}
	for _, meta := range agent.SourcesOf(events) {
		if meta.Origin != evidence.Web && meta.Origin != evidence.File {
			continue
		}
		source, err := storedSource(ctx, db, meta)
		switch {
		case fault.KindOf(err) == fault.NotFound:
		case err != nil:
			return nil, err
		case source.Origin == evidence.Web && c.request.usesWeb() && !slices.Contains(c.request.From, source.URL):
			c.pages = append(c.pages, source)
		default:
			c.files = append(c.files, source)
		}
	}
	if len(c.pages)+len(c.files) == 0 {
		return nil, nil
	}
	return c, nil
}

// storedSource adds a page's links, which only the cache keeps, to its stored text.
func storedSource(ctx context.Context, db *store.Store, meta *evidence.Source) (*evidence.Source, error) {
	source, err := db.Source(ctx, meta)
	if err != nil {
		return nil, err
	}
	cached, err := db.CachedPage(ctx, source.URL)
	if cached != nil && cached.Source != nil && cached.Source.Hash == source.Hash {
		source.Links = cached.Source.Links
	}
	return source, err
}

// FrozenWeb is a search engine and a reader over the pages of some cases. A
// patched prompt asks new queries, so it ranks its pages afresh for each.
type FrozenWeb struct {
	pages []*evidence.Source
	index *text.Index
}

// FreezeWeb pools the cases' pages, so that each case has others' to be misled by or to find.
func FreezeWeb(cases []*Case) *FrozenWeb {
	web := &FrozenWeb{}
	var texts []string
	for _, c := range cases {
		for _, page := range c.pages {
			if web.page(page.URL) == nil {
				web.pages, texts = append(web.pages, page), append(texts, page.Title+"\n"+page.Text)
			}
		}
	}
	web.index = text.NewIndex(texts)
	return web
}

func (w *FrozenWeb) page(url string) *evidence.Source {
	if at := slices.IndexFunc(w.pages, func(page *evidence.Source) bool { return page.URL == url }); at >= 0 {
		return w.pages[at]
	}
	return nil
}

// Search returns the pages that share a term with the query, best first.
func (w *FrozenWeb) Search(_ context.Context, query search.Query) (search.Hits, error) {
	const maxHits, snippetBytes = 10, 600
	scores := w.index.Scores(query.Text)
	var ranked []int
	for i, score := range scores {
		if score > 0 {
			ranked = append(ranked, i)
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	hits := search.Hits{Service: "the frozen pages"}
	for _, i := range ranked[:min(len(ranked), maxHits)] {
		page := w.pages[i]
		snippet := text.Line(page.Text[:min(len(page.Text), snippetBytes)], 0)
		hits.Results = append(hits.Results, search.Hit{URL: page.URL, Title: page.Title, Snippet: snippet})
	}
	return hits, nil
}

// Get returns a frozen page; any other address is dead.
func (w *FrozenWeb) Get(_ context.Context, request fetch.Request) (*evidence.Source, error) {
	if page := w.page(request.URL); page != nil {
		return page, nil
	}
	return nil, fault.New(fault.NotFound, "the page was not found")
}
