package desk

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/store"
)

// job is a run about to start.
type job struct {
	record store.Run
	door   Door
	// timeout, if set, is when the model gets its last turn.
	timeout time.Duration
	// resume goes on from the record of the run.
	resume bool
	// seen carries a thread's evidence into its next turn.
	seen *agent.Seen
	// goal is charged for a turn's calls, and ends the turn when its budget is used up.
	goal *store.GoalMeter
}

// newID is short enough to type, and random enough for any one desk.
func newID() string { return strings.ToLower(rand.Text()[:12]) }

// perform gives work a recorded run. However work ends, the record is closed
// and what went wrong is filed. work returns the path of what it wrote, if anything.
func (d *Desk) perform(ctx context.Context, j job, work func(context.Context, *agent.Run) (string, error)) error {
	db, err := d.Store()
	if err != nil {
		return err
	}
	j.record.ID, j.record.ConfigHash = cmp.Or(j.record.ID, newID()), d.Config.Hash
	if j.record.Started.IsZero() {
		j.record.Started = time.Now().UTC()
	}
	var recorded []agent.Event
	if j.resume {
		if err := refuseFinished(ctx, db, j.record.ID); err != nil {
			return err
		}
		if recorded, err = db.Events(ctx, j.record.ID); err != nil {
			return err
		}
	}
	if err := db.StartRun(ctx, j.record); err != nil {
		return err
	}
	if j.door.Started != nil {
		j.door.Started(j.record.ID)
	}
	options := agent.RunOptions{
		ID:       j.record.ID,
		Agent:    j.record.Agent,
		Log:      db.Log(j.record),
		Asker:    j.door.Asker,
		Show:     j.door.Show,
		Limits:   budget.LimitsOf(d.Config.Budget),
		Seen:     j.seen,
		Recorded: recorded,
	}
	if j.goal != nil {
		options.Log, options.GoalSpent = j.goal.Log(j.record), j.goal.Spent
	}
	if j.timeout > 0 {
		options.Deadline = time.Now().Add(j.timeout)
	}
	run := agent.NewRun(options)

	// Background reading ends with the run.
	workCtx, stop := context.WithCancel(ctx)
	path, err := work(workCtx, run)
	stop()
	if err != nil && ctx.Err() != nil {
		err = fault.New(fault.Interrupted, "interrupted")
	}

	ctx = context.WithoutCancel(ctx)
	status := cmp.Or(string(fault.KindOf(err)), store.Done)
	closing := errors.Join(run.End(ctx, err), db.EndRun(ctx, run.ID, status, path), d.fileFailures(run, j.record, err))
	if closing != nil {
		// The run's own outcome matters more than its bookkeeping.
		run.Progress(agent.Trace{Kind: agent.Notice, Subject: "The run's record is incomplete: " + closing.Error()})
	}
	return err
}

// Runs lists past runs, newest first.
func (d *Desk) Runs(ctx context.Context, filter store.RunFilter) ([]store.Run, error) {
	if !d.hasStore() {
		return nil, nil
	}
	db, err := d.Store()
	if err != nil {
		return nil, err
	}
	return db.Runs(ctx, filter)
}

// Record returns a run, by its id or the start of it, with its events.
func (d *Desk) Record(ctx context.Context, id string) (store.Run, []agent.Event, error) {
	db, err := d.Store()
	if err != nil {
		return store.Run{}, nil, err
	}
	record, err := db.Run(ctx, id)
	if err != nil {
		return store.Run{}, nil, err
	}
	events, err := db.Events(ctx, record.ID)
	return record, events, err
}
