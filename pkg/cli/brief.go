package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"opco/pkg/brief"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/report"
)

func init() { register(newBriefCommand) }

type briefOptions struct {
	request desk.BriefRequest
	scope   scopeFlags
}

func newBriefCommand(env *Env) *cobra.Command {
	var opts briefOptions
	command := &cobra.Command{
		Use:   "brief TOPIC",
		Short: "Research a topic, and write a checked brief",
		Long: "Research a topic on the web and in your files, and write a Markdown brief to briefs/.\n" +
			"Every sentence is checked against a stored quotation. With no model, the brief\n" +
			"is made of the sources' own sentences.",
		Example: `  opco brief "How did container throughput in Rotterdam change last year?"
  opco brief "What are our termination terms?" --from ./contracts --approve`,
		RunE: func(command *cobra.Command, args []string) error {
			opts.request.Topic = strings.Join(args, " ")
			return runBrief(command.Context(), env, opts)
		},
	}
	flags := command.Flags()
	opts.scope.bind(flags)
	flags.StringVar(&opts.request.Agent, "agent", "", "the agent of the roster that writes it (default: the first)")
	flags.StringVar(&opts.request.Out, "out", "", "write to this new `FILE`, or into this folder")
	flags.IntVar(&opts.request.Words, "words", 0, fmt.Sprintf("greatest length of the text (default %d)", brief.DefaultWords))
	flags.BoolVar(&opts.request.Approve, "approve", false, "show the brief and ask before writing it")
	flags.BoolVar(&opts.request.Strict, "strict", false, "exit 4 if any sentence is unverified; never fall back to the extractive model")
	flags.BoolVar(&opts.request.Traces, "traces", false, "append the tool calls in full")
	flags.DurationVar(&opts.request.Timeout, "timeout", 0, "stop researching and write after this long, such as 90s")
	return command
}

func runBrief(ctx context.Context, env *Env, opts briefOptions) error {
	if opts.request.Out == "-" {
		return fault.New(fault.Usage, "--out takes a file or a folder").Next("stdout carries the path of the brief, or with --json its claims")
	}
	var err error
	if opts.request.Scope, err = opts.scope.scope(); err != nil {
		return err
	}
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	door, done := env.watch()
	result, err := d.Brief(ctx, opts.request, door)
	done()
	if result == nil {
		return err
	}
	return errors.Join(err, printBrief(env, result))
}

// printBrief gives a person the summary and the path, and a script the path alone.
func printBrief(env *Env, result *desk.BriefResult) error {
	if env.JSON {
		return env.PrintJSON(result)
	}
	if isTerminal(env.Out) && result.Summary != "" {
		env.Printf("\n%s\n\n", wrap(env.Out, strings.TrimSpace(result.Summary)))
	}
	for _, notice := range result.Notices {
		fmt.Fprintln(env.Err, paint(env.Err, yellow, wrap(env.Err, notice)))
	}
	tally := tallyOf(result.Claims)
	if result.Usage.Tokens() > 0 {
		tally += " · " + describeUsage(result.Usage)
	}
	fmt.Fprintln(env.Err, paint(env.Err, dim, tally))
	_, err := fmt.Fprintln(env.Out, paint(env.Out, bold, result.Path))
	return err
}

// tallyOf counts claims by verdict, as in "7 quoted, 1 unsupported".
func tallyOf(claims []brief.Claim) string {
	counts := map[report.Verdict]int{}
	for _, claim := range claims {
		counts[claim.Verdict]++
	}
	var parts []string
	for _, verdict := range report.Verdicts {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	return strings.Join(parts, ", ")
}
