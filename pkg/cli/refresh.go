package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"opco/pkg/brief"
	"opco/pkg/desk"
	"opco/pkg/report"
	"opco/pkg/text"
)

func init() { register(newRefreshCommand) }

func newRefreshCommand(env *Env) *cobra.Command {
	request := desk.RefreshRequest{Anywhere: true}
	command := &cobra.Command{
		Use:   "refresh BRIEF",
		Short: "Read a brief's sources again, and report what changed",
		Long: "Read a brief's sources again, and report each claim as unchanged, changed, gone or\n" +
			"unreachable. No model is called without --update. Exits 4 on a change.",
		Example: "  opco refresh briefs/20260301_rotterdam.md\n  opco refresh --all --update",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			request.Brief = strings.Join(args, "")
			return runRefresh(command.Context(), env, request)
		},
	}
	command.Flags().BoolVar(&request.All, "all", false, "refresh every brief in briefs/")
	command.Flags().BoolVar(&request.Update, "update", false, "also search for what is new, and write a new brief that opens with what changed")
	return command
}

// allRefreshed gives --all the claims[] of a single brief too.
type allRefreshed struct {
	Briefs []desk.RefreshResult `json:"briefs"`
	Claims []claimOfBrief       `json:"claims"`
}

type claimOfBrief struct {
	Path string `json:"path"`
	brief.Refreshed
}

func runRefresh(ctx context.Context, env *Env, request desk.RefreshRequest) error {
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	door, done := env.watch()
	results, err := d.Refresh(ctx, request, door)
	done()
	switch {
	case results == nil:
		return err
	case env.JSON && request.All:
		all := allRefreshed{Briefs: results, Claims: []claimOfBrief{}}
		for _, result := range results {
			for _, claim := range result.Claims {
				all.Claims = append(all.Claims, claimOfBrief{result.Path, claim})
			}
		}
		return errors.Join(err, env.PrintJSON(all))
	case env.JSON:
		return errors.Join(err, env.PrintJSON(results[0]))
	}
	for _, result := range results {
		printRefreshed(env, result, request.All)
	}
	return err
}

var changeColours = map[brief.Change]style{brief.Unchanged: green, brief.Changed: red, brief.Gone: red, brief.Unreachable: yellow}

// printRefreshed puts the changes last, where they stay on the screen. It leaves
// out the unchanged claims when the brief is one of many.
func printRefreshed(env *Env, result desk.RefreshResult, ofMany bool) {
	counts := map[brief.Change]int{}
	for _, claim := range result.Claims {
		counts[claim.Change]++
	}
	var tally []string
	for _, change := range []brief.Change{brief.Unchanged, brief.Changed, brief.Gone, brief.Unreachable} {
		if counts[change] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[change], change))
		}
	}
	if result.Error != "" && ofMany {
		tally = append(tally, result.Error)
	}
	fmt.Fprintf(env.Out, "%s: %s\n\n", paint(env.Out, bold, result.Path), text.Line(cmp.Or(strings.Join(tally, ", "), "no claims"), 0))
	show := func(i int, details ...detail) {
		claim := result.Claims[i]
		statement := (&report.Claim{Text: claim.Text, Row: claim.Row, Column: claim.Column}).Statement()
		printFinding(env, fmt.Sprint(i+1), string(claim.Change), changeColours[claim.Change], statement, details...)
	}
	if !ofMany && counts[brief.Unchanged] > 0 {
		for i, claim := range result.Claims {
			if claim.Change == brief.Unchanged {
				show(i)
			}
		}
		fmt.Fprintln(env.Out)
	}
	for i, claim := range result.Claims {
		if claim.Change != brief.Unchanged {
			show(i, detail{"was", quoted(claim.Old)}, detail{"now", quoted(claim.New)}, detail{"note", claim.Reason}, detail{"in", withoutFragment(claim.URL)})
		}
	}
	printNotices(env, result.Notices)
	if result.Updated != "" {
		env.Printf("New brief: %s\n", result.Updated)
	}
}
