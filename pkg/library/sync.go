package library

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"opco/pkg/store"
)

// Scope is what some roots hold.
type Scope struct {
	// Files counts the unreadable ones too.
	Files    int `json:"files"`
	Passages int `json:"passages"`
	// Read and Removed count what a sync changed.
	Read       int       `json:"read"`
	Removed    int       `json:"removed"`
	Unreadable []Problem `json:"unreadable"`
}

// Problem is a file that could not be read, or not all of it.
type Problem struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
}

// String gives "38 files, 3 unreadable".
func (s Scope) String() string {
	files := fmt.Sprintf("%d files", s.Files)
	if s.Files == 1 {
		files = "1 file"
	}
	if len(s.Unreadable) > 0 {
		return fmt.Sprintf("%s, %d unreadable", files, len(s.Unreadable))
	}
	return files
}

// Sync brings the index of roots up to date. Progress, which may be nil, hears
// of the files that have to be read. A missing root is an error, unless it is
// in the library: a drive that is not mounted must not stop every run.
func (l *Library) Sync(ctx context.Context, roots []string, progress func(done, total int)) (Scope, error) {
	known, err := l.store.IndexRoots(ctx)
	if err != nil {
		return Scope{}, err
	}
	roots = l.resolveAll(roots)
	for _, root := range roots {
		kept := slices.ContainsFunc(known, func(k store.IndexRoot) bool { return k.Kept && l.resolve(k.Path) == root })
		if err := CheckRoot(root); err != nil && !kept {
			return Scope{}, err
		}
	}
	if err := l.markUsed(ctx, roots, known); err != nil {
		return Scope{}, err
	}
	return l.sync(ctx, roots, progress)
}

// sync takes resolved roots that the store knows.
func (l *Library) sync(ctx context.Context, roots []string, progress func(done, total int)) (Scope, error) {
	present, problems := splitMissing(roots)
	exclude := l.resolveAll(l.options.Exclude)
	var read, removed int
	for _, root := range present {
		plan := &syncPlan{store: l.store, root: root}
		if err := plan.make(ctx, exclude); err != nil {
			return Scope{}, err
		}
		gone := plan.gone()
		if err := l.store.DropIndexMembers(ctx, root, gone); err != nil {
			return Scope{}, err
		}
		count, err := l.index(ctx, root, plan.pending, progress)
		if err != nil {
			return Scope{}, err
		}
		if err := l.keepFolders(ctx, root, plan.folders); err != nil {
			return Scope{}, err
		}
		read, removed = read+count, removed+len(gone)
	}
	scope, err := l.scope(ctx, present, problems)
	scope.Read, scope.Removed = read, removed
	return scope, err
}

// Scope returns what the index holds of roots, as of their last sync.
func (l *Library) Scope(ctx context.Context, roots []string) (Scope, error) {
	present, problems := splitMissing(l.resolveAll(roots))
	return l.scope(ctx, present, problems)
}

func (l *Library) scope(ctx context.Context, roots []string, problems []Problem) (Scope, error) {
	held, err := l.store.IndexScope(ctx, roots)
	all := append([]Problem{}, problems...)
	for _, file := range held.Unreadable {
		all = append(all, Problem{Path: file.Path, Cause: file.Problem})
	}
	slices.SortFunc(all, func(a, b Problem) int { return strings.Compare(a.Path, b.Path) })
	return Scope{Files: held.Files + len(problems), Passages: held.Passages, Unreadable: all}, err
}

func splitMissing(roots []string) (present []string, missing []Problem) {
	for _, root := range roots {
		if CheckRoot(root) == nil {
			present = append(present, root)
		} else {
			missing = append(missing, Problem{Path: root, Cause: "no longer there"})
		}
	}
	return present, missing
}

// pendingFile is a file that has to be read, or only joined to a root.
type pendingFile struct {
	path string
	// digest is that of the version in the index, if that can be kept.
	digest string
	// stamp is set if the file is known to be unchanged.
	stamp string
	// problem is set if the walk has already found that it cannot be read.
	problem string
}

// syncPlan compares a walk with the index a batch at a time, so that it keeps
// only a few bytes for each unchanged file.
type syncPlan struct {
	store *store.Store
	root  string

	members []int64
	seen    []bool
	pending []pendingFile
	batch   []sighting
	folders folderStamps
}

func (p *syncPlan) make(ctx context.Context, exclude []string) (err error) {
	if p.members, err = p.store.IndexMembers(ctx, p.root); err != nil {
		return err
	}
	p.seen = make([]bool, len(p.members))
	walk := &walker{root: p.root, exclude: exclude, visit: func(file sighting) error {
		if p.batch = append(p.batch, file); len(p.batch) < 500 {
			return nil
		}
		return p.compare(ctx)
	}}
	if err := walk.walk(ctx); err != nil {
		return err
	}
	p.folders = walk.folders
	return p.compare(ctx)
}

func (p *syncPlan) compare(ctx context.Context) error {
	paths := make([]string, len(p.batch))
	for i, file := range p.batch {
		paths[i] = file.path
	}
	known, err := p.store.IndexedFiles(ctx, paths)
	if err != nil {
		return err
	}
	for _, met := range p.batch {
		path, file := met.path, known[met.path]
		at, member := slices.BinarySearch(p.members, file.ID)
		if member {
			p.seen[at] = true
		}
		switch {
		case met.problem != "":
			if !member || file.Problem != met.problem {
				p.pending = append(p.pending, pendingFile{path: path, problem: met.problem})
			}
		case path == p.root && file.Passages == 0: // a walk may have passed over what is now named
			p.pending = append(p.pending, pendingFile{path: path})
		case file.Stamp != met.stamp:
			p.pending = append(p.pending, pendingFile{path: path, digest: file.Digest})
		case !member:
			p.pending = append(p.pending, pendingFile{path: path, digest: file.Digest, stamp: file.Stamp})
		}
	}
	p.batch = p.batch[:0]
	return ctx.Err()
}

// gone returns the members that the walk did not meet.
func (p *syncPlan) gone() (ids []int64) {
	for i, id := range p.members {
		if !p.seen[i] {
			ids = append(ids, id)
		}
	}
	return ids
}
