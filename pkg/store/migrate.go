package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"opco/pkg/fault"
)

// schema has a numbered folder for each migration. PRAGMA user_version counts
// those that a database has had.
//
//go:embed schema
var schema embed.FS

// migrate applies what is missing, all in one transaction.
func (s *Store) migrate(ctx context.Context, schema fs.FS) error {
	migrations, err := fs.Glob(schema, "schema/[0-9][0-9][0-9]")
	if err != nil {
		return err
	}
	// An up-to-date database is opened without waiting for its writers.
	var version int
	if s.writer.QueryRow("PRAGMA user_version").Scan(&version) == nil && version == len(migrations) {
		return nil
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == len(migrations) {
			return err
		}
		if version < 0 || version > len(migrations) {
			return fault.New(fault.Storage, "%s has schema %03d, from a newer opco; this one knows up to %03d", s.path, version, len(migrations)).
				Next("update opco, or set sqlite_path to another file")
		}
		for _, migration := range migrations[version:] {
			if err := apply(tx, schema, migration); err != nil {
				return s.migrationError(migration, err)
			}
		}
		_, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(migrations)))
		return err
	})
}

func apply(tx *sql.Tx, schema fs.FS, migration string) error {
	files, err := fs.Glob(schema, migration+"/*.sql")
	if err != nil {
		return err
	}
	for _, file := range files {
		statements, err := fs.ReadFile(schema, file)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(string(statements)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) migrationError(migration string, err error) error {
	if explained := s.explain(err); fault.HintOf(explained) != "" {
		return explained
	}
	return fault.New(fault.Storage, "cannot apply %s to %s: %w", migration, s.path, err).
		Next("if that database is another program's, set sqlite_path to a new file")
}
