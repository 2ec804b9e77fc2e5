package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/creack/pty"

	"opco/config"
	"opco/pkg/desk"
	"opco/pkg/lab"
)

func init() {
	register(benchmark{name: "chat", about: "the wait for a chat's first word, reopening a long thread, and sub-agents", run: benchChat})
}

func benchChat(ctx context.Context, env *environment) error {
	world := lab.Start(lab.Options{Pages: lab.Ports(), Script: chatModel})
	defer world.Close()
	scratch, err := newScratchDesk(ctx, env, "chat", world.Config())
	if err != nil {
		return err
	}
	if err := benchFirstWord(ctx, scratch, "a new thread"); err != nil {
		return err
	}
	if err := benchReopen(ctx, scratch, world); err != nil {
		return err
	}
	if err := benchFirstWord(ctx, scratch, "that thread", "--continue"); err != nil {
		return err
	}
	return benchSubagents(ctx, env)
}

const firstWord = "Certainly"

// chatModel greets, hands out as many tasks as it is told to, and otherwise researches.
func chatModel(request lab.Request) lab.Reply {
	var children int
	if _, err := fmt.Sscanf(request.Prompt(), "delegate %d", &children); err == nil && request.Rounds() == 0 {
		spawn := lab.Calling("spawn_subagent", map[string]string{"task": "Container throughput in Rotterdam"}).Calls
		return lab.Reply{Calls: append(slices.Repeat(spawn, children), lab.Call{Name: "wait_subagents", Arguments: "{}"})}
	}
	if request.Prompt() == "hi" {
		return lab.Reply{Text: firstWord + " I can help you with that."}
	}
	return lab.Competent(request)
}

func openDesk(dir string) (*desk.Desk, error) {
	raw, err := os.ReadFile(filepath.Join(dir, config.FileName))
	if err != nil {
		return nil, err
	}
	cfg, err := config.Parse(raw, dir)
	if err != nil {
		return nil, err
	}
	return desk.Open(cfg), nil
}

// benchFirstWord times the real binary on a terminal, from Enter to the answer's
// first word. The model answers at once, so its own time is counted too.
func benchFirstWord(ctx context.Context, scratch scratchDesk, what string, flags ...string) error {
	cmd := scratch.command(ctx, append([]string{"chat"}, flags...)...)
	cmd.Env = append(os.Environ(), "TERM=xterm")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 100, Rows: 40})
	if err != nil {
		return err
	}
	defer func() { _, _ = terminal.Close(), cmd.Wait() }()
	if err := readUntil(terminal, "/help"); err != nil {
		return err
	}
	var waits []time.Duration
	for range 41 {
		// A person types for a while, in which the last turn is over.
		time.Sleep(100 * time.Millisecond)
		if _, err := terminal.WriteString("hi"); err != nil {
			return err
		}
		if err := readUntil(terminal, "hi\r"); err != nil {
			return err
		}
		sent := time.Now()
		if _, err := terminal.WriteString("\r"); err != nil {
			return err
		}
		if err := readUntil(terminal, firstWord); err != nil {
			return err
		}
		waits = append(waits, time.Since(sent))
	}
	fmt.Printf("first word, %s: median %.1f ms, 90th percentile %.1f ms, first turn %.1f ms (target: under 10 ms)\n",
		what, inMilliseconds(quantile(waits, 0.5)), inMilliseconds(quantile(waits, 0.9)), inMilliseconds(waits[0]))
	return nil
}

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func readUntil(terminal *os.File, want string) error {
	var seen []byte
	for buffer := make([]byte, 1<<16); !bytes.Contains(seen, []byte(want)); {
		n, err := terminal.Read(buffer)
		if seen = append(seen, buffer[:n]...); err != nil {
			return fmt.Errorf("waiting for %q: %w\n%s", want, err, seen)
		}
	}
	return nil
}

// benchReopen builds a thread in which every turn searches, and times new processes on it.
func benchReopen(ctx context.Context, scratch scratchDesk, world *lab.Lab) error {
	const turns, runs = 1000, 7
	d, err := openDesk(scratch.dir)
	if err != nil {
		return err
	}
	thread := ""
	for i := 0; i < turns && err == nil; i++ {
		var reply *desk.ChatReply
		if reply, err = d.Chat(ctx, desk.ChatRequest{Thread: thread, Text: fmt.Sprint("Container throughput in Rotterdam and Antwerp ", i)}, desk.Door{}); err == nil {
			thread = reply.Thread
		}
	}
	if err := errors.Join(err, d.Close()); err != nil {
		return err
	}
	for _, message := range []string{"hi", "Container throughput in Rotterdam"} {
		var waits []time.Duration
		var costs []cost
		for range runs {
			asked, started := len(world.Requests()), time.Now()
			used, err := scratch.run(ctx, nil, "chat", "--continue", message)
			if err != nil {
				return err
			}
			waits, costs = append(waits, world.Requests()[asked].Received.Sub(started)), append(costs, used)
		}
		fmt.Printf("%d-turn thread, new process, %q: the model has the history after %.0f ms (target: under 100 ms); whole turn %s\n",
			turns, strings.Fields(message)[0], inMilliseconds(quantile(waits, 0.5)), summarise(costs))
	}
	return nil
}

func benchSubagents(ctx context.Context, env *environment) error {
	world := lab.Start(lab.Options{Pages: lab.Ports(), Script: chatModel, Timing: lab.Timing{FirstToken: 250 * time.Millisecond}})
	defer world.Close()
	scratch, err := newScratchDesk(ctx, env, "subagents", world.Config())
	if err != nil {
		return err
	}
	walls := map[int][]time.Duration{}
	for _, children := range slices.Repeat([]int{1, 8}, 3) {
		before := len(world.Requests())
		used, err := scratch.run(ctx, nil, "chat", fmt.Sprint("delegate ", children))
		if err != nil {
			return err
		}
		if calls := len(world.Requests()) - before; calls != 2+2*children {
			return fmt.Errorf("%d sub-agents made %d model calls", children, calls)
		}
		walls[children] = append(walls[children], used.wall)
	}
	one, eight := quantile(walls[1], 0.5), quantile(walls[8], 0.5)
	fmt.Printf("sub-agents, 250 ms a call: one %d ms, eight %d ms, %.2f times (target: at most 1.2)\n", one.Milliseconds(), eight.Milliseconds(), eight.Seconds()/one.Seconds())
	return nil
}
