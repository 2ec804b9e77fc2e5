package desk

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"time"

	"opco/pkg/agent"
	"opco/pkg/brief"
	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/report"
	"opco/pkg/store"
)

// BriefState is a brief's run as its record has it, finished or not.
type BriefState struct {
	Run   string `json:"run"`
	Topic string `json:"topic"`
	Agent string `json:"agent"`
	Model string `json:"model"`
	// Status is running, done, or the kind of the error that stopped it.
	Status string `json:"status"`
	// Path is where the brief is now, if it is still in the desk.
	Path    string             `json:"path,omitempty"`
	Error   *fault.Description `json:"error,omitempty"`
	Sources []Source           `json:"sources"`
	Claims  []brief.Claim      `json:"claims"`
	Usage   budget.Usage       `json:"usage"`
	// Updated is the time of its last event.
	Updated time.Time `json:"updated"`
}

// BriefRun returns the summary of a brief's run. One whose process has died is interrupted, not running.
func (d *Desk) BriefRun(ctx context.Context, id string) (store.Run, error) {
	db, err := d.Store()
	if err != nil {
		return store.Run{}, err
	}
	record, err := db.Run(ctx, id)
	if fault.KindOf(err) == fault.Usage || err == nil && (record.ID != id || record.Kind != KindBrief) {
		return store.Run{}, fault.New(fault.NotFound, "no brief with the run %.60q on this desk", id).Next("give the whole id")
	}
	if err != nil || record.Status != store.Running {
		return record, err
	}
	// A lease that is asked for with no time to wait is given only if it is free.
	now, cancel := context.WithCancel(ctx)
	cancel()
	release, leaseErr := db.Lease(now, "run/"+id)
	if leaseErr == nil {
		defer release()
	} else if fault.KindOf(leaseErr) != fault.Storage {
		return record, nil
	}
	if record, err = db.Run(ctx, id); err != nil || record.Status != store.Running {
		return record, err
	}
	// A disk that filled up may have taken the run's last event, and not its status.
	events, err := db.Events(ctx, id)
	if last := len(events) - 1; last >= 0 && events[last].Kind == agent.StopEvent && events[last].Step == "" {
		record.Status = cmp.Or(string(events[last].Stop.Reason), store.Done)
	} else if leaseErr == nil {
		record.Status = string(fault.Interrupted)
	}
	return record, err
}

// BriefState reads the state of a brief from its record.
func (d *Desk) BriefState(ctx context.Context, id string) (BriefState, error) {
	record, err := d.BriefRun(ctx, id)
	if err != nil {
		return BriefState{}, err
	}
	_, events, err := d.Record(ctx, id)
	if err != nil {
		return BriefState{}, err
	}
	state := BriefState{
		Run: id, Topic: record.Topic, Agent: record.Agent, Model: record.Model, Status: record.Status,
		Sources: []Source{}, Claims: []brief.Claim{}, Usage: agent.UsageOf(events),
	}
	last := agent.Event{Time: record.Started}
	if len(events) > 0 {
		last = events[len(events)-1]
	}
	if state.Updated = last.Time; record.Status != store.Running && record.Status != store.Done {
		state.Error = &fault.Description{Kind: fault.Kind(record.Status), Message: "its process ended before it was done"}
		if last.Stop != nil && last.Step == "" {
			state.Error.Message, state.Error.Hint = last.Stop.Message, last.Stop.Hint
		}
	}
	if record.Status != store.Done {
		return state, nil
	}
	var shown agent.Seen
	for _, event := range events {
		shown.Learn(event)
		if claims := brief.VerdictsIn(event); claims != nil {
			state.Claims = claims
		}
	}
	state.Sources, state.Path = d.sourcesOf(state.Claims, &shown.Evidence), d.locate(ctx, record)
	return state, nil
}

// locate finds a run's brief where it was written, or else under briefs/ by its front matter.
func (d *Desk) locate(ctx context.Context, record store.Run) (found string) {
	if run, _ := runOf(d.Config.Resolve(record.Path)); run == record.ID {
		return record.Path
	}
	_ = walkMarkdown(ctx, d.Config.Resolve(BriefsDir), func(path string, _ fs.DirEntry) error { // not found is ""
		if run, _ := runOf(path); run != record.ID {
			return nil
		}
		found = d.Shorten(path)
		return filepath.SkipAll
	})
	return found
}

// BriefMarkdown returns the text of a brief at a path that came from a remote caller.
func (d *Desk) BriefMarkdown(ctx context.Context, path string) (string, error) {
	path, err := d.Confine(ctx, path)
	if err != nil {
		return "", err
	}
	markdown, _ := readBrief(path, maxBriefBytes) // an empty text is no brief
	if parsed, err := report.Parse(markdown); err != nil || !parsed.Own {
		return "", fault.New(fault.NotFound, "there is no brief at %.200q", d.Shorten(path)).Next("it may have been moved or deleted")
	}
	return markdown, nil
}

// EventsAfter returns a run's events, less the first few.
func (d *Desk) EventsAfter(ctx context.Context, run string, skip int) ([]agent.Event, error) {
	db, err := d.Store()
	if err != nil {
		return nil, err
	}
	return db.EventsAfter(ctx, run, skip)
}
