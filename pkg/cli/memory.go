package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"opco/pkg/store"
)

func init() { register(newMemoryCommand) }

func newMemoryCommand(env *Env) *cobra.Command {
	list := func(command *cobra.Command, args []string) error {
		return listMemory(command.Context(), env, strings.Join(args, ""))
	}
	command := &cobra.Command{
		Use:   "memory",
		Short: "Show and edit what the desk remembers",
		Long:  "Shows and edits what the desk remembers.\nA note whose key starts with \"pref.\" goes into every run's prompt.",
		Example: `  opco memory set pref.units "Metric units, and prices in euros"
  opco memory list pref.
  opco memory forget pref.units`,
		Args: cobra.NoArgs,
		RunE: list,
	}
	command.AddCommand(&cobra.Command{
		Use:   "list [PREFIX]",
		Short: "List the notes",
		Args:  cobra.MaximumNArgs(1),
		RunE:  list,
	}, &cobra.Command{
		Use:   "set KEY VALUE...",
		Short: "Keep a note, in place of any with that key",
		Args:  cobra.MinimumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			return setMemory(command.Context(), env, strings.TrimSpace(args[0]), strings.Join(args[1:], " "))
		},
	}, &cobra.Command{
		Use:   "forget KEY",
		Short: "Remove a note",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return forgetMemory(command.Context(), env, strings.TrimSpace(args[0]))
		},
	})
	return command
}

func listMemory(ctx context.Context, env *Env, prefix string) error {
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	notes, err := d.Notes(ctx, prefix)
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(map[string][]store.Note{"notes": append([]store.Note{}, notes...)})
	case len(notes) == 0 && prefix != "":
		env.Notef("No note's key starts with %q.\n", prefix)
		return nil
	case len(notes) == 0:
		env.Notef("Nothing is remembered. Keep a preference with: opco memory set pref.units metric\n")
		return nil
	}
	rows := [][]string{{"KEY", "UPDATED", "VALUE"}}
	for _, note := range notes {
		rows = append(rows, []string{note.Key, note.Updated.Local().Format(time.DateOnly), note.Value})
	}
	return printTable(env.Out, rows)
}

func setMemory(ctx context.Context, env *Env, key, value string) error {
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	if err := d.Remember(ctx, key, value); err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(map[string]string{"remembered": key})
	}
	env.Printf("Remembered %s.\n", key)
	return nil
}

func forgetMemory(ctx context.Context, env *Env, key string) error {
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	if err := d.Forget(ctx, key); err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(map[string]string{"forgot": key})
	}
	env.Printf("Forgot %s.\n", key)
	return nil
}
