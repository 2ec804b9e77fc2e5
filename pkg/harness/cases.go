package harness

import (
	"context"
	"slices"

	"opco/pkg/desk"
	"opco/pkg/store"
	"opco/pkg/text"
)

// casesFor freezes up to limit of the newest briefs, one to a topic. Held in are
// those behind the patch. Held out are those on topics that its proposer never saw.
func (h *Harness) casesFor(ctx context.Context, patch *Patch, limit int) (heldIn, heldOut []*desk.Case, err error) {
	failedRuns, seenTopics := map[string]bool{}, map[string]bool{}
	for _, id := range patch.Failures {
		if failure, err := readFailure(h.desk.FailurePath(id)); err == nil {
			failedRuns[failure.Run], seenTopics[text.Fold(failure.Topic)] = true, true
		}
	}
	runs, err := h.desk.Runs(ctx, store.RunFilter{Kind: desk.KindBrief})
	if err != nil {
		return nil, nil, err
	}
	runs = slices.DeleteFunc(runs, func(run store.Run) bool { return run.Status == store.Running })
	if heldIn, err = h.freeze(ctx, runs, limit, func(run store.Run) bool { return failedRuns[run.ID] }); err != nil {
		return nil, nil, err
	}
	if heldOut, err = h.freeze(ctx, runs, limit, func(run store.Run) bool { return !seenTopics[text.Fold(run.Topic)] }); err != nil {
		return nil, nil, err
	}
	// Each side gets half, and whatever the other cannot fill.
	heldIn = heldIn[:min(len(heldIn), max(limit-limit/2, limit-len(heldOut)))]
	return heldIn, heldOut[:min(len(heldOut), limit-len(heldIn))], nil
}

func (h *Harness) freeze(ctx context.Context, runs []store.Run, limit int, wanted func(store.Run) bool) ([]*desk.Case, error) {
	var cases []*desk.Case
	taken := map[string]bool{}
	for _, run := range runs {
		if len(cases) == limit {
			break
		}
		topic := text.Fold(run.Topic)
		if taken[topic] || !wanted(run) {
			continue
		}
		frozen, err := h.desk.Freeze(ctx, run)
		if err != nil {
			return nil, err
		}
		if frozen != nil {
			cases, taken[topic] = append(cases, frozen), true
		}
	}
	return cases, nil
}
