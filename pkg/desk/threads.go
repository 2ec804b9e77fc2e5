package desk

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/store"
)

// ThreadRequest describes a new thread. Every field may be empty.
type ThreadRequest struct {
	Agent string
	Scope Scope
	// Brief is the path of one of the desk's briefs, to be questioned with its evidence.
	Brief string
	// Model is checked in place of the agent's own.
	Model string
}

// NewThread starts a thread, and returns its id. A bad request is refused before anything is written.
func (d *Desk) NewThread(ctx context.Context, request ThreadRequest) (string, error) {
	m, err := d.memberWith(request.Agent, request.Model)
	if err != nil {
		return "", err
	}
	settings := threadSettings{Scope: request.Scope}
	if request.Brief != "" {
		if settings.Brief, err = d.briefToQuestion(ctx, request.Brief); err != nil {
			return "", err
		}
	}
	if err := d.checkSettings(settings, m); err != nil {
		return "", err
	}
	db, err := d.Store()
	if err != nil {
		return "", err
	}
	thread := store.Thread{ID: newID(), Agent: m.ID}
	if thread.Settings, err = json.Marshal(settings); err != nil {
		return "", err
	}
	return thread.ID, db.SaveThread(ctx, thread)
}

// Threads lists the threads that have had a turn, the latest first.
func (d *Desk) Threads(ctx context.Context, prefix string, limit int) ([]store.Thread, error) {
	if !d.hasStore() {
		return nil, nil
	}
	db, err := d.Store()
	if err != nil {
		return nil, err
	}
	return db.Threads(ctx, prefix, limit)
}

// FindThread returns the id of the thread that a person means: by the start of
// its id or of one of its runs', or the latest for "".
func (d *Desk) FindThread(ctx context.Context, prefix string) (string, error) {
	threads, err := d.Threads(ctx, prefix, 2)
	switch {
	case err != nil:
		return "", err
	case len(threads) > 1 && prefix != "":
		return "", fault.New(fault.Usage, "several threads start with %q", prefix).Next("give more of the id")
	case len(threads) > 0:
		return threads[0].ID, nil
	case prefix == "":
		return "", fault.New(fault.Usage, "this desk has no thread to continue").Next("start one with opco chat")
	case d.hasStore():
		if run, _, err := d.Record(ctx, prefix); err == nil && run.Thread != "" {
			return run.Thread, nil
		}
	}
	return "", fault.New(fault.Usage, "%w", store.NoSuchThread(prefix))
}

// ThreadState is a thread as a person sees it between turns.
type ThreadState struct {
	store.Thread
	Goal budget.Goal
	// Reads says what the thread may read, and who receives its queries.
	Reads string
	// LastQuestion and LastReply are of the latest turn; the reply is empty if that failed.
	LastQuestion, LastReply string
}

// ThreadState describes a thread.
func (d *Desk) ThreadState(ctx context.Context, id string) (state ThreadState, err error) {
	db, err := d.Store()
	if err != nil {
		return state, err
	}
	if state.Thread, err = db.Thread(ctx, id); err != nil {
		return state, err
	}
	if state.Goal, err = db.Goal(id, nil).Load(); err != nil {
		return state, err
	}
	var settings threadSettings
	if err := json.Unmarshal(state.Settings, &settings); err != nil {
		return state, fmt.Errorf("the settings of thread %s: %w", id, err)
	}
	state.Reads = d.describeSettings(settings)
	events, err := db.Events(ctx, state.LastRun, agent.MessageEvent, agent.StepEvent)
	for _, event := range events {
		if event.ByUser {
			state.LastQuestion = event.Message.Text
		} else if event.Step == shownStep {
			err = json.Unmarshal(event.Data, &state.LastReply)
		}
	}
	return state, err
}

func (d *Desk) describeSettings(settings threadSettings) string {
	reads := d.DescribeWeb(settings.Scope)
	if !settings.usesWeb() {
		reads = "web off, add --web"
	}
	if settings.Brief != nil {
		return "the sources of " + settings.Brief.Path + "; " + reads
	}
	if len(settings.Scope.From) > 0 {
		return strings.Join(settings.Scope.From, ", ") + "; " + reads
	}
	return reads
}

// ThreadUsage is what all the turns of a thread have used.
func (d *Desk) ThreadUsage(ctx context.Context, id string) (budget.Usage, error) {
	db, err := d.Store()
	if err != nil {
		return budget.Usage{}, err
	}
	return db.ThreadUsage(ctx, id)
}

// ThreadSources lists every source from which a thread has been shown a passage.
func (d *Desk) ThreadSources(ctx context.Context, id string) ([]Source, error) {
	var sources []Source
	err := d.withEvidence(ctx, id, func(_ *openThread, passages []evidence.Passage) error {
		listed := map[string]bool{}
		for _, passage := range passages {
			if label, source := passage.SourceLabel(), passage.Source; !listed[label] && source.Origin != evidence.Calculation {
				listed[label] = true
				sources = append(sources, Source{ID: label, URL: d.Shorten(source.URL), Title: source.Title, Date: source.Date})
			}
		}
		return nil
	})
	return sources, err
}

// withEvidence runs use on a thread and all its passages, between two turns.
func (d *Desk) withEvidence(ctx context.Context, id string, use func(*openThread, []evidence.Passage) error) error {
	db, err := d.Store()
	if err != nil {
		return err
	}
	thread, release, err := d.takeThread(ctx, db, id)
	if err != nil {
		return err
	}
	defer release()
	if err := thread.seen.Restore(); err != nil {
		return err
	}
	defer d.threads.keep(thread)
	return use(thread, thread.seen.Evidence.All())
}

// SetPlanning turns a thread's plan mode on or off.
func (d *Desk) SetPlanning(ctx context.Context, id string, on bool) error {
	db, err := d.Store()
	if err != nil {
		return err
	}
	return db.SetPlanning(ctx, id, on)
}

// ChangeGoal applies a person's change to a thread's goal. The door hears of
// it as it hears of a tool's.
func (d *Desk) ChangeGoal(ctx context.Context, id string, rule budget.GoalRule, door Door) (budget.Goal, error) {
	db, err := d.Store()
	if err != nil {
		return budget.Goal{}, err
	}
	return db.Goal(id, door.observe).Change(ctx, rule)
}

// observe shows a change to a goal that happens outside any run.
func (door Door) observe(change budget.GoalEvent) {
	if door.Show != nil {
		door.Show(agent.Event{Version: agent.EventVersion, Kind: agent.GoalEvent, Time: time.Now().UTC(), Goal: &change})
	}
}
