package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/budget"
)

// GoalMeter is the one way to a thread's goal, for people and tools alike. Each
// change is one transaction, of which the observer hears after the commit.
type GoalMeter struct {
	store   *Store
	thread  string
	observe func(budget.GoalEvent)

	mu sync.Mutex
	// goal is as this meter last saw it. Once it has seen it open, it charges
	// it to the end of the turn, so that completing a goal lifts no budget.
	goal    budget.Goal
	engaged bool
	// since is when the time that has not been charged began.
	since time.Time
}

// Goal returns a meter on a thread's goal. It serves one turn, or one command.
func (s *Store) Goal(thread string, observe func(budget.GoalEvent)) *GoalMeter {
	return &GoalMeter{store: s, thread: thread, observe: observe, since: time.Now()}
}

// Log is Store.Log for a turn: each call's reply, ledger row and charge to the goal commit together.
func (m *GoalMeter) Log(run Run) agent.Log {
	return runLog{store: m.store, run: run.ID, thread: run.Thread, goal: m}
}

// Load reads the goal, which is the zero one if the thread has none.
func (m *GoalMeter) Load() (budget.Goal, error) {
	goal, err := scanGoal(m.store.db.QueryRow(selectGoal, m.thread))
	if err == nil {
		m.see(goal)
	}
	return goal, m.store.explain(err)
}

// Change applies a rule, and returns the goal after it.
func (m *GoalMeter) Change(ctx context.Context, rule budget.GoalRule) (budget.Goal, error) {
	var goal budget.Goal
	var events []budget.GoalEvent
	err := m.store.writeSmall(ctx, func(tx *sql.Tx) (err error) {
		goal, events, err = m.apply(tx, rule)
		return err
	})
	if err == nil {
		m.tell(events)
	}
	return goal, err
}

// Flush charges the time that has passed since the last model call.
func (m *GoalMeter) Flush(ctx context.Context) error {
	m.mu.Lock()
	engaged := m.engaged
	m.mu.Unlock()
	if !engaged {
		return nil
	}
	_, err := m.Change(ctx, m.charging(0))
	return err
}

// Spent reports whether the goal's budget is used up, the time not yet charged included.
func (m *GoalMeter) Spent() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	goal := m.goal
	goal.Used.Time += time.Since(m.since)
	return m.engaged && goal.Spent()
}

func (m *GoalMeter) charge(tx *sql.Tx, tokens int) ([]budget.GoalEvent, error) {
	_, events, err := m.apply(tx, m.charging(tokens))
	return events, err
}

// charging takes time from the clock and not from the calls, which overlap
// when sub-agents work side by side and leave out the tools.
func (m *GoalMeter) charging(tokens int) budget.GoalRule {
	return func(goal *budget.Goal) ([]budget.GoalChange, error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		elapsed := time.Since(m.since)
		m.since = m.since.Add(elapsed)
		if !m.engaged && !goal.Open() {
			return nil, nil
		}
		return goal.Account(tokens, elapsed), nil
	}
}

const selectGoal = `SELECT objective, status, budget_tokens, budget_time, used_tokens, used_time, published_tokens, published_time
	FROM goals WHERE thread = ?`

func scanGoal(row *sql.Row) (g budget.Goal, err error) {
	err = row.Scan(&g.Objective, &g.Status, &g.Budget.Tokens, &g.Budget.Time, &g.Used.Tokens, &g.Used.Time, &g.Published.Tokens, &g.Published.Time)
	if errors.Is(err, sql.ErrNoRows) {
		return g, nil
	}
	return g, err
}

func (m *GoalMeter) apply(tx *sql.Tx, rule budget.GoalRule) (budget.Goal, []budget.GoalEvent, error) {
	g, err := scanGoal(tx.QueryRow(selectGoal, m.thread))
	if err != nil {
		return g, nil, err
	}
	changes, err := rule(&g)
	if err != nil || len(changes) == 0 {
		return g, nil, err
	}
	_, err = tx.Exec("INSERT OR REPLACE INTO goals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", m.thread, config.Redact(g.Objective), string(g.Status),
		g.Budget.Tokens, g.Budget.Time, g.Used.Tokens, g.Used.Time, g.Published.Tokens, g.Published.Time)
	m.see(g)
	events := make([]budget.GoalEvent, len(changes))
	for i, change := range changes {
		events[i] = budget.GoalEvent{Change: change, Goal: g}
	}
	return g, events, err
}

func (m *GoalMeter) see(goal budget.Goal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.goal, m.engaged = goal, m.engaged || goal.Open()
}

func (m *GoalMeter) tell(events []budget.GoalEvent) {
	for _, event := range events {
		m.observe(event)
	}
}
