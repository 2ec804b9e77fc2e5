package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/desk"
	"opco/pkg/fault"
)

const (
	// maxProgress is how many lines of progress a late follower gets.
	maxProgress = 200
	maxFailures = 64
	// answerWithin frees the slot of a run that everybody has left. It can be resumed.
	answerWithin = time.Hour
)

// question is one that waits for its answer. Its id is the step of its event.
type question struct {
	ID string `json:"id"`
	agent.Question
}

// liveRun is a brief that this process is working on: what the record lacks
// (progress, and the way to answer or cancel), and a bell that rings at each event.
type liveRun struct {
	cancel  context.CancelFunc
	ended   chan struct{}
	answers chan agent.Response

	mu   sync.Mutex
	bell chan struct{}
	// progress holds the last of all the progress events, which are counted in shown.
	progress []agent.Event
	shown    int
	open     *question
}

// failure is why a run of this process stopped.
type failure struct {
	run  string
	when time.Time
	fault.Description
}

// failureSince returns a run's last failure, unless the run has gone on since.
func (s *Server) failureSince(run string, updated time.Time) *fault.Description {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, failed := range slices.Backward(s.failures) {
		if failed.run == run && !failed.when.Before(updated) && s.live[run] == nil {
			return &failed.Description
		}
	}
	return nil
}

// launch runs work in the background. It returns once the run is recorded, or with the reason that it was refused.
func (s *Server) launch(request context.Context, work func(context.Context, desk.Door) (*desk.BriefResult, error)) (string, error) {
	if err := s.runs.take(); err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancel(s.briefs)
	live := &liveRun{cancel: cancel, ended: make(chan struct{}), answers: make(chan agent.Response, 1), bell: make(chan struct{})}
	var run string
	started, refused := make(chan string, 1), make(chan error, 1)
	door := desk.Door{Asker: live, Show: live.show, Started: func(id string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		run, s.live[id] = id, live
		started <- id
	}}
	finish := func(err error) {
		s.mu.Lock()
		if s.live[run] == live {
			delete(s.live, run)
		}
		if run != "" && err != nil {
			s.failures = append(s.failures[max(0, len(s.failures)-maxFailures+1):], failure{run, time.Now(), describe(err)})
		}
		s.mu.Unlock()
		cancel()
		s.runs.free()
		close(live.ended)
	}
	s.mu.Lock()
	if s.briefs.Err() != nil {
		s.mu.Unlock()
		finish(nil)
		return "", fault.New(fault.Interrupted, "the server is stopping")
	}
	s.working.Go(func() {
		err := survive(func() error { _, err := work(ctx, door); return err })
		finish(err)
		if run == "" {
			refused <- err
		} else if statuses[fault.KindOf(err)] == 0 && err != nil {
			s.options.Log("opco: run %s: %s\n", run, config.Redact(fault.Explain(err)))
		}
	})
	s.mu.Unlock()

	select {
	case id := <-started:
		return id, nil
	case err := <-refused:
		return "", err
	case <-request.Done():
		cancel() // nobody would learn its id
		return "", request.Err()
	}
}

// survive keeps a fault in one piece of work from ending all the others.
func survive(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fault.New(fault.Failed, "opco crashed: %v", value).Next("please report this")
		}
	}()
	return work()
}

func (s *Server) liveRun(run string) *liveRun {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.live[run]
}

// show never waits for a follower.
func (l *liveRun) show(event agent.Event) {
	if event.Kind == agent.DeltaEvent {
		if event.Delta.Notice == "" {
			return // a draft is not checked yet
		}
		event.Kind, event.Trace, event.Delta = agent.ProgressEvent, &agent.Trace{Kind: agent.Notice, Subject: event.Delta.Notice}, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch event.Kind {
	case agent.ProgressEvent:
		l.progress, l.shown = append(l.progress[max(0, len(l.progress)-maxProgress+1):], event), l.shown+1
	case agent.QuestionEvent:
		l.open = &question{ID: event.Step, Question: *event.Question}
	}
	close(l.bell)
	l.bell = make(chan struct{})
}

// since returns the progress after the first seen lines, the new count, and the bell for the next event.
func (l *liveRun) since(seen int) ([]agent.Event, int, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.progress[max(0, len(l.progress)-(l.shown-seen)):]), l.shown, l.bell
}

func (l *liveRun) openQuestion() *question {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.open
}

// Ask waits for the answer to the question that show has opened. A run asks one at a time.
func (l *liveRun) Ask(ctx context.Context, _ agent.Question) (agent.Response, error) {
	var err error
	select {
	case response := <-l.answers:
		return response, nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(answerWithin):
		err = fault.New(fault.Declined, "nobody answered within an hour")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open = nil; len(l.answers) > 0 {
		<-l.answers // it must not answer the next question
	}
	return agent.Response{}, err
}

// awaitQuestion gives a question a moment to open. It is recorded just before
// it is shown, and a quick client may have read the record in between.
func (l *liveRun) awaitQuestion() {
	moment := time.After(250 * time.Millisecond)
	for {
		l.mu.Lock()
		open, bell := l.open, l.bell
		l.mu.Unlock()
		if open != nil {
			return
		}
		select {
		case <-bell:
		case <-moment:
			return
		}
	}
}

// answer names its question, so that a yes that is sent twice cannot approve the next one.
func (l *liveRun) answer(id string, response agent.Response) error {
	l.awaitQuestion()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil || l.open.ID != id {
		return fault.New(conflict, "the run is not waiting for an answer to %.100q", id).Next("it may have been answered already")
	}
	response.ForRun = response.ForRun && l.open.OfferRun
	l.open = nil
	l.answers <- response
	return nil
}
