package store

import (
	"context"
	"database/sql"
	"slices"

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
	var passages []evidence.Passage
	if event.Result != nil {
		sources, passages = slices.Clone(event.Result.Read), event.Result.Passages
	}
	if event.Message != nil {
		passages = slices.Concat(passages, event.Message.Passages)
	}
	for _, passage := range passages {
		sources = append(sources, passage.Source)
	}
	byHash := map[string]*evidence.Source{}
	for _, source := range sources {
		if source != nil && source.Text != "" {
			byHash[source.Hash] = source
		}
	}
	return byHash
}

type sourceRow struct{ hash, text, blocks string }

// newSources encodes the sources that are not stored yet. None is ever deleted,
// so the answer still holds when the write begins.
func (s *Store) newSources(ctx context.Context, sources map[string]*evidence.Source) ([]sourceRow, error) {
	var missing []sourceRow
	for hash, source := range sources {
		var stored bool
		err := s.db.QueryRowContext(context.WithoutCancel(ctx), "SELECT EXISTS (SELECT 1 FROM sources WHERE hash = ?)", hash).Scan(&stored)
		if err != nil {
			return nil, s.explain(err)
		}
		if stored {
			continue
		}
		blocks, err := encode(source.Blocks)
		if err != nil {
			return nil, err
		}
		missing = append(missing, sourceRow{hash, config.Redact(source.Text), blocks})
	}
	return missing, nil
}
