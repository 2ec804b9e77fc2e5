package harness

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"opco/pkg/budget"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/store"
)

const (
	pairsAtOnce = 4
	// maxDropped is how many pairs an outage may take before the eval gives up.
	maxDropped = 3
	// fullBrief is the fewest sentences that earn a full score, so that saying less is no way to win.
	fullBrief = 5
)

// score is the share of a brief's sentences that passed the check, from 0 to
// 100, and half of that if the run would have filed a failure.
func score(trial desk.Trial) int {
	points := 100 * trial.Verified / max(trial.Claims, fullBrief)
	if len(trial.Trouble) > 0 {
		points /= 2
	}
	return points
}

// trials runs cases in pairs, on a desk for each config.
type trials struct {
	h             *Harness
	before, after *desk.Rehearsal
	options       EvalOptions

	mu            sync.Mutex
	used          budget.Usage
	runs, dropped int
}

// estimate is what all the runs of the cases are likely to use.
func (t *trials) estimate(ctx context.Context, cases []*desk.Case) (budget.Usage, error) {
	likely := budget.Usage{Cost: new(budget.Money(0))}
	for _, c := range cases {
		before, beforeErr := t.before.Estimate(ctx, c)
		after, afterErr := t.after.Estimate(ctx, c)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return likely, err
		}
		for range t.options.Repeats {
			likely = likely.Add(before).Add(after)
		}
	}
	return likely, nil
}

// run returns the pairs of each case.
func (t *trials) run(ctx context.Context, cases []*desk.Case) ([][]Pair, error) {
	t.used.Cost = new(budget.Money(0))
	pairs := make([][]Pair, len(cases))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(pairsAtOnce)
	for repeat := range t.options.Repeats {
		for i, c := range cases {
			group.Go(func() error {
				if err := running.Err(); err != nil {
					return err
				}
				// The configs take turns to go first, so that a service's drift favours neither.
				pair, used, err := t.pair(running, c, (repeat+i)%2 == 1)
				t.mu.Lock()
				defer t.mu.Unlock()
				t.used, t.runs = t.used.Add(used), t.runs+2
				if fault.KindOf(err) == fault.Outage && t.dropped < min(maxDropped, len(cases)*t.options.Repeats/2) {
					t.dropped++
				} else if err != nil {
					return err
				} else {
					pairs[i] = append(pairs[i], pair)
				}
				t.options.Progress(t.runs, t.used)
				return nil
			})
		}
	}
	return pairs, group.Wait()
}

func (t *trials) pair(ctx context.Context, c *desk.Case, patchedFirst bool) (pair Pair, used budget.Usage, err error) {
	desks, scores := []*desk.Rehearsal{t.before, t.after}, []*int{&pair.Before, &pair.After}
	if patchedFirst {
		slices.Reverse(desks)
		slices.Reverse(scores)
	}
	for i, rehearsal := range desks {
		trial, err := rehearsal.Try(ctx, c)
		if used = used.Add(trial.Usage); err == nil && slices.Contains(trial.Trouble, fault.BudgetLimit) {
			err = t.h.refuseSpentDay(ctx, trial.Usage)
		}
		if err != nil {
			return pair, used, err
		}
		*scores[i] = score(trial)
	}
	return pair, used, nil
}

// refuseSpentDay ends an eval once the day's cap, and not a run's own, may be
// what stops its runs: that would be counted against whichever config came later.
func (h *Harness) refuseSpentDay(ctx context.Context, used budget.Usage) error {
	left, capped, err := h.leftToday(ctx)
	if err != nil || !capped || used.Cost == nil {
		return err
	}
	if runCap := budget.USD(h.cfg.Budget.RunUSD); runCap == 0 || left+*used.Cost < runCap {
		return fault.New(fault.BudgetLimit, "the eval reached the daily budget, and has no verdict").
			Next("raise budget.daily_usd in the config, or wait for the next day (UTC)")
	}
	return nil
}

// leftToday is what remains of the daily budget, if there is one.
func (h *Harness) leftToday(ctx context.Context) (left budget.Money, capped bool, err error) {
	if left = budget.USD(h.cfg.Budget.DailyUSD); left == 0 {
		return 0, false, nil
	}
	db, err := h.desk.Store()
	if err != nil {
		return 0, false, err
	}
	spent, err := db.Usage(ctx, store.UsageFilter{Since: time.Now()})
	for _, group := range spent {
		left -= group.KnownCost
	}
	return max(left, 0), true, err
}
