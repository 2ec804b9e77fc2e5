package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/store"
)

func init() {
	register(benchmark{name: "store", about: "the database: a fresh desk, 200 turns at once, a ledger of a million calls", run: benchStore})
}

func benchStore(ctx context.Context, env *environment) error {
	err := repeatTimed("create, open and close a fresh desk", 21, func(i int) error {
		s, err := store.Open(filepath.Join(env.scratch, fmt.Sprint(i), store.Folder, "operator.db"))
		if err != nil {
			return err
		}
		return s.Close()
	})
	if err != nil {
		return err
	}
	path := filepath.Join(env.scratch, "operator.db")
	s, err := store.Open(path)
	if err != nil {
		return err
	}
	defer s.Close()
	turns := func(label string) error {
		return repeatTimed("200 turns at once, "+label+" (target 400 ms)", 7, func(round int) error {
			var group errgroup.Group
			for thread := range 200 {
				group.Go(func() error {
					return storeTurn(ctx, s, store.Run{ID: fmt.Sprint(label, round, "-", thread), Kind: "chat", Thread: fmt.Sprint(thread)})
				})
			}
			return group.Wait()
		})
	}
	if err := errors.Join(turns("new ledger"), fillLedger(path), turns("a million calls in the ledger")); err != nil {
		return err
	}
	return repeatTimed("usage by day over a million calls", 3, func(int) error {
		_, err := s.Usage(ctx, store.UsageFilter{By: "day"})
		return err
	})
}

// storeTurn makes the ten writes of a chat turn.
func storeTurn(ctx context.Context, s *store.Store, run store.Run) error {
	release, err := s.Lease(ctx, run.Thread)
	if err != nil {
		return err
	}
	defer release()
	log := s.Log(run)
	event := agent.Event{Kind: agent.MessageEvent, Message: &agent.Message{Text: strings.Repeat("word ", 100)}}
	call := budget.Call{Provider: "lab", Model: "scripted", Usage: budget.Usage{Input: 1000, Output: 100, Cost: new(budget.USD(0.001))}}
	err = errors.Join(s.StartRun(ctx, run), log.Append(ctx, event), log.Append(ctx, event))
	reservation, reserveErr := log.Reserve(ctx, call, func(budget.Spent) error { return nil })
	return errors.Join(err, reserveErr, log.Settle(ctx, reservation, call, event),
		log.Append(ctx, event), log.Append(ctx, event), s.EndRun(ctx, run.ID, store.Done, ""))
}

func fillLedger(path string) error {
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.Exec(`
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
		INSERT INTO ledger (run, day, agent, provider, model, input, cached, cache_write, output, cost, estimated, elapsed)
		SELECT 'old' || (i / 5), date('now', (i / 5000 - 200) || ' days'), '', 'lab', 'scripted', 1000, 0, 0, 100, 1000000000, 0, 0 FROM n`)
	return err
}

// repeatTimed prints the median wall and CPU time of work in this process.
func repeatTimed(label string, times int, work func(i int) error) error {
	cpuTime := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	var walls, cpus []time.Duration
	for i := range times {
		started, cpu := time.Now(), cpuTime()
		if err := work(i); err != nil {
			return err
		}
		walls, cpus = append(walls, time.Since(started)), append(cpus, cpuTime()-cpu)
	}
	fmt.Printf("%-66s %7.1f ms wall %7.1f ms CPU\n", label, quantile(walls, 0.5).Seconds()*1000, quantile(cpus, 0.5).Seconds()*1000)
	return nil
}
