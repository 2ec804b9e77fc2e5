package server

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"opco/pkg/brief"
	"opco/pkg/desk"
	"opco/pkg/lab"
)

const chatRoute = "POST /api/v1/company/chat"

func TestEveryRouteNeedsTheTokenTheHostAndTheOrigin(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	lines := []string{"GET /", "GET /read/briefs/a.md", "POST /runs", "GET /runs/a", "GET /runs/a/events", "POST /runs/a/answer", "GET /api/nothing"}
	for _, route := range r.server.apiRoutes() {
		lines = append(lines, route.method+" "+apiRoot+strings.ReplaceAll(route.path, "{run}", "a"))
	}
	for _, line := range lines {
		for _, wrong := range []string{"", "Bearer", "Bearer " + testToken + "x", "Basic " + testToken, testToken} {
			r.want(401, line, "", "Authorization", wrong)
		}
		for _, host := range []string{"evil.example", "127.0.0.1.evil.example", "localhost.evil.example:80", "192.0.2.1"} {
			r.want(403, line, "", "Host", host)
		}
		for _, origin := range []string{"https://evil.example", "null", "http://127.0.0.1:1"} {
			r.want(403, line, "", "Origin", origin)
		}
	}
	r.want(401, "GET /api/v1/health?token="+testToken, "", "Authorization", "")
	r.want(200, "GET /api/v1/health", "", "Origin", r.url, "Authorization", "bearer "+testToken)
	for _, host := range []string{"localhost:1", "[::1]:1", "DESK.example"} {
		r.want(200, "GET /api/v1/health", "", "Host", host)
	}
	if len(r.lab.Requests()) > 0 {
		t.Error("a refused request reached the model")
	}
}

type chatReply struct {
	Responses     []response
	Thread, Agent string
	Sources       []desk.Source
	Usage         struct {
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
	}
}

func TestChat(t *testing.T) {
	r := newRig(t, lab.Options{}, "company: {name: Acme Ports}\nagents: [{id: lead, role: Lead}, {id: analyst, role: Analyst}]\n")
	first := decode[chatReply](t, r.want(200, chatRoute, "\uFEFF"+`{"text": "`+portTopic+`", "agent": "analyst", "company": "acme-ports"}`))
	if first.Agent != "analyst" || first.Responses[0].Channel != "reply" || !strings.Contains(first.Responses[0].Text, "14.2 million") || len(first.Sources) == 0 {
		t.Errorf("%+v", first)
	}
	if used := r.lab.Usage(); first.Usage.Input != used.Input || first.Usage.Output != used.Output {
		t.Errorf("the reply says %+v, the provider %+v", first.Usage, used)
	}
	if body := r.want(200, "GET /api/v1/usage?by=agent", ""); !strings.Contains(body, fmt.Sprintf(`"input_tokens":%d`, first.Usage.Input)) {
		t.Errorf("usage: %s", body)
	}

	r.stop()
	again := serve(t, r.desk, 1)
	asked := len(r.lab.Requests())
	again.want(200, chatRoute, `{"text": "And in Antwerp?", "thread": "`+first.Thread+`"}`)
	if !strings.Contains(r.lab.Requests()[asked].Body, portTopic) {
		t.Error("the thread lost its history in a restart")
	}
	if body := again.want(200, "GET /api/v1/company", ""); !strings.Contains(body, `"id":"analyst"`) {
		t.Errorf("company: %s", body)
	}
}

func TestChatWithNoModelSaysSo(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	r.desk.Config.Model, r.desk.Config.BaseURL = "extractive", ""
	put(t, r.desk.Config.Resolve("notes.txt"), "The harbour handled 40 ships in March.")
	reply := decode[chatReply](t, r.want(200, chatRoute, `{"text": "Ships in the harbour", "from": ["notes.txt"]}`))
	if len(reply.Responses) != 2 || !strings.Contains(reply.Responses[0].Text, "40 ships") || reply.Responses[1] != (response{"notice", brief.ExtractiveNotice}) {
		t.Errorf("%+v", reply)
	}
}

func TestBadRequests(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	for _, test := range []struct {
		status           int
		line, body, says string
	}{
		{400, chatRoute, `{"text": " "}`, "empty"},
		{400, chatRoute, `{"text": "Hi", "agent": "nobody"}`, "researcher"},
		{404, chatRoute, `{"text": "Hi", "thread": "nothing"}`, "thread"},
		{404, chatRoute, `{"text": "Hi", "company": "other"}`, "company"},
		{404, "POST /api/v1/other/chat", `{"text": "Hi"}`, "no route"},
		{400, chatRoute, ``, "empty"},
		{400, chatRoute, `{"text": 5}`, "text cannot be a JSON number"},
		{400, chatRoute, `{"text": "Hi"}}`, "more follows"},
		{400, chatRoute, `{"text": "Hi", "model": "dear"}`, "unknown field"},
		{400, chatRoute, strings.Repeat("[", 100_000), "bad body"},
		{413, chatRoute, `{"text": "` + strings.Repeat("a", maxBody) + `"}`, "larger"},
		{405, "GET /api/v1/company/chat", "", "POST"},
		{400, "POST /api/v1/briefs", `{}`, "topic is empty"},
		{400, "POST /api/v1/briefs", `{"topic": "a", "depth": "bottomless"}`, "depth"},
		{400, "POST /api/v1/briefs", `{"topic": "a", "timeout": "soon"}`, "duration"},
		{400, "POST /api/v1/briefs", `{"topic": "a", "budget": {"run_usd": 0}}`, "unknown field"},
		{400, "POST /api/v1/briefs", `{"topic": "a", "changes": ["made up"]}`, "unknown field"},
		{400, "POST /api/v1/briefs", `{"topic": "a", "out": "operator.yaml"}`, ".md"},
		{400, "POST /api/v1/verify", `{}`, "either"},
		{400, "POST /api/v1/verify", `{"report": "/a.md", "anywhere": true}`, "unknown field"},
		{404, "GET /api/v1/briefs/nothing/events", "", "no run"},
		{404, "POST /api/v1/briefs/nothing/cancel", "", "no run"},
		{400, "GET /api/v1/briefs?limit=-1", "", "whole number"},
		{400, "GET /api/v1/usage?by=moon", "", "moon"},
	} {
		if body := r.want(test.status, test.line, test.body); !strings.Contains(body, test.says) {
			t.Errorf("%s %.60s: %s", test.line, test.body, body)
		}
	}
	// A body of unknown length is cut off too.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, r.url+"/api/v1/briefs", io.MultiReader(strings.NewReader(strings.Repeat(" ", maxBody+1))))
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+testToken)
	response, err := client.Do(request)
	must(t, err)
	if _ = response.Body.Close(); response.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("a chunked body: status %d", response.StatusCode)
	}
	if len(r.lab.Requests()) > 0 || len(r.server.runs.taken) > 0 {
		t.Error("a refused request reached the model, or kept its slot")
	}
}

const hiddenWords = "The vault of the harbour holds 77 ships."

// trapDesk returns the paths that no caller may name, and fills them with hiddenWords.
func trapDesk(t *testing.T, d *desk.Desk) []string {
	t.Helper()
	outside := t.TempDir()
	in := d.Config.Resolve
	put(t, filepath.Join(outside, "a.md"), hiddenWords)
	put(t, in(".gitignore"), "private/\n*.draft.md\nbriefs/\n")
	put(t, in("innocent.md"), hiddenWords+"\n\n-----BEGIN OPENSSH PRIVATE KEY-----\n"+strings.Repeat("b3BlbnNzaC1rZXktdjEAAAAABG5vbmU", 3)+"\n-----END OPENSSH PRIVATE KEY-----\n")
	files := []string{".env", ".hidden/a.md", "private/a.md", "a.draft.md", "server.pem", "credentials.json", ".opco/notes.md", "settings.yaml"}
	_, err := d.Store()
	must(t, err)
	for _, file := range files {
		put(t, in(file), hiddenWords)
	}
	d.Config.Path = in("settings.yaml")
	for link, target := range map[string]string{"away": outside, "link.md": filepath.Join(outside, "a.md"), "env.md": in(".env"), "db": in(".opco")} {
		must(t, os.Symlink(target, in(link)))
	}
	climb, err := filepath.Rel(d.Config.Desk, filepath.Join(outside, "a.md"))
	must(t, err)
	return append(files, "innocent.md", "private", "private/", ".opco", "away", "away/a.md", "link.md", "env.md", "db", "..", "~",
		outside, climb, "https://a.example/../../"+climb, filepath.Join(outside, "missing.md"))
}

func TestPathsAreConfined(t *testing.T) {
	workspace := t.TempDir()
	r := newRig(t, lab.Options{}, fmt.Sprintf("workspace_root: %q\n", workspace))
	put(t, filepath.Join(workspace, ".secret.md"), hiddenWords)
	for _, path := range append(trapDesk(t, r.desk), filepath.Join(workspace, ".secret.md")) {
		r.want(403, "POST /api/v1/briefs", fmt.Sprintf(`{"topic": "vault", "from": [%q]}`, path))
		r.want(403, chatRoute, fmt.Sprintf(`{"text": "vault", "from": [%q]}`, path))
		r.want(403, "POST /api/v1/verify", fmt.Sprintf(`{"report": %q}`, path))
		cited := fmt.Sprintf(`{"markdown": "The vault of the harbour holds 12 ships ([notes](%s))."}`, path)
		if path != "settings.yaml" && !strings.HasPrefix(path, "https:") && strings.Contains(r.want(200, "POST /api/v1/verify", cited), "holds 77") {
			t.Errorf("a citation read %s", path)
		}
	}
	// A folder called "~" in the desk is not the home folder.
	home := t.TempDir()
	t.Setenv("HOME", home)
	put(t, filepath.Join(home, "a.md"), hiddenWords)
	r.want(400, chatRoute, `{"text": "vault", "from": ["./~/a.md"]}`)
	r.finish(r.start(`, "out": "./~/b.md"`))
	must(t, os.Remove(r.desk.Config.Resolve("./~/b.md")))
	for _, out := range []string{"../a.md", "away/b.md", "away/", ".opco/a.md", "db/a.md", "private/b.md", ".github/", workspace + "/a.md"} {
		r.want(403, "POST /api/v1/briefs", fmt.Sprintf(`{"topic": "vault", "out": %q}`, out))
	}
	for _, path := range []string{".env", "link.md", "%2e%2e/a.md", "private/a.md"} {
		r.want(403, "GET /read/"+path, "")
	}

	put(t, filepath.Join(workspace, "port.txt"), "Container throughput in Rotterdam doubled in May.")
	put(t, r.desk.Config.Resolve("port.txt"), "Container throughput in Rotterdam halved in June.")
	written := r.start(fmt.Sprintf(`, "from": [".", %q], "out": "reports/port.md"`, workspace))
	if done := r.finish(written); done.Path != "reports/port.md" || len(done.Sources) != 2 {
		t.Errorf("%+v", done)
	}
	r.want(200, "POST /api/v1/verify", `{"report": "reports/port.md"}`)
	r.finish(r.start("")) // briefs/ is git-ignored here, and still shown
	if list := decode[desk.BriefList](t, r.want(200, "GET /api/v1/briefs", "")); len(list.Briefs) != 2 {
		t.Errorf("%+v", list)
	}
}

func TestVerifyAnswersWhetherOrNotTheReportStands(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	for figure, verified := range map[string]bool{"14.2": true, "19.9": false} {
		body := fmt.Sprintf(`{"markdown": "Container throughput in Rotterdam rose 3.1%% to %s million TEU in 2025.[^1]\n\n[^1]: %s"}`, figure, r.lab.PageURL(lab.Ports()[0]))
		result := decode[struct {
			Verified bool
			Reason   string
		}](t, r.want(200, "POST /api/v1/verify", body))
		if result.Verified != verified || (result.Reason == "") != verified {
			t.Errorf("%s: %+v", figure, result)
		}
	}
}
