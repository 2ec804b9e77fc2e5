package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/harness"
)

func init() {
	register(benchmark{name: "harness", about: "eval's error rates in a simulation; the time of propose and accept", run: benchHarness})
}

func benchHarness(ctx context.Context, env *environment) error {
	simulateEvals()
	const failures, rounds = 10_000, 5
	scratch, err := newScratchDesk(ctx, env, "harness", "model: extractive\n")
	if err != nil {
		return err
	}
	if err := writeFailures(scratch, failures); err != nil {
		return err
	}
	var proposing, accepting []cost
	// The first round warms Go's build cache, and is not counted.
	for range 1 + rounds {
		var proposal struct{ Patches []struct{ ID string } }
		proposed, err := scratch.run(ctx, &proposal, "harness", "propose")
		if err != nil || len(proposal.Patches) == 0 {
			return fmt.Errorf("no patch was proposed: %w", err)
		}
		accepted, err := scratch.run(ctx, nil, "harness", "accept", proposal.Patches[0].ID)
		if err != nil {
			return err
		}
		if _, err := scratch.run(ctx, nil, "harness", "revert", proposal.Patches[0].ID); err != nil {
			return err
		}
		if err := os.RemoveAll(filepath.Join(scratch.dir, desk.ProposalsDir)); err != nil {
			return err
		}
		proposing, accepting = append(proposing, proposed), append(accepting, accepted)
	}
	fmt.Printf("propose over %d failures: %s (target: under 1 s)\n", failures, summarise(proposing[1:]))
	fmt.Printf("accept, warm Go cache: %s (target: under 5 s)\n", summarise(accepting[1:]))
	return nil
}

// writeFailures files failures of several causes, each with the traces of a run of eight rounds.
func writeFailures(scratch scratchDesk, count int) error {
	kinds := []fault.Kind{fault.RoundLimit, fault.ToolTimeout, fault.NoEvidence, fault.Unverified, fault.Outage, fault.BadArguments}
	trace := desk.ToolTrace{Tool: "web_search", Arguments: `{"queries":["container throughput Rotterdam 2025","container throughput Antwerp 2025"]}`, Passages: 12}
	for i := range count {
		failure := desk.Failure{
			Version: desk.FailureVersion, ID: fmt.Sprintf("%06d", i), Time: time.Unix(int64(i), 0), Run: fmt.Sprintf("run%d", i),
			Topic: fmt.Sprintf("Topic %d", i), Kind: kinds[i%len(kinds)], Message: "something went wrong", ToolTraces: slices.Repeat([]desk.ToolTrace{trace}, 8),
		}
		data, err := json.MarshalIndent(failure, "", "  ")
		if err == nil {
			err = scratch.write(filepath.Join(".opco", "failures", failure.ID+".json"), string(data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// simulateEvals gives the verdict to evals of the usual size, in which each run
// scores all or nothing: the noisiest that a score can be.
func simulateEvals() {
	const evals = 10_000
	// chances are the percentages of runs that succeed, without and with the patch.
	type chances struct{ before, after int }
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(c chances) []harness.Pair {
		pairs := make([]harness.Pair, harness.UsualCases/2*harness.UsualRepeats)
		for i := range pairs {
			pairs[i] = harness.Pair{Before: (random.IntN(100) + c.before) / 100, After: (random.IntN(100) + c.after) / 100}
		}
		return pairs
	}
	fmt.Printf("%d simulated evals a row\n%-10s %-10s %9s %10s  target\n", evals, "held in", "held out", "improved", "regressed")
	for _, row := range []struct {
		heldIn, heldOut chances
		target          string
	}{
		{chances{50, 50}, chances{50, 50}, "improved at most 5%"},
		{chances{30, 30}, chances{90, 90}, "improved at most 5%"},
		{chances{30, 70}, chances{30, 70}, "improved at least 80%"},
		{chances{30, 70}, chances{90, 90}, "improved at least 80%"},
		{chances{30, 70}, chances{50, 50}, "improved at least 80%"},
		{chances{30, 70}, chances{90, 60}, ""},
	} {
		verdicts := map[harness.Verdict]float64{}
		for range evals {
			verdicts[harness.Compare(draw(row.heldIn), draw(row.heldOut)).Verdict] += 100.0 / evals
		}
		fmt.Printf("%2d to %-4d %2d to %-4d %8.1f%% %9.1f%%  %s\n", row.heldIn.before, row.heldIn.after, row.heldOut.before, row.heldOut.after,
			verdicts[harness.Improved], verdicts[harness.Regressed], row.target)
	}
}
