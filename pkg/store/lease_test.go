package store

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func awaitTickets(t *testing.T, s *Store, want int) {
	t.Helper()
	for queued := -1; queued != want; runtime.Gosched() {
		must(t, s.db.QueryRow("SELECT count(*) FROM tickets").Scan(&queued))
	}
}

func TestLeaseIsFirstComeFirstServed(t *testing.T) {
	one := openFresh(t)
	stores := []*Store{one, one, openAt(t, one.path)}
	release, err := one.Lease(t.Context(), "thread")
	must(t, err)

	const quitter = 4
	quitting, quit := context.WithCancel(t.Context())
	defer quit()
	served := make(chan int, 9)
	var group sync.WaitGroup
	for i := range cap(served) {
		group.Go(func() {
			if i == quitter {
				if _, err := stores[i%3].Lease(quitting, "thread"); !errors.Is(err, context.Canceled) {
					t.Errorf("a cancelled wait gave %v", err)
				}
			} else if release, err := stores[i%3].Lease(t.Context(), "thread"); err == nil {
				served <- i
				release()
			}
		})
		awaitTickets(t, one, i+2)
	}
	quit()
	awaitTickets(t, one, cap(served))
	other, err := stores[2].Lease(t.Context(), "another thread")
	must(t, err)
	other()
	if len(served) > 0 {
		t.Fatal("the lease was given twice")
	}

	release()
	release()
	group.Wait()
	close(served)
	var order []int
	for i := range served {
		order = append(order, i)
	}
	if !slices.Equal(order, []int{0, 1, 2, 3, 5, 6, 7, 8}) {
		t.Errorf("served in the order %v", order)
	}
}
