package library

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"opco/pkg/disk"
	"opco/pkg/fault"
)

const (
	maxFiles = 1_000_000
	maxDepth = 64
)

// walker lists the files under one root that may be read. It follows no link:
// what a link inside the root points to is either walked in its own place, or
// skipped there for a reason.
type walker struct {
	root    string
	exclude []string
	visit   func(path string, info fs.FileInfo) error

	files    int
	problems []Problem
}

func (w *walker) walk(ctx context.Context) error {
	info, err := os.Lstat(w.root)
	switch {
	case err != nil:
		w.problem(w.root, cause(err))
		return nil
	case info.IsDir():
		return w.folder(ctx, w.root, inheritedIgnores(w.root), 0)
	}
	return w.visit(w.root, info)
}

func (w *walker) folder(ctx context.Context, dir string, ignores ignoreRules, depth int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if depth > maxDepth {
		w.problem(dir, "folders are nested more than 64 deep")
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.problem(dir, cause(err))
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ignoreFile }) {
		ignores = ignores.with(dir, filepath.Join(dir, ignoreFile))
	}
	for _, entry := range entries {
		var err error
		path := filepath.Join(dir, entry.Name())
		switch {
		case skippedByName(entry.Name(), entry.IsDir()), slices.Contains(w.exclude, path), ignores.match(path, entry.IsDir()):
		case entry.IsDir():
			err = w.folder(ctx, path, ignores, depth+1)
		case entry.Type()&fs.ModeSymlink != 0:
			w.link(path)
		default:
			err = w.file(path, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) file(path string, entry fs.DirEntry) error {
	if w.files++; w.files > maxFiles {
		return fault.New(fault.Usage, "%s holds more than a million files", w.root).Next("name a folder inside it")
	}
	info, err := entry.Info()
	switch {
	case os.IsNotExist(err):
	case err != nil:
		w.problem(path, cause(err))
	case !info.Mode().IsRegular():
		w.problem(path, errNotRegular.Error())
	default:
		return w.visit(path, info)
	}
	return nil
}

func (w *walker) link(path string) {
	if target, err := filepath.EvalSymlinks(path); err != nil {
		w.problem(path, "a broken link")
	} else if !disk.Under(w.root, target) {
		w.problem(path, "a link that leads outside the folder; name it to read it")
	}
}

func (w *walker) problem(path, cause string) {
	w.problems = append(w.problems, Problem{Path: path, Cause: cause})
}
