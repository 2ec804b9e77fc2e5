package harness

import (
	"opco/config"
	"opco/pkg/fault"
)

// Preview is a patch as the doors show it.
type Preview struct {
	*Patch
	Status Status `json:"status"`
	Path   string `json:"path"`
	// Stale is set for a patch that is not in the config, and was made for another.
	Stale bool `json:"stale"`
	// Diff is what the patch did, or would do to the config as it is now.
	Diff string `json:"diff,omitempty"`
}

func (h *Harness) preview(patch *Patch) Preview {
	if patch.Eval != nil && !patch.Eval.covers(patch) {
		patch.Eval = nil
	}
	return Preview{Patch: patch, Status: patch.Status, Path: patch.Path, Stale: patch.Status != Accepted && patch.ConfigHash != h.cfg.Hash}
}

func (h *Harness) previews(patches []*Patch) []Preview {
	previews := make([]Preview, len(patches))
	for i, patch := range patches {
		previews[i] = h.preview(patch)
	}
	return previews
}

// Pending lists the patches that wait for a decision.
func (h *Harness) Pending() ([]Preview, error) {
	patches, err := h.list(Pending)
	return h.previews(patches), err
}

// Show returns a patch with its diff, where there is one to give.
func (h *Harness) Show(name string) (Preview, error) {
	patch, err := h.find(name)
	if err != nil {
		return Preview{}, err
	}
	shown, before := h.preview(patch), h.cfg
	if patch.Status == Accepted {
		if earlier, err := h.earlier(patch); err == nil {
			before = earlier
		}
	}
	after, err := patch.applyTo(before)
	if err != nil {
		h.notify("There is no diff: " + err.Error() + ".")
	} else {
		shown.Diff = before.Diff(after)
	}
	return shown, nil
}

// candidate returns the config that an undecided patch would make, and refuses a stale one.
func (h *Harness) candidate(patch *Patch) (*config.Config, error) {
	switch {
	case patch.Status == Accepted:
		return nil, fault.New(fault.Rejected, "patch %s has been accepted already", patch.ID).Next("opco harness revert %s takes it out", patch.ID)
	case patch.Status == Rejected:
		return nil, fault.New(fault.Rejected, "patch %s was rejected", patch.ID).Next("to think again, move %s up one folder", patch.Path)
	case patch.ConfigHash != h.cfg.Hash:
		return nil, fault.New(fault.Rejected, "patch %s is stale: it was made for another config than %s as it is now", patch.ID, h.configName()).
			Next("opco harness propose makes it again for this one")
	}
	return patch.applyTo(h.cfg)
}

// configPath is the file that accept writes: for the built-in config, a new one.
func (h *Harness) configPath() string {
	if h.cfg.Path == "" {
		return h.cfg.Resolve(config.FileName)
	}
	return h.cfg.Path
}

func (h *Harness) configName() string { return h.desk.Shorten(h.configPath()) }
