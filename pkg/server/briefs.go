package server

import (
	"context"
	"errors"
	"net/http"

	"opco/pkg/agent"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/store"
)

const briefsPerPage = 30

// waiting is the status of a run that has asked a question.
const waiting = "waiting"

// briefState is a run's record, with what only this process knows.
type briefState struct {
	desk.BriefState
	Question *question `json:"question,omitempty"`
}

func (s *Server) stateOf(ctx context.Context, run string) (briefState, error) {
	recorded, err := s.desk.BriefState(ctx, run)
	state := briefState{BriefState: recorded}
	if live := s.liveRun(run); live != nil && state.Status == store.Running {
		if state.Question = live.openQuestion(); state.Question != nil {
			state.Status = waiting
		}
	}
	// While the store is failing, the record cannot even say that a run has stopped.
	if failed := s.failureSince(run, state.Updated); failed != nil && (state.Error != nil || state.Status == store.Running && failed.Kind == fault.Storage) {
		state.Status, state.Error = string(failed.Kind), failed
	}
	if state.Error != nil && state.Error.Hint == "" {
		state.Error.Hint = "to go on without paying twice: POST " + apiRoot + "/briefs/" + run + "/resume"
	}
	return state, err
}

func (s *Server) sendState(w http.ResponseWriter, r *http.Request, status int, run string) error {
	state, err := s.stateOf(r.Context(), run)
	if err != nil {
		return err
	}
	return sendJSON(w, status, state)
}

func (s *Server) findBriefs(r *http.Request) (desk.BriefList, error) {
	query := r.URL.Query()
	offset, offsetErr := wholeNumber("offset", query.Get("offset"), 0)
	limit, limitErr := wholeNumber("limit", query.Get("limit"), briefsPerPage)
	if err := errors.Join(offsetErr, limitErr); err != nil {
		return desk.BriefList{}, err
	}
	return s.desk.Briefs(r.Context(), desk.BriefQuery{Text: query.Get("q"), Offset: offset, Limit: limit, Confined: true})
}

func (s *Server) listBriefs(w http.ResponseWriter, r *http.Request) error {
	list, err := s.findBriefs(r)
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, list)
}

// start begins a brief in the background, and returns its run.
func (s *Server) start(ctx context.Context, in startInput) (string, error) {
	request, err := in.request(ctx, s.desk)
	if err != nil {
		return "", err
	}
	request.Approve = in.Approve
	return s.launch(ctx, func(ctx context.Context, door desk.Door) (*desk.BriefResult, error) {
		return s.desk.Brief(ctx, request, door)
	})
}

func (s *Server) startBrief(w http.ResponseWriter, r *http.Request) error {
	var in startInput
	if err := readJSON(w, r, maxBody, &in); err != nil {
		return err
	}
	run, err := s.start(r.Context(), in)
	if err != nil {
		return err
	}
	w.Header().Set("Location", apiRoot+"/briefs/"+run)
	return s.sendState(w, r, http.StatusAccepted, run)
}

func (s *Server) getBrief(w http.ResponseWriter, r *http.Request) error {
	return s.sendState(w, r, http.StatusOK, r.PathValue("run"))
}

// publishedPath is where the brief of the request's run is.
func (s *Server) publishedPath(r *http.Request) (string, error) {
	state, err := s.stateOf(r.Context(), r.PathValue("run"))
	switch {
	case err != nil:
		return "", err
	case state.Status != store.Done:
		return "", fault.New(conflict, "run %s has written no brief: its status is %s", state.Run, state.Status)
	case state.Path == "":
		return "", fault.New(fault.NotFound, "the brief of run %s has been deleted, or moved out of %s/", state.Run, desk.BriefsDir)
	}
	return state.Path, nil
}

const (
	markdownType = "text/markdown; charset=utf-8"
	htmlType     = "text/html; charset=utf-8"
	// exportPolicy fits the page of an export, which has its style inline and no script.
	exportPolicy = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func (s *Server) getMarkdown(w http.ResponseWriter, r *http.Request) error {
	path, err := s.publishedPath(r)
	if err != nil {
		return err
	}
	markdown, err := s.desk.BriefMarkdown(r.Context(), path)
	if err == nil {
		send(w, http.StatusOK, markdownType, []byte(markdown))
	}
	return err
}

func (s *Server) getHTML(w http.ResponseWriter, r *http.Request) error {
	path, err := s.publishedPath(r)
	if err != nil {
		return err
	}
	page, err := s.briefPage(r.Context(), path)
	if err == nil {
		w.Header().Set("Content-Security-Policy", exportPolicy)
		send(w, http.StatusOK, htmlType, page)
	}
	return err
}

func (s *Server) briefPage(ctx context.Context, path string) ([]byte, error) {
	path, err := s.desk.Confine(ctx, path)
	if err != nil {
		return nil, err
	}
	// BriefHTML takes any report; this refuses one that is no brief.
	if _, err := s.desk.BriefMarkdown(ctx, path); err != nil {
		return nil, err
	}
	return s.desk.BriefHTML(ctx, path)
}

// running returns a run that this process is working on.
func (s *Server) running(ctx context.Context, run string) (*liveRun, error) {
	if live := s.liveRun(run); live != nil {
		return live, nil
	}
	record, err := s.desk.BriefRun(ctx, run)
	switch {
	case err != nil:
		return nil, err
	case record.Status == store.Running:
		return nil, fault.New(conflict, "another process is working on run %s", run).Next("answer or stop it there")
	}
	return nil, fault.New(conflict, "run %s has ended: its status is %s", run, record.Status)
}

func (s *Server) answer(ctx context.Context, run, question string, response agent.Response) error {
	live, err := s.running(ctx, run)
	if err != nil {
		return err
	}
	return live.answer(question, response)
}

func (s *Server) answerBrief(w http.ResponseWriter, r *http.Request) error {
	var in answerInput
	if err := readJSON(w, r, maxBody, &in); err != nil {
		return err
	}
	if in.Question == "" || in.Yes == nil {
		return fault.New(fault.Usage, "an answer needs question and yes").Next(`send {"question": ID, "yes": true}; the id is the step of the question's event`)
	}
	if err := s.answer(r.Context(), r.PathValue("run"), in.Question, agent.Response{Yes: *in.Yes, ForRun: in.ForRun, Text: in.Text}); err != nil {
		return err
	}
	return s.getBrief(w, r)
}

// cancel returns when the run's record is closed.
func (s *Server) cancel(ctx context.Context, run string) error {
	live, err := s.running(ctx, run)
	if err != nil {
		return err
	}
	live.cancel()
	select {
	case <-live.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Server) cancelBrief(w http.ResponseWriter, r *http.Request) error {
	if err := s.cancel(r.Context(), r.PathValue("run")); err != nil {
		return err
	}
	return s.getBrief(w, r)
}

func (s *Server) resume(ctx context.Context, run string) error {
	record, err := s.desk.BriefRun(ctx, run)
	if err != nil {
		return err
	}
	if record.Status == store.Running || record.Status == store.Done {
		return fault.New(conflict, "run %s cannot be resumed: it is %s", run, record.Status)
	}
	_, err = s.launch(ctx, func(ctx context.Context, door desk.Door) (*desk.BriefResult, error) {
		return s.desk.Resume(ctx, run, door)
	})
	return err
}

func (s *Server) resumeBrief(w http.ResponseWriter, r *http.Request) error {
	if err := s.resume(r.Context(), r.PathValue("run")); err != nil {
		return err
	}
	return s.sendState(w, r, http.StatusAccepted, r.PathValue("run"))
}
