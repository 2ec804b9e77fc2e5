package server

import (
	"cmp"
	_ "embed"
	"net/http"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/text"
)

const apiRoot = "/api/v1"

//go:embed openapi.yaml
var openAPI []byte

// handler returns an error only if it has sent nothing.
type handler func(http.ResponseWriter, *http.Request) error

type route struct {
	method, path string
	handle       handler
}

func (s *Server) apiRoutes() []route {
	return []route{
		{"POST", "/company/chat", s.chat},
		{"GET", "/company", s.company},
		{"GET", "/briefs", s.listBriefs},
		{"POST", "/briefs", s.startBrief},
		{"GET", "/briefs/{run}", s.getBrief},
		{"GET", "/briefs/{run}/events", s.followBrief},
		{"GET", "/briefs/{run}/markdown", s.getMarkdown},
		{"GET", "/briefs/{run}/html", s.getHTML},
		{"POST", "/briefs/{run}/answer", s.answerBrief},
		{"POST", "/briefs/{run}/cancel", s.cancelBrief},
		{"POST", "/briefs/{run}/resume", s.resumeBrief},
		{"POST", "/verify", s.verify},
		{"GET", "/usage", s.usage},
		{"GET", "/health", s.health},
		{"GET", "/openapi.json", describeAPI},
	}
}

func (s *Server) mountAPI() {
	methods := map[string][]string{}
	for _, route := range s.apiRoutes() {
		s.routes.Handle(route.method+" "+apiRoot+route.path, s.api(route.handle))
		methods[route.path] = append(methods[route.path], route.method)
	}
	for path, allowed := range methods {
		s.routes.Handle(apiRoot+path, s.api(func(w http.ResponseWriter, _ *http.Request) error {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			return fault.New(wrongMethod, "this route takes %s", strings.Join(allowed, " or "))
		}))
	}
	s.routes.Handle("/api/", s.api(func(_ http.ResponseWriter, r *http.Request) error {
		return fault.New(fault.NotFound, "there is no route %.200q", r.URL.Path).Next("%s/openapi.json lists them", apiRoot)
	}))
}

// api puts a handler behind the token, and sends its error as JSON.
func (s *Server) api(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.hasToken(r) {
			s.fail(w, fault.New(unauthorized, "the token is missing or wrong").Next("send the header Authorization: Bearer TOKEN"))
		} else if err := handle(w, r); err != nil {
			s.fail(w, err)
		}
	}
}

// response is one thing said in a turn. Its channel is "reply" or "notice".
type response struct {
	Channel string `json:"channel"`
	Text    string `json:"text"`
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) error {
	var in chatInput
	if err := readJSON(w, r, maxBody, &in); err != nil {
		return err
	}
	if name := s.desk.Config.Company.Name; in.Company != "" && (name == "" || text.Slug(in.Company) != text.Slug(name)) {
		return fault.New(fault.NotFound, "there is no company %.100q here", in.Company).Next("leave it out: a server has one")
	}
	if err := s.runs.take(); err != nil {
		return err
	}
	defer s.runs.free()
	scope, err := in.scope(r.Context(), s.desk)
	if err != nil {
		return err
	}
	reply, err := s.desk.Chat(r.Context(), desk.ChatRequest{Text: in.Text, Agent: in.Agent, Thread: in.Thread, Scope: scope}, desk.Door{})
	if err != nil && reply != nil {
		return sendJSON(w, s.statusOf(w, err), problem{Error: describe(err), Thread: reply.Thread, Run: reply.Run})
	} else if err != nil {
		return err
	}
	responses := []response{{"reply", reply.Text}}
	for _, notice := range reply.Notices {
		responses = append(responses, response{"notice", notice})
	}
	return sendJSON(w, http.StatusOK, struct {
		Responses []response `json:"responses"`
		*desk.ChatReply
	}{responses, reply})
}

func (s *Server) company(w http.ResponseWriter, _ *http.Request) error {
	type member struct {
		ID          string `json:"id"`
		Role        string `json:"role"`
		Description string `json:"description"`
	}
	company := struct {
		Name   string   `json:"name"`
		Agents []member `json:"agents"`
	}{Name: s.desk.Config.Company.Name}
	for _, entry := range s.desk.Roster() {
		company.Agents = append(company.Agents, member{entry.ID, entry.Role, entry.Description})
	}
	return sendJSON(w, http.StatusOK, company)
}

func (s *Server) verify(w http.ResponseWriter, r *http.Request) error {
	// The slot comes first here, to bound how many large bodies are in memory.
	if err := s.runs.take(); err != nil {
		return err
	}
	defer s.runs.free()
	var in verifyInput
	if err := readJSON(w, r, maxReportBody, &in); err != nil {
		return err
	}
	result, err := in.verify(r.Context(), s.desk, desk.Door{})
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, result)
}

func (s *Server) usage(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	report, err := s.desk.Usage(r.Context(), desk.UsageRequest{By: query.Get("by"), Since: query.Get("since"), Run: query.Get("run")})
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, report)
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) error {
	return sendJSON(w, http.StatusOK, struct {
		Status  string `json:"status"`
		Runs    int    `json:"runs_in_flight"`
		MaxRuns int    `json:"max_runs"`
	}{"ok", len(s.runs.taken), cap(s.runs.taken)})
}

func describeAPI(w http.ResponseWriter, _ *http.Request) error {
	var document map[string]any
	if err := yaml.Unmarshal(openAPI, &document); err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, document)
}

// wholeNumber reads a parameter that may be left out.
func wholeNumber(name, value string, usual int) (int, error) {
	number, err := strconv.Atoi(cmp.Or(value, strconv.Itoa(usual)))
	if err != nil || number < 0 {
		return 0, fault.New(fault.Usage, "%s %.40q is not a whole number", name, value)
	}
	return number, nil
}
