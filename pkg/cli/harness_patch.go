package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"opco/pkg/harness"
)

func listPending(env *Env, h *harness.Harness) error {
	patches, err := h.Pending()
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(map[string][]harness.Preview{"patches": patches})
	case len(patches) == 0:
		env.Notef("No patch is pending. Make some with: %s propose\n", env.harnessCommand())
	default:
		printPatches(env, patches)
	}
	return nil
}

// printPatches lists patches, and the command for the first one that can be accepted.
func printPatches(env *Env, patches []harness.Preview) {
	next := ""
	for _, patch := range patches {
		printPatch(env, patch)
		env.Printf("%s\n\n", wrap(env.Out, fmt.Sprintf("Change: %s", patch.Change)))
		if next == "" && !patch.Stale && (patch.Eval == nil || patch.Eval.Verdict != harness.Regressed) {
			next = patch.ID
		}
	}
	if next != "" {
		env.Notef("Next: %s accept %s\n(`show` prints the diff; `eval` tries the patch on past briefs; `reject` files it away)\n", env.harnessCommand(), next)
	}
}

func printPatch(env *Env, patch harness.Preview) {
	state := string(patch.Status)
	if patch.Stale && patch.Status == harness.Pending {
		state = "stale: propose makes it again"
	}
	if patch.Eval != nil {
		state += ", " + string(patch.Eval.Verdict)
	}
	fmt.Fprintln(env.Out, paint(env.Out, bold, patch.ID), paint(env.Out, dim, fmt.Sprintf(" %s (%s)", patch.Path, state)))
	if reason := strings.Join(strings.Fields(patch.Reason), " "); reason != "" {
		env.Printf("%s\n", wrap(env.Out, "Reason: "+reason))
	}
}

func printDiff(env *Env, diff string) {
	for line := range strings.Lines(diff) {
		how := map[byte]style{'+': green, '-': red}[line[0]]
		if how == "" {
			how = dim
		}
		fmt.Fprintln(env.Out, paint(env.Out, how, strings.TrimSuffix(line, "\n")))
	}
}

func showPatch(_ context.Context, env *Env, h *harness.Harness, args []string) error {
	if len(args) == 0 {
		return listPending(env, h)
	}
	patch, err := h.Show(args[0])
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(patch)
	}
	printPatch(env, patch)
	if patch.Diff == "" {
		env.Printf("Change: %s\n", patch.Change)
	}
	printDiff(env, patch.Diff)
	if patch.Eval == nil {
		return nil
	}
	return printEval(env, patch.Eval)
}

func acceptPatch(ctx context.Context, env *Env, h *harness.Harness, args []string) error {
	if len(args) == 0 {
		return listPending(env, h)
	}
	write, err := h.Accept(ctx, args[0], func(patch harness.Preview) {
		if !env.JSON {
			printDiff(env, patch.Diff)
		}
		env.Notef("Running go test on the patched config. The first time, Go may take a minute to compile.\n")
	})
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(write)
	case len(write.Passed) > 0:
		env.Notef("All %d tests passed.\n", len(write.Passed))
	}
	env.Printf("Accepted %s, and wrote %s.\n", write.ID, write.Config)
	env.Notef("To undo it: %s revert %s\n", env.harnessCommand(), write.ID)
	return nil
}

func revertPatch(ctx context.Context, env *Env, h *harness.Harness, args []string) error {
	write, err := h.Revert(ctx, args[0])
	switch {
	case write == nil:
		return err
	case env.JSON:
		return errors.Join(err, env.PrintJSON(write))
	case err != nil:
		env.Printf("Since patch %s:\n", write.ID)
		printDiff(env, write.Diff)
		return err
	}
	printDiff(env, write.Diff)
	if write.Removed {
		env.Printf("Reverted %s, and removed %s, which it had created.\n", write.ID, write.Config)
	} else {
		env.Printf("Reverted %s: %s is as it was.\n", write.ID, write.Config)
	}
	return nil
}

func rejectPatch(ctx context.Context, env *Env, h *harness.Harness, args []string) error {
	path, err := h.Reject(ctx, args[0])
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(map[string]string{"status": string(harness.Rejected), "path": path})
	}
	env.Printf("Rejected, and filed as %s.\n", path)
	return nil
}
