//go:build linux

package main

import (
	"bytes"
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"opco/pkg/lab"
)

const (
	trialTopic = "Container throughput in Rotterdam"
	// hangLimit is far above opco's longest wait here, the 30 s for a locked database.
	hangLimit = 5 * time.Minute
)

// service is a part of the world that can go wrong.
type service int

const (
	theModel service = iota
	theSearch
	aSite
)

// trial is one desk, one world and one fault.
type trial struct {
	*testing.T
	ctx  context.Context
	dice *rand.Rand
	door door
	// patient allows the variants of a fault that take seconds, which the quick slice leaves out.
	patient    bool
	depth      string
	desk, home string
	key, token string
	world      *lab.Lab
	front      string

	// A fault's arm sets these.
	interfere map[service]func(number int, w http.ResponseWriter, r *http.Request) (answered bool)
	misbehave func(lab.Request) *lab.Reply
	onStart   func(*os.Process)
	cure      func()
	env       []string
	askers    int
	// survivable is a fault that opco must get past by itself.
	survivable bool
	// mayMiss is a fault that can come too late: a kill, or a site that is not waited for.
	mayMiss bool
	// cutOff means that a call may stay in the ledger as its estimate.
	cutOff, ledgerLost bool

	struck, killed, cured atomic.Bool
	// broken counts the replies that were cut or stalled, which a provider charges for.
	broken           atomic.Int64
	stopped, resumed bool

	mu       sync.Mutex
	requests map[service]int
	output   bytes.Buffer
	running  *os.Process

	serving sync.Mutex
	server  *server
}

func newTrial(t *testing.T, seed int, door door) *trial {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	t.Cleanup(cancel)
	trial := &trial{
		T: t, ctx: ctx, dice: rand.New(rand.NewPCG(uint64(seed), 0)), door: door, patient: seed >= len(faults),
		desk: t.TempDir(), home: t.TempDir(), key: "sk-" + cryptorand.Text(), token: cryptorand.Text(), askers: 1,
		interfere: map[service]func(int, http.ResponseWriter, *http.Request) bool{}, requests: map[service]int{},
	}
	trial.depth = pick(trial, "standard", "standard", "quick", "deep")
	return trial
}

func pick[T any](t *trial, choices ...T) T { return choices[t.dice.IntN(len(choices))] }

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t *trial) run(fault fault) {
	t.startWorld()
	defer t.stopServer()
	defer func() {
		if t.Failed() || testing.Verbose() {
			t.Logf("depth %s; opco said:\n%s", t.depth, t.said())
		}
	}()
	fault.arm(t)
	outcomes := make([]outcome, t.askers)
	var group sync.WaitGroup
	for i := range outcomes {
		group.Go(func() { outcomes[i] = t.door.ask(t, outcome{}) })
	}
	group.Wait()
	t.cured.Store(true)
	t.checkBriefs(0, t.askers)
	if t.cure != nil {
		t.cure()
	}
	for _, first := range outcomes {
		if first.done {
			continue
		}
		t.stopped = true
		t.checkFailure(fault, first)
		// A kill may come between the end of the work and the word of it.
		if left := t.unfinished(first); !left.done {
			if second := t.door.ask(t, left); !second.done {
				t.Errorf("the work did not finish once the fault was over: %+v", second)
			}
		}
	}
	t.stopServer()
	t.checkAll()
}

// startWorld puts a gate before the lab's model and search, and adds a site
// that ranks first. Faults act at those three places.
func (t *trial) startWorld() {
	risky := lab.Page{Site: "risky", Path: "/news", Title: trialTopic, Text: trialTopic + " was in the news at 14.2 million TEU."}
	risky.Handler = func(w http.ResponseWriter, r *http.Request) {
		if !t.intercept(aSite, w, r) {
			fmt.Fprint(w, risky.Text)
		}
	}
	t.world = lab.Start(lab.Options{Pages: append(lab.Ports(), risky), Key: t.key, Script: t.script})
	t.Cleanup(t.world.Close)
	target, _ := url.Parse(t.world.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Only a handler that has read the body learns that its client has left.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		part, gated := map[string]service{"/v1/chat/completions": theModel, "/search": theSearch}[r.URL.Path]
		if !gated || !t.intercept(part, w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	t.front = front.URL
}

func (t *trial) intercept(part service, w http.ResponseWriter, r *http.Request) bool {
	t.mu.Lock()
	t.requests[part]++
	number, interfere := t.requests[part], t.interfere[part]
	t.mu.Unlock()
	return interfere != nil && !t.cured.Load() && interfere(number, w, r)
}

func (t *trial) script(request lab.Request) lab.Reply {
	if t.misbehave != nil && !t.cured.Load() {
		if reply := t.misbehave(request); reply != nil {
			t.struck.Store(true)
			return *reply
		}
	}
	return soundModel(request)
}

// soundModel rewords, so that the judge runs too.
func soundModel(request lab.Request) lab.Reply {
	if strings.HasPrefix(request.Prompt(), "Plan:") {
		return lab.Reply{Text: "1. " + trialTopic + "\n2. Container throughput in Antwerp\n"}
	}
	return lab.Writer{Reword: true}.Script(request)
}

// command is opco on the trial's desk. It can reach nothing but the lab.
func (t *trial) command(args ...string) *exec.Cmd {
	config := filepath.Join(t.home, "lab.yaml")
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, err := os.Stat(config); err != nil {
		_ = os.WriteFile(config, []byte(strings.ReplaceAll(t.world.Config(), t.world.URL, t.front)), 0o600) // opco reports it
	}
	cmd := exec.CommandContext(t.ctx, *opcoPath, append([]string{"-c", config, "--json"}, args...)...)
	cmd.Dir, cmd.Stderr = t.desk, t
	cmd.Env = []string{"HOME=" + t.home, "OPCO_API_KEY=" + t.key, "OPCO_TOKEN=" + t.token, "HTTPS_PROXY=http://127.0.0.1:1"}
	if !t.cured.Load() {
		cmd.Env = append(cmd.Env, t.env...)
	}
	return cmd
}

func (t *trial) start(cmd *exec.Cmd) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := cmd.Start()
	if t.running = cmd.Process; err == nil && t.onStart != nil && !t.cured.Load() {
		go t.onStart(cmd.Process)
	}
	return err
}

// wait returns a process's exit code, and requires that it is one of opco's.
func (t *trial) wait(cmd *exec.Cmd) int {
	_ = cmd.Wait() // the state says more
	code := cmd.ProcessState.ExitCode()
	if t.ctx.Err() != nil {
		t.Errorf("hang: %v was still running after %s", cmd.Args, hangLimit)
	} else if code > 4 || code < 0 && !t.killed.Load() {
		t.Errorf("%v ended with %s", cmd.Args, cmd.ProcessState)
	}
	return code
}

// Write collects all that opco says, on any stream.
func (t *trial) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.Write(data)
}

func (t *trial) said() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.String()
}
