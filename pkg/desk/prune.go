package desk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"opco/pkg/fault"
	"opco/pkg/store"
)

// PruneRequest asks to delete the stored text that nothing uses.
type PruneRequest struct {
	// Folders hold briefs that were moved out of the desk, its workspace and its library.
	Folders []string
	DryRun  bool
}

// Prune deletes the stored text that no brief, thread, resumable run or eval
// case uses. Runs, their events and the ledger stay.
func (d *Desk) Prune(ctx context.Context, request PruneRequest) (store.Pruned, error) {
	roots := append(d.ownRoots(), d.openedRoots(ctx)...)
	for _, folder := range request.Folders {
		if _, err := os.Stat(d.Config.Resolve(folder)); err != nil {
			return store.Pruned{}, fault.New(fault.Usage, "%w", err).Next("name a folder that holds briefs")
		}
		roots = append(roots, d.Config.Resolve(folder))
	}
	// The runs are listed before the files, so that one that ends meanwhile is kept.
	runs, err := d.Runs(ctx, store.RunFilter{})
	if err != nil || len(runs) == 0 {
		return store.Pruned{}, err
	}
	unused := map[string]bool{}
	for _, run := range runs {
		if resumable := run.Kind == KindBrief && run.Status != store.Done; run.Thread == "" && run.Status != store.Running && !resumable {
			unused[run.ID] = true
		}
	}
	if err := errors.Join(spareBriefs(ctx, roots, unused), d.spareCases(unused)); err != nil {
		return store.Pruned{}, fault.New(fault.KindOf(err), "nothing was pruned, because a brief may be in what cannot be read: %w", err).
			Next("make it readable, or move it out of the way")
	}
	for _, run := range runs {
		if unused[run.ID] && d.stillInPlace(run) {
			delete(unused, run.ID)
		}
	}
	db, err := d.Store()
	if err != nil {
		return store.Pruned{}, err
	}
	return db.Prune(ctx, unused, request.DryRun)
}

// stillInPlace reports whether the file that a run wrote is where it was written.
func (d *Desk) stillInPlace(run store.Run) bool {
	if run.Path == "" {
		return false
	}
	// A brief that lost its front matter, or cannot be read just now, is still there.
	writer, err := runOf(d.Config.Resolve(run.Path))
	return !errors.Is(err, fs.ErrNotExist) && (writer == "" || writer == run.ID)
}

// spareBriefs takes out of unused the runs that a brief under roots names.
func spareBriefs(ctx context.Context, roots []string, unused map[string]bool) error {
	read := map[string]bool{} // one root may lie in another
	for _, root := range roots {
		err := walkMarkdown(ctx, root, func(path string, _ fs.DirEntry) error {
			if read[path] {
				return nil
			}
			read[path] = true
			run, err := runOf(path)
			if delete(unused, run); errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// spareCases takes out of unused the runs that a failure or a proposal names: eval cases are made of those.
func (d *Desk) spareCases(unused map[string]bool) error {
	spare := func(path string, entry fs.DirEntry, err error) error {
		var content string
		if err == nil && !entry.IsDir() {
			content, err = readBrief(path, maxBriefBytes)
		}
		for word := range strings.FieldsFuncSeq(content, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			delete(unused, word)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	const slash = string(filepath.Separator)
	return errors.Join(filepath.WalkDir(d.FailuresDir()+slash, spare), filepath.WalkDir(d.Config.Resolve(ProposalsDir)+slash, spare))
}
