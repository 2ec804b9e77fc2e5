package tools

import (
	"context"
	"time"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/store"
)

const goalSetHelp = "Set the one goal of this thread, when the user asks for work over many turns. " +
	"Give a budget only if the user did. An earlier goal's budget carries over."

// maxGoalSeconds keeps a model's figure from overflowing a Duration.
const maxGoalSeconds = 365 * 24 * 3600

type goalInput struct {
	Objective string  `json:"objective"`
	Tokens    int     `json:"token_budget,omitempty"`
	Seconds   float64 `json:"time_budget_seconds,omitempty"`
}

// Goals returns goal_set, goal_get and goal_complete.
func Goals(meter *store.GoalMeter) []agent.Tool {
	describe := func(goal budget.Goal, err error) (agent.Result, error) {
		return agent.Result{Text: goal.Describe()}, err
	}
	return []agent.Tool{
		agent.NewTool("goal_set", goalSetHelp, agent.Organises, func(ctx context.Context, _ *agent.Call, in goalInput) (agent.Result, error) {
			if in.Seconds > maxGoalSeconds {
				return agent.Result{}, fault.New(fault.BadArguments, "time_budget_seconds is more than a year")
			}
			allowed := budget.Effort{Tokens: in.Tokens, Time: time.Duration(in.Seconds * float64(time.Second))}
			return describe(meter.Change(ctx, func(goal *budget.Goal) ([]budget.GoalChange, error) {
				return goal.Propose(in.Objective, allowed)
			}))
		}),
		agent.NewTool("goal_get", "The thread's goal, and how much of its budget is used.", agent.Observes,
			func(context.Context, *agent.Call, struct{}) (agent.Result, error) { return describe(meter.Load()) }),
		agent.NewTool("goal_complete", "Mark the thread's goal as reached.", agent.Organises,
			func(ctx context.Context, _ *agent.Call, _ struct{}) (agent.Result, error) {
				return describe(meter.Change(ctx, (*budget.Goal).Finish))
			}),
	}
}
