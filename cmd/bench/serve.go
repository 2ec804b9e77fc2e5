package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"opco/pkg/lab"
)

func init() {
	register(benchmark{name: "serve", about: "opco serve: 200 threads at once against a 1 s model, and memory over 10,000 turns", run: benchServe})
}

// served is the real binary, listening.
type served struct {
	URL, Token string
	process    *exec.Cmd
	client     *http.Client
}

func startServer(ctx context.Context, desk scratchDesk) (*served, error) {
	s := &served{
		process: desk.command(ctx, "serve", "--addr", "127.0.0.1:0", "--json"),
		client:  &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}},
	}
	s.process.Env, s.process.Stderr = append(os.Environ(), "OPCO_TOKEN="), os.Stderr
	stdout, err := s.process.StdoutPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		return nil, err
	}
	return s, json.NewDecoder(stdout).Decode(s)
}

// stop fails unless the server ends cleanly on SIGTERM.
func (s *served) stop() error {
	s.client.CloseIdleConnections()
	return errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait())
}

// call sends "METHOD /path", and decodes the answer into result unless that is nil.
func (s *served) call(ctx context.Context, line string, body, result any) error {
	method, path, _ := strings.Cut(line, " ")
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // maps of strings always encode
	}
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err == nil && response.StatusCode >= 300:
		return fmt.Errorf("%s: %s: %.300s", line, response.Status, answer)
	case err != nil || result == nil:
		return err
	}
	return json.Unmarshal(answer, result)
}

// megabytes reads a figure of the process from Linux: VmRSS, or its peak VmHWM.
func (s *served) megabytes(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	match := regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		return 0, fmt.Errorf("no %s for the server: %w", field, err)
	}
	kilobytes, err := strconv.ParseFloat(string(match[1]), 64)
	return kilobytes / 1024, err
}

// witness is a model that repeats each message, and notes the history that came with it.
type witness struct {
	mu sync.Mutex
	// histories has, for each thread, the messages that each of its turns showed.
	histories map[int][][]int
}

var turnMark = regexp.MustCompile(`thread (\d+) message (\d+)\?`)

func (w *witness) script(request lab.Request) lab.Reply {
	var thread int
	var said []int
	for _, message := range request.Messages {
		if mark := turnMark.FindStringSubmatch(message.Text); mark != nil && message.Role == "user" {
			thread, _ = strconv.Atoi(mark[1])
			number, _ := strconv.Atoi(mark[2])
			said = append(said, number)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.histories[thread] = append(w.histories[thread], said)
	return lab.Reply{Text: "Did you say " + turnMark.FindString(request.Prompt())}
}

// chatting is a server with a witness for its model.
type chatting struct {
	*served
	witness witness
	threads []string
}

func (c *chatting) turn(ctx context.Context, thread, number int) error {
	mark := fmt.Sprintf("thread %d message %d?", thread, number)
	var reply struct{ Thread, Text string }
	err := c.call(ctx, "POST /api/v1/company/chat", map[string]string{"text": "Is this " + mark, "thread": c.threads[thread]}, &reply)
	if err == nil && !strings.Contains(reply.Text, mark) {
		return fmt.Errorf("%s got the reply %q", mark, reply.Text)
	}
	if number == 0 {
		c.threads[thread] = reply.Thread
	}
	return err
}

// audit requires that each turn of a thread saw all the earlier ones, once and in
// their order, and that the ledger has each once. The first sequential were sent one by one.
func (c *chatting) audit(ctx context.Context, turns, sequential int) error {
	for thread := range c.threads {
		histories := c.witness.histories[thread]
		if len(histories) != turns {
			return fmt.Errorf("thread %d had %d turns, not %d", thread, len(histories), turns)
		}
		last := histories[turns-1]
		for i, history := range histories {
			if len(last) != turns || !slices.Equal(history, last[:i+1]) || !slices.Contains(last, i) || i < sequential && last[i] != i {
				return fmt.Errorf("thread %d lost, doubled or reordered a turn: %v", thread, histories)
			}
		}
	}
	var ledger struct{ Calls int }
	if err := c.call(ctx, "GET /api/v1/usage", nil, &ledger); err != nil || ledger.Calls != turns*len(c.threads) {
		return errors.Join(err, fmt.Errorf("the ledger has %d calls for %d turns", ledger.Calls, turns*len(c.threads)))
	}
	fmt.Printf("  %d turns: none lost, doubled or reordered\n", ledger.Calls)
	return nil
}

func withChat(ctx context.Context, env *environment, threads int, delay time.Duration, work func(*chatting) error) error {
	c := &chatting{witness: witness{histories: map[int][][]int{}}, threads: make([]string, threads)}
	world := lab.Start(lab.Options{Script: c.witness.script, Timing: lab.Timing{FirstToken: delay}})
	defer world.Close()
	desk, err := newScratchDesk(ctx, env, fmt.Sprint("chat-", threads), world.Config())
	if err != nil {
		return err
	}
	if c.served, err = startServer(ctx, desk); err != nil {
		return err
	}
	err = errors.Join(work(c), c.stop())
	used := c.process.ProcessState
	fmt.Printf("  server CPU %s in all\n", (used.UserTime() + used.SystemTime()).Round(time.Millisecond))
	return err
}

// atOnce runs do for 0 to n-1, with at most limit in flight.
func atOnce(n, limit int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func benchServe(ctx context.Context, env *environment) error {
	const threads, rounds = 200, 5
	fmt.Printf("%d threads at once, against a model that takes 1 s; round 1 is a cold server\n", threads)
	err := withChat(ctx, env, threads, time.Second, func(c *chatting) error {
		for round := range rounds {
			started := time.Now()
			if err := atOnce(threads, threads, func(thread int) error { return c.turn(ctx, thread, round) }); err != nil {
				return err
			}
			took := time.Since(started)
			peak, err := c.megabytes("VmHWM")
			if err != nil {
				return err
			}
			fmt.Printf("  round %d: %.2f s, peak %.0f MB\n", round+1, took.Seconds(), peak)
		}
		// Then the turns of each thread race one another.
		const racing = 4
		if err := atOnce(threads*racing, threads, func(i int) error { return c.turn(ctx, i/racing, rounds+i%racing) }); err != nil {
			return err
		}
		return c.audit(ctx, rounds+racing, rounds)
	})
	if err != nil {
		return err
	}

	const many, turns, inFlight = 1000, 10, 50
	fmt.Printf("%d threads of %d turns, %d in flight, against a model that answers at once\n", many, turns, inFlight)
	return withChat(ctx, env, many, 0, func(c *chatting) error {
		started := time.Now()
		var resident []float64
		for batch := range turns {
			err := atOnce(many/turns, inFlight, func(i int) (err error) {
				for number := 0; number < turns && err == nil; number++ {
					err = c.turn(ctx, batch*many/turns+i, number)
				}
				return err
			})
			now, readErr := c.megabytes("VmRSS")
			if err := errors.Join(err, readErr); err != nil {
				return err
			}
			resident = append(resident, now)
		}
		fmt.Printf("  %.0f turns a second; resident MB after each 1,000: %.0f\n", many*turns/time.Since(started).Seconds(), resident)
		return c.audit(ctx, turns, turns)
	})
}
