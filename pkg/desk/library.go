package desk

import (
	"context"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/library"
	"opco/pkg/store"
)

const maxLibraryResults = 1000

// EmptyLibrary is what to tell a person who has added nothing yet.
const EmptyLibrary = "The library is empty. Add a folder with: opco library add PATH"

// LibraryWatch is how a door follows work on the library. Both fields may be nil.
type LibraryWatch struct {
	// Progress hears of files being read, and then of passages being embedded.
	Progress func(stage string, done, total int)
	Trace    func(agent.Trace)
}

func (w LibraryWatch) stage(name string) func(done, total int) {
	return func(done, total int) {
		if w.Progress != nil {
			w.Progress(name, done, total)
		}
	}
}

func (w LibraryWatch) trace(trace agent.Trace) {
	if w.Trace != nil {
		w.Trace(trace)
	}
}

// LibrarySync is what some roots hold after a sync.
type LibrarySync struct {
	Roots []string `json:"roots"`
	library.Scope
}

// LibraryRoot is a folder or file of the library, as of its last sync.
type LibraryRoot struct {
	Path       string            `json:"path"`
	Files      int               `json:"files"`
	Passages   int               `json:"passages"`
	Unreadable []library.Problem `json:"unreadable"`
}

// LibraryResult is a passage that a search found.
type LibraryResult struct {
	Path    string         `json:"path"`
	Text    string         `json:"text"`
	Score   float64        `json:"score"`
	Title   string         `json:"title"`
	Heading string         `json:"heading,omitempty"`
	Place   evidence.Place `json:"place"`
	Authors []string       `json:"authors,omitempty"`
	Date    string         `json:"date,omitempty"`
	DOI     string         `json:"doi,omitempty"`
}

// AddToLibrary puts folders and files in the library, and reads them.
func (d *Desk) AddToLibrary(ctx context.Context, paths []string, watch LibraryWatch) (LibrarySync, error) {
	for _, path := range paths {
		if path == "" || strings.Contains(path, "://") {
			return LibrarySync{}, fault.New(fault.Usage, "%q is not a file or folder", path).
				Next("the library holds local files; give a URL to `opco brief --from`")
		}
		if err := library.CheckRoot(d.Config.Resolve(path)); err != nil {
			return LibrarySync{}, err
		}
	}
	shelf, err := d.library()
	if err != nil {
		return LibrarySync{}, err
	}
	roots, err := shelf.Add(ctx, paths)
	if err != nil {
		return LibrarySync{}, err
	}
	return d.syncRoots(ctx, shelf, roots, watch)
}

// SyncLibrary reads the library's new and changed files, and forgets those that are gone.
func (d *Desk) SyncLibrary(ctx context.Context, watch LibraryWatch) (LibrarySync, error) {
	shelf, roots, err := d.libraryRoots(ctx)
	if err != nil {
		return LibrarySync{}, err
	}
	return d.syncRoots(ctx, shelf, roots, watch)
}

func (d *Desk) syncRoots(ctx context.Context, shelf *library.Library, roots []string, watch LibraryWatch) (LibrarySync, error) {
	scope, err := shelf.Sync(ctx, roots, watch.stage("Reading files"))
	if err == nil && scope.Passages > 0 {
		err = d.withLibraryView(ctx, shelf, roots, "sync", func(ctx context.Context, view *library.View) error {
			if err := view.Embed(ctx, watch.trace, watch.stage("Embedding passages")); err != nil && ctx.Err() == nil {
				watch.trace(agent.Trace{Kind: agent.Notice, Subject: "Not every passage has a vector: " + fault.Explain(err)})
				watch.trace(agent.Trace{Kind: agent.Notice, Subject: "Search by words works meanwhile, and `opco library sync` goes on from here."})
			}
			return ctx.Err()
		})
	}
	if fault.KindOf(err) == fault.Interrupted {
		err = fault.New(fault.Interrupted, "interrupted").Next("what was read is kept; `opco library sync` does the rest")
	}
	return LibrarySync{Roots: append([]string{}, roots...), Scope: scope}, err
}

// RemoveFromLibrary takes folders and files out of the library, and returns their full paths.
func (d *Desk) RemoveFromLibrary(ctx context.Context, paths []string) ([]string, error) {
	shelf, err := d.library()
	if err != nil {
		return nil, err
	}
	return shelf.Remove(ctx, paths)
}

// ListLibrary returns what `library add` has named.
func (d *Desk) ListLibrary(ctx context.Context) ([]LibraryRoot, error) {
	shelf, roots, err := d.libraryRoots(ctx)
	if err != nil {
		return nil, err
	}
	listed := make([]LibraryRoot, len(roots))
	for i, root := range roots {
		scope, err := shelf.Scope(ctx, []string{root})
		if err != nil {
			return nil, err
		}
		listed[i] = LibraryRoot{Path: root, Files: scope.Files, Passages: scope.Passages, Unreadable: scope.Unreadable}
	}
	return listed, nil
}

// SearchLibrary returns the library's n best passages for a query.
func (d *Desk) SearchLibrary(ctx context.Context, query string, n int, watch LibraryWatch) ([]LibraryResult, error) {
	if strings.TrimSpace(query) == "" {
		return nil, fault.New(fault.Usage, "the query is empty").Next("give some words to search for")
	}
	if n < 1 || n > maxLibraryResults {
		return nil, fault.New(fault.Usage, "cannot give %d results", n).Next("ask for 1 to %d", maxLibraryResults)
	}
	shelf, roots, err := d.libraryRoots(ctx)
	if err != nil {
		return nil, err
	}
	results := []LibraryResult{}
	if len(roots) == 0 {
		watch.trace(agent.Trace{Kind: agent.Notice, Subject: EmptyLibrary})
		return results, nil
	}
	err = d.withLibraryView(ctx, shelf, roots, "search", func(ctx context.Context, view *library.View) error {
		hits, err := view.Search(ctx, query, n, watch.trace)
		for _, hit := range hits {
			source := hit.Source
			results = append(results, LibraryResult{
				Path: source.URL, Text: hit.Text, Score: hit.Score, Title: source.Title, Heading: hit.Heading, Place: hit.Place,
				Authors: source.Authors, Date: source.Date, DOI: source.DOI,
			})
		}
		return err
	})
	return results, err
}

func (d *Desk) libraryRoots(ctx context.Context) (*library.Library, []string, error) {
	shelf, err := d.library()
	if err != nil {
		return nil, nil, err
	}
	roots, err := shelf.Roots(ctx)
	return shelf, roots, err
}

// withLibraryView gives work a view of roots. Embeddings cost money, so with
// them the work is a run, which the ledger and the budget see.
func (d *Desk) withLibraryView(ctx context.Context, shelf *library.Library, roots []string, what string, work func(context.Context, *library.View) error) error {
	if d.Config.EmbeddingModel == "" {
		return work(ctx, shelf.View(roots, nil, nil))
	}
	record := store.Run{Kind: "library", Topic: what, Model: d.Config.EmbeddingModel}
	return d.perform(ctx, job{record: record}, func(ctx context.Context, run *agent.Run) (string, error) {
		// The token cap is there to stop a model that loops. This work ends
		// with the files that the person named, and the caps on money hold.
		run.Limits.RunTokens = 0
		embedder, err := d.embedder(run)
		if err != nil {
			return "", err
		}
		return "", work(ctx, shelf.View(roots, nil, embedder))
	})
}
