package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mattn/go-sqlite3"
)

// write runs change in a transaction of its own, and returns its error if it
// has one. Cancelling ctx ends the wait for another process, but never a write
// that can go ahead: an interrupted run must still record how it ended.
func (s *Store) write(ctx context.Context, change func(*sql.Tx) error) error {
	deadline := time.Now().Add(s.patience)
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	return s.transact(ctx, deadline, change)
}

// queue holds the small writes that wait for the writer.
type queue struct {
	sync.Mutex
	waiting []*smallWrite
}

type smallWrite struct {
	change  func(*sql.Tx) error
	refusal error
	done    chan error
}

// writeSmall is write for the quick changes that many runs make at once. Those
// that are waiting share one commit, which costs more than any of them. So
// change may return an error of its own only before it has changed anything;
// an error of SQLite fails them all.
func (s *Store) writeSmall(ctx context.Context, change func(*sql.Tx) error) error {
	deadline := time.Now().Add(s.patience)
	own := &smallWrite{change: change, done: make(chan error, 1)}
	s.queue.Lock()
	s.queue.waiting = append(s.queue.waiting, own)
	s.queue.Unlock()
	select {
	case err := <-own.done:
		return err
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	}
	if len(own.done) == 0 {
		s.writeWaiting(ctx, deadline, own)
	}
	return <-own.done
}

// writeWaiting commits the whole queue. The caller has the turn, and its own
// write is the only one to fail if the transaction cannot begin.
func (s *Store) writeWaiting(ctx context.Context, deadline time.Time, own *smallWrite) {
	batch := []*smallWrite{own}
	err := s.transact(ctx, deadline, func(tx *sql.Tx) error {
		s.queue.Lock()
		batch, s.queue.waiting = s.queue.waiting, nil
		s.queue.Unlock()
		for _, small := range batch {
			err := small.change(tx)
			if _, fromSQLite := errors.AsType[sqlite3.Error](err); fromSQLite {
				return err
			}
			small.refusal = err
		}
		return nil
	})
	s.queue.Lock()
	s.queue.waiting = slices.DeleteFunc(s.queue.waiting, func(small *smallWrite) bool { return small == own })
	s.queue.Unlock()
	for _, small := range batch {
		small.done <- cmp.Or(err, small.refusal)
	}
}

// exec writes one statement, and returns how many rows it changed.
func (s *Store) exec(ctx context.Context, statement string, args ...any) (changed int64, err error) {
	err = s.writeSmall(ctx, func(tx *sql.Tx) error {
		result, err := tx.Exec(statement, args...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	return changed, err
}

func (s *Store) transact(ctx context.Context, deadline time.Time, change func(*sql.Tx) error) error {
	// A run that has waited in vain must not wait as long again for each write that closes it.
	if time.Since(s.gaveUp) < s.patience {
		deadline = time.Now().Add(time.Second)
	}
	tx, err := s.writer.Begin()
	for ; busy(err) && time.Now().Before(deadline); tx, err = s.writer.Begin() {
		// SQLite has waited already, except while a new file turns to WAL.
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Millisecond):
		}
	}
	if s.gaveUp = (time.Time{}); busy(err) {
		s.gaveUp = time.Now()
	}
	if err != nil {
		return s.explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return s.explain(err)
	}
	return s.explain(tx.Commit())
}
