package desk

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/brief"
	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/store"
	"opco/pkg/text"
	"opco/pkg/tools"
)

const (
	// KindChat is the kind of a run that is one turn of a thread.
	KindChat = "chat"
	// TurnStep names the conversation with the person among a turn's steps.
	TurnStep = "turn"

	maxMessageBytes = 200_000
	maxTitleRunes   = 200
)

// ChatRequest is one message.
type ChatRequest struct {
	Text string `json:"text"`
	// Thread is empty to start one. An Agent or a Scope that is given stays the thread's from then on.
	Thread string `json:"thread,omitempty"`
	Agent  string `json:"agent,omitempty"`
	Scope
	// Model, if set, answers in place of the agent's own.
	Model string `json:"-"`
}

// ChatReply is a checked answer.
type ChatReply struct {
	Thread string `json:"thread"`
	Run    string `json:"run"`
	Agent  string `json:"agent"`
	Model  string `json:"model"`
	// Text is safe Markdown, with failed sentences marked and its sources at the end.
	Text    string   `json:"text"`
	Notices []string `json:"notices,omitempty"`
	// Standing counts the first Notices, which are about the model and the same in every turn.
	Standing int           `json:"-"`
	Sources  []Source      `json:"sources"`
	Claims   []brief.Claim `json:"claims"`
	Usage    budget.Usage  `json:"usage"`
}

// turn is one message on its way to a reply.
type turn struct {
	*Desk
	db     *store.Store
	thread *openThread
	member member
	text   string
	goal   *store.GoalMeter
	run    *agent.Run
	reply  ChatReply
	// watched is set when a door shows the refusals as they happen.
	watched bool
}

// Chat answers a message. The turns of one thread run one at a time, in the
// order of asking, whichever process asks. A turn that began and failed
// returns its thread, run and usage beside the error.
func (d *Desk) Chat(ctx context.Context, request ChatRequest, door Door) (*ChatReply, error) {
	t := &turn{Desk: d, text: strings.TrimSpace(text.Clean(request.Text)), watched: door.Show != nil}
	err := checkMessage(t.text)
	if err == nil && request.Thread == "" {
		request.Thread, err = d.NewThread(ctx, ThreadRequest{Agent: request.Agent, Scope: request.Scope, Model: request.Model})
	}
	if err != nil {
		return nil, err
	}
	if t.db, err = d.Store(); err != nil {
		return nil, err
	}
	var release func()
	if t.thread, release, err = d.takeThread(ctx, t.db, request.Thread); err != nil {
		return nil, err
	}
	defer release()
	if t.member, err = d.settle(ctx, t.db, t.thread, request); err != nil {
		return nil, err
	}
	j := job{door: door, seen: t.thread.seen, record: store.Run{
		ID: newID(), Kind: KindChat, Thread: request.Thread, Agent: t.member.ID, Topic: text.Line(t.text, maxTitleRunes), Model: t.member.Model,
	}}
	goalPrompt, err := t.takeUpGoal(ctx, &j)
	if err != nil {
		return nil, err
	}
	t.reply = ChatReply{Thread: request.Thread, Run: j.record.ID, Agent: t.member.ID, Sources: []Source{}, Claims: []brief.Claim{}}
	err = d.perform(ctx, j, func(ctx context.Context, run *agent.Run) (string, error) {
		t.run = run
		err := t.answer(ctx, goalPrompt)
		return "", cmp.Or(err, t.putDownGoal(ctx))
	})
	if t.run == nil {
		return nil, err
	}
	t.reply.Usage = agent.UsageOf(t.run.Events())
	// A failed turn may have labelled what it could not record, so it is read again.
	if err == nil {
		t.thread.append(t.run)
		d.threads.keep(t.thread)
	}
	return &t.reply, err
}

func checkMessage(words string) error {
	switch {
	case words == "":
		return fault.New(fault.Usage, "the message is empty").Next("give some text")
	case len(words) > maxMessageBytes:
		return fault.New(fault.Usage, "the message is longer than %d bytes", maxMessageBytes).Next("put it in a file, and name that with --from")
	}
	return nil
}

// takeUpGoal loads the thread's goal, resumes it if it was paused, arms the stop
// for its budget, and returns what the model is told of it.
func (t *turn) takeUpGoal(ctx context.Context, j *job) (string, error) {
	door := j.door
	t.goal = t.db.Goal(t.thread.ID, func(event budget.GoalEvent) {
		if t.run == nil {
			door.observe(event)
		} else {
			t.run.Observe(event)
		}
	})
	j.goal = t.goal
	goal, err := t.goal.Load()
	if err == nil && goal.Open() && goal.Status != budget.Active {
		goal, err = t.goal.Change(ctx, (*budget.Goal).Resume)
	}
	if err != nil || !goal.Open() {
		return "", err
	}
	if goal.Budget.Time > 0 {
		j.timeout = goal.Budget.Time - goal.Used.Time
	}
	// The meter is left out: it would change the cached prefix in every turn.
	return fmt.Sprintf("\n\nThis thread's goal, to be marked complete once it is reached: %q", goal.Objective), nil
}

// putDownGoal charges the rest of the turn's time, and pauses the goal of a turn that was stopped.
func (t *turn) putDownGoal(ctx context.Context) error {
	stopped := ctx.Err() != nil
	ctx = context.WithoutCancel(ctx)
	err := t.goal.Flush(ctx)
	if stopped && err == nil {
		_, err = t.goal.Change(ctx, (*budget.Goal).Pause)
	}
	return err
}

const (
	chatInstructions = "\n\nYou are in a chat. Answer in the user's language, in a few sentences unless more is wanted. " +
		"Look facts up before you state them, with all your queries in one call, unless the passages above already hold them. " +
		"A greeting, a question, or a word on what you did needs no label."
	planInstructions = "\n\nPlan mode is on: only tools that read will run. Look around if you need to, then give your plan to plan_exit."
	todoInstructions = "\n\nThis thread has a todo list, which the todo tool shows."
)

func (t *turn) answer(ctx context.Context, goalPrompt string) error {
	team := agent.NewTeam(ctx)
	speaker, err := t.speaker(ctx, team, goalPrompt)
	if err != nil {
		return err
	}
	outcome, err := t.talk(ctx, speaker)
	team.Close()
	if err != nil {
		return err
	}
	if strings.TrimSpace(outcome.Text) == "" {
		return fault.New(fault.Failed, "the model gave an empty answer").Next("ask again, or choose another model")
	}
	if err := t.check(ctx, outcome); err != nil {
		return err
	}
	info := t.member.model.Info(ctx)
	t.reply.Model, t.reply.Notices = info.Label(), append(t.noticesFor(info, outcome), t.reply.Notices...)
	_, err = agent.Once(ctx, t.run, shownStep, func() (string, error) { return t.reply.Text, nil })
	return err
}

// speaker builds the agent that talks to the person.
func (t *turn) speaker(ctx context.Context, team *agent.Team, goalPrompt string) (*agent.Agent, error) {
	from, err := t.openSources(ctx)
	if err != nil {
		return nil, err
	}
	planning := new(atomic.Bool)
	p := post{run: t.run, member: t.member, policy: agent.Policy{Attended: true, Planning: planning}, instructions: chatInstructions + goalPrompt}
	if len(t.thread.Todos) > 0 {
		p.instructions += todoInstructions
	}
	if planning.Store(t.thread.Planning); t.thread.Planning {
		p.instructions += planInstructions
	}
	p.own = append(tools.Goals(t.goal), tools.Todo(t.db, t.thread.ID), tools.PlanExit(t.db, t.thread.ID, planning))
	if p.box, err = t.toolbox(ctx, t.run, t.member, from, p.policy); err != nil {
		return nil, err
	}
	return t.assemble(ctx, p, team)
}

// talk runs the loop. A model that cannot call tools is handed what the user's
// own files say, but nothing is sent to a search service on its behalf.
func (t *turn) talk(ctx context.Context, speaker *agent.Agent) (agent.Outcome, error) {
	task := agent.Task{
		Background: t.thread.background, History: t.thread.history,
		Prompt: agent.Message{Text: t.text}, ByUser: true, Purpose: agent.Answer, Question: t.text,
	}
	if !speaker.Model.Info(ctx).NoTools {
		outcome, err := speaker.Talk(ctx, t.run.Child(TurnStep), task)
		if fault.KindOf(err) != fault.NoTools {
			return outcome, err
		}
	}
	if speaker.Tools.Has("retrieve") && text.HasSubject(t.text) {
		local := *speaker
		local.Tools = speaker.Tools.Only("retrieve")
		var err error
		if task.Prompt.Passages, err = brief.LookUp(ctx, t.run.Child("lookup"), &local, []string{text.Line(t.text, 500)}); err != nil {
			return agent.Outcome{}, err
		}
	}
	// Such a model's template may not know a tool's message either.
	task.History = agent.Digest(task.History)
	return speaker.WithoutTools().Talk(ctx, t.run.Child(TurnStep), task)
}

func (t *turn) noticesFor(info agent.ModelInfo, outcome agent.Outcome) []string {
	var notices []string
	add := func(applies bool, notice string) {
		if applies {
			notices = append(notices, config.Redact(notice))
		}
	}
	add(info.Extractive, brief.ExtractiveNotice)
	add(info.NoTools, info.Label()+" cannot call tools, so it searches only your files. For the web, use opco brief.")
	add(info.ContextHint != "", info.ContextHint)
	t.reply.Standing = len(notices)
	add(outcome.Limit != "", "The turn stopped at "+brief.LimitName(outcome.Limit)+", so the answer may be incomplete.")
	add(outcome.Truncated, "The model reached its output limit, so the end of its answer is missing.")
	for _, note := range t.run.Notes() {
		add(note.Kind == agent.Notice, note.Subject)
	}
	for _, trace := range agent.TracesOf(t.run.Events()) {
		add(trace.Kind == agent.Refused && !t.watched, trace.String())
	}
	return notices
}
