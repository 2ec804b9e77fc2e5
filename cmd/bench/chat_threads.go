package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"opco/pkg/desk"
	"opco/pkg/lab"
)

func init() {
	register(benchmark{name: "threads", about: "200 threads at once on one desk, and its memory over 10,000 turns", run: benchThreads})
}

const threadsAtOnce = 200

// benchThreads runs the desk in a child process, apart from the lab and all that the lab remembers.
func benchThreads(ctx context.Context, env *environment) error {
	if len(env.args) == 2 {
		turns, _ := strconv.Atoi(env.args[1])
		return driveThreads(ctx, env.args[0], turns)
	}
	for _, load := range []struct {
		delay time.Duration
		turns int
	}{{time.Second, 1}, {0, 50}} {
		var disordered atomic.Int32
		world := lab.Start(lab.Options{Timing: lab.Timing{FirstToken: load.delay}, Script: func(request lab.Request) lab.Reply {
			// Each request must hold all the thread's turns so far, once and in order.
			thread := request.Messages[0].Text[:3]
			for i, message := range request.Messages {
				if want := fmt.Sprintf("%s %d", thread, i/2); message.Text != want && message.Text != "ok "+want {
					disordered.Add(1)
				}
			}
			return lab.Reply{Text: "ok " + request.Prompt()}
		}})
		defer world.Close()
		scratch := scratchDesk{dir: env.scratch + "/threads" + strconv.Itoa(load.turns)}
		if err := scratch.write("operator.yaml", world.Config()); err != nil {
			return err
		}
		fmt.Printf("%d threads of %d turns, model %s:\n", threadsAtOnce, load.turns, load.delay)
		child := exec.CommandContext(ctx, os.Args[0], "threads", scratch.dir, strconv.Itoa(load.turns))
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		used, err := measure(child)
		if err != nil {
			return err
		}
		fmt.Printf("  process %s; %d model calls, %d messages out of place\n", summarise([]cost{used}), len(world.Requests()), disordered.Load())
	}
	fmt.Println("targets: under 1.5 s and 150 MB for the first; no growth in the second")
	return nil
}

func driveThreads(ctx context.Context, dir string, turns int) error {
	d, err := openDesk(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	threads := make([]string, threadsAtOnce)
	for turn := range turns {
		var group errgroup.Group
		for i := range threads {
			group.Go(func() error {
				said := fmt.Sprintf("%03d %d", i, turn)
				reply, err := d.Chat(ctx, desk.ChatRequest{Thread: threads[i], Text: said}, desk.Door{})
				if err != nil {
					return err
				}
				if threads[i] = reply.Thread; reply.Text != "ok "+said {
					return fmt.Errorf("%q got %q", said, reply.Text)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		if (turn+1)%10 == 0 {
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			fmt.Printf("  after %d turns: live heap %.1f MB, %d goroutines\n", (turn+1)*threadsAtOnce, float64(memory.HeapAlloc)/(1<<20), runtime.NumGoroutine())
		}
	}
	return nil
}
