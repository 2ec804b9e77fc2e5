package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"opco/pkg/agent"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/lab"
	"opco/pkg/store"
)

func recorded(events []sentEvent) []sentEvent {
	return slices.DeleteFunc(events, func(event sentEvent) bool { return event.id == "" })
}

func TestBriefIsFollowedApprovedAndFetched(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	brief := r.start(`, "approve": true`)
	open, _ := r.question(brief, "0")
	early := r.follow(brief, "question")
	if !slices.ContainsFunc(early, func(event sentEvent) bool {
		return event.name == "progress" && strings.Contains(event.data, "searched")
	}) {
		t.Errorf("a late follower got no progress: %v", early)
	}
	r.want(409, "GET "+brief+"/markdown", "")
	r.want(409, "POST "+brief+"/resume", "")
	r.want(400, "POST "+brief+"/answer", `{"question": "`+open.ID+`"}`)
	r.want(409, "POST "+brief+"/answer", `{"question": "another", "yes": true}`)
	r.want(200, "POST "+brief+"/answer", `{"question": "`+open.ID+`", "yes": true}`)

	early = recorded(early)
	joined := append(early, recorded(r.follow(brief, "end", "Last-Event-ID", early[len(early)-1].id))...)
	if whole := recorded(r.follow(brief, "end")); !slices.Equal(joined, whole) || whole[len(whole)-1].id != strconv.Itoa(len(whole)) {
		t.Errorf("resumed: %v\nwhole: %v", joined, whole)
	}
	done := decode[state](t, r.want(200, "GET "+brief, ""))
	if done.Status != "done" || len(done.Claims) == 0 || len(done.Sources) == 0 {
		t.Fatalf("%+v", done)
	}
	r.want(409, "POST "+brief+"/answer", `{"question": "`+open.ID+`", "yes": true}`)
	r.want(409, "POST "+brief+"/cancel", "")

	must(t, os.Rename(r.desk.Config.Resolve(done.Path), r.desk.Config.Resolve("briefs/renamed.md")))
	for _, format := range []string{"/markdown", "/html"} {
		if !strings.Contains(r.want(200, "GET "+brief+format, ""), "14.2 million") {
			t.Errorf("%s lacks the finding", format)
		}
	}
	if r.stop(); len(r.server.live)+len(r.server.runs.taken)+len(r.server.streams.taken) > 0 {
		t.Error("a finished run left something behind")
	}
}

func TestStoppedBriefsResumeWithoutPayingTwice(t *testing.T) {
	for status, stop := range map[string]func(r *rig, brief, question string){
		"declined": func(r *rig, brief, id string) {
			r.want(200, "POST "+brief+"/answer", `{"question": "`+id+`", "yes": false}`)
		},
		"interrupted": func(r *rig, brief, _ string) { r.want(200, "POST "+brief+"/cancel", "") },
		"":            func(r *rig, _, _ string) { r.stop() },
	} {
		r := newRig(t, lab.Options{}, "")
		brief := r.start(`, "approve": true`)
		open, asked := r.question(brief, "0")
		stop(r, brief, open.ID)
		calls, other := len(r.lab.Requests()), serve(t, r.desk, 1)
		if ended := other.finish(brief); ended.Path != "" || ended.Status != status && (status != "" || ended.Status != "interrupted") {
			t.Errorf("want %q: %+v", status, ended)
		}
		r.stop()
		other.want(202, "POST "+brief+"/resume", "")
		open, _ = other.question(brief, asked)
		other.want(200, "POST "+brief+"/answer", `{"question": "`+open.ID+`", "yes": true}`)
		if done := other.finish(brief); done.Status != "done" || len(r.lab.Requests()) != calls {
			t.Errorf("after %q: %+v, with %d more calls", status, done, len(r.lab.Requests())-calls)
		}
	}
}

func TestRunOfADeadProcessIsInterrupted(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	db, err := r.desk.Store()
	must(t, err)
	must(t, db.StartRun(t.Context(), store.Run{ID: "orphan", Kind: desk.KindBrief, Request: json.RawMessage(`{}`)}))
	release, err := db.Lease(t.Context(), "run/orphan")
	must(t, err)
	if held := decode[state](t, r.want(200, "GET /api/v1/briefs/orphan", "")); held.Status != "running" {
		t.Errorf("%+v", held)
	}
	r.want(409, "POST /api/v1/briefs/orphan/cancel", "")
	if release(); r.finish("/api/v1/briefs/orphan").Status != "interrupted" {
		t.Error("a run that nobody holds is still running")
	}
}

func TestFailureThatCannotBeRecordedIsStillTold(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	db, err := r.desk.Store()
	must(t, err)
	run, err := r.server.launch(t.Context(), func(ctx context.Context, door desk.Door) (*desk.BriefResult, error) {
		err := db.StartRun(ctx, store.Run{ID: "stuck", Kind: desk.KindBrief})
		door.Started("stuck")
		return nil, cmp.Or[error](err, fault.New(fault.Storage, "the disk is full").Next("free some space"))
	})
	must(t, err)
	events := r.follow("/api/v1/briefs/"+run, "end")
	if end := events[len(events)-1].data; !strings.Contains(end, `"status":"storage"`) || !strings.Contains(end, "free some space") {
		t.Error(end)
	}
}

func TestRunsInFlightAreLimited(t *testing.T) {
	d, _ := newDesk(t, lab.Options{}, "")
	r := serve(t, d, 1)
	brief := r.start(`, "approve": true`)
	r.want(429, "POST /api/v1/briefs", `{"topic": "more"}`)
	r.want(429, "POST /api/v1/verify", `{"markdown": "More."}`)
	if response := r.open(chatRoute, `{"text": "more"}`); response.StatusCode != http.StatusTooManyRequests || response.Header.Get("Retry-After") == "" {
		t.Errorf("%+v", response)
	}
	r.want(200, "POST "+brief+"/cancel", "")
	r.want(200, chatRoute, `{"text": "more"}`)
}

func TestStopLetsATurnFinish(t *testing.T) {
	asked, answer := make(chan struct{}), make(chan struct{})
	r := newRig(t, lab.Options{Script: func(lab.Request) lab.Reply {
		close(asked)
		<-answer
		return lab.Reply{Text: "Hello!"}
	}}, "")
	go func() {
		<-asked
		go r.stop()
		<-r.server.briefs.Done()
		close(answer)
	}()
	if body := r.want(200, chatRoute, `{"text": "Hi"}`); !strings.Contains(body, "Hello!") {
		t.Error(body)
	}
}

// stuckWriter is a client that has stopped reading.
type stuckWriter struct {
	stuck, release chan struct{}
}

func (stuckWriter) Header() http.Header { return http.Header{} }
func (stuckWriter) WriteHeader(int)     {}
func (w stuckWriter) Write([]byte) (int, error) {
	close(w.stuck)
	<-w.release
	return 0, os.ErrDeadlineExceeded
}

func TestSlowFollowerStallsNothing(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	brief := r.start(`, "approve": true`)
	open, _ := r.question(brief, "0")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, brief, nil)
	must(t, err)
	request.SetPathValue("run", path.Base(brief))
	slow, left := stuckWriter{make(chan struct{}), make(chan struct{})}, make(chan error)
	go func() { left <- r.server.followBrief(slow, request) }()
	<-slow.stuck

	live := r.server.liveRun(path.Base(brief))
	for i := range 10 * maxProgress {
		live.show(agent.Event{Kind: agent.ProgressEvent, Trace: &agent.Trace{Subject: strconv.Itoa(i)}})
	}
	if kept, _, _ := live.since(0); len(kept) != maxProgress || kept[maxProgress-1].Trace.Subject != strconv.Itoa(10*maxProgress-1) {
		t.Errorf("%d lines of progress are kept", len(kept))
	}
	r.want(200, "POST "+brief+"/answer", `{"question": "`+open.ID+`", "yes": true}`)
	if done := r.finish(brief); done.Status != "done" {
		t.Errorf("%+v", done)
	}
	close(slow.release)
	must(t, <-left)
}

func TestBriefsArePagedAndSearched(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	for i := range 5 {
		put(t, r.desk.Config.Resolve(fmt.Sprintf("briefs/%d.md", i)), fmt.Sprintf("---\ntopic: Topic %d\nrun: r%d\n---\n# Research brief: Topic\n\nShips came. Word%d sailed.\n", i, i, i))
		put(t, r.desk.Config.Resolve(fmt.Sprintf("briefs/%d-notes.md", i)), "Ships, but no brief.")
	}
	seen := map[string]bool{}
	for offset, pages := 0, 0; pages < 3; pages++ {
		list := decode[desk.BriefList](t, r.want(200, fmt.Sprintf("GET /api/v1/briefs?q=ship&limit=2&offset=%d", offset), ""))
		for _, entry := range list.Briefs {
			seen[entry.Run] = true
		}
		if offset = list.Next; (offset == 0) != (pages == 2) {
			t.Fatalf("page %d: %+v", pages, list)
		}
	}
	found := decode[desk.BriefList](t, r.want(200, "GET /api/v1/briefs?q=WORD3", "")).Briefs
	if len(seen) != 5 || len(found) != 1 || found[0].Excerpt != "Word3 sailed." {
		t.Errorf("%v, %+v", seen, found)
	}
}
