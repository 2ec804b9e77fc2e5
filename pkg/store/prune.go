package store

import (
	"bytes"
	"context"
	"database/sql"
	"slices"
)

// Pruned counts stored texts.
type Pruned struct {
	Texts     int   `json:"texts"`
	Bytes     int64 `json:"bytes"`
	KeptTexts int   `json:"kept_texts"`
	KeptBytes int64 `json:"kept_bytes"`
	// Shrunk is set if the file was made smaller. Otherwise new records fill the space.
	Shrunk bool `json:"shrunk"`
}

// pruneBatch keeps each transaction short, for the processes that wait to write.
const pruneBatch = 200

type storedText struct {
	hash string
	size int64
}

// Prune deletes the texts that only the unused runs have read.
func (s *Store) Prune(ctx context.Context, unused map[string]bool, dryRun bool) (Pruned, error) {
	// A text is stored together with an event that names it, so the texts are listed first.
	texts, err := selectAll(ctx, s, func(rows *sql.Rows, text *storedText) error {
		return rows.Scan(&text.hash, &text.size)
	}, "SELECT hash, octet_length(text) + octet_length(blocks) FROM sources")
	if err != nil {
		return Pruned{}, err
	}
	needs := textNeeds{unused: unused, hashes: map[string]bool{}}
	if err := needs.catchUp(s.db.Query); err != nil {
		return Pruned{}, s.explain(err)
	}
	var pruned Pruned
	for batch := range slices.Chunk(texts, pruneBatch) {
		if err := ctx.Err(); err != nil {
			return pruned, err
		}
		if !dryRun {
			if err := s.write(ctx, func(tx *sql.Tx) error { return needs.deleteOthers(tx, batch) }); err != nil {
				return pruned, err
			}
		}
		for _, text := range batch {
			if needs.hashes[text.hash] {
				pruned.KeptTexts, pruned.KeptBytes = pruned.KeptTexts+1, pruned.KeptBytes+text.size
			} else {
				pruned.Texts, pruned.Bytes = pruned.Texts+1, pruned.Bytes+text.size
			}
		}
	}
	pruned.Shrunk = pruned.Texts > 0 && !dryRun && s.shrink()
	return pruned, nil
}

// textNeeds is the texts that the events of the runs in use name, up to the event last.
type textNeeds struct {
	unused, hashes map[string]bool
	last           int64
}

func (n *textNeeds) catchUp(query func(string, ...any) (*sql.Rows, error)) error {
	rows, err := query("SELECT id, run, CAST(body AS BLOB) FROM events WHERE id > ? ORDER BY id", n.last)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var run string
		var body sql.RawBytes
		if err := rows.Scan(&n.last, &run, &body); err != nil {
			return err
		}
		if n.unused[run] {
			continue
		}
		// Searching the JSON finds a source in any field, and is far quicker than decoding it.
		for _, rest := range bytes.Split(body, []byte(`"hash":"`))[1:] {
			hash, _, _ := bytes.Cut(rest, []byte(`"`))
			n.hashes[string(hash)] = true
		}
	}
	return rows.Err()
}

// deleteOthers first learns what other processes have recorded meanwhile.
func (n *textNeeds) deleteOthers(tx *sql.Tx, texts []storedText) error {
	if err := n.catchUp(tx.Query); err != nil {
		return err
	}
	for _, text := range texts {
		if !n.hashes[text.hash] {
			if _, err := tx.Exec("DELETE FROM sources WHERE hash = ?", text.hash); err != nil {
				return err
			}
		}
	}
	return nil
}

// shrink rewrites the file, which holds up every writer: so only while no run has a lease.
func (s *Store) shrink() bool {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	var leased bool
	if err := s.writer.QueryRow("SELECT EXISTS (SELECT 1 FROM tickets)").Scan(&leased); err != nil || leased {
		return false
	}
	_, err := s.writer.Exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	return err == nil
}
