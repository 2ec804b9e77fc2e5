package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/text"
)

func init() { register(newDoctorCommand) }

func newDoctorCommand(env *Env) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say which model, search and files will be used, and what to fix",
		Long:  "Says which model, search and files will be used, and what to fix.\nIt asks the model's server for its list of models, and sends no prompt and no search.",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return doctor(command.Context(), env) },
	}
}

func doctor(ctx context.Context, env *Env) error {
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	findings := d.Diagnose(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	var parts []string
	kind := fault.Failed
	for _, finding := range findings {
		if finding.Status == desk.Broken {
			parts = append(parts, finding.Part)
		}
		if finding.Kind == fault.Usage {
			kind = fault.Usage
		}
	}
	if env.JSON {
		err = env.PrintJSON(struct {
			OK       bool           `json:"ok"`
			Findings []desk.Finding `json:"findings"`
		}{len(parts) == 0, findings})
	} else {
		printFindings(env, findings)
	}
	if err != nil || len(parts) == 0 {
		return err
	}
	return fault.New(kind, "to fix before a run: %s", strings.Join(slices.Compact(parts), ", "))
}

func printFindings(env *Env, findings []desk.Finding) {
	colours := map[desk.Health]style{desk.Healthy: green, desk.Warning: yellow, desk.Broken: red}
	width := 0
	for _, finding := range findings {
		width = max(width, len(finding.Part))
	}
	indent := len("warn  ") + width + 2
	for _, finding := range findings {
		status := paint(env.Out, colours[finding.Status], fmt.Sprintf("%-4s", finding.Status))
		fmt.Fprintf(env.Out, "%s  %-*s  %s\n", status, width, finding.Part, hang(env.Out, indent, text.Line(finding.Detail, 0)))
		if finding.Fix != "" {
			env.Printf("%*s%s\n", indent, "", hang(env.Out, indent, "fix: "+text.Line(finding.Fix, 0)))
		}
	}
}

// hang wraps text that starts at the column indent, if w is a terminal.
func hang(w io.Writer, indent int, s string) string {
	const narrowest = 20
	if room := widthOf(w) - indent - 1; room >= narrowest {
		s = ansi.Wordwrap(s, room, "")
	}
	return strings.ReplaceAll(s, "\n", "\n"+strings.Repeat(" ", indent))
}
