package harness

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"opco/pkg/desk"
	"opco/pkg/fault"
)

// maxListed bounds the failures that a patch names.
const maxListed = 50

// Proposal is the outcome of Propose.
type Proposal struct {
	// Patches are all that are pending for this config, and New counts those just written.
	Patches []Preview `json:"patches"`
	New     int       `json:"new"`
	// Failures counts all that are on file.
	Failures int `json:"failures"`
}

// draft is a patch in the making.
type draft struct {
	Patch
	failures []desk.Failure
	// stale is the pending patch that this one replaces, if any.
	stale *Patch
	// hadLesson is set once a lesson for this cause has been decided: another
	// wording of it would be the same proposal. Reports in a person's words differ too much for that.
	hadLesson bool
}

// Propose writes one patch for each cause that has none yet.
func (h *Harness) Propose(ctx context.Context) (Proposal, error) {
	proposal := Proposal{Patches: []Preview{}}
	// A failure that is filed from now on is not behind these patches.
	started := time.Now().UTC()
	groups, err := h.Failures()
	if err != nil || len(groups) == 0 {
		return proposal, err
	}
	unlock, err := h.lock(ctx)
	if err != nil {
		return proposal, err
	}
	defer unlock()
	known, err := h.list(Pending, Accepted, Reverted, Rejected)
	if err != nil {
		return proposal, err
	}
	var drafts []*draft
	for _, group := range groups {
		proposal.Failures += group.Count
		if d := h.draftFor(group, known, started); d != nil {
			drafts = append(drafts, d)
		}
	}
	if err := h.advise(ctx, drafts); err != nil {
		return proposal, err
	}
	for _, d := range drafts {
		if slices.ContainsFunc(known, func(other *Patch) bool { return other != d.stale && other.equals(d.Change) }) {
			continue
		}
		if _, err := d.applyTo(h.cfg); err != nil {
			h.notify(fmt.Sprintf("No patch for %s: %s.", d.Cause, fault.Explain(err)))
			continue
		}
		if err := h.file(d); err != nil {
			return proposal, err
		}
		known = append(known, &d.Patch)
		proposal.New++
	}
	proposal.Patches = h.previews(slices.DeleteFunc(known, func(patch *Patch) bool { return patch.Status != Pending || patch.ConfigHash != h.cfg.Hash }))
	return proposal, nil
}

// draftFor returns the rules' patch for a cause, or nil if the cause needs none.
func (h *Harness) draftFor(group Group, known []*Patch, now time.Time) *draft {
	if !group.Patchable {
		return nil
	}
	d := &draft{failures: group.failures}
	d.Patch = Patch{Created: now, Cause: group.Cause, ConfigHash: h.cfg.Hash, Status: Pending, Change: ruleFor(group.Cause, h.cfg.MaxToolRounds)}
	for _, patch := range known {
		switch shown := h.preview(patch); {
		case patch.Cause != group.Cause:
		case patch.Status == Pending && shown.Stale && h.landedOn(patch) == nil && (patch.Eval == nil || patch.Eval.Verdict != Regressed):
			d.stale = patch
		case patch.Status == Pending:
			return nil
		default:
			d.hadLesson = d.hadLesson || patch.Rounds == nil && group.Kind != desk.Reported
			d.failures = slices.DeleteFunc(d.failures, func(failure desk.Failure) bool { return !failure.Time.After(patch.Created) })
		}
	}
	if group.Kind == fault.RoundLimit {
		// The limit has been raised since these.
		d.failures = slices.DeleteFunc(d.failures, func(failure desk.Failure) bool { return failure.Rounds > 0 && failure.Rounds < h.cfg.MaxToolRounds })
	}
	if len(d.failures) == 0 || d.hadLesson && d.Rounds == nil {
		return nil
	}
	d.Reason = fmt.Sprintf("In %d of the recorded failures, %s.", len(d.failures), remedyFor(group.Cause).problem)
	d.failures = d.failures[:min(len(d.failures), maxListed)]
	for _, failure := range d.failures {
		d.Failures = append(d.Failures, failure.ID)
	}
	if d.keepsWording() {
		d.Change, d.Reason = d.stale.Change, d.stale.Reason
	}
	return d
}

// keepsWording is true for a lesson that a person may already have read, or edited.
func (d *draft) keepsWording() bool { return d.stale != nil && d.stale.Rounds == nil }

func (h *Harness) file(d *draft) error {
	var random [4]byte
	_, _ = rand.Read(random[:]) // it never fails
	d.ID = hex.EncodeToString(random[:])
	if err := h.save(&d.Patch); err != nil || d.stale == nil {
		return err
	}
	return h.move(d.stale.ID, Pending, Replaced)
}
