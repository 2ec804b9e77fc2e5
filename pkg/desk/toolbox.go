package desk

import (
	"context"
	"slices"
	"strings"
	"time"

	"opco/pkg/agent"
	"opco/pkg/model"
	"opco/pkg/store"
	"opco/pkg/tools"
)

// equip builds a member's agent for one run. A tool with nothing to work on is not offered.
func (d *Desk) equip(ctx context.Context, run *agent.Run, m member, from sources, policy agent.Policy) (*agent.Agent, error) {
	db, err := d.Store()
	if err != nil {
		return nil, err
	}
	var box []agent.Tool
	if from.web != nil {
		box = append(box, tools.WebSearch(from.web), tools.HTTPGet(from.web))
	}
	if from.files != nil {
		box = append(box, tools.Retrieve(from.files), tools.WorkspaceSearch(from.files))
	}
	notes, err := db.Notes(ctx, "")
	if err != nil {
		return nil, err
	}
	if policy.Attended || slices.ContainsFunc(notes, isNotPreference) {
		box = append(box, tools.Memory(db))
	}
	box = append(box, tools.Calculator(from.files), tools.CurrentTime(time.Now), tools.RequestApproval())
	box = slices.DeleteFunc(box, func(tool agent.Tool) bool { return !d.allows(m, tool.Name) })

	system, err := d.systemPrompt(ctx, run, m)
	if err != nil {
		return nil, err
	}
	if choice, err := model.Resolve(d.modelOptions(m.Model)); err == nil && choice.Notice != "" {
		run.Progress(agent.Trace{Kind: agent.Notice, Subject: choice.Notice})
	}
	policy.Rules = d.Config.ToolRules
	return &agent.Agent{
		ID:        m.ID,
		Model:     m.model,
		System:    system,
		Tools:     &agent.Registry{Tools: box, Timeout: d.Config.ToolTimeout, Policy: policy},
		MaxRounds: d.Config.MaxToolRounds,
	}, nil
}

func isNotPreference(note store.Note) bool { return !strings.HasPrefix(note.Key, preferencePrefix) }
