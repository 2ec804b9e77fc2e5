package lab

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
)

// serveResponses always streams.
func (l *Lab) serveResponses(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Model, Instructions string
		Input               []struct {
			Call
			Type, Role      string
			Content, Output content
		}
		Tools      []json.RawMessage
		ToolChoice any `json:"tool_choice"`
		MaxTokens  int `json:"max_output_tokens"`
	}
	request, ok := receive(w, r, "responses", &body)
	if !ok {
		return
	}
	request.Model, request.System, request.MaxTokens = body.Model, body.Instructions, body.MaxTokens
	for _, item := range body.Input {
		switch item.Type {
		case "", "message":
			request.add(Message{Role: item.Role, Text: string(item.Content)})
		case "function_call_output":
			request.add(Message{Role: "tool", Text: string(item.Output)})
		case "function_call":
			if len(request.Messages) == 0 || request.Messages[len(request.Messages)-1].Role != "assistant" {
				request.add(Message{Role: "assistant"})
			}
			last := &request.Messages[len(request.Messages)-1]
			last.Calls = append(last.Calls, item.Call)
		}
	}
	toolTokens := request.offer(body.Tools, body.ToolChoice)
	if x := l.answer(w, r, request, l.options.Script, toolTokens); x != nil {
		x.streamResponse()
	}
}

func (x *exchange) streamResponse() {
	response := object{"id": fmt.Sprint("resp_", x.index), "object": "response", "model": x.request.Model, "status": "in_progress"}
	x.event("response.created", object{"response": response})
	output := []object{}
	// stream sends one item: its text as deltas, and then all of it.
	stream := func(deltaEvent, text string, item object) bool {
		index := len(output)
		item["id"] = fmt.Sprintf("item_%d_%d", x.index, index)
		if !x.write(text, func(piece string) {
			x.event(deltaEvent, object{"item_id": item["id"], "output_index": index, "delta": piece})
		}) {
			return false
		}
		output = append(output, item)
		x.event("response.output_item.done", object{"output_index": index, "item": item})
		return true
	}
	if thought := x.reply.Reasoning; thought != "" && !stream("response.reasoning_summary_text.delta", thought,
		object{"type": "reasoning", "summary": []object{}, "encrypted_content": base64.StdEncoding.EncodeToString([]byte(thought))}) {
		return
	}
	if text := x.reply.Text; text != "" && !stream("response.output_text.delta", text, object{
		"type": "message", "role": "assistant", "status": "completed",
		"content": []object{{"type": "output_text", "text": text, "annotations": []object{}}},
	}) {
		return
	}
	for _, call := range x.reply.Calls {
		if !stream("response.function_call_arguments.delta", call.Arguments,
			object{"type": "function_call", "call_id": x.lab.nextCallID(), "name": call.Name, "arguments": call.Arguments}) {
			return
		}
	}
	if x.spoiled() {
		return
	}
	status := "completed"
	if x.truncated {
		status, response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	x.report()
	response["status"], response["output"] = status, output
	response["usage"] = object{"input_tokens": x.usage.Input, "output_tokens": x.usage.Output, "total_tokens": x.usage.Input + x.usage.Output}
	x.event("response."+status, object{"response": response})
}
