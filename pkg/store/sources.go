package store

import (
	"context"
	"database/sql"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/fault"
)

// Source returns a copy of meta with the Text and Blocks that were stored under its Hash.
func (s *Store) Source(ctx context.Context, meta *evidence.Source) (*evidence.Source, error) {
	found, err := selectAll(ctx, s, func(rows *sql.Rows, source *evidence.Source) error {
		*source = *meta
		source.Blocks = nil // decoding would otherwise write into meta's
		return rows.Scan(&source.Text, decoded{&source.Blocks})
	}, "SELECT text, blocks FROM sources WHERE hash = ?", meta.Hash)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fault.New(fault.NotFound, "this desk has no stored text of %q", meta.Title)
	}
	return &found[0], nil
}

// sourcesOf lists the sources of an event that carry their text, by hash.
func sourcesOf(event agent.Event) map[string]*evidence.Source {
	var sources []*evidence.Source
	if event.Result != nil {
		sources = event.Result.Sources()
	}
	if event.Message != nil {
		for _, passage := range event.Message.Passages {
			sources = append(sources, passage.Source)
		}
	}
	byHash := map[string]*evidence.Source{}
	for _, source := range sources {
		if source != nil && source.Text != "" {
			byHash[source.Hash] = source
		}
	}
	return byHash
}

// sourceRow is a source on its way into the table. Its text is empty until it is encoded.
type sourceRow struct {
	source       *evidence.Source
	text, blocks string
}

func (r *sourceRow) encode() (err error) {
	r.text = config.Redact(r.source.Text)
	r.blocks, err = encode(r.source.Blocks)
	return err
}

const hasSource = "SELECT EXISTS (SELECT 1 FROM sources WHERE hash = ?)"

// newSources encodes those of the sources that are not stored yet.
func (s *Store) newSources(ctx context.Context, sources map[string]*evidence.Source) ([]sourceRow, error) {
	var rows []sourceRow
	for hash, source := range sources {
		row, stored := sourceRow{source: source}, false
		if err := s.db.QueryRowContext(context.WithoutCancel(ctx), hasSource, hash).Scan(&stored); err != nil {
			return nil, s.explain(err)
		}
		if !stored {
			if err := row.encode(); err != nil {
				return nil, err
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// insertSources looks again for those that were stored, because a prune may have come in between.
func insertSources(tx *sql.Tx, rows []sourceRow) error {
	for _, row := range rows {
		if row.text == "" {
			var stored bool
			if err := tx.QueryRow(hasSource, row.source.Hash).Scan(&stored); err != nil {
				return err
			} else if stored {
				continue
			}
			if err := row.encode(); err != nil {
				return err
			}
		}
		if _, err := tx.Exec("INSERT OR IGNORE INTO sources VALUES (?, ?, ?)", row.source.Hash, row.text, row.blocks); err != nil {
			return err
		}
	}
	return nil
}
