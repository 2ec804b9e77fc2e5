package server

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/store"
	"opco/pkg/text"
)

func (s *Server) mountRoom() {
	for pattern, handle := range map[string]handler{
		"GET /{$}":                s.showShelf,
		"GET /read/{path...}":     s.showBrief,
		"POST /runs":              s.startFromForm,
		"GET /runs/{run}":         s.showRun,
		"GET /runs/{run}/events":  s.followInRoom,
		"POST /runs/{run}/answer": s.answerFromForm,
		"POST /runs/{run}/cancel": s.cancelFromForm,
		"POST /runs/{run}/resume": s.resumeFromForm,
		"/": func(http.ResponseWriter, *http.Request) error {
			return fault.New(fault.NotFound, "there is no such page")
		},
	} {
		s.routes.Handle(pattern, s.room(handle))
	}
	s.routes.HandleFunc("POST /enter", s.enterFromForm)
	s.routes.HandleFunc("GET /assets/{name}", sendAsset)
}

// room puts a handler behind the cookie or the token, and shows its error as a page.
func (s *Server) room(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case query.Has("token") && r.Method == http.MethodGet:
			s.enter(w, r, query.Get("token"), r.URL.EscapedPath())
		case !s.hasPass(r) && !s.hasToken(r):
			next := "/"
			if r.Method == http.MethodGet {
				next = r.URL.RequestURI()
			}
			s.render(w, s.statusOf(w, fault.New(unauthorized, "no token")), "enter", entrance{Next: next})
		default:
			if err := handle(w, r); err != nil {
				s.render(w, s.statusOf(w, err), "error", describe(err))
			}
		}
	}
}

type entrance struct {
	Next  string
	Wrong bool
}

// enter trades the token for a cookie, and moves on so that it leaves the address bar.
func (s *Server) enter(w http.ResponseWriter, r *http.Request, token, next string) {
	// Browsers take "//host" and "/\host" for another site, and skip tabs in an address.
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsAny(next, "\\\t\r\n") {
		next = "/"
	}
	if !sameSecret(strings.TrimSpace(token), s.options.Token) {
		s.render(w, s.statusOf(w, fault.New(unauthorized, "wrong token")), "enter", entrance{Next: next, Wrong: true})
		return
	}
	http.SetCookie(w, s.pass(r))
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func (s *Server) enterFromForm(w http.ResponseWriter, r *http.Request) {
	const maxEntranceBody = 16 << 10
	form, _ := readForm(w, r, maxEntranceBody) // with no form there is no token
	s.enter(w, r, form.Get("token"), form.Get("next"))
}

func readForm(w http.ResponseWriter, r *http.Request, limit int64) (url.Values, error) {
	body, err := readBody(w, r, limit)
	if err != nil {
		return nil, err
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, fault.New(fault.Usage, "the form cannot be read: %w", err)
	}
	return form, nil
}

type shelf struct {
	desk.BriefList
	Query  string
	Older  bool
	Open   []briefState
	Agents []config.Agent
	Web    string
	// Form and Problem are set when a new brief was refused.
	Form    url.Values
	Problem *fault.Description
}

func (s *Server) shelfFor(r *http.Request) (shelf, error) {
	query := r.URL.Query()
	page := shelf{
		Query: strings.TrimSpace(query.Get("q")), Older: cmp.Or(query.Get("offset"), "0") != "0",
		Agents: s.desk.Roster(), Web: s.desk.DescribeWeb(desk.Scope{}),
	}
	var err error
	if page.BriefList, err = s.findBriefs(r); err != nil || page.Query != "" || page.Older {
		return page, err
	}
	page.Open, err = s.unfinished(r)
	return page, err
}

// unfinished lists the briefs in progress, and the last few if they were stopped.
func (s *Server) unfinished(r *http.Request) ([]briefState, error) {
	const recent = 5
	runs, err := s.desk.Runs(r.Context(), store.RunFilter{Kind: desk.KindBrief, Status: store.Running, Limit: briefsPerPage})
	if err != nil {
		return nil, err
	}
	last, err := s.desk.Runs(r.Context(), store.RunFilter{Kind: desk.KindBrief, Limit: recent})
	if err != nil {
		return nil, err
	}
	runs = append(runs, slices.DeleteFunc(last, func(run store.Run) bool { return run.Status == store.Running || run.Status == store.Done })...)
	states := make([]briefState, len(runs))
	for i, run := range runs {
		if states[i], err = s.stateOf(r.Context(), run.ID); err != nil {
			return nil, err
		}
	}
	return states, nil
}

func (s *Server) showShelf(w http.ResponseWriter, r *http.Request) error {
	page, err := s.shelfFor(r)
	if err == nil {
		s.render(w, http.StatusOK, "shelf", page)
	}
	return err
}

func (s *Server) startFromForm(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(w, r, maxBody)
	if err != nil {
		return err
	}
	in := startInput{Approve: form.Has("approve"), briefInput: briefInput{Topic: form.Get("topic"), Depth: form.Get("depth"), Agent: form.Get("agent")}}
	in.Web, in.Since = form.Has("web"), strings.TrimSpace(form.Get("since"))
	for line := range strings.Lines(form.Get("from")) {
		if line = strings.TrimSpace(line); line != "" {
			in.From = append(in.From, line)
		}
	}
	run, refusal := s.start(r.Context(), in)
	if refusal == nil {
		http.Redirect(w, r, "/runs/"+run, http.StatusSeeOther)
		return nil
	}
	page, err := s.shelfFor(r)
	if err == nil {
		page.Form, page.Problem = form, new(describe(refusal))
		s.render(w, s.statusOf(w, refusal), "shelf", page)
	}
	return err
}

// showBrief sends the page of an export, with the room's bar above it.
func (s *Server) showBrief(w http.ResponseWriter, r *http.Request) error {
	file := r.PathValue("path")
	page, err := s.briefPage(r.Context(), file)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Security-Policy", exportPolicy)
	if r.URL.Query().Has("download") {
		name := strings.TrimSuffix(path.Base(file), path.Ext(file))
		w.Header().Set("Content-Disposition", "attachment; filename*=UTF-8''"+strings.ReplaceAll(url.QueryEscape(name), "+", "%20")+".html")
		send(w, http.StatusOK, htmlType, page)
		return nil
	}
	bar, err := s.fill("reading", file)
	if err == nil {
		send(w, http.StatusOK, htmlType, bytes.Replace(page, []byte("<body>\n"), append([]byte("<body>\n"), bar...), 1))
	}
	return err
}

func (s *Server) showRun(w http.ResponseWriter, r *http.Request) error {
	state, err := s.stateOf(r.Context(), r.PathValue("run"))
	switch {
	case err != nil:
		return err
	case state.Status == store.Done:
		file, err := s.publishedPath(r)
		if err != nil {
			return err
		}
		http.Redirect(w, r, readingAddress(file), http.StatusSeeOther)
	default:
		s.render(w, http.StatusOK, "run", state)
	}
	return nil
}

// followInRoom sends lines that are ready to show, so that the page's script only places them.
func (s *Server) followInRoom(w http.ResponseWriter, r *http.Request) error {
	return s.follow(w, r, func(out *stream, id int, event agent.Event) {
		var traces []agent.Trace
		switch event.Kind {
		case agent.ProgressEvent:
			traces = append(traces, *event.Trace)
		case agent.ResultEvent:
			traces = append(slices.Clip(event.Result.Traces), agent.Trace{Kind: agent.Working, Subject: "thinking"})
		case agent.CallEvent:
			traces = append(traces, agent.Trace{Kind: agent.Working, Subject: "researching"})
		case agent.QuestionEvent, agent.AnswerEvent:
			// The record also holds old questions, and those that only another process can take.
			if live := s.liveRun(r.PathValue("run")); live != nil {
				if event.Kind == agent.QuestionEvent && time.Since(event.Time) < time.Second {
					live.awaitQuestion()
				}
				out.send(id, "question", cmp.Or(live.openQuestion(), &question{}).ID)
			}
		}
		for _, trace := range traces {
			trace.Subject = s.desk.Shorten(trace.Subject)
			out.send(id, "line", map[string]string{"kind": string(trace.Kind), "text": text.Line(trace.String(), 400)})
		}
	})
}

func (s *Server) answerFromForm(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(w, r, maxBody)
	if err != nil {
		return err
	}
	run, choice := r.PathValue("run"), form.Get("answer")
	response := agent.Response{Yes: choice == "yes" || choice == "run", ForRun: choice == "run"}
	if response.Yes {
		response.Text = cmp.Or(strings.ReplaceAll(form.Get("text"), "\r\n", "\n"), form.Get("choice"))
	}
	// A form sends its document back whether or not it was edited.
	if live := s.liveRun(run); live != nil {
		if open := live.openQuestion(); open != nil && strings.TrimSpace(response.Text) == strings.TrimSpace(config.Redact(open.Detail)) {
			response.Text = ""
		}
	}
	return backToRun(w, r, s.answer(r.Context(), run, form.Get("question"), response))
}

func (s *Server) cancelFromForm(w http.ResponseWriter, r *http.Request) error {
	return backToRun(w, r, s.cancel(r.Context(), r.PathValue("run")))
}

func (s *Server) resumeFromForm(w http.ResponseWriter, r *http.Request) error {
	return backToRun(w, r, s.resume(r.Context(), r.PathValue("run")))
}

func backToRun(w http.ResponseWriter, r *http.Request, err error) error {
	if err == nil {
		http.Redirect(w, r, "/runs/"+url.PathEscape(r.PathValue("run")), http.StatusSeeOther)
	}
	return err
}
