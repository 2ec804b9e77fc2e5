// Package cli is the terminal door. Each command is one file: a constructor
// that binds flags, and a function that calls the desk and prints. Results go
// to stdout and progress to stderr.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"opco/config"
	"opco/pkg/fault"
	"opco/pkg/text"
)

var commands []func(*Env) *cobra.Command

// register adds a command to the root. Each command's file calls it from init.
func register(constructor func(*Env) *cobra.Command) { commands = append(commands, constructor) }

// Main runs opco on the process's arguments and streams, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal, a second one kills the process as usual.
	context.AfterFunc(ctx, stop)

	env := newEnv(os.Stdin, os.Stdout, os.Stderr)
	defer env.close()
	root := newRoot(env)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !env.started {
		// Cobra refused the command line before any command ran.
		err = fault.New(fault.Usage, "%w", err).Next("see %s --help", command.CommandPath())
	}
	env.report(err)
	return exitCode(err)
}

func newRoot(env *Env) *cobra.Command {
	root := &cobra.Command{
		Use:   "opco",
		Short: "A research desk for the terminal",
		Long: "opco turns a topic into a Markdown brief in which every sentence is checked against a stored quotation.\n" +
			"With no command, it opens the chat.",
		Example: `  opco brief "What changed in the EU battery rules?"
  opco brief "What did we promise on pricing?" --from ./contracts
  opco verify report.md`,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			// Cobra tests these only after this hook, where they would not count as bad usage.
			if err := command.ValidateRequiredFlags(); err != nil {
				return err
			}
			if err := command.ValidateFlagGroups(); err != nil {
				return err
			}
			env.started = true
			return nil
		},
	}
	root.SetIn(env.In)
	root.SetOut(env.Out)
	root.SetErr(env.Err)
	env.flags = root.PersistentFlags()
	env.flags.StringVarP(&env.configName, "config", "c", "", "config file (default: the first operator.yaml found)")
	env.flags.String("model", "", "PROVIDER/NAME, extractive or auto")
	env.flags.String("base-url", "", "a Chat Completions server")
	env.flags.BoolVar(&env.JSON, "json", false, "print one JSON value")
	for _, constructor := range commands {
		root.AddCommand(constructor(env))
	}
	root.RunE = func(command *cobra.Command, _ []string) error {
		return runChat(command.Context(), env, chatOptions{}, nil)
	}
	return root
}

func exitCode(err error) int {
	switch fault.KindOf(err) {
	case fault.Usage:
		return 2
	case fault.Declined:
		return 3
	case fault.Rejected:
		return 4
	case fault.Interrupted:
		return 130
	default:
		return 1
	}
}

// report prints an error and its next step. With --json and no result yet,
// the error is the one JSON value too.
func (e *Env) report(err error) {
	problem := fault.Describe(err)
	problem.Message, problem.Hint = config.Redact(problem.Message), config.Redact(problem.Hint)
	fmt.Fprintln(e.Err, paint(e.Err, red, "opco:"), text.Clean(problem.Message))
	if problem.Hint != "" {
		fmt.Fprintln(e.Err, paint(e.Err, dim, "hint:"), text.Clean(problem.Hint))
	}
	if e.JSON && !e.printedJSON {
		_ = e.PrintJSON(map[string]fault.Description{"error": problem}) // stderr has it already
	}
}
