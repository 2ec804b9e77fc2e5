package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"opco/pkg/budget"
)

// chatChunk is one event of a stream, or a whole reply that was not streamed.
type chatChunk struct {
	Choices []struct {
		Delta        chatDelta  `json:"delta"`
		Message      *chatDelta `json:"message"`
		FinishReason string     `json:"finish_reason"`
	} `json:"choices"`
	Usage *chatUsage `json:"usage"`
	Groq  struct {
		Usage *chatUsage `json:"usage"`
	} `json:"x_groq"`
	Error json.RawMessage `json:"error"`
}

type chatDelta struct {
	Content          chatContent       `json:"content"`
	Refusal          string            `json:"refusal"`
	Reasoning        string            `json:"reasoning"`
	ReasoningContent string            `json:"reasoning_content"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details"`
	ToolCalls        []chatCall        `json:"tool_calls"`
}

// chatContent is a string, or a list of parts of which only the text counts.
type chatContent string

func (c *chatContent) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return (*looseText)(c).UnmarshalJSON(data)
	}
	var parts []struct{ Type, Text string }
	err := decodeLoosely(data, &parts)
	for _, part := range parts {
		if part.Type == "text" {
			*c += chatContent(part.Text)
		}
	}
	return err
}

type chatUsage struct {
	Prompt        int          `json:"prompt_tokens"`
	Completion    int          `json:"completion_tokens"`
	Total         int          `json:"total_tokens"`
	CacheHit      int          `json:"prompt_cache_hit_tokens"`
	PromptDetails tokenDetails `json:"prompt_tokens_details"`
	OutputDetails tokenDetails `json:"completion_tokens_details"`
	// Cost is OpenRouter's, in dollars. With the user's own upstream key it is
	// only OpenRouter's fee.
	Cost        json.RawMessage `json:"cost"`
	OwnKey      bool            `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

type tokenDetails struct {
	Cached     int `json:"cached_tokens"`
	CacheWrite int `json:"cache_write_tokens"`
	Reasoning  int `json:"reasoning_tokens"`
}

func (u *chatUsage) usage() budget.Usage {
	input := count(u.Prompt)
	usage := budget.Usage{
		Input:      input,
		Cached:     count(max(u.PromptDetails.Cached, u.CacheHit)),
		CacheWrite: count(u.PromptDetails.CacheWrite),
		// Gemini counts thinking only in the total.
		Output: max(count(u.Completion), count(u.Total)-input),
	}
	var cost budget.Money
	if present(u.Cost) && cost.UnmarshalJSON(u.Cost) == nil && cost >= 0 {
		if u.OwnKey {
			cost += budget.USD(max(u.CostDetails.Upstream, 0))
		}
		usage.Cost = &cost
	}
	return usage
}

// count keeps a wild figure from a server out of the ledger's sums.
func count(tokens int) int { return min(max(tokens, 0), 100_000_000) }

func (d *draft) applyChunk(data []byte) error {
	var chunk chatChunk
	if decodeLoosely(data, &chunk) != nil {
		return errCut
	}
	// Some servers repeat the running usage in every chunk: the last one counts.
	if reported := cmp.Or(chunk.Usage, chunk.Groq.Usage); reported != nil && reported.usage().Tokens() > 0 {
		d.usage = reported.usage()
		d.thought = d.thought || reported.OutputDetails.Reasoning > 0 || d.usage.Output > reported.Completion
	}
	if present(chunk.Error) {
		return parseRefusal(0, nil, data)
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := &chunk.Choices[0]
	if choice.Message != nil && !d.begun() && choice.Delta.Content == "" {
		// A whole reply that parsed cannot have been cut.
		d.applyDelta(choice.Message)
		return d.end(cmp.Or(choice.FinishReason, "stop"))
	}
	d.applyDelta(&choice.Delta)
	return d.end(choice.FinishReason)
}

// end takes a finish reason. Whether tools were called is read from the calls
// themselves, since Gemini says "stop" either way.
func (d *draft) end(reason string) error {
	switch reason = strings.ToLower(reason); {
	case reason == "":
		return nil
	case reason == "content_filter", reason == "refusal", reason == "safety", reason == "recitation":
		return errFiltered
	case containsAny(reason, "error", "abort", "insufficient", "malformed", "cancel"):
		return fmt.Errorf("%w (%s)", errCut, reason)
	}
	d.finished = true
	d.truncated = d.truncated || containsAny(reason, "length", "max_", "context_window")
	return nil
}

func (d *draft) applyDelta(delta *chatDelta) {
	if thinking := len(delta.Reasoning) + len(delta.ReasoningContent) + len(delta.ReasoningDetails); thinking > 0 {
		d.size += thinking
		d.thought = true
		d.text.parsedElsewhere()
		d.reasoning.WriteString(delta.ReasoningContent)
		d.details = append(d.details, delta.ReasoningDetails...)
	}
	d.write(string(delta.Content) + delta.Refusal)
	for _, piece := range delta.ToolCalls {
		call := d.callFor(piece)
		call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
		call.arguments.WriteString(string(piece.Function.Arguments))
		if present(piece.ExtraContent) {
			call.extra = piece.ExtraContent
		}
		d.size += len(piece.Function.Name) + len(piece.Function.Arguments)
	}
}

// maxCalls bounds the tool calls of one reply; the rest are dropped.
const maxCalls = 128

// callFor finds the call that a piece continues, or starts one. The index
// cannot be relied on: Gemini sends none, and Ollama has sent 0 for every call.
func (d *draft) callFor(piece chatCall) *draftCall {
	var latest *draftCall
	for _, call := range slices.Backward(d.calls) {
		if piece.Index != nil && call.index != nil && *piece.Index != *call.index {
			continue
		}
		if latest == nil {
			latest = call
		}
		if piece.ID != "" && piece.ID == call.id {
			latest = call
			break
		}
	}
	if latest != nil {
		newID := piece.ID != "" && latest.id != "" && piece.ID != latest.id
		if piece.Function.Name == "" || latest.name == "" || !newID && !latest.cannotTake(piece) {
			return latest
		}
	}
	call := &draftCall{index: piece.Index}
	if len(d.calls) < maxCalls {
		d.calls = append(d.calls, call)
	}
	return call
}

// cannotTake tells a second call without an id from a name that is only repeated.
func (c *draftCall) cannotTake(piece chatCall) bool {
	return piece.Function.Name != c.name || strings.HasPrefix(string(piece.Function.Arguments), "{") && isObject(c.arguments.String())
}
