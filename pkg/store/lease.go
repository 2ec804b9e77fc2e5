package store

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"opco/pkg/disk"
)

// leases is this process's side of the queues in the tickets table.
//
// Every ticket names a seat: a lock file that its process holds while it lives.
// The system frees the lock when the process dies, so a dead holder's lease
// ends at once, and a slow or sleeping holder's never does.
type leases struct {
	mu        sync.Mutex
	seat      int
	leaveSeat func() // nil until the first lease
	// done has a channel for each ticket of this process, closed on release.
	done sync.Map
}

type ticket struct {
	id   int64
	seat int
}

// Lease waits until all who asked for name before, in any process, have let it
// go or died. The caller then holds it until release.
func (s *Store) Lease(ctx context.Context, name string) (release func(), err error) {
	seat, err := s.takeSeat(ctx)
	if err != nil {
		return nil, err
	}
	var id int64
	var ahead ticket
	done := make(chan struct{})
	err = s.writeSmall(ctx, func(tx *sql.Tx) error {
		result, err := tx.Exec("INSERT INTO tickets VALUES (NULL, ?, ?)", name, seat)
		if err != nil {
			return err
		}
		if id, err = result.LastInsertId(); err != nil {
			return err
		}
		s.leases.done.Store(id, done)
		ahead, err = scanTicket(tx.QueryRow(ticketAhead, name, id))
		return err
	})
	if err != nil {
		s.leases.done.CompareAndDelete(id, done)
		return nil, err
	}
	release = sync.OnceFunc(func() {
		// If this fails, whoever is next in this process deletes the ticket.
		_ = s.dropTicket(ctx, id)
		s.leases.done.Delete(id)
		close(done)
	})
	for ahead.id != 0 && err == nil {
		if err = s.waitFor(ctx, ahead, seat); err == nil {
			ahead, err = scanTicket(s.db.QueryRow(ticketAhead, name, id))
		}
	}
	if err != nil {
		release()
		return nil, s.explain(err)
	}
	return release, nil
}

const ticketAhead = "SELECT id, seat FROM tickets WHERE name = ? AND id < ? ORDER BY id DESC LIMIT 1"

// scanTicket returns the zero ticket if there is none.
func scanTicket(row *sql.Row) (t ticket, err error) {
	if err = row.Scan(&t.id, &t.seat); errors.Is(err, sql.ErrNoRows) {
		return t, nil
	}
	return t, err
}

func (s *Store) dropTicket(ctx context.Context, id int64) error {
	_, err := s.exec(context.WithoutCancel(ctx), "DELETE FROM tickets WHERE id = ?", id)
	return err
}

// waitFor returns when it is worth looking again at who is ahead.
func (s *Store) waitFor(ctx context.Context, ahead ticket, ownSeat int) error {
	var released chan struct{}
	var poll <-chan time.Time
	if ahead.seat == ownSeat {
		done, held := s.leases.done.Load(ahead.id)
		if !held {
			return s.dropTicket(ctx, ahead.id)
		}
		released = done.(chan struct{})
	} else {
		leave, err := s.claimSeat(ctx, ahead.seat)
		if err != nil {
			return err
		}
		if leave != nil {
			leave()
			return nil
		}
		poll = time.After(15 * time.Millisecond)
	}
	select {
	case <-released:
	case <-poll:
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// takeSeat returns this process's seat, taking the first free one if it has none.
func (s *Store) takeSeat(ctx context.Context) (seat int, err error) {
	s.leases.mu.Lock()
	defer s.leases.mu.Unlock()
	for ; s.leases.leaveSeat == nil && err == nil; seat++ {
		s.leases.seat = seat
		s.leases.leaveSeat, err = s.claimSeat(ctx, seat)
	}
	return s.leases.seat, err
}

// claimSeat locks a seat and clears the tickets of its last owner, who is then
// known to be gone. It returns nil if the seat is taken.
func (s *Store) claimSeat(ctx context.Context, seat int) (leave func(), err error) {
	// Two desks that link to one database must see the same seats.
	path, err := disk.Real(s.path)
	if err != nil {
		return nil, disk.Explain(s.path, err)
	}
	if leave, err = disk.TryLock(filepath.Join(path+"-locks", strconv.Itoa(seat))); leave == nil {
		return nil, err
	}
	if _, err := s.exec(ctx, "DELETE FROM tickets WHERE seat = ?", seat); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

func (l *leases) leave() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.leaveSeat != nil {
		l.leaveSeat()
		l.leaveSeat = nil
	}
}
