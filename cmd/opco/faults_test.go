//go:build linux

package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"text/tabwriter"
)

var (
	trialCount = flag.Int("faults", len(faults), "how many trials TestFaults runs; the default meets each fault once")
	firstSeed  = flag.Int("seed", 0, "the seed of TestFaults' first trial")
	opcoPath   = flag.String("opco", "opco", "the absolute path of a binary for TestFaults, in place of this package's main")
)

// inNamespace is set in the copy of the test that may mount file systems.
const inNamespace = "OPCO_TEST_NAMESPACE"

// TestFaults runs opco as a process, through each of its doors, and makes
// something go wrong. A seed picks the fault, the door, the moment and how long
// it lasts. The fault then ends, and the work must be able to finish.
//
//	go test ./cmd/opco -run TestFaults -faults 1000 -parallel 16 -timeout 0
//	go test ./cmd/opco -run TestFaults -faults 1 -seed 417 -v
func TestFaults(t *testing.T) {
	if os.Getenv(inNamespace) == "" && exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", t.TempDir()).Run() == nil {
		runInNamespace(t)
		return
	}
	counts := make([]tally, len(faults))
	var mu sync.Mutex
	t.Cleanup(func() { printTallies(counts) })
	for seed := *firstSeed; seed < *firstSeed+*trialCount; seed++ {
		which := seed % len(faults)
		fault, door := faults[which], doors[(which+seed/len(faults))%len(doors)]
		t.Run(fmt.Sprintf("%d %s %s", seed, door.name, fault.name), func(t *testing.T) {
			t.Parallel()
			trial := newTrial(t, seed, door)
			defer func() {
				mu.Lock()
				defer mu.Unlock()
				counts[which].add(trial)
			}()
			trial.run(fault)
		})
	}
}

// runInNamespace repeats the test where its mounts are its own, and vanish with it.
func runInNamespace(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "unshare", "-rm", os.Args[0], "-test.run=^TestFaults$",
		"-test.v="+strconv.FormatBool(testing.Verbose()), "-test.parallel="+cmp.Or(parallelIfGiven(), "8"),
		fmt.Sprint("-faults=", *trialCount), fmt.Sprint("-seed=", *firstSeed), "-opco="+*opcoPath)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), inNamespace+"=1"), os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
}

// Trials mostly wait, so the usual default of one for each core is too few.
func parallelIfGiven() (value string) {
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "test.parallel" {
			value = f.Value.String()
		}
	})
	return value
}

// tally counts one fault's trials by how they went.
type tally struct{ runs, struck, stopped, resumed, skipped, failed int }

func (c *tally) add(t *trial) {
	for count, applies := range map[*int]bool{
		&c.runs: true, &c.struck: t.struck.Load(), &c.stopped: t.stopped, &c.resumed: t.resumed, &c.skipped: t.Skipped(), &c.failed: t.Failed(),
	} {
		if applies {
			*count++
		}
	}
}

func printTallies(counts []tally) {
	if *trialCount <= len(faults) && !testing.Verbose() {
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "fault\ttrials\tstruck\tstopped the work\tresumed\tskipped\tbroke a rule")
	for i, c := range counts {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\n", faults[i].name, c.runs, c.struck, c.stopped, c.resumed, c.skipped, c.failed)
	}
	_ = table.Flush()
}
