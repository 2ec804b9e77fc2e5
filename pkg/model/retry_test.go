package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/lab"
)

func TestRefusalsAreNamedAndRetriedOnlyWhenThatMayHelp(t *testing.T) {
	for _, c := range []struct {
		status   int
		body     string
		kind     fault.Kind
		words    string
		requests int
	}{
		{401, `{"error":{"message":"Incorrect API key provided: secret-of***key"}}`, fault.BadKey, "rejected the key in OPCO_API_KEY", 1},
		{400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`, fault.BadKey, "OPCO_API_KEY", 1},
		{403, `{"error":{"message":"Country not supported"}}`, fault.BadKey, "Country not supported", 1},
		{429, `{"error":{"type":"insufficient_quota","message":"You exceeded your current quota"}}`, fault.NoCredit, "add credit", 1},
		{429, `{"error":{"code":"credit_balance_exhausted"}}`, fault.NoCredit, "", 1},
		{429, `{"error":{"code":"project_spend_limit_exceeded"}}`, fault.NoCredit, "", 1},
		{429, `{"error":{"code":"organization_usage_limit_exceeded"}}`, fault.NoCredit, "", 1},
		{402, `{"error":{"message":"You requested up to 500 tokens, but can only afford 12."}}`, fault.NoCredit, "", 1},
		{400, `{"error":{"message":"Your credit balance is too low"}}`, fault.NoCredit, "", 1},
		{429, `[{"error":{"message":"You exceeded your current quota","details":[{"quotaId":"RequestsPerDay"},{"retryDelay":"3s"}]}}]`, fault.NoCredit, "today", 1},
		{429, `[{"error":{"message":"You exceeded your current quota","details":[{"quotaId":"RequestsPerMinute"},{"retryDelay":"3s"}]}}]`, fault.Outage, "limiting the rate", maxAttempts},
		{429, `{"error":{"message":"Rate limit reached. Please try again in 1h2m3.5s."}}`, fault.Outage, "try again in 1h2m4s", 1},
		{400, `{"error":{"message":"registry.ollama.ai/library/m does not support tools"}}`, fault.NoTools, "", 1},
		{404, `{"error":{"message":"No endpoints found that support tool use."}}`, fault.NoTools, "", 1},
		{400, `{"message":"\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser"}`, fault.NoTools, "--tool-call-parser", 1},
		{400, `{"error":{"message":"Function tools with reasoning_effort are not supported"}}`, fault.Usage, "openai/NAME", 2},
		{400, `{"error":{"code":"tool_use_failed","message":"Failed to call a function"}}`, fault.Outage, "Failed to call", maxAttempts},
		{400, `{"error":"Bad value \u001b[2J for secret-of-opco_api_key"}`, fault.Usage, "(HTTP 400): Bad value for", 1},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"odd schema"}}}`, fault.Usage, "odd schema", 1},
		{404, `404 page not found`, fault.Usage, "/v1", 1},
		{502, `<html><body>nginx</body></html>`, fault.Outage, "(HTTP 502): Bad Gateway (tried 5 times)", maxAttempts},
		{529, `{"error":{"type":"overloaded_error","message":"Overloaded"}}`, fault.Outage, "Overloaded", maxAttempts},
		{200, `<!doctype html><title>Chat</title>`, fault.Usage, "base_url", 1},
		{200, `{"error":"Unexpected endpoint or method."}`, fault.Usage, "base_url", 1},
		{200, ``, fault.Outage, "ended before", maxAttempts},
		{200, "data: " + strings.Repeat("a", 33<<20), fault.Outage, "a line that does not end", 1},
		{200, streamOf(`{"error":{"code":402,"message":"Insufficient credits"}}`).body, fault.NoCredit, "Insufficient credits", 1},
		{200, streamOf(deltaOf(`{"content":"Half"}`), finishWith("content_filter")).body, fault.Failed, "content filter", 1},
	} {
		t.Run(fmt.Sprintf("%d %.50s", c.status, c.body), func(t *testing.T) {
			model, server := openNamed(t, customName, canned{status: c.status, body: c.body})
			var seen screen
			reply, err := model.Complete(t.Context(), asking("Why?"), seen.show)
			wantFault(t, err, c.kind, c.words)
			same(t, "requests", len(server.sent), c.requests)
			same(t, "text", reply.Message.Text+seen.now, "")
			same(t, "charged", reply.Usage.Tokens() > 0, seen.ever != "")
			same(t, "no tools", model.Info(t.Context()).NoTools, c.kind == fault.NoTools)
		})
	}
}

func TestOverflowShrinksTheWindow(t *testing.T) {
	request := asking(strings.Repeat("Why do the tides rise? ", 2000))
	const unstated = 0
	for _, c := range []struct {
		status int
		body   string
		window int
	}{
		{400, `{"error":{"code":"context_length_exceeded","message":"Your input exceeds the context window"}}`, unstated},
		{400, `{"error":{"message":"This model's maximum context length is 8,192 tokens. However, you requested 12000"}}`, 8192},
		{400, `{"error":{"message":"prompt is too long: 12000 tokens \u003e 9000 maximum"}}`, 9000},
		{400, `[{"error":{"message":"The input token count (12000) exceeds the maximum number of tokens allowed (7000)."}}]`, 7000},
		{400, `{"error":{"message":"Please reduce the length of the messages or completion."}}`, unstated},
		{400, `{"error":{"type":"exceed_context_size_error","n_prompt_tokens":12000,"n_ctx":2048}}`, 2048},
		{200, "event: error\ndata: " + `{"message":"The number of tokens to keep is greater than the context length"}` + "\n\n", unstated},
		{400, `{"error":"the prompt is longer than the context length"}`, unstated},
		{413, `{"error":{"code":"rate_limit_exceeded","message":"Request too large on tokens per minute (TPM): Limit 8000, Requested 12000"}}`, 8000},
		{429, `{"error":{"message":"Request too large for gpt on tokens per min (TPM): Limit 6000, Requested 12000."}}`, 6000},
		// The server counts more tokens than the estimate, so its limit would not shorten the request.
		{400, `{"error":{"message":"maximum context length is 32768 tokens"}}`, unstated},
	} {
		model, server := openNamed(t, customName, canned{status: c.status, body: c.body})
		_, err := model.Complete(t.Context(), request, nil)
		wantFault(t, err, fault.Overflow, "")
		same(t, "requests", len(server.sent), 1)
		if c.window == unstated {
			c.window = (request.Tokens() + request.MaxTokens) * 3 / 4
		}
		same(t, c.body, model.Info(t.Context()).Context, c.window)
		model.learned.shrunkUntil = time.Time{}
		same(t, "later", model.Info(t.Context()).Context, assumedWindow)
	}
}

func TestAStreamThatEndsEarlyIsWithdrawnAndRetried(t *testing.T) {
	half := deltaOf(`{"content":"Half a"}`)
	whole := streamOf(deltaOf(`{"content":"Whole."}`), finishWith("stop"), `{"usage":{"prompt_tokens":1000,"completion_tokens":2,"cost":0.5}}`)
	for why, cut := range map[string]canned{
		"a clean end":          streamOf(half),
		"DONE and no finish":   streamOf(half, deltaOf(`{}`), "[DONE]"),
		"half an event":        {status: 200, body: streamOf(half).body + `data: {"choi`},
		"a late error":         streamOf(half, `{"error":{"code":502,"message":"upstream"},"choices":[{"finish_reason":"error"}]}`),
		"a finish that failed": streamOf(half, finishWith("insufficient_system_resource"), "[DONE]"),
	} {
		t.Run(why, func(t *testing.T) {
			model, _ := openNamed(t, customName, cut, whole)
			reply, seen := mustComplete(t, model, asking("Why?"))
			same(t, "screen", seen, screen{now: "Whole.", ever: "Half aWhole.", restarts: 1})
			if u := reply.Usage; !u.Estimated || u.Input <= 1000 || u.Cost == nil || u.Cost.Exact() <= "0.5" {
				t.Errorf("usage %+v leaves out the cut attempt", u)
			}
		})
	}
}

func TestRetryAfterIsHonouredByEveryRunOnThatServer(t *testing.T) {
	for _, header := range []http.Header{
		{"Retry-After": {"40"}}, {"Retry-After-Ms": {"40000"}, "Retry-After": {"1"}},
		{"Retry-After": {time.Now().Add(41 * time.Second).UTC().Format(http.TimeFormat)}},
	} {
		t.Run(fmt.Sprint(header), func(t *testing.T) {
			throttled, first := openNamed(t, "groq/a", canned{status: 429, header: header}, saying("Yes."))
			neighbour, second := openNamed(t, "groq/b", saying("Yes."))
			stranger, third := openNamed(t, "gemini", saying("Yes."))
			for _, model := range []agent.Model{throttled, neighbour, stranger} {
				_, seen := mustComplete(t, model, asking("Why?"))
				same(t, "the wait is explained", strings.HasPrefix(seen.notices, "groq is limiting the rate"), model != stranger)
			}
			for _, slept := range [][]time.Duration{first.slept, second.slept} {
				if len(slept) != 1 || slept[0] < 20*time.Second || slept[0] > 50*time.Second {
					t.Errorf("slept %v, want about 40s", slept)
				}
			}
			same(t, "pauses on another server", len(third.slept), 0)
		})
	}
}

func TestPausesGrow(t *testing.T) {
	model, server := openNamed(t, customName, canned{status: 500})
	_, err := model.Complete(t.Context(), asking("Why?"), nil)
	wantFault(t, err, fault.Outage, "")
	same(t, "pauses", len(server.slept), maxAttempts-1)
	for i, slept := range server.slept {
		same(t, fmt.Sprint("pause ", i), slept >= firstOutagePause<<i, true)
	}
}

// openLab opens a model on a lab, over real connections, in either API.
func openLab(t *testing.T, responses bool, options lab.Options) (*client, *lab.Lab) {
	t.Helper()
	world := lab.Start(options)
	t.Cleanup(world.Close)
	model, server := openWith(t, Options{Name: lab.ModelName, BaseURL: world.ModelURL()})
	model.http, model.responses = sharedHTTP(), responses
	server.skipPauses(t, model.endpoint)
	return model, world
}

func replying(text string) lab.Script {
	return func(lab.Request) lab.Reply { return lab.Reply{Text: text} }
}

func TestFaultsOverRealConnections(t *testing.T) {
	const answer = "The moon pulls the sea, and the sea follows it."
	isolate(t)
	for _, responses := range []bool{false, true} {
		model, world := openLab(t, responses, lab.Options{Script: replying(answer)})
		model.patience = timeout{first: time.Minute, gap: 300 * time.Millisecond}
		world.Inject(lab.Fault{Cut: true}, lab.Fault{Status: 503}, lab.Fault{Stall: true})
		reply, seen := mustComplete(t, model, asking("Why?"))
		same(t, "text", reply.Message.Text, answer)
		same(t, "restarts", seen.restarts, 2)
	}
}

func TestKeepAlivesDoNotHideAStall(t *testing.T) {
	isolate(t)
	t.Setenv(timeoutVariable, "30ms")
	site := lab.Start(lab.Options{Pages: []lab.Page{{Path: "/" + chatPath, Handler: func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			fmt.Fprint(w, ": ping\n\n"+streamOf(deltaOf(`{"content":""}`)).body)
			w.(http.Flusher).Flush()
		}
	}}}})
	defer site.Close()
	model, _ := openWith(t, Options{Name: "m", BaseURL: site.URL})
	model.http = sharedHTTP()
	_, err := model.Complete(t.Context(), asking("Why?"), nil)
	wantFault(t, err, fault.Outage, "stalled (tried 3 times)")
}

func TestACancelledCallKeepsAnEstimate(t *testing.T) {
	isolate(t)
	model, world := openLab(t, false, lab.Options{Script: replying("The moon pulls the sea.")})
	world.Inject(lab.Fault{Stall: true})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reply, err := model.Complete(ctx, asking("Why?"), func(agent.Delta) { cancel() })
	if !errors.Is(err, context.Canceled) || !reply.Usage.Estimated || reply.Usage.Output == 0 || reply.Message.Text != "" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestAServerThatIsNotThereFailsAtOnce(t *testing.T) {
	isolate(t)
	world := lab.Start(lab.Options{})
	world.Close()
	t.Setenv("OLLAMA_HOST", world.URL)
	model, server := openWith(t, Options{Name: "ollama/m"})
	model.http = sharedHTTP()
	reply, err := model.Complete(t.Context(), asking("Why?"), nil)
	wantFault(t, err, fault.Outage, "ollama serve")
	same(t, "pauses and tokens", len(server.slept)+reply.Usage.Tokens(), 0)
}

func TestTwoHundredStreamsRunAtOnce(t *testing.T) {
	const streams = 200
	isolate(t)
	var arrived, done sync.WaitGroup
	arrived.Add(streams)
	model, world := openLab(t, false, lab.Options{Script: func(request lab.Request) lab.Reply {
		// No reply leaves until every request is in.
		arrived.Done()
		arrived.Wait()
		return lab.Reply{Text: request.Prompt()}
	}})
	replies := make([]agent.Reply, streams)
	for i := range streams {
		done.Go(func() { replies[i], _ = model.Complete(t.Context(), asking(fmt.Sprint("Stream ", i)), nil) })
	}
	done.Wait()
	var total lab.Usage
	for i, reply := range replies {
		same(t, "reply", reply.Message.Text, fmt.Sprint("Stream ", i))
		total.Input, total.Output = total.Input+reply.Usage.Input, total.Output+reply.Usage.Output
	}
	same(t, "usage", total, world.Usage())
}
