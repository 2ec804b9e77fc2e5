package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
)

// IndexEmbedder is the model that made the index's vectors.
type IndexEmbedder struct {
	ID   int64
	Name string
	// Probe is the model's vector for a fixed sentence.
	Probe []byte
}

// Vectors holds the vectors of Count passages of a file, from First on, end to end.
type Vectors struct {
	File         int64
	First, Count int
	Data         []byte
}

// IndexEmbedder returns the zero value if nothing has been embedded.
func (s *Store) IndexEmbedder(ctx context.Context) (embedder IndexEmbedder, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT id, name, probe FROM index_embedder`).Scan(&embedder.ID, &embedder.Name, &embedder.Probe)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return embedder, s.explain(err)
}

// ReplaceIndexEmbedder drops the vectors of the embedder numbered old and
// records another. If another process has replaced it first, that one stands.
func (s *Store) ReplaceIndexEmbedder(ctx context.Context, old int64, name string, probe []byte) error {
	return s.writeIndex(ctx, func(w *indexWriter) {
		if !w.scan(`SELECT 1 FROM index_embedder WHERE id != ?`, []any{old}, new(int)) {
			w.exec(`DELETE FROM index_vectors`)
			w.exec(`DELETE FROM index_embedder`)
			w.exec(`INSERT INTO index_embedder (name, probe) VALUES (?, ?)`, name, probe)
		}
	})
}

// PutVectors stores those vectors whose file and embedder are still current,
// and that follow on from what their file already has.
func (s *Store) PutVectors(ctx context.Context, embedder int64, batch []Vectors) error {
	return s.writeIndex(ctx, func(w *indexWriter) {
		for _, vectors := range batch {
			w.exec(`INSERT INTO index_vectors SELECT id, ?2, ?3, ?4 FROM index_files
				WHERE id = ?1 AND EXISTS (SELECT 1 FROM index_embedder WHERE id = ?5)
				AND ?2 = (SELECT coalesce(max(first + count), 0) FROM index_vectors WHERE file = ?1)`,
				vectors.File, vectors.First, vectors.Count, vectors.Data, embedder)
		}
	})
}

// MissingVectors returns, without Data, the passages of the roots that have no vector yet.
func (s *Store) MissingVectors(ctx context.Context, roots []string) ([]Vectors, error) {
	from, args := visibleFiles(roots)
	query := `SELECT id, done, passages - done FROM (SELECT id, passages,
		(SELECT coalesce(sum(count), 0) FROM index_vectors WHERE file = f.id) AS done` + from + `) WHERE done < passages`
	return selectAll(ctx, s, func(rows *sql.Rows, gap *Vectors) error {
		return rows.Scan(&gap.File, &gap.First, &gap.Count)
	}, query, args...)
}

// EachVectors calls visit with the roots' vectors, if they are still those of
// the embedder. Data is valid only during the call.
func (s *Store) EachVectors(ctx context.Context, roots []string, embedder int64, visit func(Vectors)) error {
	from, args := visibleFiles(roots)
	query := `SELECT file, first, count, vectors FROM index_vectors WHERE file IN (SELECT id` + from + `)
		AND EXISTS (SELECT 1 FROM index_embedder WHERE id = ?)`
	_, err := selectAll(ctx, s, func(rows *sql.Rows, _ *struct{}) error {
		var vectors Vectors
		err := rows.Scan(&vectors.File, &vectors.First, &vectors.Count, (*sql.RawBytes)(&vectors.Data))
		if err == nil && ctx.Err() == nil {
			visit(vectors)
		}
		return err
	}, query, append(args, embedder)...)
	return cmp.Or(err, ctx.Err())
}
