package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"opco/pkg/budget"
	"opco/pkg/desk"
	"opco/pkg/evidence"
	"opco/pkg/fault"
)

// The usual size of an eval, and the largest.
const (
	UsualCases, UsualRepeats = 12, 5
	maxCases, maxRepeats     = 50, 20
)

// Eval is the result of an eval, as it is stored with its patch.
type Eval struct {
	Comparison
	Time time.Time `json:"time,omitzero"`
	// Tested names the change and the config, so that a result does not outlive an edit to either.
	Tested string `json:"tested,omitempty"`
	// Dropped counts the pairs in which the model's service failed.
	Dropped int          `json:"dropped_pairs,omitempty"`
	Cases   []CaseResult `json:"cases"`
	Usage   budget.Usage `json:"usage"`
}

// CaseResult is the scores of one case's runs, pair by pair.
type CaseResult struct {
	Run     string `json:"run"`
	HeldOut bool   `json:"held_out"`
	Before  []int  `json:"before"`
	After   []int  `json:"after"`
}

func fingerprint(patch *Patch) string {
	return evidence.HashOf(fmt.Sprintf("%s\n%s", patch.ConfigHash, patch.Change))[:16]
}

func (e *Eval) covers(patch *Patch) bool { return e.Tested == "" || e.Tested == fingerprint(patch) }

// Plan is an eval that has not begun.
type Plan struct {
	HeldIn  int `json:"held_in_cases"`
	HeldOut int `json:"held_out_cases"`
	Runs    int `json:"runs"`
	// Likely is what all the runs should use.
	Likely budget.Usage `json:"likely_usage"`
}

// EvalOptions sizes an eval, and lets a door follow it.
type EvalOptions struct {
	Cases, Repeats int
	// Begin sees the plan before anything is spent. An error from it ends the eval.
	Begin func(Plan) error
	// Progress is called after each pair, one call at a time.
	Progress func(runs int, used budget.Usage)
}

// Evaluate runs past briefs again with and without a patch, and stores the verdict with it.
func (h *Harness) Evaluate(ctx context.Context, name string, options EvalOptions) (Preview, error) {
	if options.Cases < 1 || options.Cases > maxCases || options.Repeats < 1 || options.Repeats > maxRepeats {
		return Preview{}, fault.New(fault.Usage, "an eval takes from 1 to %d cases, and from 1 to %d repeats", maxCases, maxRepeats)
	}
	patch, err := h.find(name)
	if err != nil {
		return Preview{}, err
	}
	candidate, err := h.candidate(patch)
	if err != nil {
		return Preview{}, err
	}
	heldIn, heldOut, err := h.casesFor(ctx, patch, options.Cases)
	if err != nil {
		return Preview{}, err
	}
	cases := slices.Concat(heldIn, heldOut)
	if len(cases) == 0 {
		return Preview{}, fault.New(fault.Failed, "there is nothing to try the patch on: no past brief of this desk read a source").
			Next("write some briefs first, or accept the patch on the gate alone")
	}
	web := desk.FreezeWeb(cases)
	t := &trials{h: h, before: desk.Rehearse(h.cfg, web), after: desk.Rehearse(candidate, web), options: options}
	defer func() { _ = errors.Join(t.before.Close(), t.after.Close()) }() // every write has been committed

	plan := Plan{HeldIn: len(heldIn), HeldOut: len(heldOut), Runs: 2 * len(cases) * options.Repeats}
	if plan.Likely, err = t.estimate(ctx, cases); err != nil {
		return Preview{}, err
	}
	if err := h.vet(ctx, patch, plan); err != nil {
		return Preview{}, err
	}
	if err := options.Begin(plan); err != nil {
		return Preview{}, err
	}
	pairs, err := t.run(ctx, cases)
	if err != nil {
		return Preview{}, err
	}

	eval := &Eval{
		Comparison: Compare(slices.Concat(pairs[:len(heldIn)]...), slices.Concat(pairs[len(heldIn):]...)),
		Time:       time.Now().UTC(), Tested: fingerprint(patch), Dropped: t.dropped, Usage: t.used,
	}
	for i, c := range cases {
		result := CaseResult{Run: c.Run, HeldOut: i >= len(heldIn)}
		for _, pair := range pairs[i] {
			result.Before, result.After = append(result.Before, pair.Before), append(result.After, pair.After)
		}
		eval.Cases = append(eval.Cases, result)
	}
	return h.keep(context.WithoutCancel(ctx), patch.ID, eval)
}

// vet refuses a plan that the day's budget cannot hold, and says what the others cannot show.
func (h *Harness) vet(ctx context.Context, patch *Patch, plan Plan) error {
	if cost := plan.Likely.Cost; cost != nil {
		left, capped, err := h.leftToday(ctx)
		if err != nil {
			return err
		}
		if capped && *cost > left {
			return fault.New(fault.BudgetLimit, "the eval would cost about %s, and %s of the daily budget is left", *cost, left).
				Next("make it smaller with --cases or --repeats, or raise budget.daily_usd")
		}
	}
	if plan.Likely.Tokens() == 0 && patch.Rounds == nil {
		h.notify("The extractive model reads no prompt, so this patch can change nothing for it.")
	}
	if plan.HeldIn == 0 {
		h.notify(fmt.Sprintf("No brief behind patch %s can be run again, so its own failure is not tried. Name the brief with record-failure --run.", patch.ID))
	}
	if plan.HeldOut == 0 {
		h.notify("There is no brief on another topic, so harm elsewhere would not show.")
	}
	return nil
}

// keep stores a result with the patch as it is now: an eval holds no lock while it runs.
func (h *Harness) keep(ctx context.Context, id string, eval *Eval) (Preview, error) {
	unlock, err := h.lock(ctx)
	if err != nil {
		return Preview{}, err
	}
	defer unlock()
	patch, err := h.find(id)
	if err != nil {
		return Preview{}, err
	}
	if !eval.covers(patch) {
		return Preview{}, fault.New(fault.Rejected, "%s was edited during its eval, which found it %s before that", patch.Path, eval.Verdict).
			Next("run the eval again")
	}
	patch.Eval = eval
	return h.preview(patch), h.save(patch)
}
