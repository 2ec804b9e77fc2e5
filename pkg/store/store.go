// Package store holds all of opco's SQL: transactions, and no rules.
//
// A desk has one SQLite file in WAL mode, which several processes may share.
// Each process writes through one connection, in the order of arrival, and
// reads through a few others that never wait for a writer. A commit survives
// the death of the process; a power cut may lose the last few, but leaves the
// file whole. No transaction waits on a model, a page or a person, and no API
// key is ever stored.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-sqlite3"

	"opco/config"
	"opco/pkg/disk"
)

// Folder is the part of a desk that only opco uses.
const Folder = config.StateDir

// Store is an open database. It is safe for concurrent use.
type Store struct {
	path string
	// db is for reads; writes go through write or writeSmall.
	db     *sql.DB
	writer *sql.DB
	// turn queues this process's writers, first come, first served.
	turn  chan struct{}
	queue queue

	patience   time.Duration // how long to wait for another process's write
	gaveUp     time.Time     // when the last write ran out of it; guarded by turn
	cacheBytes int64
	leases     leases
}

// Open opens the database at path, creating or migrating it if need be.
func Open(path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, disk.Explain(path, err)
	}
	if err := createFile(path); err != nil {
		return nil, err
	}
	s := &Store{
		path:       path,
		db:         connect(path, "_query_only=1&_busy_timeout=5000", 4),
		writer:     connect(path, "_txlock=immediate&_journal_mode=WAL&_busy_timeout=50", 1),
		turn:       make(chan struct{}, 1),
		patience:   30 * time.Second,
		cacheBytes: 256 << 20,
	}
	if err := s.migrate(context.Background(), schema); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// Close closes the database, and gives up every lease that is still held.
func (s *Store) Close() error {
	// The writer goes last, because the last connection folds the log into the file.
	err := errors.Join(s.db.Close(), s.writer.Close())
	s.leases.leave()
	return s.explain(err)
}

// creating keeps a file from being closed here while SQLite has it open in
// another goroutine, which would drop the process's locks on it.
var creating sync.Mutex

// createFile makes the file owner-only before SQLite sees it. The -wal and
// -shm files then take the same mode.
func createFile(path string) error {
	dir := filepath.Dir(path)
	if filepath.Base(dir) == Folder {
		if err := disk.Private(dir); err != nil {
			return err
		}
	} else if err := os.MkdirAll(dir, 0o700); err != nil {
		return disk.Explain(path, err)
	}
	target, err := disk.Real(path)
	if err != nil {
		return disk.Explain(path, err)
	}
	creating.Lock()
	defer creating.Unlock()
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return disk.Explain(path, err)
	}
	return file.Close()
}

// connector opens connections without registering a global driver.
type connector struct{ dsn string }

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.Driver().Open(c.dsn) }
func (connector) Driver() driver.Driver                          { return &sqlite3.SQLiteDriver{} }

func connect(path, options string, connections int) *sql.DB {
	// As a URL, a path may hold "?", "#" or "%".
	file := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_synchronous=NORMAL&_foreign_keys=1&_stmt_cache_size=64&" + options,
	}
	db := sql.OpenDB(connector{file.String()})
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// selectAll reads every row of a query. It does not pass cancellation on to the
// driver, which would then start a goroutine for each row.
func selectAll[Row any](ctx context.Context, s *Store, scan func(*sql.Rows, *Row) error, query string, args ...any) ([]Row, error) {
	rows, err := s.db.QueryContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return nil, s.explain(err)
	}
	defer rows.Close()
	var all []Row
	for rows.Next() {
		var row Row
		if err := scan(rows, &row); err != nil {
			return nil, s.damaged(err)
		}
		all = append(all, row)
	}
	return all, s.explain(rows.Err())
}

// instant stores a time as Unix nanoseconds, and the zero time as 0.
type instant time.Time

func (t instant) Value() (driver.Value, error) {
	// Nanoseconds reach from 1678 to 2262; a web server may say any year.
	return max(0, time.Time(t).Sub(time.Unix(0, 0)).Nanoseconds()), nil
}

func (t *instant) Scan(value any) error {
	if nanoseconds, _ := value.(int64); nanoseconds != 0 {
		*t = instant(time.Unix(0, nanoseconds).UTC())
	}
	return nil
}

// startsWith is SQL for "column starts with ?1" that can use an index, and in
// which no character is a wildcard. No UTF-8 text holds the byte FF.
func startsWith(column string) string {
	return column + " >= ?1 AND " + column + " < ?1 || CAST(x'ff' AS TEXT)"
}
