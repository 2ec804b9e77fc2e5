package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/fault"
)

// A reservation is an ordinary row that is marked as an estimate. So it counts
// against budgets at once, and stays as that estimate if the process is killed.
func (l runLog) Reserve(ctx context.Context, call budget.Call, admit func(budget.Spent) error) (reservation int64, err error) {
	day, usage := dayOf(time.Now()), call.Usage
	model := config.Redact(call.Model)
	err = l.store.writeSmall(ctx, func(tx *sql.Tx) error {
		var spent budget.Spent
		err := tx.QueryRow(`
			SELECT coalesce(sum(input + output), 0), coalesce(sum(cost), 0),
			       coalesce((SELECT cost FROM ledger_days WHERE day = ?), 0)
			FROM ledger WHERE run = ?`, day, l.run).Scan(&spent.RunTokens, &spent.RunCost, &spent.DayCost)
		if err != nil {
			return err
		}
		if err := admit(spent); err != nil {
			return err
		}
		result, err := tx.Exec("INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, TRUE, 0)",
			l.run, day, call.Agent, call.Provider, model, usage.Input, usage.Cached, usage.CacheWrite, usage.Output, usage.Cost)
		if err == nil {
			reservation, err = result.LastInsertId()
		}
		return err
	})
	return reservation, err
}

func (l runLog) Settle(ctx context.Context, reservation int64, call budget.Call, event agent.Event) error {
	insertEvent, err := l.prepare(ctx, event)
	if err != nil {
		return err
	}
	usage, model := call.Usage, config.Redact(call.Model)
	var changes []budget.GoalEvent
	err = l.store.writeSmall(ctx, func(tx *sql.Tx) (err error) {
		if usage.Tokens() == 0 && (usage.Cost == nil || *usage.Cost == 0) {
			_, err = tx.Exec("DELETE FROM ledger WHERE id = ?", reservation)
		} else {
			_, err = tx.Exec(`
				UPDATE ledger SET agent = ?, provider = ?, model = ?, input = ?, cached = ?, cache_write = ?,
				                  output = ?, cost = ?, estimated = ?, elapsed = ?
				WHERE id = ?`, call.Agent, call.Provider, model, usage.Input, usage.Cached, usage.CacheWrite,
				usage.Output, usage.Cost, usage.Estimated, call.Elapsed, reservation)
		}
		if err == nil && l.goal != nil {
			changes, err = l.goal.charge(tx, usage.Tokens())
		}
		if err != nil {
			return err
		}
		return insertEvent(tx)
	})
	if err == nil && l.goal != nil {
		l.goal.tell(changes)
	}
	return err
}

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// UsageFilter picks rows of the ledger, and says how to group them.
type UsageFilter struct {
	// By is day, agent, model or run. Empty makes one group of all.
	By string
	// Since leaves out the UTC days before its own.
	Since time.Time
	// Run leaves out other runs, and Thread those of other threads.
	Run, Thread string
}

// UsageGroup is the sum of some rows of the ledger.
type UsageGroup struct {
	Key string `json:"key,omitempty"`
	// Topic is set where Key is a run.
	Topic string `json:"topic,omitempty"`
	Calls int    `json:"calls"`
	// Usage has no Cost if any call had no price. KnownCost then sums those
	// that had one, and Unpriced counts the rest.
	budget.Usage
	KnownCost budget.Money `json:"known_cost_usd"`
	Unpriced  int          `json:"unpriced_calls"`
}

var usageKeys = map[string]string{
	"day":   "day",
	"agent": "agent",
	"model": "iif(provider = '', model, provider || '/' || model)",
	"run":   "run",
}

// Validate refuses a grouping that the ledger does not have.
func (f UsageFilter) Validate() error {
	if f.By != "" && usageKeys[f.By] == "" {
		return fault.New(fault.Usage, "cannot group usage by %.40q", f.By).Next("%s", config.Suggest(f.By, slices.Sorted(maps.Keys(usageKeys))))
	}
	return nil
}

// Usage sums the ledger. Groups come in the order of their first call.
func (s *Store) Usage(ctx context.Context, filter UsageFilter) ([]UsageGroup, error) {
	if err := filter.Validate(); err != nil {
		return nil, err
	}
	key, groupBy := "''", " HAVING count(*) > 0"
	if filter.By != "" {
		key, groupBy = usageKeys[filter.By], " GROUP BY 1 ORDER BY min(id)"
	}
	topic := "''"
	if filter.By == "run" {
		topic = "coalesce((SELECT topic FROM runs WHERE runs.id = ledger.run), '')"
	}
	where, args := "day >= ?", []any{dayOf(filter.Since)}
	if filter.Run != "" {
		where, args = where+" AND run = ?", append(args, filter.Run)
	}
	if filter.Thread != "" {
		where, args = where+" AND run IN (SELECT id FROM runs WHERE thread = ? AND thread <> '')", append(args, filter.Thread)
	}
	return selectAll(ctx, s, func(rows *sql.Rows, g *UsageGroup) error {
		err := rows.Scan(&g.Key, &g.Topic, &g.Calls, &g.Input, &g.Cached, &g.CacheWrite, &g.Output, &g.KnownCost, &g.Unpriced, &g.Estimated)
		if g.Unpriced == 0 {
			g.Cost = new(g.KnownCost)
		}
		return err
	}, "SELECT "+key+", "+topic+`, count(*), sum(input), sum(cached), sum(cache_write), sum(output),
		coalesce(sum(cost), 0), count(*) - count(cost), max(estimated)
		FROM ledger WHERE `+where+groupBy, args...)
}
