package model

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3/responses"

	"opco/pkg/fault"
	"opco/pkg/lab"
)

const (
	reasoningItem = `{"id":"rs_1","type":"reasoning","summary":[],"encrypted_content":"OPAQUE"}`
	preambleItem  = `{"id":"msg_1","type":"message","role":"assistant","phase":"commentary","content":[{"type":"output_text","text":"Looking."}]}`
	callItem      = `{"id":"fc_1","type":"function_call","call_id":"call_1","name":"web_search","arguments":"{}"}`
	completed     = `{"type":"response.completed","response":{"error":null,"usage":{"input_tokens":90,"output_tokens":30,"input_tokens_details":{"cached_tokens":64,"cache_write_tokens":16}}}}`
)

func itemDone(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }
func textDelta(text string) string {
	return `{"type":"response.output_text.delta","delta":"` + text + `"}`
}

var searchingResponse = streamOf(`{"type":"response.reasoning_summary_text.delta","delta":"HIDDEN"}`,
	itemDone(reasoningItem), textDelta("Looking."), itemDone(preambleItem), itemDone(callItem), completed)

func TestResponsesStoreNothingAndEchoTheirReasoning(t *testing.T) {
	model, server := openNamed(t, "openai/gpt-6.2-sol", searchingResponse)
	reply, seen := mustComplete(t, model, asking("Why?"))
	same(t, "shown", seen.ever, "Looking.")
	same(t, "calls", callsText(reply.Message), "web_search{}")
	same(t, "usage", fmt.Sprint(reply.Usage), "{90 64 16 30 <nil> false}")

	next := followUp(asking("Why?"), reply.Message)
	next.LastTurn = true
	mustComplete(t, model, next)
	sent := server.sent[1]
	same(t, "input", sent.field("input"), `[{"type":"message","role":"user","content":"Why?"},`+reasoningItem+","+preambleItem+","+callItem+
		`,{"type":"function_call_output","call_id":"call_1","output":"[S1.1] Tides rose."}]`)
	same(t, "tools", sent.field("tools"), server.sent[0].field("tools"))
	same(t, "tool_choice", sent.field("tool_choice"), `"none"`)

	// The SDK's own types must read each field as meant.
	var params responses.ResponseNewParams
	same(t, "decoding", json.Unmarshal([]byte(sent.body), &params), nil)
	tool := params.Tools[0].OfFunction
	same(t, "as the SDK reads it",
		fmt.Sprint(params.Store.Or(true), params.Include, params.Reasoning.Effort, " ", params.MaxOutputTokens.Value, " ", params.Instructions.Value, " ", tool.Name, " ", tool.Strict.Or(true)),
		"false [reasoning.encrypted_content]low 4596 Be brief. web_search false")
	same(t, "cache key", `"`+params.PromptCacheKey.Value+`"`, server.sent[0].field("prompt_cache_key"))
}

func TestAnEditedOrForeignReplyIsSentWithoutItsItems(t *testing.T) {
	model, server := openNamed(t, "openai/gpt-6-luna", searchingResponse)
	reply, _ := mustComplete(t, model, asking("Why?"))
	other, elsewhere := openNamed(t, "openai/gpt-6-sol", searchingResponse)
	mustComplete(t, other, followUp(asking("Why?"), reply.Message))
	reply.Message.Text = "Shortened."
	mustComplete(t, model, followUp(asking("Why?"), reply.Message))
	for _, sent := range []sentRequest{elsewhere.sent[0], server.sent[1]} {
		same(t, "call", sent.field("input", 2), `{"type":"function_call","call_id":"call_1","name":"web_search","arguments":"{}"}`)
		same(t, "reasoning sent", strings.Contains(sent.body, "OPAQUE"), false)
	}
}

func TestReasoningThatCannotBeDecryptedIsDropped(t *testing.T) {
	model, server := openNamed(t, "openai", searchingResponse, canned{status: 400, body: `{"error":{"code":"invalid_encrypted_content"}}`}, searchingResponse)
	reply, _ := mustComplete(t, model, asking("Why?"))
	mustComplete(t, model, followUp(asking("Why?"), reply.Message))
	same(t, "reasoning sent again", strings.Contains(server.sent[2].body, "OPAQUE"), false)
}

func TestAnOlderOpenAIModelGetsNoReasoningOptions(t *testing.T) {
	model, server := openNamed(t, "openai/gpt-4o-mini", searchingResponse)
	mustComplete(t, model, asking("Why?"))
	same(t, "options", server.sent[0].field("reasoning")+server.sent[0].field("include"), "")
	same(t, "cap", server.sent[0].field("max_output_tokens"), "500")
}

func TestHowAResponseEnds(t *testing.T) {
	for ending, kind := range map[string]fault.Kind{
		`{"type":"response.in_progress"}`: fault.Outage,
		`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Oops"}}}`:     fault.Outage,
		`{"type":"error","code":"context_length_exceeded","message":"Too long"}`:                       fault.Overflow,
		`{"type":"error","error":{"type":"insufficient_quota","message":"Empty"}}`:                     fault.NoCredit,
		`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`: fault.Failed,
	} {
		model, _ := openNamed(t, "openai", streamOf(textDelta("Half"), ending))
		_, err := model.Complete(t.Context(), asking("Why?"), nil)
		wantFault(t, err, kind, "")
	}
	model, _ := openNamed(t, "openai", streamOf(textDelta("One."), itemDone(preambleItem), textDelta("Two"),
		`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`))
	reply, _ := mustComplete(t, model, asking("Why?"))
	same(t, "text", reply.Message.Text, "One.\n\nTwo")
	same(t, "truncated", reply.Truncated, true)
}

func TestARoundTripInBothAPIs(t *testing.T) {
	isolate(t)
	for _, speaksResponses := range []bool{false, true} {
		model, world := openLab(t, speaksResponses, lab.Options{Script: func(request lab.Request) lab.Reply {
			reply := lab.Competent(request)
			reply.Reasoning = "HIDDEN"
			return reply
		}})
		request := asking("Why do tides rise?")
		first, _ := mustComplete(t, model, request)
		same(t, "calls", callsText(first.Message), `web_search{"queries":["Why do tides rise?"]}`)
		request = followUp(request, first.Message)
		request.Messages[2].Text = "S1: Tides\n[S1.1] Les marées montent à cause de la Lune."
		second, seen := mustComplete(t, model, request)
		same(t, "shown", seen.ever, "Les marées montent à cause de la Lune. [S1.1]")
		total := first.Usage.Add(second.Usage)
		same(t, "usage", lab.Usage{Input: total.Input, Output: total.Output}, world.Usage())
	}
}
