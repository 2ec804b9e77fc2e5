package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/text"
)

// draft is a reply as it arrives.
type draft struct {
	text  *visibleText
	calls []*draftCall
	usage budget.Usage

	// reasoning is the text of reasoning_content, which some providers want back.
	reasoning strings.Builder
	details   []json.RawMessage
	items     []json.RawMessage
	// thought is set by reasoning in any field, or by its count in the usage.
	thought bool

	// size counts the bytes of output of every kind, to tell progress from keep-alives.
	size      int
	sent      bool
	finished  bool
	truncated bool
}

type draftCall struct {
	index     *int
	id, name  string
	arguments strings.Builder
	extra     json.RawMessage
}

func newDraft(onText func(agent.Delta), opensThinking, mayCall bool) *draft {
	return &draft{text: &visibleText{onText: onText, thinking: opensThinking, presumed: opensThinking, mayCall: mayCall}}
}

func (d *draft) write(piece string) {
	d.size += len(piece)
	d.text.write(piece)
}

func (d *draft) begun() bool    { return d.size > 0 }
func (d *draft) reasoned() bool { return d.thought || d.text.thought || d.text.thinking }

// outputTokens estimates what the model has produced, seen or not.
func (d *draft) outputTokens() int {
	const bytesPerToken = 4
	written := d.text.written.String()
	return text.Tokens(written) + max(d.size-len(written), 0)/bytesPerToken
}

// finish gives the message, with the calls that the model wrote as text taken
// out of the text. Every call gets an id that the conversation has not used.
func (d *draft) finish(request agent.Request) agent.Message {
	prose, written := extractCalls(d.text.finish(d.truncated), request.Tools)
	if len(d.calls) == 0 {
		d.calls = written
	}
	used := map[string]bool{"": true}
	for _, message := range request.Messages {
		for _, call := range message.Calls {
			used[call.ID] = true
		}
	}
	message := agent.Message{Role: agent.Assistant, Text: prose}
	for _, call := range d.calls {
		if call.name == "" {
			continue
		}
		if used[call.id] {
			// Mistral's template accepts nine letters and digits, and nothing else.
			call.id, d.items = rand.Text()[:9], nil
		}
		used[call.id] = true
		name, _ := toolNamed(call.name, request.Tools)
		arguments := cmp.Or(strings.TrimSpace(call.arguments.String()), "{}")
		message.Calls = append(message.Calls, agent.ToolCall{ID: call.id, Name: name, Arguments: arguments})
	}
	return message
}

// opaque keeps only what the provider will want back.
func (d *draft) opaque(p profile, message agent.Message) json.RawMessage {
	kept := echo{Origin: p.origin, Extras: map[string]json.RawMessage{}}
	if len(message.Calls) > 0 || p.echoesReasoning {
		kept.Reasoning, kept.Details = d.reasoning.String(), d.details
	}
	for _, call := range d.calls {
		if present(call.extra) {
			kept.Extras[call.id] = call.extra
		}
	}
	if len(d.items) > 0 && !d.truncated && len(d.calls) == len(message.Calls) {
		kept.Items, kept.Digest = d.items, digest(message)
	}
	if len(kept.Reasoning)+len(kept.Details)+len(kept.Extras)+len(kept.Items) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(kept) // every raw value was decoded from JSON
	return encoded
}
