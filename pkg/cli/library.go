package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"opco/pkg/desk"
	"opco/pkg/library"
	"opco/pkg/text"
)

func init() { register(newLibraryCommand) }

func newLibraryCommand(env *Env) *cobra.Command {
	withDesk := func(run func(context.Context, *Env, *desk.Desk, []string) error) func(*cobra.Command, []string) error {
		return func(command *cobra.Command, args []string) error {
			d, err := env.Desk(command.Context())
			if err != nil {
				return err
			}
			return run(command.Context(), env, d, args)
		}
	}
	var n int
	search := &cobra.Command{
		Use:   "search QUERY",
		Short: "Show the library's best passages for some words",
		Args:  cobra.MinimumNArgs(1),
		RunE: withDesk(func(ctx context.Context, env *Env, d *desk.Desk, args []string) error {
			return searchLibrary(ctx, env, d, strings.Join(args, " "), n)
		}),
	}
	search.Flags().IntVarP(&n, "number", "n", 10, "how many passages to show")

	command := &cobra.Command{
		Use:   "library",
		Short: "Keep folders that every brief and chat can read",
		Example: `  opco library add ~/reports
  opco library search "churn in the Nordics"`,
		Args: cobra.NoArgs,
		RunE: withDesk(listLibrary),
	}
	command.AddCommand(search, &cobra.Command{
		Use:   "add PATH...",
		Short: "Add folders or files, and read them",
		Args:  cobra.MinimumNArgs(1),
		RunE:  withDesk(addToLibrary),
	}, &cobra.Command{
		Use:     "remove PATH...",
		Aliases: []string{"rm"},
		Short:   "Take folders or files out; they stay on the disk",
		Args:    cobra.MinimumNArgs(1),
		RunE:    withDesk(removeFromLibrary),
	}, &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List what has been added",
		Args:    cobra.NoArgs,
		RunE:    withDesk(listLibrary),
	}, &cobra.Command{
		Use:   "sync",
		Short: "Read new and changed files, and forget deleted ones",
		Args:  cobra.NoArgs,
		RunE:  withDesk(syncLibrary),
	})
	return command
}

func addToLibrary(ctx context.Context, env *Env, d *desk.Desk, paths []string) error {
	bar := newLibraryBar(env, d)
	synced, err := d.AddToLibrary(ctx, paths, bar.watch())
	bar.clear()
	if err != nil {
		return err
	}
	if synced.Passages == 0 {
		defer env.Notef("There is nothing to search in it yet. Hidden, git-ignored and key files are skipped unless you name them.\n")
	}
	return printSynced(env, d, "Added", synced)
}

func syncLibrary(ctx context.Context, env *Env, d *desk.Desk, _ []string) error {
	bar := newLibraryBar(env, d)
	synced, err := d.SyncLibrary(ctx, bar.watch())
	bar.clear()
	if err != nil {
		return err
	}
	if len(synced.Roots) == 0 && !env.JSON {
		env.Notef("%s\n", desk.EmptyLibrary)
		return nil
	}
	return printSynced(env, d, "Synced", synced)
}

func printSynced(env *Env, d *desk.Desk, verb string, synced desk.LibrarySync) error {
	if env.JSON {
		return env.PrintJSON(synced)
	}
	printUnreadable(env, d, synced.Unreadable)
	roots := fmt.Sprintf("%d paths", len(synced.Roots))
	if len(synced.Roots) == 1 {
		roots = text.Line(d.Shorten(synced.Roots[0]), 0)
	}
	env.Printf("%s %s: %s (%d new or changed, %d gone).\n", verb, roots, synced.Scope, synced.Read, synced.Removed)
	return nil
}

func printUnreadable(env *Env, d *desk.Desk, problems []library.Problem) {
	for _, problem := range problems {
		fmt.Fprintln(env.Err, paint(env.Err, yellow, text.Line("unreadable: "+d.Shorten(problem.Path)+": "+problem.Cause, 0)))
	}
}

func removeFromLibrary(ctx context.Context, env *Env, d *desk.Desk, paths []string) error {
	removed, err := d.RemoveFromLibrary(ctx, paths)
	if err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(map[string][]string{"removed": removed})
	}
	for _, root := range removed {
		env.Printf("Removed %s from the library. Its files are untouched.\n", text.Line(d.Shorten(root), 0))
	}
	return nil
}

func listLibrary(ctx context.Context, env *Env, d *desk.Desk, _ []string) error {
	roots, err := d.ListLibrary(ctx)
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(map[string][]desk.LibraryRoot{"roots": roots})
	case len(roots) == 0:
		env.Notef("%s\n", desk.EmptyLibrary)
		return nil
	}
	rows := [][]string{{"PATH", "FILES", "PASSAGES", "UNREADABLE"}}
	for _, root := range roots {
		printUnreadable(env, d, root.Unreadable)
		rows = append(rows, []string{d.Shorten(root.Path), strconv.Itoa(root.Files), strconv.Itoa(root.Passages), strconv.Itoa(len(root.Unreadable))})
	}
	return printTable(env.Out, rows)
}
