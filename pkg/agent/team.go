package agent

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/text"
)

// Limits on sub-agents.
const (
	// MaxDepth is how far a task may be handed down.
	MaxDepth = 2
	// maxSubagents counts every sub-agent of a run, at any depth.
	maxSubagents = 16
)

// Team is the sub-agents of one agent. Each has a fresh context, and shares the
// run's evidence, budget and Asker. It is safe for concurrent use.
type Team struct {
	ctx context.Context

	mu      sync.Mutex
	members []*subagent
}

// subagent is guarded by its team's lock.
type subagent struct {
	Report
	// hire returns the agent, with a team of its own that works under ctx.
	hire    Hire
	run     *Run
	history []Message
	inbox   []string
	talks   int
	cancel  context.CancelFunc
	done    chan struct{}
}

// Hire builds a sub-agent. team is for the tasks that it hands down in turn.
type Hire func(team *Team) (*Agent, error)

// Report is how far a sub-agent has come.
type Report struct {
	ID, Agent, Task string
	Running         bool
	// Answer is its prose, which is no evidence, and Passages are those that it cites.
	Answer   string
	Passages []evidence.Passage
	// Limit names the limit that cut its work short, if one did.
	Limit fault.Kind
	Err   error
}

// NewTeam returns a team whose members work until ctx ends.
func NewTeam(ctx context.Context) *Team { return &Team{ctx: ctx} }

// Spawn starts a sub-agent on a task, as a step of call, and returns its id.
func (t *Team) Spawn(call *Call, agentID, task string, hire Hire) (string, error) {
	number := call.Run.spawned.Add(1)
	if number > maxSubagents {
		return "", fault.New(fault.Declined, "a run may have at most %d sub-agents", maxSubagents).Next("do the rest yourself")
	}
	member := &subagent{
		Report: Report{ID: "sub" + strconv.Itoa(int(number)), Agent: agentID, Task: task},
		hire:   hire, run: call.Run.Child("sub"), inbox: []string{task},
	}
	call.Trace(Trace{Kind: Delegated, Subject: task, Detail: member.Name()})
	t.mu.Lock()
	defer t.mu.Unlock()
	t.members = append(t.members, member)
	t.start(member)
	return member.ID, nil
}

// Name is a sub-agent's id, and who it is.
func (r Report) Name() string { return fmt.Sprintf("%s (%s)", r.ID, r.Agent) }

// start sets a member to work on its inbox. The caller holds the lock.
func (t *Team) start(member *subagent) {
	ctx, cancel := context.WithCancel(t.ctx)
	done := make(chan struct{})
	member.Running, member.cancel, member.done = true, cancel, done
	member.run.working.Go(func() {
		defer close(done)
		defer cancel()
		for again := true; again; {
			outcome, err := t.talk(ctx, member)
			t.mu.Lock()
			member.history = append(member.history, outcome.Messages...)
			member.Answer, member.Limit, member.Err = outcome.Text, outcome.Limit, err
			member.Passages = CitedIn(outcome.Text, member.run.Seen.Evidence.All())
			again = err == nil && len(member.inbox) > 0
			member.Running = again
			t.mu.Unlock()
		}
	})
}

// talk runs one conversation of a member, and records how it ended.
func (t *Team) talk(ctx context.Context, member *subagent) (outcome Outcome, err error) {
	inbox := func() string {
		t.mu.Lock()
		defer t.mu.Unlock()
		words := strings.Join(member.inbox, "\n\n")
		member.inbox = nil
		return words
	}
	member.talks++
	run := member.run.Child(strconv.Itoa(member.talks))
	run.agent = member.Agent
	own := NewTeam(ctx)
	hired, err := member.hire(own)
	if err == nil {
		words := inbox()
		outcome, err = hired.Talk(ctx, run, Task{History: member.history, Prompt: Message{Text: words}, Purpose: Answer, Question: words, inbox: inbox})
	}
	own.Close()
	if err != nil && ctx.Err() == nil {
		run.Note(Trace{Kind: Notice, Subject: fmt.Sprintf("Sub-agent %s failed: %s", member.Name(), text.Line(fault.Explain(err), 300))})
	}
	if recordErr := run.recordStop(ctx, err); err == nil {
		err = recordErr
	}
	return outcome, err
}

// Tell gives a member further words: before its next round if it is at work,
// and otherwise as a new task in the same context.
func (t *Team) Tell(id, words string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	members, err := t.find([]string{id})
	if err != nil {
		return err
	}
	member := members[0]
	if member.inbox = append(member.inbox, words); !member.Running {
		t.start(member)
	}
	return nil
}

// Cancel stops a member, and returns once it has stopped.
func (t *Team) Cancel(ctx context.Context, id string) error {
	t.mu.Lock()
	members, err := t.find([]string{id})
	for _, member := range members {
		member.cancel()
	}
	t.mu.Unlock()
	if err == nil {
		_, err = t.Wait(ctx, []string{id})
	}
	return err
}

// Wait returns the reports of the named members, or of all, once they have finished.
func (t *Team) Wait(ctx context.Context, ids []string) ([]Report, error) {
	t.mu.Lock()
	members, err := t.find(ids)
	var finishing []chan struct{}
	for _, member := range members {
		finishing = append(finishing, member.done)
	}
	t.mu.Unlock()
	for _, done := range finishing {
		select {
		case <-done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	reports := slices.DeleteFunc(t.Reports(), func(report Report) bool { return len(ids) > 0 && !slices.Contains(ids, report.ID) })
	return reports, err
}

// Reports returns the state of every member, in the order of spawning.
func (t *Team) Reports() []Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	reports := make([]Report, len(t.members))
	for i, member := range t.members {
		reports[i] = member.Report
	}
	return reports
}

// Close stops the members that nobody waited for, and says so.
func (t *Team) Close() {
	t.mu.Lock()
	running := slices.DeleteFunc(slices.Clone(t.members), func(member *subagent) bool { return !member.Running })
	for _, member := range running {
		member.cancel()
	}
	t.mu.Unlock()
	for _, member := range running {
		<-member.done
		if t.ctx.Err() == nil && member.Err != nil {
			member.run.Note(Trace{Kind: Notice, Subject: "Sub-agent " + member.Name() + " was stopped, as the answer was written without waiting for it."})
		}
	}
}

// find returns the named members, or all of them. The caller holds the lock.
func (t *Team) find(ids []string) ([]*subagent, error) {
	if len(ids) == 0 {
		return slices.Clone(t.members), nil
	}
	var found []*subagent
	for _, id := range ids {
		at := slices.IndexFunc(t.members, func(member *subagent) bool { return member.ID == id })
		if at < 0 {
			return nil, fault.New(fault.BadArguments, "there is no sub-agent %.40q", id).Next("sub-agents end with the turn that spawned them")
		}
		found = append(found, t.members[at])
	}
	return found, nil
}
