package lab

import (
	"encoding/json"
	"fmt"
	"net/http"
)

func (l *Lab) serveChat(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Model    string
		Stream   bool
		Messages []struct {
			Role    string
			Content content
			Calls   []struct{ Function Call } `json:"tool_calls"`
		}
		Tools               []json.RawMessage
		ToolChoice          any `json:"tool_choice"`
		MaxTokens           int `json:"max_tokens"`
		MaxCompletionTokens int `json:"max_completion_tokens"`
	}
	request, ok := receive(w, r, "chat", &body)
	if !ok {
		return
	}
	request.Model, request.MaxTokens = body.Model, max(body.MaxTokens, body.MaxCompletionTokens)
	for _, sent := range body.Messages {
		message := Message{Role: sent.Role, Text: string(sent.Content)}
		for _, call := range sent.Calls {
			message.Calls = append(message.Calls, call.Function)
		}
		request.add(message)
	}
	toolTokens := request.offer(body.Tools, body.ToolChoice)
	switch x := l.answer(w, r, request, l.options.Script, toolTokens); {
	case x == nil:
	case body.Stream:
		x.streamChat()
	default:
		x.sendChat()
	}
}

func (x *exchange) streamChat() {
	send := func(delta object, finish any) {
		x.event("", x.completion("chat.completion.chunk", []object{{"index": 0, "delta": delta, "finish_reason": finish}}))
	}
	send(object{"role": "assistant", "content": ""}, nil)
	whole := x.write(x.reply.Reasoning, func(piece string) { send(object{"reasoning_content": piece}, nil) }) &&
		x.write(x.reply.Text, func(piece string) { send(object{"content": piece}, nil) })
	if !whole {
		return
	}
	for i, call := range x.reply.Calls {
		opening := x.chatCall(Call{Name: call.Name})
		opening["index"] = i
		send(object{"tool_calls": []object{opening}}, nil)
		if !x.write(call.Arguments, func(piece string) {
			send(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}}, nil)
		}) {
			return
		}
	}
	if x.spoiled() {
		return
	}
	send(object{}, x.finishReason())
	x.event("", x.withChatUsage(x.completion("chat.completion.chunk", []object{})))
	fmt.Fprint(x.w, "data: [DONE]\n\n")
}

func (x *exchange) sendChat() {
	if !waitUntil(x.http.Context(), x.begun.Add(timeFor(x.usage.Output, x.lab.options.Timing.TokensOut))) || x.spoiled() {
		return
	}
	message := object{"role": "assistant", "content": x.reply.Text}
	var calls []object
	for _, call := range x.reply.Calls {
		calls = append(calls, x.chatCall(call))
		message["tool_calls"] = calls
	}
	writeJSON(x.w, x.withChatUsage(x.completion("chat.completion", []object{{"index": 0, "message": message, "finish_reason": x.finishReason()}})))
}

func (x *exchange) completion(kind string, choices []object) object {
	return object{"id": fmt.Sprint("chatcmpl-", x.index), "object": kind, "created": x.begun.Unix(), "model": x.request.Model, "choices": choices}
}

func (x *exchange) withChatUsage(completion object) object {
	x.report()
	completion["usage"] = object{"prompt_tokens": x.usage.Input, "completion_tokens": x.usage.Output, "total_tokens": x.usage.Input + x.usage.Output}
	return completion
}

func (x *exchange) chatCall(call Call) object {
	return object{"id": x.lab.nextCallID(), "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}}
}

func (x *exchange) finishReason() string {
	switch {
	case x.truncated:
		return "length"
	case len(x.reply.Calls) > 0:
		return "tool_calls"
	}
	return "stop"
}
