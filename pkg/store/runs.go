package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"opco/config"
	"opco/pkg/fault"
)

// The statuses of a run that has not failed. One that has is a fault.Kind.
const (
	Running = "running"
	Done    = "done"
)

// Run is the summary of one recorded piece of work.
type Run struct {
	ID         string          `json:"id"`
	Kind       string          `json:"kind"`
	Thread     string          `json:"thread,omitempty"`
	Agent      string          `json:"agent,omitempty"`
	Topic      string          `json:"topic"`
	Model      string          `json:"model"`
	ConfigHash string          `json:"config_hash"`
	Request    json.RawMessage `json:"request,omitempty"`
	Status     string          `json:"status"`
	// Path is the file that the run published.
	Path    string    `json:"path,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
}

// RunFilter picks runs. A field that is left empty matches all.
type RunFilter struct {
	Kind, Thread, Topic, Status string
	// NotKind leaves one kind out.
	NotKind string
	Limit   int
}

// StartRun records that a run has begun. Given a run that is already recorded,
// it marks that one as running again.
func (s *Store) StartRun(ctx context.Context, run Run) error {
	changed, err := s.exec(ctx, `
		INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)
		ON CONFLICT DO UPDATE SET status = excluded.status, ended = 0
		WHERE kind = excluded.kind AND thread = excluded.thread AND topic = excluded.topic`,
		run.ID, run.Kind, run.Thread, run.Agent, config.Redact(run.Topic), config.Redact(run.Model), run.ConfigHash,
		config.Redact(string(run.Request)), Running, config.Redact(run.Path), instant(cmp.Or(run.Started, time.Now())))
	if err == nil && changed == 0 {
		return fault.New(fault.Storage, "another run already has the id %s", run.ID).Next("try again")
	}
	return err
}

// EndRun records how a run ended, and the file that it published, if any.
func (s *Store) EndRun(ctx context.Context, id, status, path string) error {
	changed, err := s.exec(ctx, "UPDATE runs SET status = ?, path = coalesce(nullif(?, ''), path), ended = ? WHERE id = ?",
		status, config.Redact(path), instant(time.Now()), id)
	if err == nil && changed == 0 {
		return noSuchRun(id)
	}
	return err
}

// Run returns the run with this id, or the only one whose id starts so.
func (s *Store) Run(ctx context.Context, idOrPrefix string) (Run, error) {
	runs, err := s.selectRuns(ctx, startsWith("id")+" ORDER BY id LIMIT 2", idOrPrefix)
	switch {
	case err != nil:
		return Run{}, err
	case len(runs) == 0 || idOrPrefix == "":
		return Run{}, noSuchRun(idOrPrefix)
	case len(runs) > 1 && runs[0].ID != idOrPrefix:
		return Run{}, fault.New(fault.Usage, "several runs start with %q, such as %s and %s", idOrPrefix, runs[0].ID, runs[1].ID).
			Next("give more of the id")
	}
	return runs[0], nil
}

func noSuchRun(id string) error {
	return fault.New(fault.NotFound, "no run %.60q on this desk", id).Next("`opco runs` lists them")
}

// Runs lists runs, the newest first.
func (s *Store) Runs(ctx context.Context, filter RunFilter) ([]Run, error) {
	where, args := "TRUE", []any{}
	for _, test := range []struct{ condition, value string }{
		{"kind = ?", filter.Kind},
		{"kind <> ?", filter.NotKind},
		{"thread = ? AND thread <> ''", filter.Thread}, // spelt out for the partial index
		{"topic = ?", config.Redact(filter.Topic)},
		{"status = ?", filter.Status},
	} {
		if test.value != "" {
			where, args = where+" AND "+test.condition, append(args, test.value)
		}
	}
	return s.selectRuns(ctx, where+" ORDER BY rowid DESC LIMIT ?", append(args, cmp.Or(filter.Limit, -1))...)
}

func (s *Store) selectRuns(ctx context.Context, where string, args ...any) ([]Run, error) {
	return selectAll(ctx, s, func(rows *sql.Rows, run *Run) error {
		return rows.Scan(&run.ID, &run.Kind, &run.Thread, &run.Agent, &run.Topic, &run.Model, &run.ConfigHash,
			(*[]byte)(&run.Request), &run.Status, &run.Path, (*instant)(&run.Started), (*instant)(&run.Ended))
	}, `SELECT id, kind, thread, agent, topic, model, config_hash, nullif(request, ''), status, path, started, ended
		FROM runs WHERE `+where, args...)
}
