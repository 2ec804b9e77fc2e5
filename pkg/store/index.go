package store

import (
	"context"
	"database/sql"
	"strings"
	"time"
)

// IndexedFile is one version of a local file in the index.
type IndexedFile struct {
	ID   int64
	Path string
	// Stamp is how the file system described the file, and Digest the hash of its bytes.
	Stamp, Digest string
	// Problem is why the file has no passages, if it has none.
	Problem string
	// NamedOnly keeps the file out of every root but the one that is its own path.
	NamedOnly bool
	Passages  int
}

// IndexScope is what a set of roots holds.
type IndexScope struct {
	Files, Passages int
	// Unreadable has the Path and Problem of each file that could not be read.
	Unreadable []IndexedFile
}

// visibleFiles is the FROM and WHERE of the files f that some roots hold.
func visibleFiles(roots []string) (string, []any) {
	marks, args := placeholders(roots)
	return ` FROM index_files f WHERE f.id IN (
		SELECT m.file FROM index_roots r JOIN index_members m ON m.root = r.id WHERE r.path IN ` + marks + `)
		AND (NOT f.named_only OR f.path IN ` + marks + `)`, append(args, args...)
}

func placeholders(values []string) (string, []any) {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return "(" + strings.TrimSuffix(strings.Repeat("?,", len(values)), ",") + ")", args
}

// IndexScope counts what the roots hold between them.
func (s *Store) IndexScope(ctx context.Context, roots []string) (scope IndexScope, err error) {
	from, args := visibleFiles(roots)
	var problems int
	err = s.db.QueryRowContext(ctx, `SELECT count(*), coalesce(sum(passages), 0), coalesce(sum(problem != ''), 0)`+from, args...).
		Scan(&scope.Files, &scope.Passages, &problems)
	if err != nil || problems == 0 {
		return scope, s.explain(err)
	}
	scope.Unreadable, err = selectAll(ctx, s, func(rows *sql.Rows, file *IndexedFile) error {
		return rows.Scan(&file.Path, &file.Problem)
	}, `SELECT path, problem`+from+` AND problem != ''`, args...)
	return scope, err
}

// IndexedFiles returns what the index knows of some paths, by path.
func (s *Store) IndexedFiles(ctx context.Context, paths []string) (map[string]IndexedFile, error) {
	marks, args := placeholders(paths)
	known, err := selectAll(ctx, s, func(rows *sql.Rows, file *IndexedFile) error {
		return rows.Scan(&file.ID, &file.Path, &file.Stamp, &file.Digest, &file.Problem, &file.Passages)
	}, `SELECT id, path, stamp, digest, problem, passages FROM index_files WHERE path IN `+marks, args...)
	files := make(map[string]IndexedFile, len(known))
	for _, file := range known {
		files[file.Path] = file
	}
	return files, err
}

// IndexMembers returns the ids of a root's files, in order.
func (s *Store) IndexMembers(ctx context.Context, root string) ([]int64, error) {
	return selectAll(ctx, s, func(rows *sql.Rows, id *int64) error { return rows.Scan(id) },
		`SELECT file FROM index_members WHERE root = (SELECT id FROM index_roots WHERE path = ?) ORDER BY file`, root)
}

// IndexRoot is a folder or file that has been indexed.
type IndexRoot struct {
	Path string
	Kept bool
	Used time.Time
}

// IndexRoots returns every root, in order of path.
func (s *Store) IndexRoots(ctx context.Context) ([]IndexRoot, error) {
	return selectAll(ctx, s, func(rows *sql.Rows, root *IndexRoot) error {
		return rows.Scan(&root.Path, &root.Kept, (*instant)(&root.Used))
	}, `SELECT path, kept, used FROM index_roots ORDER BY path`)
}

// PutIndexRoot records a root. One that is kept stays kept.
func (s *Store) PutIndexRoot(ctx context.Context, root IndexRoot) error {
	_, err := s.exec(ctx, `INSERT INTO index_roots (path, kept, used) VALUES (?, ?, ?)
		ON CONFLICT (path) DO UPDATE SET kept = kept OR excluded.kept, used = excluded.used`,
		root.Path, root.Kept, instant(root.Used))
	return err
}

// IndexFolders returns what PutIndexFolders last kept for a root, or nil.
func (s *Store) IndexFolders(ctx context.Context, root string) (folders []byte, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT max(folders) FROM index_folders JOIN index_roots ON root = id WHERE path = ?`, root).Scan(&folders)
	return folders, s.explain(err)
}

// PutIndexFolders keeps the record of a root's folders.
func (s *Store) PutIndexFolders(ctx context.Context, root string, folders []byte) error {
	_, err := s.exec(ctx, `REPLACE INTO index_folders SELECT id, ? FROM index_roots WHERE path = ?`, folders, root)
	return err
}

// DropIndexRoot removes a root, and the files that no other root holds.
func (s *Store) DropIndexRoot(ctx context.Context, root string) error {
	ids, err := s.IndexMembers(ctx, root)
	if err != nil {
		return err
	}
	if err := s.DropIndexMembers(ctx, root, ids); err != nil {
		return err
	}
	return s.writeIndex(ctx, func(w *indexWriter) {
		// A sync in another process may have added files meanwhile. The root
		// then stays, no longer kept, until it is dropped for disuse.
		w.exec(`UPDATE index_roots SET kept = 0 WHERE path = ?`, root)
		w.exec(`DELETE FROM index_roots WHERE path = ? AND NOT EXISTS (SELECT 1 FROM index_members WHERE root = index_roots.id)`, root)
	})
}
