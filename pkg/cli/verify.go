package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"opco/pkg/brief"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/report"
	"opco/pkg/text"
)

func init() { register(newVerifyCommand) }

func newVerifyCommand(env *Env) *cobra.Command {
	return &cobra.Command{
		Use:   "verify FILE|URL|-",
		Short: "Check any report against the sources that it cites",
		Long: "Give each sentence of a report a verdict, with the quotation found. The report may be\n" +
			"Markdown, text, HTML, DOCX, PDF or a bundle. Exits 4 if any claim is unsupported,\n" +
			"uncited or unreachable.",
		Example: "  opco verify report.md\n  pbpaste | opco verify - --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return runVerify(command.Context(), env, args[0])
		},
	}
}

func runVerify(ctx context.Context, env *Env, name string) error {
	if name == "" {
		return fault.New(fault.Usage, "the report's name is empty").Next("give a file, a URL, or - for stdin")
	}
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	request := desk.VerifyRequest{Report: name, Anywhere: true}
	if name == "-" {
		request.Report = ""
		if request.Markdown, err = env.readReport(ctx); err != nil {
			return err
		}
	}
	door, done := env.watch()
	result, err := d.Verify(ctx, request, door)
	done()
	if result == nil {
		return err
	}
	if env.JSON {
		return errors.Join(err, env.PrintJSON(result))
	}
	printVerdicts(env, result)
	return err
}

// readReport reads all of stdin, and gives up when ctx ends.
func (e *Env) readReport(ctx context.Context) (string, error) {
	if isTerminal(e.In) {
		e.Notef("Paste the report, then press Ctrl-D.\n")
	}
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = desk.ReadReport(e.lines)
		done <- err
	}()
	select {
	case err := <-done:
		return string(data), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func printVerdicts(env *Env, result *desk.VerifyResult) {
	for i, claim := range result.Claims {
		if i == 0 {
			fmt.Fprintln(env.Out, paint(env.Out, dim, "  #  VERDICT      CLAIM"))
		}
		colour := green
		if claim.Verdict.Failed() {
			colour = red
		}
		details := []detail{{"why", claim.Reason}, {"found", quoted(claim.Quote)}, {"in", withoutFragment(claim.URL)}}
		if claim.Quote == "" {
			details[2].label = "cites"
		}
		for _, warning := range claim.Warnings {
			details = append(details, detail{"note", warning})
		}
		statement := (&report.Claim{Text: claim.Text, Row: claim.Row, Column: claim.Column}).Statement()
		if claim.Quote == claim.Text {
			details[1].value = ""
		}
		printFinding(env, fmt.Sprint(i+1), string(claim.Verdict), colour, statement, details...)
	}
	var claims []brief.Claim
	for _, claim := range result.Claims {
		claims = append(claims, brief.Claim{Verdict: claim.Verdict})
	}
	if len(claims) > 0 {
		env.Printf("%s\n", tallyOf(claims))
	}
	if result.Counts[report.Matched] > 0 {
		env.Notef("%s\n", wrap(env.Err, "Matched means that the words, names and figures are in the source. No model has checked the meaning."))
	}
	printNotices(env, result.Notices)
}

func printNotices(env *Env, notices []string) {
	for _, notice := range notices {
		fmt.Fprintln(env.Err, paint(env.Err, yellow, wrap(env.Err, notice)))
	}
}

// detail is a labelled line under a finding.
type detail struct{ label, value string }

func quoted(words string) string {
	if words == "" {
		return ""
	}
	return "“" + words + "”"
}

func withoutFragment(address string) string {
	page, _, _ := strings.Cut(address, "#:~:")
	return page
}

// printFinding prints one row of a table whose last column is wrapped to the terminal.
func printFinding(env *Env, number, outcome string, colour style, statement string, details ...detail) {
	const outcomeWidth, indent = len("unsupported"), len("123  unsupported  ")
	column := func(words string) string {
		words = text.Line(words, 0)
		if width := widthOf(env.Out); width > indent+20 {
			words = ansi.Wordwrap(words, min(width-1-indent, readingWidth), "")
		}
		return strings.ReplaceAll(words, "\n", "\n"+strings.Repeat(" ", indent))
	}
	fmt.Fprintf(env.Out, "%3s  %s  %s\n", number, paint(env.Out, colour, fmt.Sprintf("%-*s", outcomeWidth, outcome)), column(statement))
	for _, d := range details {
		if d.value != "" {
			fmt.Fprintf(env.Out, "%s  %s\n", paint(env.Out, dim, fmt.Sprintf("%*s", indent-2, d.label)), column(d.value))
		}
	}
	if len(details) > 0 {
		fmt.Fprintln(env.Out)
	}
}
