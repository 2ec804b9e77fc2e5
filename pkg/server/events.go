package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/store"
)

const (
	// pollEvery is for a run of another process, whose bell cannot be heard.
	pollEvery = 500 * time.Millisecond
	// keepAliveEvery keeps a proxy from closing a quiet stream.
	keepAliveEvery = 15 * time.Second
)

// stream writes server-sent events. After a failed write it writes no more.
type stream struct {
	w   http.ResponseWriter
	err error
}

func (s *stream) printf(format string, args ...any) {
	if s.err == nil {
		_ = http.NewResponseController(s.w).SetWriteDeadline(time.Now().Add(clientPatience))
		_, s.err = fmt.Fprintf(s.w, format, args...)
	}
}

// send writes an event, with no id if that is 0. JSON has no line break, so text cannot forge one.
func (s *stream) send(id int, name string, value any) {
	data, err := json.Marshal(value)
	if s.err = cmp.Or(s.err, err); id > 0 {
		s.printf("id: %d\n", id)
	}
	s.printf("event: %s\ndata: %s\n\n", name, config.Redact(string(data)))
}

func (s *stream) flush() { s.err = cmp.Or(s.err, http.NewResponseController(s.w).Flush()) }

// follower is one client's place in a run. An event's id is its number in the record.
type follower struct {
	stream
	run  string
	sent int
	// write sends one event in the client's form.
	write func(out *stream, id int, event agent.Event)
}

func (s *Server) followBrief(w http.ResponseWriter, r *http.Request) error {
	return s.follow(w, r, func(out *stream, id int, event agent.Event) { out.send(id, string(event.Kind), event) })
}

// follow sends a run's events from the start, or from after Last-Event-ID, and ends with its state.
func (s *Server) follow(w http.ResponseWriter, r *http.Request, write func(*stream, int, agent.Event)) error {
	ctx, run := r.Context(), r.PathValue("run")
	after, err := wholeNumber("the last event's id", cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after")), 0)
	if err != nil {
		return err
	}
	if _, err := s.desk.BriefRun(ctx, run); err != nil {
		return err
	}
	if err := s.streams.take(); err != nil {
		return err
	}
	defer s.streams.free()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	f := &follower{stream: stream{w: w}, run: run, sent: after, write: write}
	if err := s.stream(ctx, f); err != nil && ctx.Err() == nil {
		f.send(0, "error", problem{Error: describe(err)})
	}
	return nil
}

func (s *Server) stream(ctx context.Context, f *follower) error {
	for f.err == nil && ctx.Err() == nil {
		if live := s.liveRun(f.run); live != nil {
			if err := s.streamLive(ctx, f, live); err != nil {
				return err
			}
			continue
		}
		// The state is read first: once it has ended, the record is whole.
		state, err := s.stateOf(ctx, f.run)
		if err != nil {
			return err
		}
		if err := s.catchUp(ctx, f, nil); err != nil {
			return err
		}
		if state.Status != store.Running && state.Status != waiting {
			f.send(0, "end", state)
			return nil
		}
		f.printf(":\n\n")
		f.flush()
		select {
		case <-time.After(pollEvery):
		case <-ctx.Done():
		case <-s.briefs.Done():
			return nil
		}
	}
	return nil
}

// streamLive follows a run of this process until it ends or the client leaves.
func (s *Server) streamLive(ctx context.Context, f *follower, live *liveRun) error {
	// A client that resumes has had the progress from before its last event.
	var had time.Time
	if f.sent > 0 {
		if last, err := s.desk.EventsAfter(ctx, f.run, f.sent-1); err == nil && len(last) > 0 {
			had = last[0].Time
		}
	}
	for seen, ended := 0, false; ; {
		progress, count, bell := live.since(seen)
		seen, progress = count, slices.DeleteFunc(progress, func(event agent.Event) bool { return event.Time.Before(had) })
		if err := s.catchUp(ctx, f, progress); err != nil || ended || f.err != nil {
			return err
		}
		select {
		case <-bell:
		case <-live.ended:
			ended = true
		case <-time.After(keepAliveEvery):
			f.printf(":\n\n")
		case <-ctx.Done():
			return nil
		}
	}
}

// catchUp sends what the record has gained, with progress in its place by time.
func (s *Server) catchUp(ctx context.Context, f *follower, progress []agent.Event) error {
	recorded, err := s.desk.EventsAfter(ctx, f.run, f.sent)
	for len(recorded)+len(progress) > 0 {
		if len(recorded) == 0 || len(progress) > 0 && progress[0].Time.Before(recorded[0].Time) {
			f.write(&f.stream, 0, progress[0])
			progress = progress[1:]
		} else {
			f.sent++
			f.write(&f.stream, f.sent, recorded[0])
			recorded = recorded[1:]
		}
	}
	f.flush()
	return err
}
