// Package library turns a query into ranked passages of the user's own files.
//
// One index serves `library add`, workspace_root and --from. Each of those
// names roots; Sync walks a root and reads only the files that changed; a View
// searches its own roots and no others, and ranks by their statistics alone.
//
// The index is never trusted over the disk. Before a passage is returned its
// file is looked at again, and one that has changed or gone is synced and the
// search repeated.
package library

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"opco/pkg/disk"
	"opco/pkg/fault"
	"opco/pkg/store"
)

// disuse is how long a root that is not in the library stays indexed.
const disuse = 30 * 24 * time.Hour

// Options configure a Library.
type Options struct {
	// Desk is the folder that relative paths start from.
	Desk string
	// Exclude lists opco's own folders and files, which a walk passes over.
	Exclude []string
}

// Library is the index of a desk. It is safe for concurrent use, also by
// several processes.
type Library struct {
	store   *store.Store
	options Options
}

// New returns the library that is kept in db.
func New(db *store.Store, options Options) *Library {
	return &Library{store: db, options: options}
}

// Roots returns the folders and files of `library add`.
func (l *Library) Roots(ctx context.Context) ([]string, error) {
	all, err := l.store.IndexRoots(ctx)
	var kept []string
	for _, root := range all {
		if !root.Kept {
			continue
		}
		kept = append(kept, root.Path)
		// A folder that was moved, with a link left behind, is indexed where it now is.
		now := l.resolve(root.Path)
		if err == nil && !slices.ContainsFunc(all, func(known store.IndexRoot) bool { return known.Path == now }) {
			err = l.store.PutIndexRoot(ctx, store.IndexRoot{Path: now, Used: time.Now()})
		}
	}
	return kept, err
}

// Add puts folders and files in the library, for Sync to read, and returns
// their full paths. If one of them is missing, it adds none.
func (l *Library) Add(ctx context.Context, paths []string) ([]string, error) {
	roots := l.resolveAll(paths)
	for _, root := range roots {
		if err := CheckRoot(root); err != nil {
			return nil, err
		}
	}
	for _, root := range roots {
		if err := l.store.PutIndexRoot(ctx, store.IndexRoot{Path: root, Kept: true, Used: time.Now()}); err != nil {
			return nil, err
		}
	}
	return roots, nil
}

// Remove takes roots out of the library, with their text, and returns their
// full paths. If one of them is not in the library, it removes none.
func (l *Library) Remove(ctx context.Context, paths []string) ([]string, error) {
	kept, err := l.Roots(ctx)
	if err != nil {
		return nil, err
	}
	var roots []string
	for _, path := range paths {
		root := l.absolute(path)
		if !slices.Contains(kept, root) {
			root = l.resolve(root)
		}
		if !slices.Contains(kept, root) {
			return nil, notARoot(root, kept)
		}
		roots = append(roots, root)
	}
	for _, root := range roots {
		if err := l.store.DropIndexRoot(ctx, root); err != nil {
			return nil, err
		}
	}
	return roots, nil
}

func notARoot(path string, kept []string) error {
	for _, root := range kept {
		if disk.Under(root, path) {
			return fault.New(fault.Usage, "%s is in the library as part of %s", path, root).
				Next("remove that folder, or list this path in a .gitignore file there")
		}
	}
	return fault.New(fault.Usage, "%s is not in the library", path).Next("`opco library list` shows what is")
}

// markUsed records that roots are in use, and drops those long out of use.
// It writes at most once a day for a root, so that a warm sync only reads.
func (l *Library) markUsed(ctx context.Context, roots []string, known []store.IndexRoot) error {
	for _, root := range roots {
		if !slices.ContainsFunc(known, func(k store.IndexRoot) bool { return k.Path == root && time.Since(k.Used) < 24*time.Hour }) {
			if err := l.store.PutIndexRoot(ctx, store.IndexRoot{Path: root, Used: time.Now()}); err != nil {
				return err
			}
		}
	}
	for _, root := range known {
		if !root.Kept && time.Since(root.Used) > disuse && !slices.Contains(roots, root.Path) {
			if err := l.store.DropIndexRoot(ctx, root.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Library) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.options.Desk, path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// resolve gives a path its one name in the index: absolute, with no link in it.
func (l *Library) resolve(path string) string {
	path = l.absolute(path)
	if resolved, err := disk.Real(path); err == nil {
		return resolved
	}
	return path
}

// resolveAll sorts, so that a folder is synced before a file that is named in
// it. An empty path names nothing, rather than the whole desk.
func (l *Library) resolveAll(paths []string) []string {
	var roots []string
	for _, path := range paths {
		if path != "" {
			roots = append(roots, l.resolve(path))
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// CheckRoot returns a fault.Usage unless root is a folder or a file.
func CheckRoot(root string) error {
	info, err := os.Stat(root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(fault.Usage, "%s does not exist", root).Next("check the path; a relative one starts from the working directory")
	case err != nil:
		return fault.New(fault.Usage, "cannot open %s: %s", root, cause(err)).Next("check the path and its permissions")
	case !info.IsDir() && !info.Mode().IsRegular():
		return fault.New(fault.Usage, "%s is %w", root, errNotRegular).Next("save its content to a file, and name that")
	}
	return nil
}

// cause words an error for a line that already names the file.
func cause(err error) string {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err.Error()
	}
	return fault.Explain(err)
}
