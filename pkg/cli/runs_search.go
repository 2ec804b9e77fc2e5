package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/text"
)

func newRunsSearchCommand(env *Env) *cobra.Command {
	var query desk.BriefQuery
	command := &cobra.Command{
		Use:     "search TEXT",
		Short:   "Search past briefs",
		Example: "  opco runs search battery recycling",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			query.Text = strings.Join(args, " ")
			return searchBriefs(command.Context(), env, query)
		},
	}
	command.Flags().IntVarP(&query.Limit, "number", "n", 10, "how many to show")
	return command
}

func searchBriefs(ctx context.Context, env *Env, query desk.BriefQuery) error {
	if strings.TrimSpace(query.Text) == "" {
		return fault.New(fault.Usage, "the search is empty").Next("give some words to search for")
	}
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	list, err := d.Briefs(ctx, query)
	if err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(map[string][]desk.BriefEntry{"briefs": list.Briefs})
	}
	if len(list.Briefs) == 0 {
		env.Notef("No brief mentions %q.\n", text.Line(query.Text, 80))
	}
	for i, entry := range list.Briefs {
		if i > 0 {
			fmt.Fprintln(env.Out)
		}
		fmt.Fprintln(env.Out, paint(env.Out, bold, text.Line(entry.Topic, 100)))
		fmt.Fprintln(env.Out, paint(env.Out, dim, text.Line(entry.Date+"  "+entry.Path, 0)))
		fmt.Fprintln(env.Out, highlightTerms(env, wrap(env.Out, entry.Excerpt), query.Text))
	}
	if list.Next > 0 {
		env.Notef("\nMore briefs match: raise -n to see them.\n")
	}
	return nil
}
