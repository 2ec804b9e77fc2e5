package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/model"
	"opco/pkg/store"
)

// ThreadRequest describes a new thread. Every field may be empty.
type ThreadRequest struct {
	Agent string
	Scope Scope
	// Brief is the path of one of the desk's briefs, to be questioned with its evidence.
	Brief string
	// Model is checked in place of the agent's own.
	Model string
}

// NewThread starts a thread, and returns its id. A bad request is refused before anything is written.
func (d *Desk) NewThread(ctx context.Context, request ThreadRequest) (string, error) {
	m, settings, err := d.checkThread(ctx, request, threadSettings{})
	if err != nil {
		return "", err
	}
	db, err := d.Store()
	if err != nil {
		return "", err
	}
	thread := store.Thread{ID: newID(), Agent: m.ID}
	if thread.Settings, err = json.Marshal(settings); err != nil {
		return "", err
	}
	return thread.ID, db.SaveThread(ctx, thread)
}

// checkThread lays a request over a thread's settings, and returns who would answer.
func (d *Desk) checkThread(ctx context.Context, request ThreadRequest, settings threadSettings) (member, threadSettings, error) {
	m, err := d.memberWith(request.Agent, request.Model)
	if err == nil && request.Brief != "" && settings.Brief == nil {
		settings.Brief, err = d.briefToQuestion(ctx, request.Brief)
	}
	if err != nil {
		return m, settings, err
	}
	settings.Scope = settings.Scope.with(request.Scope)
	if settings.Brief != nil && len(settings.Scope.From) > 0 {
		return m, settings, fault.New(fault.Usage, "a thread on a brief reads that brief's sources, and takes no --from").Next("add --web, or start another thread")
	}
	return m, settings, d.checkScope(settings.Scope, m)
}

// with changes only what newer names: --since alone must not take a thread on private files to the web.
func (s Scope) with(newer Scope) Scope {
	if len(newer.From) > 0 {
		s.From, s.Web, s.Filters.Source = newer.From, false, ""
	}
	if f := newer.Filters; len(f.Sites)+len(f.ExcludeSites) > 0 || f.Source+f.Lang != "" || !f.Since.IsZero() {
		s.Filters = f
	}
	s.Web = s.Web || newer.Web
	return s
}

// Opening is what a person should know before the next turn.
type Opening struct {
	ThreadState
	// Speaker's Model is the one that would answer.
	Speaker config.Agent
	Scope   Scope
	Brief   string
	// Reads says what the thread may read, and who receives its queries.
	Reads string
}

// OpenChat checks a request but for its text, and describes the thread as the
// request would leave it. briefPath is for a new thread. It writes nothing.
func (d *Desk) OpenChat(ctx context.Context, request ChatRequest, briefPath string) (opening Opening, err error) {
	var settings threadSettings
	if request.Thread != "" {
		if opening.ThreadState, err = d.ThreadState(ctx, request.Thread); err != nil {
			return opening, err
		}
		if settings, err = settingsOf(opening.Thread); err != nil {
			return opening, err
		}
	}
	m, settings, err := d.checkThread(ctx, ThreadRequest{cmp.Or(request.Agent, opening.Agent), request.Scope, briefPath, request.Model}, settings)
	if err != nil {
		return opening, err
	}
	opening.Speaker, opening.Scope, opening.Reads = m.Agent, settings.Scope, d.DescribeWeb(settings.Scope)
	if choice, err := model.Resolve(d.modelOptions(m.Model)); err == nil {
		opening.Speaker.Model = agent.ModelInfo{Provider: choice.Provider, Name: choice.Name, Extractive: isExtractive(m.model)}.Label()
	}
	local := settings.Scope.From
	if settings.Brief != nil {
		opening.Brief, local = settings.Brief.Path, []string{"the sources of " + settings.Brief.Path}
	}
	if !settings.usesWeb() {
		opening.Reads = "web off, add --web"
	} else if !d.allows(m, "web_search") {
		opening.Reads = "web search off in the config"
	}
	if len(local) > 0 {
		opening.Reads = strings.Join(local, ", ") + "; " + opening.Reads
	}
	return opening, nil
}

// Threads lists the threads that have had a turn, the latest first.
func (d *Desk) Threads(ctx context.Context, prefix string, limit int) ([]store.Thread, error) {
	if !d.hasStore() {
		return nil, nil
	}
	db, err := d.Store()
	if err != nil {
		return nil, err
	}
	return db.Threads(ctx, prefix, limit)
}

// RecentMessages returns what was last said in any thread, the oldest first, for a line editor to recall.
func (d *Desk) RecentMessages(ctx context.Context) ([]string, error) {
	const recalled = 100
	runs, err := d.Runs(ctx, store.RunFilter{Kind: KindChat, Limit: recalled})
	var messages []string
	for _, run := range slices.Backward(runs) {
		// A run's topic is its message, unless that was long.
		if !strings.HasSuffix(run.Topic, "…") {
			messages = append(messages, run.Topic)
		}
	}
	return messages, err
}

// FindThread returns the id of the thread that a person means: by the start of
// its id or of one of its runs', or the latest for "".
func (d *Desk) FindThread(ctx context.Context, prefix string) (string, error) {
	threads, err := d.Threads(ctx, prefix, 2)
	switch {
	case err != nil:
		return "", err
	case len(threads) > 1 && prefix != "":
		return "", fault.New(fault.Usage, "several threads start with %q", prefix).Next("give more of the id")
	case len(threads) > 0:
		return threads[0].ID, nil
	case prefix == "":
		return "", fault.New(fault.Usage, "this desk has no thread to continue").Next("start one with opco chat")
	case d.hasStore():
		if run, _, err := d.Record(ctx, prefix); err == nil && run.Thread != "" {
			return run.Thread, nil
		}
	}
	return "", fault.New(fault.Usage, "%w", store.NoSuchThread(prefix))
}

// ThreadState is a thread as a person sees it between turns.
type ThreadState struct {
	store.Thread
	Goal budget.Goal
	// LastQuestion and LastReply are of the latest turn; the reply is empty if that failed.
	LastQuestion, LastReply string
}

// ThreadState describes a thread.
func (d *Desk) ThreadState(ctx context.Context, id string) (state ThreadState, err error) {
	db, err := d.Store()
	if err != nil {
		return state, err
	}
	if state.Thread, err = db.Thread(ctx, id); err != nil {
		return state, err
	}
	if state.Goal, err = db.Goal(id, nil).Load(); err != nil {
		return state, err
	}
	events, err := db.Events(ctx, state.LastRun, agent.MessageEvent, agent.StepEvent)
	for _, event := range events {
		if event.ByUser {
			state.LastQuestion = event.Message.Text
		} else if event.Step == shownStep {
			err = json.Unmarshal(event.Data, &state.LastReply)
		}
	}
	return state, err
}

// ThreadUsage is what all the turns of a thread have used.
func (d *Desk) ThreadUsage(ctx context.Context, id string) (budget.Usage, error) {
	db, err := d.Store()
	if err != nil {
		return budget.Usage{}, err
	}
	return db.ThreadUsage(ctx, id)
}

// ThreadSources lists every source from which a thread has been shown a passage.
func (d *Desk) ThreadSources(ctx context.Context, id string) ([]Source, error) {
	var sources []Source
	err := d.withEvidence(ctx, id, func(_ *openThread, passages []evidence.Passage) error {
		listed := map[string]bool{}
		for _, passage := range passages {
			if label, source := passage.SourceLabel(), passage.Source; !listed[label] && source.Origin != evidence.Calculation {
				listed[label] = true
				sources = append(sources, Source{ID: label, URL: d.Shorten(source.URL), Title: source.Title, Date: source.Date})
			}
		}
		return nil
	})
	return sources, err
}

// withEvidence runs use on a thread and all its passages, between two turns.
func (d *Desk) withEvidence(ctx context.Context, id string, use func(*openThread, []evidence.Passage) error) error {
	db, err := d.Store()
	if err != nil {
		return err
	}
	thread, release, err := d.takeThread(ctx, db, id)
	if err != nil {
		return err
	}
	defer release()
	if err := thread.seen.Restore(); err != nil {
		return err
	}
	defer d.threads.keep(thread)
	return use(thread, thread.seen.Evidence.All())
}

// SetPlanning turns a thread's plan mode on or off.
func (d *Desk) SetPlanning(ctx context.Context, id string, on bool) error {
	db, err := d.Store()
	if err != nil {
		return err
	}
	return db.SetPlanning(ctx, id, on)
}

// ChangeGoal applies a person's change to a thread's goal. The door hears of
// it as it hears of a tool's.
func (d *Desk) ChangeGoal(ctx context.Context, id string, rule budget.GoalRule, door Door) (budget.Goal, error) {
	db, err := d.Store()
	if err != nil {
		return budget.Goal{}, err
	}
	return db.Goal(id, door.observe).Change(ctx, rule)
}

// observe shows a change to a goal that happens outside any run.
func (door Door) observe(change budget.GoalEvent) {
	if door.Show != nil {
		door.Show(agent.Event{Version: agent.EventVersion, Kind: agent.GoalEvent, Time: time.Now().UTC(), Goal: &change})
	}
}
