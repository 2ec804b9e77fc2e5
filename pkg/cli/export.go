package cli

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"opco/pkg/desk"
	"opco/pkg/fault"
)

func init() { register(newExportCommand) }

func newExportCommand(env *Env) *cobra.Command {
	var request desk.ExportRequest
	command := &cobra.Command{
		Use:   "export BRIEF",
		Short: "Write a brief as HTML, PDF, DOCX, a bibliography or a bundle",
		Long: "Write a brief in another format, as it stands now. A sentence that you have edited is\n" +
			"checked again. Of a private file, only the title and the quotations go in.",
		Example: "  opco export briefs/20260301_rotterdam.md\n  opco export briefs/20260301_rotterdam.md --format docx --clean",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			request.Brief = args[0]
			return runExport(command.Context(), env, request)
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.Format, "format", "", strings.Join(desk.ExportFormats(), ", ")+" (default: by --out, else html)")
	flags.StringVarP(&request.Out, "out", "o", "", "write to this `FILE` or folder, or - for stdout (default: beside the brief)")
	flags.BoolVar(&request.Clean, "clean", false, "leave out verdict marks, cost, traces and unverified claims")
	flags.BoolVar(&request.IncludePrivate, "include-private", false, "put the whole text of private files into a bundle")
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(desk.ExportFormats(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return command
}

func runExport(ctx context.Context, env *Env, request desk.ExportRequest) error {
	if request.Out == "-" && env.JSON {
		return fault.New(fault.Usage, "--out - and --json both want stdout").Next("give --out a file")
	}
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	door, done := env.watch()
	result, err := d.Export(ctx, request, door)
	done()
	if err != nil {
		return err
	}
	printNotices(env, result.Notices)
	if len(result.Private) > 0 {
		what := "This export quotes these private files. Their paths and other text are left out."
		if request.IncludePrivate {
			what = "This bundle holds the whole text of these private files."
		}
		printNotices(env, []string{what + "\n  " + strings.Join(result.Private, "\n  ")})
	}
	switch {
	case env.JSON:
		return env.PrintJSON(result)
	case request.Out != "-":
		env.Printf("%s\n", result.Path)
		return nil
	case isTerminal(env.Out) && !utf8.Valid(result.Data):
		return fault.New(fault.Usage, "a %s file cannot be shown on a terminal", result.Format).Next("give --out a file")
	}
	_, err = env.Out.Write(result.Data)
	return err
}
