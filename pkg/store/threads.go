package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/fault"
)

// Thread is a conversation. Each of its turns is a Run.
type Thread struct {
	ID    string `json:"id"`
	Agent string `json:"agent"`
	// Settings say what the thread may read.
	Settings json.RawMessage `json:"-"`
	Planning bool            `json:"planning,omitempty"`
	Todos    []Todo          `json:"todos,omitempty"`

	// The rest is read from the turns. Title is the first one's topic.
	Title   string    `json:"title"`
	Turns   int       `json:"turns"`
	Updated time.Time `json:"updated,omitzero"`
	// LastRun and LastStatus are those of the latest turn.
	LastRun    string `json:"-"`
	LastStatus string `json:"-"`
}

// Todo is an item of a thread's list.
type Todo struct {
	Text   string `json:"text"`
	Status string `json:"status,omitempty" jsonschema:"pending (the default), in_progress or done"`
}

// SaveThread creates a thread, or changes its agent and settings.
func (s *Store) SaveThread(ctx context.Context, thread Thread) error {
	_, err := s.exec(ctx, `INSERT INTO threads VALUES (?, ?, ?, FALSE, 'null')
		ON CONFLICT DO UPDATE SET agent = excluded.agent, settings = excluded.settings`,
		thread.ID, thread.Agent, config.Redact(string(thread.Settings)))
	return err
}

// SetPlanning turns a thread's plan mode on or off.
func (s *Store) SetPlanning(ctx context.Context, thread string, on bool) error {
	return s.updateThread(ctx, thread, "planning", on)
}

// SetTodos replaces a thread's list.
func (s *Store) SetTodos(ctx context.Context, thread string, todos []Todo) error {
	encoded, err := encode(todos)
	if err != nil {
		return err
	}
	return s.updateThread(ctx, thread, "todos", encoded)
}

func (s *Store) updateThread(ctx context.Context, id, column string, value any) error {
	changed, err := s.exec(ctx, "UPDATE threads SET "+column+" = ? WHERE id = ?", value, id)
	if err == nil && changed == 0 {
		return NoSuchThread(id)
	}
	return err
}

// NoSuchThread is the error for an id that names no thread.
func NoSuchThread(id string) error {
	return fault.New(fault.NotFound, "no thread %.60q on this desk", id).Next("`opco chat --list` shows them")
}

// Thread returns the thread with this id.
func (s *Store) Thread(ctx context.Context, id string) (Thread, error) {
	threads, err := s.selectThreads(ctx, "threads.id = ?", id)
	if err != nil {
		return Thread{}, err
	}
	if len(threads) == 0 {
		return Thread{}, NoSuchThread(id)
	}
	return threads[0], nil
}

// Threads lists those that have had a turn and whose id starts with prefix, the latest first.
func (s *Store) Threads(ctx context.Context, prefix string, limit int) ([]Thread, error) {
	return s.selectThreads(ctx, startsWith("threads.id")+" AND latest.id IS NOT NULL ORDER BY latest.rowid DESC LIMIT ?2", prefix, limit)
}

// turnsOf is spelt out for the partial index.
const turnsOf = " FROM runs WHERE thread = threads.id AND thread <> ''"

func (s *Store) selectThreads(ctx context.Context, where string, args ...any) ([]Thread, error) {
	return selectAll(ctx, s, func(rows *sql.Rows, t *Thread) error {
		return rows.Scan(&t.ID, &t.Agent, (*[]byte)(&t.Settings), &t.Planning, decoded{&t.Todos},
			&t.Title, &t.Turns, (*instant)(&t.Updated), &t.LastRun, &t.LastStatus)
	}, `SELECT threads.id, threads.agent, settings, planning, todos,
			coalesce((SELECT topic`+turnsOf+` ORDER BY rowid LIMIT 1), ''), (SELECT count(*)`+turnsOf+`),
			latest.started, coalesce(latest.id, ''), coalesce(latest.status, '')
		FROM threads LEFT JOIN runs latest ON latest.rowid = (SELECT max(rowid)`+turnsOf+`)
		WHERE `+where, args...)
}

// Conversation returns the messages, replies and results of the conversation
// called step in a thread's turns, leaving out the first skip turns.
func (s *Store) Conversation(ctx context.Context, thread, step string, skip int) ([]agent.Event, error) {
	return selectAll(ctx, s, scanEvent, `
		SELECT CAST(body AS BLOB) FROM events
		WHERE thread = ?1 AND thread <> '' AND kind IN ('message', 'reply', 'result')
		  AND (step = ?2 OR step GLOB ?2 || '/*' AND step NOT GLOB ?2 || '/*/*/*')
		  AND id >= (SELECT min(id) FROM events WHERE run IN
		      (SELECT id FROM runs WHERE thread = ?1 AND thread <> '' ORDER BY rowid LIMIT -1 OFFSET ?3))
		ORDER BY id`, thread, step, skip)
}

// ThreadUsage sums the ledger's rows for a thread.
func (s *Store) ThreadUsage(ctx context.Context, thread string) (budget.Usage, error) {
	groups, err := s.Usage(ctx, UsageFilter{Thread: thread})
	if len(groups) == 0 {
		return budget.Usage{Cost: new(budget.Money(0))}, err
	}
	return groups[0].Usage, err
}
