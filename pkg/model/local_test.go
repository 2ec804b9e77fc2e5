package model

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"opco/pkg/fault"
	"opco/pkg/lab"
)

type routes = map[string]func() string

// ollamaRoutes reports a window only once the model has been loaded.
func ollamaRoutes(capabilities string) routes {
	running := `{"models":[]}`
	return routes{
		"/v1/models": fixed(`{"data":[{"id":"nomic-embed-text:latest"},{"id":"m:latest"}]}`),
		"/api/show":  fixed(`{"capabilities":` + capabilities + `,"model_info":{"llama.context_length":131072}}`),
		"/api/ps":    func() string { return running },
		"/api/generate": func() string {
			running = `{"models":[{"name":"other:latest","context_length":9},{"name":"m:latest","context_length":2048}]}`
			return `{"done":true}`
		},
	}
}

func TestLocalServersGiveTheirRealWindow(t *testing.T) {
	for _, c := range []struct {
		provider string
		routes   func() routes
		window   int
		noTools  bool
		hint     string
	}{
		{ollamaName, func() routes { return ollamaRoutes(`["completion"]`) }, 2048, true, "OLLAMA_CONTEXT_LENGTH"},
		{llamaCppName, func() routes {
			return routes{
				"/v1/models": fixed(`{"data":[{"id":"m","meta":{"n_ctx_train":131072}}]}`),
				"/props":     fixed(`{"default_generation_settings":{"n_ctx":8192},"chat_template_caps":{"supports_tool_calls":true}}`),
			}
		}, 8192, false, "-c 32768"},
		{lmStudioName, func() routes {
			const other = `{"error":"Unexpected endpoint or method."}`
			return routes{
				"/props": fixed(other), "/api/ps": fixed(other),
				"/api/v1/models": fixed(`{"models":[{"key":"x"},{"key":"m","max_context_length":131072,"loaded_instances":[{"id":"m","config":{"context_length":4096}}]}]}`),
			}
		}, 4096, false, "Context Length"},
		{vllmName, func() routes { return routes{"/v1/models": fixed(`{"data":[{"id":"m","max_model_len":65536}]}`)} }, 65536, false, ""},
	} {
		for _, options := range []Options{{Name: c.provider + "/m"}, {Name: "m", BaseURL: "http://localhost:5000/v1"}} {
			isolate(t)
			model, server := openWith(t, options, saying("Yes."))
			server.routes = c.routes()
			model.Info(t.Context())
			<-model.asking.enough
			info, asked := model.Info(t.Context()), len(server.asked)
			same(t, "model", fmt.Sprint(info.Provider, info.Context, info.NoTools), fmt.Sprint(c.provider, c.window, c.noTools))
			same(t, "hint "+info.ContextHint, strings.Contains(info.ContextHint, c.hint) && (info.ContextHint == "") == (c.hint == ""), true)
			same(t, "free", info.Price != nil && info.Price.Input == 0, true)
			mustComplete(t, model, asking("Why?"))
			same(t, "questions after the first call", len(server.asked), asked)
			same(t, "tools sent", server.sent[0].field("tools") != "", !c.noTools)
		}
	}
}

func TestAnUnknownServerHasAnAssumedWindowAndNoPrice(t *testing.T) {
	isolate(t)
	for configured, want := range map[int]int{0: assumedWindow, 200_000: 200_000} {
		model, _ := openWith(t, Options{Name: "m", BaseURL: "http://localhost:5000/v1", ContextTokens: configured})
		info := model.Info(t.Context())
		same(t, "window", info.Context, want)
		same(t, "price", info.Price, nil)
	}
}

func TestAServerThatIgnoresTheQuestionsDoesNotHoldUpACall(t *testing.T) {
	isolate(t)
	model, _ := openLab(t, false, lab.Options{Script: replying("Yes."), Pages: []lab.Page{{
		Path: "/props", Handler: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	}}})
	mustComplete(t, model, asking("Why?"))
	select {
	case <-model.asking.enough:
		t.Error("the call waited for the answer")
	default:
	}
}

func TestOllamaNeverLosesTheQuestion(t *testing.T) {
	isolate(t)
	const question = "Why do tides rise?"
	model, server := openWith(t, Options{Name: "ollama", ContextTokens: 100_000}, saying("Yes."))
	server.routes = ollamaRoutes(`["completion","tools"]`)
	same(t, "model", model.Info(t.Context()).Name, "m:latest")
	request := afterSearch(question)
	mustComplete(t, model, request)
	same(t, "a short request repeats it", strings.Count(server.sent[0].body, question), 1)

	for request.Tokens() < 1700 {
		request.Messages[2].Text += " The sea follows the moon."
	}
	mustComplete(t, model, request)
	same(t, "the newest message ends with it", strings.HasSuffix(server.sent[1].field("messages", 3, "content"), question+`"`), true)
	same(t, "the reply fits too", server.sent[1].field("max_tokens"), fmt.Sprint(2048-request.Tokens()))

	request.Messages[2].Text += request.Messages[2].Text
	_, err := model.Complete(t.Context(), request, nil)
	wantFault(t, err, fault.Overflow, "OLLAMA_CONTEXT_LENGTH")
	same(t, "requests", len(server.sent), 2)
}

func TestAutoTakesTheServersFirstModel(t *testing.T) {
	isolate(t)
	model, server := openWith(t, Options{Name: "auto", BaseURL: "https://gateway.test/v1"}, saying("Yes."))
	server.routes = routes{"/v1/models": fixed(`{"data":[{"id":"text-embedding-3-small"},{"id":"house"},{"id":"other"}]}`)}
	mustComplete(t, model, asking("Why?"))
	same(t, "model", server.sent[0].field("model"), `"house"`)
	same(t, "asked", fmt.Sprint(server.asked), "[/v1/models]")
}

func TestFindingLocalServers(t *testing.T) {
	isolate(t)
	other := lab.Start(lab.Options{})
	defer other.Close()
	llama := lab.Start(lab.Options{Pages: []lab.Page{{Path: "/props", Body: `{"default_generation_settings":{"n_ctx":4096}}`}}})
	defer llama.Close()
	providers := slices.DeleteFunc(Providers(), func(p Provider) bool { return !p.Local })
	for i := range providers {
		providers[i].addresses = []string{other.ModelURL(), llama.ModelURL()}
	}
	same(t, "found", fmt.Sprint(findAmong(t.Context(), providers)), fmt.Sprintf("[{llamacpp %s [lab]}]", llama.ModelURL()))
}

func TestProbeSpendsNothing(t *testing.T) {
	isolate(t)
	world := lab.Start(lab.Options{Key: "right-key"})
	defer world.Close()
	t.Setenv("OPCO_API_KEY", keyOf("wrong"))
	_, err := Probe(t.Context(), Options{Name: "lab", BaseURL: world.ModelURL()})
	wantFault(t, err, fault.BadKey, "OPCO_API_KEY")

	t.Setenv("OPCO_API_KEY", "right-key")
	_, err = Probe(t.Context(), Options{Name: "lob", BaseURL: world.ModelURL()})
	wantFault(t, err, fault.Usage, "it lists lab")
	info, err := Probe(t.Context(), Options{Name: "auto", BaseURL: world.URL})
	same(t, "error", err, nil)
	same(t, "model", info.Name, "lab")
	same(t, "model calls", len(world.Requests()), 0)
}
