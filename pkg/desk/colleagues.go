package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/text"
	"opco/pkg/tools"
)

const subagentInstructions = "\n\nAnother agent has handed you one task. Do it, and report only what you found, in at most 200 words, with labels."

// delegationTools lets the agent at a post hand tasks down. Whoever may spawn
// may also wait, or it could never hear back.
func (d *Desk) delegationTools(ctx context.Context, parent post, team *agent.Team) []agent.Tool {
	all := tools.Subagents(team, func(id string, only []string) (string, agent.Hire, error) {
		child, err := d.postUnder(parent, id, only)
		return child.member.ID, func(own *agent.Team) (*agent.Agent, error) { return d.assemble(ctx, child, own) }, err
	})
	return slices.DeleteFunc(all, func(tool agent.Tool) bool {
		return tool.Name != "wait_subagents" && !d.allows(parent.member, tool.Name)
	})
}

// postUnder is the post of a sub-agent: a colleague, or the parent again, with
// the tools that both have and, if only names any, no others.
func (d *Desk) postUnder(parent post, id string, only []string) (post, error) {
	child := post{run: parent.run, member: parent.member, policy: parent.policy, depth: parent.depth + 1, instructions: subagentInstructions}
	if id != "" && id != parent.member.ID {
		var err error
		if child.member, err = d.member(id); err != nil {
			return post{}, err
		}
	}
	if len(only) == 0 {
		only = nil
	}
	child.box = slices.DeleteFunc(d.allowed(child.member, parent.box), func(tool agent.Tool) bool {
		return only != nil && !slices.Contains(only, tool.Name)
	})
	// This list decides whether it may spawn in turn.
	child.member.Tools = shared(shared(parent.member.Tools, child.member.Tools), only)
	return child, nil
}

// shared intersects two lists of tools, where nil stands for all.
func shared(a, b []string) []string {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return slices.DeleteFunc(append([]string{}, a...), func(name string) bool { return !slices.Contains(b, name) })
}

func (d *Desk) introduceColleagues(m member) string {
	var lines strings.Builder
	for _, colleague := range d.Roster() {
		if colleague.ID != m.ID {
			fmt.Fprintf(&lines, "\n- %s: %s", colleague.ID, text.Line(colleague.Role+". "+colleague.Description, 300))
		}
	}
	if lines.Len() == 0 {
		return ""
	}
	return "\n\nColleagues to whom spawn_subagent can hand a task:" + lines.String()
}
