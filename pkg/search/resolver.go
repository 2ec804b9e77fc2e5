package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"opco/config"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/fetch"
	"opco/pkg/text"
)

// doiOrg is never called as a service: it redirects to publishers, so it is fetched as a page.
var doiOrg = provider{name: "doi", title: "doi.org", base: "https://doi.org"}

const (
	lookUpTimeout = 6 * time.Second
	// fullTextTimeout is how long a search waits for a paper whose abstract is in hand.
	fullTextTimeout = 8 * time.Second
)

// Resolver is the Reader of the real web. It reads a URL as a page, and a DOI
// or an arXiv id as a paper: in full where that is open, else as its abstract.
type Resolver struct {
	pages                                              *fetch.Fetcher
	openAlex, arXiv, europePMC, crossref, doi, archive *service
}

// NewResolver returns a Resolver. It uses no network.
func NewResolver(settings config.Search, pages *fetch.Fetcher) *Resolver {
	return &Resolver{
		pages:     pages,
		openAlex:  newService(openAlex, settings),
		arXiv:     newService(arXiv, settings),
		europePMC: newService(europePMC, settings),
		crossref:  newCrossref(settings),
		doi:       newService(doiOrg, settings),
		archive:   newService(wayback, settings),
	}
}

// Get reads a page or a paper, with the errors of fetch.Fetcher.Get.
func (r *Resolver) Get(ctx context.Context, request fetch.Request) (*evidence.Source, error) {
	source, _, err := r.read(ctx, request, nil)
	return source, err
}

// read is Get for a hit, which may bring its index's record. The notice is
// what the user should know of the paper and a source cannot say.
func (r *Resolver) read(ctx context.Context, request fetch.Request, indexed *Paper) (_ *evidence.Source, notice string, _ error) {
	if indexed != nil {
		return r.readPaper(ctx, request, *indexed)
	}
	if id, direct := identify(request.URL); id != nil && !direct {
		// Web hits on arXiv come faster than its index may be asked.
		if id.ArXiv != "" && !request.Named && r.arXiv.limiter.Tokens() < 1 {
			return r.readPaper(ctx, request, *id)
		}
		return r.readPaper(ctx, request, r.lookUp(ctx, id))
	}
	source, err := r.pages.Get(ctx, request)
	if err != nil || source.DOI == "" || withID(source.DOI).DOI == "" {
		return source, "", err
	}
	// A publisher's page names its DOI, but need not say that the paper was
	// retracted. What a private site holds is not mentioned to the public service.
	if target, err := fetch.ParseURL(source.URL); err != nil || !r.crossref.replaced && !r.pages.Public(ctx, target) {
		return source, "", err
	}
	paper := Paper{DOI: withID(source.DOI).DOI, Title: source.Title, Authors: source.Authors, Venue: source.Venue, Date: source.Date}
	notice = r.standing(ctx, paper.DOI)(&paper)
	return paper.describe(*source), notice, nil
}

// lookUp returns the index's record, or just the id if the index has none or
// is down: the paper may be readable all the same.
func (r *Resolver) lookUp(ctx context.Context, named *Paper) Paper {
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	var found *Paper
	switch {
	case named.ArXiv != "":
		found, _ = lookUpArXiv(ctx, r.arXiv, named.ArXiv)
	case named.PMC != "":
		found, _ = lookUpPMC(ctx, r.europePMC, named.PMC)
	default:
		found, _ = lookUpDOI(ctx, r.openAlex, named.DOI)
	}
	return *cmp.Or(found, named)
}

// standing asks Crossref in the background. The function that it returns waits
// for the answer, and applies it to the paper.
func (r *Resolver) standing(ctx context.Context, doi string) func(*Paper) (notice string) {
	var record crossrefRecord
	var err error
	var asking sync.WaitGroup
	if doi != "" {
		asking.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
			defer cancel()
			record, err = lookUpCrossref(ctx, r.crossref, doi)
		})
	}
	return func(paper *Paper) string {
		asking.Wait()
		record.complete(paper)
		switch {
		case paper.Retracted:
			return fmt.Sprintf("The paper %s has been retracted.", paper.address())
		case record.updated("expression_of_concern", "partial_retraction"):
			return fmt.Sprintf("The publisher has expressed concern about, or retracted part of, %s.", paper.address())
		case err != nil && fault.KindOf(err) != fault.NotFound: // not every DOI is Crossref's
			return "Crossref did not answer, so not every paper was checked for a retraction."
		}
		return ""
	}
}

func (r *Resolver) readPaper(ctx context.Context, request fetch.Request, paper Paper) (*evidence.Source, string, error) {
	apply := r.standing(ctx, paper.DOI)
	source, full, err := r.bestCopy(ctx, request, &paper)
	if ctx.Err() != nil {
		return nil, "", fetch.NetworkError("the paper's site", ctx.Err())
	}
	notice := apply(&paper)
	switch {
	case full:
	case paper.Abstract != "":
		source = document.FromText(evidence.Source{Origin: evidence.Web, URL: paper.address()}, paper.Abstract)
	case source == nil:
		return nil, "", err
	}
	described := paper.describe(*source)
	described.AbstractOnly = !full
	return described, notice, nil
}

// bestCopy returns the first copy that is the full text, or else a page that says less.
func (r *Resolver) bestCopy(ctx context.Context, request fetch.Request, paper *Paper) (best *evidence.Source, full bool, failure error) {
	if paper.Abstract != "" && !request.Named {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, fullTextTimeout)
		defer cancel()
	}
	failure = fault.New(fault.Unreadable, "neither its text nor its abstract is open")
	if paper.PMC != "" {
		if best, failure = readPMC(ctx, r.europePMC, paper.PMC); failure == nil {
			return best, true, nil
		}
	}
	var preprints []string
	if paper.ArXiv != "" {
		// Most recent papers have HTML, which reads better and faster than the PDF.
		preprints = []string{arXivPage(r.arXiv, "html", paper.ArXiv), arXivPage(r.arXiv, "pdf", paper.ArXiv)}
	}
	copies := slices.Concat(paper.Copies, preprints)
	if paper.ArXiv != "" && paper.Abstract == "" {
		copies = append(copies, arXivPage(r.arXiv, "abs", paper.ArXiv))
	}
	// The publisher's page is usually a wall, but not to a subscriber who asks for it.
	if paper.DOI != "" && (paper.Abstract == "" || request.Named) {
		copies = append(copies, r.doi.base+doiPath(paper.DOI))
	}
	for _, request.URL = range copies {
		source, err := r.pages.Get(ctx, request)
		if err != nil {
			failure = err
		} else if isFullText(source, paper.Abstract, slices.Contains(preprints, request.URL)) {
			return source, true, nil
		} else {
			best = source
		}
	}
	return best, false, failure
}

// isFullText tells a paper from a landing page, which adds to the abstract only
// some front matter. A reference list has no blocks, so it does not count.
func isFullText(source *evidence.Source, abstract string, expected bool) bool {
	length := 0
	for _, block := range source.Blocks {
		length += block.End - block.Start
	}
	if expected || length > 0 && source.Blocks[0].Place.Page > 0 {
		return length > len(abstract)
	}
	return length > len(abstract)+5000
}

// describe returns a copy of source under the paper's own title, authors and date.
func (p *Paper) describe(source evidence.Source) *evidence.Source {
	source.Title = cmp.Or(text.Line(plain(p.Title), 300), source.Title, p.address())
	source.Venue = cmp.Or(text.Line(p.Venue, 200), source.Venue)
	source.Date = cmp.Or(text.Line(p.Date, len(time.DateOnly)), source.Date)
	source.DOI = cmp.Or(text.Line(p.DOI, 0), source.DOI)
	source.Retracted = source.Retracted || p.Retracted
	if len(p.Authors) > 0 {
		source.Authors = nil
		for _, author := range p.Authors {
			source.Authors = append(source.Authors, text.Line(author, 100))
		}
	}
	return &source
}
