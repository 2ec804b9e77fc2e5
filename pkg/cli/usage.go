package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/store"
	"opco/pkg/text"
)

func init() { register(newUsageCommand) }

func newUsageCommand(env *Env) *cobra.Command {
	var request desk.UsageRequest
	var asCSV bool
	command := &cobra.Command{
		Use:   "usage",
		Short: "Show the tokens and money spent",
		Example: `  opco usage --by model
  opco usage --by agent --since 30d --csv`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return showUsage(command.Context(), env, request, asCSV)
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.By, "by", "day", "group by day, agent, model or run")
	flags.StringVar(&request.Since, "since", "", "only from this `DATE` on: 2027-01-15, 2027-01 or 30d")
	flags.StringVar(&request.Run, "run", "", "only the run with this `ID`")
	flags.BoolVar(&asCSV, "csv", false, "print CSV")
	return command
}

func showUsage(ctx context.Context, env *Env, request desk.UsageRequest, asCSV bool) error {
	if asCSV && env.JSON {
		return fault.New(fault.Usage, "--csv and --json cannot go together").Next("choose one")
	}
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	report, err := d.Usage(ctx, request)
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(report)
	case asCSV:
		return writeUsageCSV(env.Out, report)
	case report.Calls == 0:
		env.Printf("No model calls to show.\n")
		return nil
	}
	env.Printf("%s", usageTable(report, widthOf(env.Out)))
	if report.Estimated {
		env.Notef("~ includes estimates: a call was cut short, is still running, or reported no usage.\n")
	}
	if report.Unpriced > 0 {
		env.Notef("No price is known for %d of %d calls. Name one under prices in the config.\n", report.Unpriced, report.Calls)
	}
	return nil
}

// usageTable aligns the figures, and adds bars if they fit in width columns.
func usageTable(report desk.UsageReport, width int) string {
	rows := [][]string{{strings.ToUpper(report.By), "CALLS", "INPUT", "CACHED", "OUTPUT", "COST"}}
	for _, group := range report.Groups {
		name := strings.TrimSpace(text.Line(group.Key, 0) + "  " + text.Line(group.Topic, 24))
		rows = append(rows, usageRow(cmp.Or(name, "(none)"), group))
	}
	rows = append(rows, usageRow("total", report.UsageGroup))
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		for column, cell := range row {
			if gap := strings.Repeat(" ", widths[column]-ansi.StringWidth(cell)); column == 0 {
				lines[i] = cell + gap
			} else {
				lines[i] += "  " + gap + cell
			}
		}
	}
	const shortestBar, longestBar = 8, 30
	if room := min(width-len(lines[0])-3, longestBar); room >= shortestBar {
		for i, bar := range usageBars(report, room) {
			lines[i] = strings.TrimRight(lines[i]+"  "+bar, " ")
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func usageRow(name string, group store.UsageGroup) []string {
	cost := group.CostText()
	if group.Cost == nil && group.KnownCost > 0 {
		cost = "at least " + group.KnownCost.String()
	}
	if group.Estimated {
		name += " ~"
	}
	return []string{name, thousands(group.Calls), thousands(group.Input), thousands(group.Cached), thousands(group.Output), cost}
}

func thousands(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// usageBars returns a heading and a bar for each group: of cost if all of it is
// known, and else of tokens.
func usageBars(report desk.UsageReport, room int) []string {
	heading, size := "(tokens)", func(group store.UsageGroup) float64 { return float64(group.Tokens()) }
	if report.Unpriced == 0 && report.KnownCost > 0 {
		heading, size = "", func(group store.UsageGroup) float64 { return float64(group.KnownCost) }
	}
	largest := 1.0
	for _, group := range report.Groups {
		largest = max(largest, size(group))
	}
	bars := []string{heading}
	for _, group := range report.Groups {
		eighths := int(math.Ceil(size(group) / largest * float64(room) * 8))
		bars = append(bars, strings.Repeat("█", eighths/8)+string([]rune(" ▏▎▍▌▋▊▉")[eighths%8]))
	}
	return bars
}

// writeUsageCSV has no row for the total, so that a column can be summed.
func writeUsageCSV(w io.Writer, report desk.UsageReport) error {
	rows := [][]string{{report.By, "calls", "input_tokens", "cached_tokens", "output_tokens", "cost_usd", "known_cost_usd", "unpriced_calls", "estimated"}}
	for _, group := range report.Groups {
		cost := ""
		if group.Cost != nil {
			cost = group.Cost.Exact()
		}
		name := text.Line(group.Key, 0)
		if strings.IndexAny(name, "=+-@") == 0 {
			name = "'" + name // a spreadsheet would run it as a formula
		}
		rows = append(rows, []string{
			name, strconv.Itoa(group.Calls), strconv.Itoa(group.Input), strconv.Itoa(group.Cached), strconv.Itoa(group.Output),
			cost, group.KnownCost.Exact(), strconv.Itoa(group.Unpriced), strconv.FormatBool(group.Estimated),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
