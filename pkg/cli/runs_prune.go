package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"opco/pkg/desk"
)

func newRunsPruneCommand(env *Env) *cobra.Command {
	var request desk.PruneRequest
	command := &cobra.Command{
		Use:   "prune",
		Short: "Delete stored text that nothing uses",
		Long: "Delete the stored text of sources that no brief, thread, resumable run or eval case uses.\n" +
			"A brief counts wherever it lies in the desk, the workspace or the library, under any name.\n" +
			"Name the folders of those that you have moved elsewhere with --keep.",
		Example: "  opco runs prune --dry-run\n  opco runs prune --keep ~/Documents/reports",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return pruneRuns(command.Context(), env, request) },
	}
	command.Flags().StringArrayVar(&request.Folders, "keep", nil, "also keep the sources of the briefs in this `FOLDER`")
	command.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what would be freed, and delete nothing")
	return command
}

func pruneRuns(ctx context.Context, env *Env, request desk.PruneRequest) error {
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	pruned, err := d.Prune(ctx, request)
	if err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(pruned)
	}
	freed, kept := describeTexts(pruned.Texts, pruned.Bytes), describeTexts(pruned.KeptTexts, pruned.KeptBytes)
	switch {
	case pruned.Texts == 0:
		env.Printf("Nothing to prune. In use: %s.\n", kept)
	case request.DryRun:
		env.Printf("Would free %s, and keep %s.\n", freed, kept)
	default:
		env.Printf("Freed %s, and kept %s.\n", freed, kept)
		if !pruned.Shrunk {
			env.Notef("The database is in use, so its file keeps its size; new runs will fill the space.\n")
		}
	}
	return nil
}

func describeTexts(count int, size int64) string {
	noun := "stored texts"
	if count == 1 {
		noun = "stored text"
	}
	if size < 1e6 {
		return fmt.Sprintf("%d %s (%.1f kB)", count, noun, float64(size)/1e3)
	}
	return fmt.Sprintf("%d %s (%.1f MB)", count, noun, float64(size)/1e6)
}
