package brief

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/report"
)

const (
	maxCitedSources = 2000
	readsAtOnce     = 32
)

// Record is what was kept when a brief was written, on its desk or in a bundle.
type Record struct {
	// Dir is the folder that the brief was saved in. It may have moved since.
	Dir     string
	Sources []*evidence.Source
	Claims  []Claim
}

// Reading is what came of opening one cited address.
type Reading struct {
	Source *evidence.Source
	Err    error
	// ArchivedOn is set when the link is dead, and Source is a copy taken on that day.
	ArchivedOn string
}

// Opener reads a URL or an absolute path. It is called side by side.
type Opener func(ctx context.Context, address string) Reading

// Document is a parsed report together with what its citations lead to.
type Document struct {
	*report.Report
	// Dir is where its relative paths start from.
	Dir    string
	Record Record

	targets map[string]*target
}

// target is one cited address.
type target struct {
	address string
	stored  []*evidence.Source
	// reading is set once the address has been opened.
	reading  *Reading
	passages []evidence.Passage
}

func (d *Document) target(citation report.Citation) *target {
	address := citation.Address(d.Dir)
	if t := d.targets[address]; t != nil {
		return t
	}
	t := &target{address: address}
	for _, dir := range []string{d.Dir, d.Record.Dir} {
		for _, source := range d.Record.Sources {
			if citation.Names(source, dir) {
				t.stored, t.passages = append(t.stored, source), append(t.passages, source.Passages()...)
			}
		}
		if len(t.stored) > 0 {
			t.address = t.stored[0].URL
			break
		}
	}
	if d.targets == nil {
		d.targets = map[string]*target{}
	}
	d.targets[address] = t
	return t
}

// open reads each cited address once. With again, it reads those whose text is stored too.
func (d *Document) open(ctx context.Context, opener Opener, again bool) error {
	var wanted []*target
	for _, claim := range d.Claims {
		citations := claim.Citations
		if !again {
			citations = slices.Concat(citations, claim.Agrees, claim.Disagrees)
		}
		for _, citation := range citations {
			if citation.URL == "" {
				continue
			}
			if t := d.target(citation); t.reading == nil && (again || len(t.stored) == 0) {
				t.reading, wanted = &Reading{}, append(wanted, t)
			}
		}
	}
	if len(wanted) > maxCitedSources {
		return fault.New(fault.Usage, "the report cites %d sources, and the limit is %d", len(wanted), maxCitedSources).Next("split it into parts")
	}
	var group errgroup.Group
	group.SetLimit(readsAtOnce)
	for _, t := range wanted {
		group.Go(func() error {
			if t.address == "" {
				t.reading.Err = fault.New(fault.Unreadable, "the calculation is not in this desk's record")
				return nil
			}
			if *t.reading = opener(ctx, t.address); t.reading.Err == nil && len(t.stored) == 0 {
				t.passages = t.reading.Source.Passages()
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (d *Document) cited(citation report.Citation) ([]evidence.Passage, error) {
	if citation.URL == "" {
		return nil, fault.New(fault.Unreadable, "the label %s has no URL", citation.Label)
	}
	t := d.target(citation)
	if len(t.stored) == 0 && t.reading != nil && t.reading.Err != nil {
		return nil, t.reading.failure()
	}
	return t.passages, nil
}

// find returns the quotations of the citations, and whether every one was there.
func (d *Document) find(citations []report.Citation) (found []report.Quotation, all bool) {
	for _, citation := range citations {
		if passages, err := d.cited(citation); err == nil {
			if quotation, ok := citation.Find(passages); ok {
				found = append(found, quotation)
			}
		}
	}
	return found, len(found) == len(citations)
}

// Link says how a cited source was reached, or why it was not.
type Link string

// The states of a link.
const (
	LinkRead       Link = "read"
	LinkStored     Link = "stored"
	LinkArchived   Link = "archived"
	LinkDead       Link = "dead"
	LinkWall       Link = "wall"
	LinkOutage     Link = "outage"
	LinkRefused    Link = "refused"
	LinkUnreadable Link = "unreadable"
)

func (r *Reading) state() Link {
	switch {
	case r == nil:
		return LinkStored
	case r.ArchivedOn != "":
		return LinkArchived
	}
	switch fault.KindOf(r.Err) {
	case "":
		return LinkRead
	case fault.NotFound:
		return LinkDead
	case fault.Wall:
		return LinkWall
	case fault.Outage:
		return LinkOutage
	case fault.Declined:
		return LinkRefused
	}
	return LinkUnreadable
}

// failure is the reading's error. A wall has many wordings, so it is named as one.
func (r *Reading) failure() error {
	if state := r.state(); state == LinkWall || state == LinkRefused {
		return fmt.Errorf("%s: %w", state.describe(), r.Err)
	}
	return r.Err
}

func (l Link) describe() string {
	switch l {
	case LinkDead:
		return "dead link"
	case LinkWall:
		return "behind a wall"
	case LinkOutage:
		return "the site did not answer"
	case LinkRefused:
		return "not opened"
	}
	return string(l)
}
