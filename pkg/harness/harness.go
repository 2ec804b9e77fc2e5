// Package harness mends a desk's config from the desk's own failures, with a
// person deciding and with proof.
//
// Failures are grouped by cause, and each cause gets one small patch: a lesson
// for the system prompt, or another limit on tool rounds. Eval runs past briefs
// again on their frozen pages, with and without a patch, and tests the
// difference. Accept writes the patched bytes only after `go test` has passed on
// them. A patch's status is the folder that its file is in.
//
// Failures and patch files are untrusted: the first may quote any page, and the
// second may have been edited by hand or have come with a download.
package harness

import (
	"context"
	"path/filepath"

	"opco/config"
	"opco/pkg/desk"
	"opco/pkg/disk"
	"opco/pkg/store"
)

// Harness works on one desk, for the config that the desk was opened with.
type Harness struct {
	desk *desk.Desk
	cfg  *config.Config
	// notify tells the person of something that does not stop the work.
	notify func(string)
	// gate is a field so that tests of the write need not compile Go.
	gate func(ctx context.Context, candidate *config.Config) ([]string, error)
}

// New returns the harness of a desk. It touches nothing.
func New(d *desk.Desk, notify func(string)) *Harness {
	h := &Harness{desk: d, cfg: d.Config, notify: notify}
	h.gate = h.runGate
	return h
}

// private is a path in the harness's own corner of the owner-only folder.
func (h *Harness) private(names ...string) string {
	return filepath.Join(h.cfg.Resolve(store.Folder), "harness", filepath.Join(names...))
}

// lock keeps the desk's patches and its gate to one process at a time.
func (h *Harness) lock(ctx context.Context) (unlock func(), err error) {
	if err := disk.Private(h.cfg.Resolve(store.Folder)); err != nil {
		return nil, err
	}
	return disk.Lock(ctx, h.private("lock"))
}
