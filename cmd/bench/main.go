// Command bench measures opco. Each benchmark is one file, and prints its
// figures beside its targets. Run it with no argument for the list.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
)

type benchmark struct {
	name  string
	about string
	run   func(ctx context.Context, env *environment) error
}

var benchmarks []benchmark

func register(b benchmark) { benchmarks = append(benchmarks, b) }

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	slices.SortFunc(benchmarks, func(a, b benchmark) int { return strings.Compare(a.name, b.name) })
	if len(args) == 0 {
		fmt.Println("usage: go run ./cmd/bench NAME [-data DIR] [-opco BINARY] [ARG...]")
		for _, b := range benchmarks {
			fmt.Printf("  %-12s %s\n", b.name, b.about)
		}
		return nil
	}
	at := slices.IndexFunc(benchmarks, func(b benchmark) bool { return b.name == args[0] })
	if at < 0 {
		return fmt.Errorf("no benchmark named %q; run with no argument for the list", args[0])
	}

	env := &environment{}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	flags.StringVar(&env.data, "data", "../shared/data", "folder of the public data sets")
	flags.StringVar(&env.opco, "opco", "", "an opco binary to measure, instead of building one")
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	env.args = flags.Args()

	var err error
	if env.scratch, err = os.MkdirTemp("", "opco-bench"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(env.scratch) }()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return benchmarks[at].run(ctx, env)
}
