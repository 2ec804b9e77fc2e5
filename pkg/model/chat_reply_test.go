package model

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"

	"opco/pkg/agent"
)

func TestStreamsAsServersReallySendThem(t *testing.T) {
	hello, stop := deltaOf(`{"content":"Hello."}`), finishWith("stop")
	for why, body := range map[string]string{
		"comments":                   ": OPENROUTER PROCESSING\n\n: ping\n\n" + streamOf(hello, stop).body,
		"filter chunks":              streamOf(`{"id":"","choices":[]}`, hello, stop, `{"choices":[{"finish_reason":null,"content_filter_results":{}}]}`).body,
		"a null error":               streamOf(`{"error":null,"choices":[{"delta":{"content":"Hello."}}]}`, stop).body,
		"CRLF and a BOM":             "\ufeff" + strings.ReplaceAll(streamOf(hello, stop).body, "\n", "\r\n"),
		"no last blank line":         "data:" + hello + "\n\ndata:" + stop,
		"an empty event":             streamOf(hello, "", stop).body,
		"content in parts":           streamOf(deltaOf(`{"content":[{"type":"thinking","thinking":[{"text":"Hmm"}]},{"type":"text","text":"Hello."}]}`), stop).body,
		"reasoning fields":           streamOf(deltaOf(`{"reasoning":"Hmm","content":null}`), deltaOf(`{"reasoning_content":"Hmm"}`), hello, stop).body,
		"a field of another type":    streamOf(deltaOf(`{"reasoning":{"effort":1},"content":"Hello."}`), stop).body,
		"a cut inside the usage":     streamOf(hello, stop).body + `data: {"usage":{"prom`,
		"a reply that is not stream": "\n\n" + `{"choices":[{"message":{"content":"Hello."},"finish_reason":"stop"}]}`,
	} {
		t.Run(why, func(t *testing.T) {
			model, server := openNamed(t, customName, canned{status: 200, body: body})
			reply, seen := mustComplete(t, model, asking("Why?"))
			same(t, "shown", seen.ever, "Hello.")
			same(t, "requests", len(server.sent), 1)
			same(t, "usage is estimated", reply.Usage.Estimated && reply.Usage.Input > 0 && reply.Usage.Output > 0, true)
			same(t, "opaque", string(reply.Message.Opaque), "")
		})
	}
}

func TestUsageAsProvidersReportIt(t *testing.T) {
	for _, c := range []struct{ why, during, after, want string }{
		{"openai", "", `{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":20,"total_tokens":120,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}}`, "100 60 30 20 unknown"},
		{"gemini", `{"usage":{"prompt_tokens":100,"completion_tokens":5}}`, `{"usage":{"prompt_tokens":100,"completion_tokens":20,"total_tokens":190}}`, "100 0 0 90 unknown"},
		{"deepseek", "", `{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":100,"completion_tokens":20,"prompt_cache_hit_tokens":64}}`, "100 64 0 20 unknown"},
		{"groq", "", `{"x_groq":{"usage":{"prompt_tokens":100,"completion_tokens":20}}}`, "100 0 0 20 unknown"},
		{"anthropic", "", `{"usage":{"prompt_tokens":100,"completion_tokens":20,"prompt_tokens_details":null}}`, "100 0 0 20 unknown"},
		{"openrouter", "", `{"usage":{"prompt_tokens":100,"completion_tokens":20,"cost":1.23e-5}}`, "100 0 0 20 0.0000123"},
		{"openrouter with an own key", "", `{"usage":{"prompt_tokens":1,"completion_tokens":2,"cost":0.1,"is_byok":true,"cost_details":{"upstream_inference_cost":2}}}`, "1 0 0 2 2.1"},
		{"a cost that is no number", "", `{"usage":{"prompt_tokens":100,"completion_tokens":-3,"cost":{"total":1}}}`, "100 0 0 0 unknown"},
	} {
		model, _ := openNamed(t, customName, streamOf(c.during, deltaOf(`{"content":"Hi"}`), finishWith("stop"), c.after, "[DONE]"))
		reply, _ := mustComplete(t, model, asking("Why?"))
		u, cost := reply.Usage, "unknown"
		if u.Cost != nil {
			cost = u.Cost.Exact()
		}
		same(t, c.why, fmt.Sprint(u.Input, u.Cached, u.CacheWrite, u.Output, " ", cost), c.want)
		same(t, c.why+" is estimated", u.Estimated, false)
	}
}

func TestToolCallDeltas(t *testing.T) {
	piece := func(head, name, arguments string) string {
		return deltaOf(fmt.Sprintf(`{"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]}`, head, name, arguments))
	}
	const two = `f{"a":1} f{"b":2}`
	for _, c := range []struct {
		why, want string
		events    []string
	}{
		{"interleaved", two, []string{piece(`"index":0,"id":"x",`, "f", `{"a"`), piece(`"index":1,"id":"y",`, "f", `{"b"`), piece(`"index":0,`, "", ":1}"), piece(`"index":1,`, "", ":2}")}},
		{"no index", two, []string{piece(`"id":"x",`, "f", `{"a"`), piece("", "", ":1}"), piece(`"id":"y",`, "f", `{"b":2}`)}},
		{"every index 0", two, []string{piece(`"index":0,"id":"x",`, "f", `{"a":1}`), piece(`"index":0,"id":"y",`, "f", `{"b":2}`)}},
		{"empty ids", two, []string{piece(`"id":"",`, "f", `{"a":1}`), piece(`"id":"",`, "f", `{"b":2}`)}},
		{"one id for both", two, []string{piece(`"index":0,"id":"x",`, "f", `{"a":1}`), piece(`"index":1,"id":"x",`, "f", `{"b":2}`)}},
		{"an id from an earlier round", `f{}`, []string{piece(`"index":0,"id":"c1",`, "f", `{}`)}},
		{"name and id repeated", `f{"a":{}}`, []string{piece(`"index":0,"id":"x",`, "f", `{"a":`), piece(`"index":0,"id":"x",`, "f", `{}}`)}},
		{"empty arguments", `f{}`, []string{piece(`"index":3,"id":"x",`, "f", "")}},
		{"arguments as an object", `f{"a":1}`, []string{deltaOf(`{"tool_calls":[{"id":"x","function":{"name":"f","arguments":{"a":1}}}]}`)}},
		{"garbled arguments", `f{"a`, []string{piece(`"id":"x",`, "f", `{"a`)}},
	} {
		model, _ := openNamed(t, customName, streamOf(append(c.events, finishWith("stop"))...))
		reply, _ := mustComplete(t, model, afterSearch("Why?"))
		same(t, c.why, callsText(reply.Message), c.want)
		used := map[string]bool{"": true, "c1": true}
		for _, call := range reply.Message.Calls {
			same(t, c.why+": id is taken", used[call.ID], false)
			used[call.ID] = true
		}
	}
}

func TestAReplyAtTheCapIsMarked(t *testing.T) {
	model, _ := openNamed(t, customName, streamOf(deltaOf(`{"content":"Half a"}`), finishWith("length")))
	reply, _ := mustComplete(t, model, asking("Why?"))
	same(t, "truncated", reply.Truncated, true)
}

func FuzzStream(f *testing.F) {
	f.Add(saying("<think>a</think>", "b").body)
	f.Add(streamOf(deltaOf(`{"tool_calls":[{"index":0,"id":"x","function":{"name":"f","arguments":"{}"},"extra_content":{}}]}`), finishWith("stop")).body)
	f.Add(streamOf(`{"type":"response.output_item.done","item":{"type":"message"}}`, `{"type":"response.failed"}`).body)
	f.Add(`[{"error":{"code":429}}]`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, apply := range []func(*draft, []byte) error{(*draft).applyChunk, (*draft).applyEvent} {
			var seen screen
			d := newDraft(seen.show, false, true)
			_ = readEvents(strings.NewReader(body), func(data []byte) error { return apply(d, data) })
			message := d.finish(asking("Why?"))
			d.text.settle(message.Text)
			message.Opaque = d.opaque(profile{}, message)
			if _, err := json.Marshal(message); err != nil || seen.now != message.Text || d.usage.Input < 0 || d.usage.Output < 0 {
				t.Errorf("shown %q, message %+v, usage %+v, error %v", seen.now, message, d.usage, err)
			}
		}
	})
}

// BenchmarkChunk compares the cost of one streamed token with the SDK's own types.
func BenchmarkChunk(b *testing.B) {
	data := []byte(`{"id":"chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT","object":"chat.completion.chunk","created":1798899144,"model":"gpt-6-luna",` +
		`"service_tier":"default","system_fingerprint":"fp_44709d6fcb","choices":[{"index":0,"delta":{"content":" tides"},"logprobs":null,"finish_reason":null}],"usage":null}`)
	b.Run("opco", func(b *testing.B) {
		d := newDraft(func(agent.Delta) {}, false, true)
		for b.Loop() {
			if err := d.applyChunk(data); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("sdk", func(b *testing.B) {
		for b.Loop() {
			var chunk openai.ChatCompletionChunk
			if err := json.Unmarshal(data, &chunk); err != nil {
				b.Fatal(err)
			}
		}
	})
}
