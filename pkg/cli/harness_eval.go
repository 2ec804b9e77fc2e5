package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/pflag"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/harness"
)

type evalFlags struct {
	cases, repeats int
	yes, dryRun    bool
}

func (f *evalFlags) bind(flags *pflag.FlagSet) {
	flags.IntVar(&f.cases, "cases", harness.UsualCases, "how many past briefs to try, at most")
	flags.IntVar(&f.repeats, "repeats", harness.UsualRepeats, "how often to run each, with and without the patch")
	flags.BoolVarP(&f.yes, "yes", "y", false, "on a terminal, do not ask about the cost")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the likely cost, and stop")
}

var errDryRun = errors.New("dry run")

func (f *evalFlags) run(ctx context.Context, env *Env, h *harness.Harness, args []string) error {
	var plan harness.Plan
	status := func(line string) {
		if isTerminal(env.Err) {
			fmt.Fprint(env.Err, "\r"+ansi.EraseEntireLine+line)
		}
	}
	patch, err := h.Evaluate(ctx, args[0], harness.EvalOptions{
		Cases: f.cases, Repeats: f.repeats,
		Begin: func(planned harness.Plan) error {
			plan = planned
			return f.begin(ctx, env, plan)
		},
		Progress: func(runs int, used budget.Usage) {
			status(paint(env.Err, dim, fmt.Sprintf("%d of %d runs · %s", runs, plan.Runs, describeUsage(used))))
		},
	})
	status("")
	switch {
	case errors.Is(err, errDryRun) && env.JSON:
		return env.PrintJSON(plan)
	case errors.Is(err, errDryRun):
		return nil
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(struct {
			ID string `json:"id"`
			*harness.Eval
		}{patch.ID, patch.Eval})
	}
	if err := printEval(env, patch.Eval); err != nil {
		return err
	}
	next := map[harness.Verdict]string{harness.Improved: "accept", harness.Regressed: "reject"}[patch.Eval.Verdict]
	if next == "" {
		env.Notef("These cases cannot tell the two configs apart. You may still accept the patch.\n")
	} else {
		env.Notef("Next: %s %s %s\n", env.harnessCommand(), next, patch.ID)
	}
	return nil
}

func (f *evalFlags) begin(ctx context.Context, env *Env, plan harness.Plan) error {
	env.Notef("%d runs on frozen pages; cases: %d held in, %d held out.\nLikely use: %s.\n", plan.Runs, plan.HeldIn, plan.HeldOut, describeUsage(plan.Likely))
	free := plan.Likely.Cost != nil && *plan.Likely.Cost == 0
	switch {
	case f.dryRun:
		return errDryRun
	case f.yes || free || !env.Interactive():
		return nil
	}
	response, err := terminalAsker{env: env}.Ask(ctx, agent.Question{Kind: agent.Approval, Prompt: "Run the eval?"})
	if err == nil && !response.Yes {
		return fault.New(fault.Declined, "declined: nothing was spent")
	}
	return err
}

func printEval(env *Env, eval *harness.Eval) error {
	rows := [][]string{{"CASES", "PAIRS", "SCORE NOW", "PATCHED", "P(HARM)"}}
	for i, side := range []harness.Side{eval.HeldIn, eval.HeldOut} {
		if side.Pairs > 0 {
			rows = append(rows, []string{
				[]string{"held in", "held out"}[i], strconv.Itoa(side.Pairs),
				fmt.Sprintf("%.0f", side.Before), fmt.Sprintf("%.0f", side.After), fmt.Sprintf("%.2g", side.PHarm),
			})
		}
	}
	if err := printTable(env.Out, rows); err != nil {
		return err
	}
	how := map[harness.Verdict]style{harness.Improved: green, harness.Regressed: red}[eval.Verdict]
	if how == "" {
		how = yellow
	}
	fmt.Fprintf(env.Out, "%s: p(gain) = %.2g · %s\n", paint(env.Out, how, string(eval.Verdict)), eval.PGain, describeUsage(eval.Usage))
	if eval.Dropped > 0 {
		env.Printf("Pairs left out because the model's service failed: %d.\n", eval.Dropped)
	}
	return nil
}
