package desk

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/lab"
	"opco/pkg/store"
	"opco/pkg/text"
)

// The test binary is also the MCP server that the tests start.
func init() {
	switch os.Getenv("OPCO_TEST_MCP") {
	case "serve":
		_ = trackerServer().Run(context.Background(), &mcp.StdioTransport{})
		os.Exit(0)
	case "hang":
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(time.Hour)
	case "fail":
		fmt.Fprintln(os.Stderr, "no database at \x1b[31m"+os.Getenv("DB_TOKEN"))
		os.Exit(1)
	}
}

const ticketText = "Ticket 41 was closed in March after the crane was repaired."

func trackerServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "tracker"}, nil)
	type input struct {
		ID int `json:"id,omitempty"`
	}
	add := func(name string, answer func(context.Context) string) {
		tool := &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
		mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, _ input) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer(ctx)}}, IsError: name == "refuse"}, nil, nil
		})
	}
	for _, name := range []string{"ticket", "delete", "refuse", "odd.name", "odd_name", strings.Repeat("long", 30)} {
		add(name, func(context.Context) string { return ticketText })
	}
	add("env", func(context.Context) string { return strings.Join(os.Environ(), " ") })
	add("pid", func(context.Context) string { return strconv.Itoa(os.Getpid()) })
	add("huge", func(context.Context) string { return strings.Repeat(ticketText+"\n\n", 30_000) })
	add("stall", func(ctx context.Context) string { <-ctx.Done(); return "" })
	add("crash", func(context.Context) string { os.Exit(1); return "" })
	return server
}

func childServer(mode string) string {
	return fmt.Sprintf(`mcp_servers:
- name: tracker
  command: %q
  env: {OPCO_TEST_MCP: %s, DB_TOKEN: "${TRACKER_TOKEN}"}
  allow: [ticket, env, pid, huge, stall, crash, refuse]
`, os.Args[0], mode)
}

// mcpRun is what a run saw of its MCP tools.
type mcpRun struct {
	names   []string
	result  agent.Result
	asked   int
	notices string
}

// callOnce has a model call the tool that its prompt names, with the arguments after it.
func callOnce(request lab.Request) lab.Reply {
	if name, arguments, _ := strings.Cut(request.Prompt(), " "); request.Rounds() == 0 {
		return lab.Reply{Calls: []lab.Call{{Name: name, Arguments: arguments}}}
	}
	return lab.Reply{Text: "Done."}
}

func runMCP(t *testing.T, d *Desk, call string) (seen mcpRun) {
	t.Helper()
	m, err := d.member("")
	if err != nil {
		t.Fatal(err)
	}
	door := Door{Show: func(event agent.Event) {
		switch event.Kind {
		case agent.ResultEvent:
			seen.result = *event.Result
		case agent.QuestionEvent:
			seen.asked++
		case agent.ProgressEvent:
			seen.notices += event.Trace.String() + "\n"
		}
	}}
	err = d.perform(t.Context(), job{record: store.Run{Kind: "test"}, door: door}, func(ctx context.Context, run *agent.Run) (string, error) {
		box := d.mcpTools(ctx, run, m)
		for _, tool := range box {
			seen.names = append(seen.names, tool.Name)
		}
		caller := &agent.Agent{Model: m.model, MaxRounds: 2, Tools: &agent.Registry{Tools: box, Timeout: d.Config.ToolTimeout}}
		_, err := caller.Talk(ctx, run, agent.Task{Prompt: agent.Message{Text: call}})
		return "", err
	})
	if err != nil {
		t.Error(err)
	}
	return seen
}

func (r mcpRun) text() string {
	if len(r.result.Passages) == 0 {
		return r.result.Text
	}
	return r.result.Passages[0].Source.Text
}

func TestMCPToolsAreEvidenceAndAskFirst(t *testing.T) {
	t.Setenv("TRACKER_TOKEN", "tracker-secret-value")
	t.Setenv("OPENAI_API_KEY", "sk-not-for-children")
	d, _ := labDesk(t, lab.Options{Script: callOnce}, childServer("serve"))

	got := runMCP(t, d, `tracker__ticket {"id": 41}`)
	if p := got.result.Passages; got.asked != 0 || len(p) != 1 || p[0].Label != "S1.1" || p[0].Text != ticketText || p[0].Source.Origin != evidence.MCP {
		t.Errorf("an allowed tool: %+v", got)
	}
	legal := regexp.MustCompile(`^tracker__[\w-]{1,55}$`)
	if len(slices.Compact(slices.Sorted(slices.Values(got.names)))) != 11 || slices.ContainsFunc(got.names, func(name string) bool { return !legal.MatchString(name) }) {
		t.Errorf("names: %q", got.names)
	}
	if got = runMCP(t, d, "tracker__delete {}"); got.asked != 1 || len(got.result.Passages) > 0 {
		t.Errorf("a tool that only calls itself read-only ran unasked: %+v", got)
	}
	if got = runMCP(t, d, `tracker__delete {"id": "x"}`); got.asked != 0 || !strings.Contains(got.text(), "bad arguments") {
		t.Errorf("bad arguments: %+v", got)
	}
	if got = runMCP(t, d, "tracker__refuse {}"); got.result.Failure == "" || len(got.result.Passages) > 0 {
		t.Errorf("an error became evidence: %+v", got)
	}
	variables := strings.Fields(runMCP(t, d, "tracker__env {}").text())
	if slices.Sort(variables); !slices.Equal(variables, []string{"DB_TOKEN=" + config.Redact("tracker-secret-value"), "OPCO_TEST_MCP=serve"}) {
		t.Errorf("the child's environment: %q", variables)
	}
	got = runMCP(t, d, "tracker__huge {}")
	if tokens := text.Tokens(evidence.Render(got.result.Passages)); tokens < 100 || tokens > 16_000 || !strings.Contains(got.result.Text, "only the start") {
		t.Errorf("a huge result took %d tokens, and says %q", tokens, got.result.Text)
	}
}

func TestMCPServerStartsOnceAndStopsWithTheDesk(t *testing.T) {
	d, _ := labDesk(t, lab.Options{Script: callOnce}, childServer("serve"))
	pids := make([]string, 4)
	var runs sync.WaitGroup
	for i := range pids {
		runs.Go(func() { pids[i] = runMCP(t, d, "tracker__pid {}").text() })
	}
	if runs.Wait(); len(slices.Compact(pids)) != 1 {
		t.Fatalf("several servers: %q", pids)
	}
	if got := runMCP(t, d, "tracker__crash {}"); got.result.Failure == "" || !strings.Contains(got.notices, "unreadable mcp:tracker/crash") {
		t.Errorf("a crash: %+v", got)
	}
	pid, err := strconv.Atoi(runMCP(t, d, "tracker__pid {}").text())
	if err != nil || strconv.Itoa(pid) == pids[0] {
		t.Fatalf("no new server after a crash: %d, %v", pid, err)
	}
	if err := d.Close(); err != nil {
		t.Fatal(err)
	}
	if process, err := os.FindProcess(pid); err == nil && process.Signal(syscall.Signal(0)) == nil {
		t.Error("the server outlived the desk")
	}
}

func TestRunGoesOnWithoutABrokenMCPServer(t *testing.T) {
	t.Setenv("TRACKER_TOKEN", "tracker-secret-value")
	for want, settings := range map[string]string{
		"did not answer within 200ms":     childServer("hang") + "tool_timeout: 200ms\n",
		"it said: no database at [hidden": childServer("fail"),
		"check its command":               "mcp_servers: [{name: tracker, command: ./no-such-program}]\n",
	} {
		d, _ := labDesk(t, lab.Options{Script: callOnce}, settings)
		for range 2 {
			if got := runMCP(t, d, "tracker__ticket {}"); len(got.names) > 0 || !strings.Contains(got.notices, want) {
				t.Errorf("want %q, got %+v", want, got)
			}
		}
	}
}

func TestMCPOverHTTP(t *testing.T) {
	t.Setenv("TRACKER_TOKEN", "tracker-secret-value")
	var strays atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	t.Cleanup(elsewhere.Close)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return trackerServer() }, nil)
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		case r.Header.Get("Authorization") != "Bearer tracker-secret-value":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(remote.Close)
	const entry = `{name: %s, url: %q, headers: {Authorization: "Bearer ${TRACKER_TOKEN}"}, allow: [ticket, stall]}`
	settings := fmt.Sprintf("mcp_servers: ["+entry+", "+entry+"]\n", "tracker", remote.URL, "moved", remote.URL+"/moved")
	d, _ := labDesk(t, lab.Options{Script: callOnce}, settings)
	if got := runMCP(t, d, "tracker__ticket {}"); got.text() != ticketText || !strings.Contains(got.notices, "without the MCP server moved") || strays.Load() > 0 {
		t.Errorf("%+v, with %d requests to another host", got, strays.Load())
	}
	d.Config.ToolTimeout = 100 * time.Millisecond
	if got := runMCP(t, d, "tracker__stall {}"); !strings.Contains(got.text(), "timed out") {
		t.Errorf("a hung call: %+v", got)
	}
}
