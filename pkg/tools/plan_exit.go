package tools

import (
	"context"
	"strings"
	"sync/atomic"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/store"
)

type planInput struct {
	Plan string `json:"plan" jsonschema:"Numbered steps"`
}

// PlanExit is the tool that ends a thread's plan mode, if the person accepts
// the plan. planning is the registry's switch.
func PlanExit(db *store.Store, thread string, planning *atomic.Bool) agent.Tool {
	const help = "In plan mode only: show the user your plan, and leave the mode if they accept it."
	tool := agent.NewTool("plan_exit", help, agent.Observes, func(ctx context.Context, call *agent.Call, in planInput) (agent.Result, error) {
		if !planning.Load() {
			return agent.Result{Text: "Plan mode is off. Go ahead."}, nil
		}
		if strings.TrimSpace(in.Plan) == "" {
			return agent.Result{}, fault.New(fault.BadArguments, "plan is empty: list the steps")
		}
		answer, err := call.Run.Ask(ctx, "plan", agent.Question{Kind: agent.Approval, Prompt: "Leave plan mode, and follow this plan?", Detail: in.Plan})
		if err != nil || !answer.Yes {
			return agent.Result{Text: "The plan was not accepted, and plan mode stays on. Ask the user what to change."}, err
		}
		if err := db.SetPlanning(ctx, thread, false); err != nil {
			return agent.Result{}, err
		}
		planning.Store(false)
		return agent.Result{Text: "The plan was accepted, and plan mode is off. Carry it out now."}, nil
	})
	tool.Untimed = true
	return tool
}
