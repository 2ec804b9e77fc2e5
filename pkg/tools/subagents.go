package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/text"
)

const spawnHelp = "Start a sub-agent on one self-contained part of a large task. It knows only what task says. " +
	"Spawn them all and call wait_subagents in the same round; they work side by side. Cite the labels in their reports as your own."

type spawnInput struct {
	Task  string   `json:"task"`
	Agent string   `json:"agent,omitempty" jsonschema:"The id of a colleague; a copy of you if left out"`
	Tools []string `json:"tools,omitempty" jsonschema:"Only these of your tools"`
}

type waitInput struct {
	IDs []string `json:"ids,omitempty" jsonschema:"All of them if left out"`
}

type subagentInput struct {
	ID string `json:"id"`
}

type messageInput struct {
	ID      string `json:"id"`
	Message string `json:"message"`
}

// Recruiter finds the agent with an id, or the caller itself for "", and says
// how to build it with no tools beyond those named, if any are.
type Recruiter func(id string, tools []string) (agentID string, hire agent.Hire, err error)

// Subagents returns the tools that spawn, list, wait for, message and cancel a team's members.
func Subagents(team *agent.Team, recruit Recruiter) []agent.Tool {
	spawn := agent.NewTool("spawn_subagent", spawnHelp, agent.Organises, func(_ context.Context, call *agent.Call, in spawnInput) (agent.Result, error) {
		if strings.TrimSpace(in.Task) == "" {
			return agent.Result{}, fault.New(fault.BadArguments, "task is empty")
		}
		agentID, hire, err := recruit(strings.TrimSpace(in.Agent), in.Tools)
		if err != nil {
			return agent.Result{}, err
		}
		id, err := team.Spawn(call, agentID, in.Task, hire)
		return agent.Result{Text: id + " has started. Get its report with wait_subagents."}, err
	})
	wait := agent.NewTool("wait_subagents", "Wait for sub-agents to finish, and get their reports.", agent.Observes,
		func(ctx context.Context, _ *agent.Call, in waitInput) (agent.Result, error) {
			reports, err := team.Wait(ctx, in.IDs)
			return relay(reports), err
		})
	wait.Untimed = true
	list := agent.NewTool("list_subagents", "The sub-agents of this turn, and their states.", agent.Observes,
		func(context.Context, *agent.Call, struct{}) (agent.Result, error) {
			var lines []string
			for _, report := range team.Reports() {
				lines = append(lines, fmt.Sprintf("%s, %s: %s", report.Name(), stateOf(report), text.Line(report.Task, 100)))
			}
			return agent.Result{Text: cmp.Or(strings.Join(lines, "\n"), noSubagents)}, nil
		})
	message := agent.NewTool("message_subagent", "Steer a sub-agent that is at work, or ask a finished one for more.", agent.Organises,
		func(_ context.Context, _ *agent.Call, in messageInput) (agent.Result, error) {
			if strings.TrimSpace(in.Message) == "" {
				return agent.Result{}, fault.New(fault.BadArguments, "message is empty")
			}
			return agent.Result{Text: "Sent. Get its report with wait_subagents."}, team.Tell(in.ID, in.Message)
		})
	cancel := agent.NewTool("cancel_subagent", "Stop a sub-agent.", agent.Organises,
		func(ctx context.Context, _ *agent.Call, in subagentInput) (agent.Result, error) {
			return agent.Result{Text: in.ID + " has stopped."}, team.Cancel(ctx, in.ID)
		})
	return []agent.Tool{spawn, wait, list, message, cancel}
}

const noSubagents = "No sub-agent has been spawned in this turn."

func stateOf(report agent.Report) string {
	switch {
	case report.Running:
		return "at work"
	case fault.KindOf(report.Err) == fault.Interrupted:
		return "cancelled"
	case report.Err != nil:
		return "failed (" + text.Line(fault.Explain(report.Err), 300) + ")"
	case report.Limit != "":
		return "done, but cut short (" + string(report.Limit) + ")"
	}
	return "done"
}

// relay gives the parent each report with the passages that it cites. Those are
// the evidence; the prose is quoted, so that it cannot pass for a passage.
func relay(reports []agent.Report) agent.Result {
	var result agent.Result
	var parts []string
	for _, report := range reports {
		part := report.Name() + ", " + stateOf(report)
		if answer := strings.TrimSpace(report.Answer); answer != "" && !report.Running {
			part += ". Its report, which is not evidence:\n> " + strings.ReplaceAll(answer, "\n", "\n> ")
		}
		parts = append(parts, part)
		for _, passage := range report.Passages {
			if !slices.ContainsFunc(result.Passages, func(other evidence.Passage) bool { return other.Label == passage.Label }) {
				result.Passages = append(result.Passages, passage)
			}
		}
	}
	result.Text = cmp.Or(strings.Join(parts, "\n\n"), noSubagents)
	return result
}
