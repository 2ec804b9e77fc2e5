package cli

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"opco/config"
	"opco/pkg/harness"
	"opco/pkg/text"
)

func init() { register(newHarnessCommand) }

// harnessAction is the work of one subcommand.
type harnessAction func(ctx context.Context, env *Env, h *harness.Harness, args []string) error

func newHarnessCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "harness",
		Short: "Mend the config from its own failures",
		Long: "Turns the desk's failures into small patches to its config. Nothing changes until you\n" +
			"accept a patch, and `go test` has passed on the patched config.",
		Example: `  opco harness record-failure "Timed out waiting for researcher"
  opco harness propose
  opco harness eval ID
  opco harness accept ID`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	add := func(use, short string, args cobra.PositionalArgs, action harnessAction) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(sub *cobra.Command, args []string) error {
			d, err := env.Desk(sub.Context())
			if err != nil {
				return err
			}
			notify := func(notice string) { fmt.Fprintln(env.Err, paint(env.Err, yellow, wrap(env.Err, notice))) }
			return action(sub.Context(), env, harness.New(d, notify), args)
		}}
		command.AddCommand(sub)
		return sub
	}

	var run string
	record := add("record-failure TEXT", "Record a failure in your own words", cobra.MinimumNArgs(1),
		func(ctx context.Context, env *Env, h *harness.Harness, args []string) error {
			return recordFailure(ctx, env, h, strings.Join(args, " "), run)
		})
	record.Flags().StringVar(&run, "run", "", "the brief that went wrong, so that eval can try it again: last, or a `RUN` id")
	add("failures", "Count the failures by cause", cobra.NoArgs, listFailures)
	add("propose", "Write one small patch for each cause", cobra.NoArgs, propose)
	add("show [ID]", "Print a patch and its diff", cobra.MaximumNArgs(1), showPatch)
	var eval evalFlags
	eval.bind(add("eval ID", "Try a patch on past briefs, and say whether it helps", cobra.ExactArgs(1), eval.run).Flags())
	add("accept [ID]", "Test a patch, and write it to the config; with no id, list what is pending", cobra.MaximumNArgs(1), acceptPatch)
	add("reject ID", "File a patch away", cobra.ExactArgs(1), rejectPatch)
	add("revert ID", "Restore the config from before a patch", cobra.ExactArgs(1), revertPatch)

	// The gate's tests have no YAML parser of their own.
	command.AddCommand(&cobra.Command{
		Use: "settings FILE", Short: "Print what a config file says, as JSON", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return printSettings(env, args[0]) },
	})
	return command
}

func printSettings(env *Env, path string) error {
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	cfg, err := config.Parse(raw, "")
	if err != nil {
		return err
	}
	settings, err := cfg.Settings()
	if err != nil {
		return err
	}
	return env.PrintJSON(settings)
}

func recordFailure(ctx context.Context, env *Env, h *harness.Harness, words, run string) error {
	failure, err := h.Record(ctx, words, run)
	if err != nil {
		return err
	}
	path := env.desk.Shorten(env.desk.FailurePath(failure.ID))
	if env.JSON {
		return env.PrintJSON(map[string]string{"id": failure.ID, "path": path})
	}
	env.Printf("Recorded %s\n", path)
	env.Notef("Next: %s propose\n", env.harnessCommand())
	return nil
}

// harnessCommand starts a command line that will find the same config.
func (e *Env) harnessCommand() string {
	name := e.configName
	if name == "" {
		return "opco harness"
	}
	if strings.ContainsAny(name, " '&;()") {
		name = `"` + name + `"`
	}
	return "opco -c " + name + " harness"
}

const recordHint = "Runs record their own. Add yours with: %s record-failure \"what went wrong\"\n"

func listFailures(_ context.Context, env *Env, h *harness.Harness, _ []string) error {
	groups, err := h.Failures()
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(map[string][]harness.Group{"causes": groups})
	case len(groups) == 0:
		env.Notef("No failures are recorded. "+recordHint, env.harnessCommand())
		return nil
	}
	const otherColumns, shortest = 62, 18
	room := 0
	if width := widthOf(env.Out); width > 0 {
		room = max(width-otherColumns, shortest)
	}
	rows := [][]string{{"COUNT", "CAUSE", "LAST", "PATCH", "EXAMPLE"}}
	for _, group := range groups {
		patchable := "never"
		if group.Patchable {
			patchable = "can help"
		}
		rows = append(rows, []string{
			strconv.Itoa(group.Count), group.String(), group.Last.Local().Format(time.DateOnly), patchable, text.Line(group.Example, room),
		})
	}
	return printTable(env.Out, rows)
}

func propose(ctx context.Context, env *Env, h *harness.Harness, _ []string) error {
	proposal, err := h.Propose(ctx)
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(proposal)
	case proposal.Failures == 0:
		env.Notef("Nothing to propose: no failures are recorded.\n"+recordHint, env.harnessCommand())
		return nil
	case len(proposal.Patches) == 0:
		env.Notef("Nothing to propose: every recorded failure has had its patch, or is of a kind that none can mend.\n"+recordHint, env.harnessCommand())
		return nil
	case proposal.New == 0:
		env.Notef("Nothing new to propose. Still pending:\n")
	}
	printPatches(env, proposal.Patches)
	return nil
}
