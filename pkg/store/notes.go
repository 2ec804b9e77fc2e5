package store

import (
	"context"
	"database/sql"
	"time"

	"opco/config"
)

// Note is one entry in the desk's memory.
type Note struct {
	Key     string    `json:"key"`
	Value   string    `json:"value"`
	Updated time.Time `json:"updated"`
}

// Remember keeps value under key, in place of any earlier one.
func (s *Store) Remember(ctx context.Context, key, value string) error {
	_, err := s.exec(ctx, "INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", config.Redact(key), config.Redact(value), instant(time.Now()))
	return err
}

// Recall returns the value under key, and whether there is one.
func (s *Store) Recall(ctx context.Context, key string) (string, bool, error) {
	notes, err := s.selectNotes(ctx, "key = ?", key)
	if len(notes) == 0 {
		return "", false, err
	}
	return notes[0].Value, true, err
}

// Notes lists the notes whose keys start with prefix, by key.
func (s *Store) Notes(ctx context.Context, prefix string) ([]Note, error) {
	return s.selectNotes(ctx, startsWith("key"), prefix)
}

// Forget removes a note, and reports whether there was one.
func (s *Store) Forget(ctx context.Context, key string) (bool, error) {
	changed, err := s.exec(ctx, "DELETE FROM notes WHERE key = ?", config.Redact(key))
	return changed > 0, err
}

func (s *Store) selectNotes(ctx context.Context, where, key string) ([]Note, error) {
	return selectAll(ctx, s, func(rows *sql.Rows, note *Note) error {
		return rows.Scan(&note.Key, &note.Value, (*instant)(&note.Updated))
	}, "SELECT key, value, updated FROM notes WHERE "+where+" ORDER BY key", config.Redact(key))
}
