package desk

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"opco/config"
	"opco/pkg/fault"
	"opco/pkg/store"
	"opco/pkg/tools"
)

// Notes lists what is remembered under keys that start with prefix.
func (d *Desk) Notes(ctx context.Context, prefix string) ([]store.Note, error) {
	if !d.hasStore() {
		return nil, nil
	}
	db, err := d.Store()
	if err != nil {
		return nil, err
	}
	return db.Notes(ctx, prefix)
}

// Remember keeps a person's note, within the limits that hold for a model's.
func (d *Desk) Remember(ctx context.Context, key, value string) error {
	if err := tools.CheckNote(key, value); err != nil {
		return fault.New(fault.Usage, "%w", err)
	}
	db, err := d.Store()
	if err != nil {
		return err
	}
	return db.Remember(ctx, key, value)
}

// Forget removes a note.
func (d *Desk) Forget(ctx context.Context, key string) error {
	notes, err := d.Notes(ctx, "")
	if err != nil {
		return err
	}
	var keys []string
	for _, note := range notes {
		if note.Key == key {
			_, err := d.opened.Forget(ctx, key)
			return err
		}
		keys = append(keys, note.Key)
	}
	missing := fault.New(fault.NotFound, "no note has the key %.100q", key)
	if nearest := config.Nearest(key, keys); nearest != "" {
		return missing.Next("did you mean %s?", nearest)
	}
	return missing.Next("`opco memory list` shows them")
}

// hasStore lets a command that only looks leave no database behind.
func (d *Desk) hasStore() bool {
	_, err := os.Stat(d.Config.Resolve(d.Config.SQLitePath))
	return !errors.Is(err, fs.ErrNotExist)
}
