package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"opco/pkg/brief"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/report"
)

func init() { register(newBriefCommand) }

type briefOptions struct {
	request                                desk.BriefRequest
	scope                                  scopeFlags
	depth, template, skill, resume, topics string
	jobs                                   int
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
  opco brief "What are our termination terms?" --from ./contracts --approve
  opco brief --topics topics.csv --jobs 8
  opco brief --resume last`,
		RunE: func(command *cobra.Command, args []string) error {
			opts.request.Topic = strings.Join(args, " ")
			if err := opts.refuseMixed(command.LocalNonPersistentFlags()); err != nil {
				return err
			}
			return runBrief(command.Context(), env, opts)
		},
	}
	flags := command.Flags()
	opts.scope.bind(flags)
	flags.StringVar(&opts.request.Agent, "agent", "", "the agent of the roster that writes it (default: the first)")
	flags.StringVar(&opts.request.Out, "out", "", "write to this new `FILE`, or into this folder")
	flags.IntVar(&opts.request.Words, "words", 0, "greatest length of the text (default: 200, 400 or 1000, by depth)")
	flags.StringVar(&opts.depth, "depth", string(brief.Standard), "quick, standard or deep")
	flags.StringVar(&opts.template, "template", "", "follow the sections of this `FILE`")
	flags.StringVar(&opts.skill, "skill", "", "follow the method of the skill with this `NAME`")
	flags.BoolVar(&opts.request.Approve, "approve", false, "show the brief and ask before writing it")
	flags.BoolVar(&opts.request.Strict, "strict", false, "exit 4 if any sentence is unverified; never fall back to the extractive model")
	flags.BoolVar(&opts.request.Traces, "traces", false, "append the tool calls in full")
	flags.DurationVar(&opts.request.Timeout, "timeout", 0, "stop researching and write after this long, such as 90s")
	flags.StringVar(&opts.resume, "resume", "", "go on with a stopped brief: last, or a `RUN` id")
	flags.StringVar(&opts.topics, "topics", "", "write a brief for each topic in this list or CSV `FILE`")
	flags.IntVar(&opts.jobs, "jobs", 4, "how many of --topics to work on at once")
	return command
}

// refuseMixed stops a flag from being ignored in silence.
func (o briefOptions) refuseMixed(flags *pflag.FlagSet) error {
	others := false
	flags.VisitAll(func(flag *pflag.Flag) { others = others || flag.Changed && flag.Name != "resume" })
	switch {
	case o.resume != "" && (others || o.request.Topic != ""):
		return fault.New(fault.Usage, "--resume takes the topic and the flags from the run").Next("leave them out")
	case o.topics != "" && o.request.Topic != "":
		return fault.New(fault.Usage, "there is both a topic and --topics").Next("add the topic to the file")
	case o.topics == "" && flags.Changed("jobs"):
		return fault.New(fault.Usage, "--jobs is for a batch").Next("name the topics with --topics FILE")
	case o.request.Out == "-":
		return fault.New(fault.Usage, "--out takes a file or a folder").Next("stdout carries the path of the brief, or with --json its claims")
	}
	return nil
}

func runBrief(ctx context.Context, env *Env, opts briefOptions) error {
	var err error
	if opts.request.Scope, err = opts.scope.scope(); err != nil {
		return err
	}
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	opts.request.Depth = brief.Depth(opts.depth)
	if opts.template != "" {
		if opts.request.Template, err = d.ReadText(opts.template); err != nil {
			return fmt.Errorf("--template: %w", err)
		}
	}
	if opts.skill != "" {
		if opts.request.Method, err = d.Skill(opts.skill); err != nil {
			return err
		}
	}
	if opts.topics != "" {
		return runBatch(ctx, env, d, opts)
	}
	door, done := env.watch()
	var result *desk.BriefResult
	if opts.resume != "" {
		result, err = d.Resume(ctx, opts.resume, door)
	} else {
		result, err = d.Brief(ctx, opts.request, door)
	}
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
