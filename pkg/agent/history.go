package agent

import (
	"slices"

	"opco/pkg/budget"
	"opco/pkg/evidence"
	"opco/pkg/text"
)

const (
	// maxWindow caps a request even where the model takes more: each round
	// pays for the whole history again.
	maxWindow = 96_000
	// maxOutput is raised only for a brief that needs more.
	maxOutput = 4096
	minOutput = 256
	// maxRoom caps the results of one round.
	maxRoom = 24_000
	minRoom = 300
	// framingTokens is what a message, a source line or a label costs beyond its text.
	framingTokens = 8
)

func window(limits budget.Limits, info ModelInfo) int {
	return min(info.Context, max(limits.Share(maxWindow, 4, priceOf(info).Input), 8000))
}

func outputCap(limits budget.Limits, info ModelInfo, words int) int {
	affordable := limits.Share(maxOutput, 12, priceOf(info).Output)
	return max(min(max(affordable, 3*words), window(limits, info)/4), minOutput)
}

// roomFor is the room for evidence beside fixed tokens. Earlier results are
// not counted, because fit gives theirs to newer ones.
func roomFor(limits budget.Limits, info ModelInfo, fixed int) int {
	free := (window(limits, info) - fixed) * 3 / 4
	return max(limits.Share(min(free, maxRoom), 6, priceOf(info).Input), minRoom)
}

// PromptRoom is how many tokens a single prompt to this model may take.
func (r *Run) PromptRoom(info ModelInfo) int {
	return (window(r.Limits, info) - outputCap(r.Limits, info, 0)) * 3 / 4
}

func priceOf(info ModelInfo) budget.Price {
	if info.Price == nil {
		return budget.Price{}
	}
	return *info.Price
}

// Tokens estimates the size of the request.
func (r Request) Tokens() int {
	total := text.Tokens(r.System) + tokensOf(r.Messages)
	for _, tool := range r.Tools {
		total += framingTokens + text.Tokens(tool.Description) + text.Tokens(string(tool.Schema))
	}
	return total
}

func (r Request) mayCall() bool { return len(r.Tools) > 0 && !r.LastTurn }

func tokensOf(messages []Message) int {
	total := 0
	for _, message := range messages {
		if message.tokens > 0 {
			total += message.tokens
			continue
		}
		total += framingTokens + text.Tokens(message.Text)
		var previous evidence.Passage
		for _, passage := range message.Passages {
			total += framingTokens + text.Tokens(passage.Text)
			if previous.Source == nil || passage.Source.Hash != previous.Source.Hash {
				total += framingTokens + text.Tokens(passage.Source.Title)
			}
			if passage.Heading != previous.Heading {
				total += text.Tokens(passage.Heading)
			}
			previous = passage
		}
		for _, call := range message.Calls {
			total += framingTokens + text.Tokens(call.Arguments)
		}
	}
	return total
}

// fit shortens a conversation to limit tokens. Earlier turns go first, whole,
// so that each call keeps its result; the current turn loses only passages.
// Labels stay valid either way, since they belong to the run's evidence.
func fit(earlier, current []Message, limit int) []Message {
	current = shedPassages(current, limit)
	return slices.Concat(dropTurns(earlier, limit-tokensOf(current), limit/2), current)
}

// dropTurns cuts in strides counted from the start of the history. The cut
// therefore stays put for many turns, and so does a provider's cached prefix.
func dropTurns(messages []Message, limit, stride int) []Message {
	excess := tokensOf(messages) - limit
	if excess <= 0 {
		return messages
	}
	stride = max(stride, 1)
	toDrop := (excess + stride - 1) / stride * stride
	for i, message := range messages {
		if toDrop <= 0 && message.Role == User {
			return messages[i:]
		}
		toDrop -= tokensOf(messages[i : i+1])
	}
	return nil
}

// shedPassages drops passages, each time the last of whichever message has the
// most: tools put their best first, and every result keeps a share.
func shedPassages(messages []Message, limit int) []Message {
	excess := tokensOf(messages) - limit
	if excess <= 0 {
		return messages
	}
	messages = slices.Clone(messages)
	for excess > 0 {
		fullest := &messages[0]
		for i := range messages {
			if len(messages[i].Passages) > len(fullest.Passages) {
				fullest = &messages[i]
			}
		}
		last := len(fullest.Passages) - 1
		if last < 0 {
			break
		}
		excess -= framingTokens + text.Tokens(fullest.Passages[last].Text)
		fullest.Passages = fullest.Passages[:last]
		if last == 0 && fullest.Text == "" {
			fullest.Text = "(left out for length)"
			excess += text.Tokens(fullest.Text)
		}
	}
	return messages
}
