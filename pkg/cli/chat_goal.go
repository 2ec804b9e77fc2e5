package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"opco/pkg/budget"
	"opco/pkg/fault"
)

const goalHelp = `/goal TEXT [--tokens N] [--time 10m]    set the goal, with a budget
/goal budget [--tokens N] [--time 10m]  change the budget; 0 is no cap
/goal pause, resume, complete or clear`

func (c *chat) goal(ctx context.Context, argument string) error {
	state, err := c.state(ctx)
	if err != nil {
		return err
	}
	goal := state.Goal
	if argument == "help" {
		c.view.result(goalHelp)
		return nil
	}
	if argument != "" {
		rule, err := goalRule(argument)
		if err != nil {
			return err
		}
		thread, err := c.thread(ctx)
		if err != nil {
			return err
		}
		door, done := c.view.watch()
		defer done()
		if goal, err = c.desk.ChangeGoal(ctx, thread, rule, door); err != nil || goal != state.Goal {
			return err // the door has shown the change
		}
	}
	c.view.result(goal.Describe())
	return nil
}

// goalRule reads what follows /goal.
func goalRule(argument string) (budget.GoalRule, error) {
	rules := map[string]budget.GoalRule{
		"pause": (*budget.Goal).Pause, "resume": (*budget.Goal).Resume, "complete": (*budget.Goal).Finish, "clear": (*budget.Goal).Clear,
	}
	if rule := rules[strings.ToLower(argument)]; rule != nil {
		return rule, nil
	}
	flags := pflag.NewFlagSet("/goal", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	tokens, elapsed := flags.Int("tokens", 0, ""), flags.Duration("time", 0, "")
	err := flags.Parse(strings.Fields(argument))
	words := flags.Args()
	// "/goal budget 5000" is not an objective.
	changesBudget := len(words) == 0 || strings.EqualFold(words[0], "budget") && (len(words) == 1 || unicode.IsDigit(rune(words[1][0])))
	if err == nil && (*tokens < 0 || *elapsed < 0 || changesBudget && (flags.NFlag() == 0 || len(words) > 1)) {
		err = errors.New("a budget is --tokens N or --time 10m, and not negative")
	}
	if err != nil {
		return nil, fault.New(fault.Usage, "/goal: %w", err).Next("see /goal help")
	}
	return func(goal *budget.Goal) ([]budget.GoalChange, error) {
		if !changesBudget {
			return goal.Set(strings.Join(words, " "), budget.Effort{Tokens: *tokens, Time: *elapsed})
		}
		allowed := goal.Budget
		if flags.Changed("tokens") {
			allowed.Tokens = *tokens
		}
		if flags.Changed("time") {
			allowed.Time = *elapsed
		}
		return goal.Allow(allowed)
	}, nil
}

// describeGoalChange is the line for a change, or "" for one that needs none.
func describeGoalChange(event budget.GoalEvent) string {
	switch event.Change {
	case budget.GoalAccounted:
		return ""
	case budget.GoalMetered:
		return "Goal: " + event.Goal.Meter()
	case budget.GoalLimited:
		return "The goal has used up its budget (" + event.Goal.Meter() + "). /goal budget raises it."
	}
	return event.Goal.Describe()
}
