package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"opco/pkg/fault"
)

const (
	maxAttempts = 5
	// maxStalls is lower, because each stall has already cost a long wait.
	maxStalls = 3
	// maxWait bounds the pauses of one call, taken together.
	maxWait = 2 * time.Minute

	firstOutagePause   = 250 * time.Millisecond
	firstThrottlePause = time.Second
)

// errAdapted asks for another attempt at once, with a changed request.
var errAdapted = errors.New("the request was adapted")

// holds maps a server to the time until which it has asked to be left alone.
// Every run in the process waits, so that they do not each find out for themselves.
var holds = struct {
	sync.Mutex
	until map[string]time.Time
}{until: map[string]time.Time{}}

// hold extends the server's pause to at least wait, and returns what is left of it.
func (e *endpoint) hold(wait time.Duration) time.Duration {
	host := e.base.Load().Host
	holds.Lock()
	defer holds.Unlock()
	if left := time.Until(holds.until[host]); left >= wait || wait == 0 {
		return max(left, 0)
	}
	holds.until[host] = time.Now().Add(wait)
	return wait
}

// retry runs attempt until it succeeds, fails for good or has been tried enough.
// A wait that a person would notice is explained to notify.
func (e *endpoint) retry(ctx context.Context, attempt func() error, notify func(string)) error {
	var failures, stalls int
	var waited time.Duration
	cause := e.server() + " is limiting the rate of requests"
	for wait := e.hold(0); ; {
		if wait >= time.Second {
			notify(fmt.Sprintf("%s; waiting %s", cause, wait.Round(time.Second)))
		}
		if wait > 0 {
			// The jitter keeps waiting runs from returning all at once.
			if err := e.sleep(ctx, wait+rand.N(wait/8+1)); err != nil {
				return err
			}
		}
		err := attempt()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errAdapted):
			wait = e.hold(0)
			continue
		case errors.Is(err, errStalled):
			stalls++
		}
		problem, again := e.explain(err)
		if !again {
			return problem
		}
		if failures++; failures == maxAttempts || stalls == maxStalls {
			return fault.New(problem.Kind, "%v (tried %d times)", problem, failures).Next("%s", problem.Hint)
		}
		pause, shared := pauseAfter(err, failures)
		deadline, limited := ctx.Deadline()
		if pause > maxWait-waited || limited && shared && time.Until(deadline) < pause {
			return problem.Next("try again in %s, or choose another model with --model", pause.Round(time.Second))
		}
		waited, cause = waited+pause, problem.Error()
		if errors.Is(err, errStalled) {
			notify(cause + "; trying again")
		}
		if shared {
			e.hold(pause)
		}
		wait = max(pause, e.hold(0))
	}
}

// pauseAfter says how long to wait, and whether other runs should wait too.
func pauseAfter(err error, failures int) (pause time.Duration, shared bool) {
	r, refused := errors.AsType[*refusal](err)
	switch {
	case refused && r.hasDelay:
		return r.retryAfter, true
	case refused && r.throttled():
		return firstThrottlePause << (failures - 1), true
	case !refused && failures == 1:
		// One dropped connection says nothing about the server's health.
		return 0, false
	}
	return firstOutagePause << (failures - 1), false
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

const timeoutVariable = "OPCO_MODEL_TIMEOUT"

// timeout is how long a server may stay silent.
type timeout struct {
	// first holds until the text begins: the model may be loading, reading or reasoning.
	first time.Duration
	// gap holds from then on.
	gap time.Duration
}

func configuredTimeout() (timeout, error) {
	setting := os.Getenv(timeoutVariable)
	if setting == "" {
		return timeout{}, nil
	}
	span, err := time.ParseDuration(setting)
	if err != nil || span <= 0 {
		return timeout{}, fault.New(fault.Usage, "%s=%q is not a length of time", timeoutVariable, setting).Next("write it like 90s or 15m")
	}
	return timeout{first: span, gap: span}, nil
}

// timeoutFor allows for a local model that reads its prompt on a CPU.
func (t *target) timeoutFor(local bool) timeout {
	switch {
	case t.patience != timeout{}:
		return t.patience
	case local:
		return timeout{first: 10 * time.Minute, gap: 2 * time.Minute}
	}
	return timeout{first: 2 * time.Minute, gap: 30 * time.Second}
}

// watch cancels the context with errStalled when the timer runs out.
func watch(ctx context.Context, first time.Duration) (watched context.Context, timer *time.Timer, stop func()) {
	watched, cancel := context.WithCancelCause(ctx)
	timer = time.AfterFunc(first, func() { cancel(errStalled) })
	return watched, timer, func() {
		timer.Stop()
		cancel(nil)
	}
}

// stalledOr names a stall, which otherwise shows as a cancelled request.
func stalledOr(watched context.Context, err error) error {
	if err != nil && errors.Is(context.Cause(watched), errStalled) {
		return errStalled
	}
	return err
}
