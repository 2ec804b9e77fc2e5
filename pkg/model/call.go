package model

import (
	"context"
	"errors"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/fault"
)

// call is one request, through all of its attempts.
type call struct {
	*client
	request      agent.Request
	onText       func(agent.Delta)
	promptTokens int
	reply        agent.Reply

	// toolless is set once the model has called a tool on its last turn.
	toolless bool
	// affordable is a lower output cap that the server asked for.
	affordable  int
	adaptations int
}

func (c *call) attempt(ctx context.Context) error {
	p := c.profile()
	prompt, err := c.prepare(p)
	if err != nil {
		return err
	}
	draft := newDraft(c.onText, p.opensThinking, len(c.request.Tools) > 0)
	err = c.stream(ctx, p, prompt, draft)
	c.account(draft, err == nil || draft.begun() || errors.Is(err, errStalled) || draft.sent && ctx.Err() != nil)
	if err == nil {
		err = c.accept(p, prompt, draft)
	} else if r, ok := errors.AsType[*refusal](err); ok && c.adapt(p, prompt, r) {
		err = errAdapted
	}
	if err != nil {
		draft.text.withdraw()
	}
	return err
}

// minOutput is the least room that is worth asking a model to write in.
const minOutput = 256

// prepare fits the request to what is known of the model.
func (c *call) prepare(p profile) (agent.Request, error) {
	prompt := c.request
	if len(prompt.Tools) == 0 || p.noTools || c.toolless || prompt.LastTurn && (!p.toolChoice || p.refuses(toolChoiceField)) {
		prompt.Tools, prompt.Messages = nil, withoutCalls(prompt.Messages)
	}
	if p.refuses(systemRole) {
		prompt.System, prompt.Messages = "", withInstructions(prompt.System, prompt.Messages)
	}
	if prompt.MaxTokens > 0 {
		prompt.MaxTokens += p.thinkingRoom
		if p.measured {
			prompt.MaxTokens = min(prompt.MaxTokens, max(p.window-c.promptTokens, minOutput))
		}
	}
	if c.affordable > 0 {
		prompt.MaxTokens = c.affordable
	}
	if p.provider != ollamaName {
		return prompt, nil
	}
	// Ollama never refuses a long prompt: it drops all but the system message
	// and the newest. Token counts are estimates, so near the limit the
	// question rides along in the newest.
	if c.promptTokens > p.window {
		c.overflowed(p, p.window, c.promptTokens)
		return prompt, fault.New(fault.Overflow, "the request takes about %d tokens, and Ollama gives %s %d", c.promptTokens, p.model, p.window).
			Next("%s", enlargeHint(ollamaName))
	}
	if c.promptTokens > p.window/2 || !p.measured {
		prompt.Messages = endingWith(prompt.Messages, prompt.Question)
	}
	return prompt, nil
}

// accept takes a finished draft as the reply, or asks for another attempt.
func (c *call) accept(p profile, prompt agent.Request, draft *draft) error {
	message := draft.finish(c.request)
	if draft.text.closedUnopened {
		c.learn(func(l *lessons) { l.opensThinking = true })
	}
	if c.request.LastTurn && len(message.Calls) > 0 {
		if len(prompt.Tools) > 0 {
			c.toolless = true
			return errAdapted
		}
		message.Calls = nil
	}
	crowdedOut := draft.truncated && draft.reasoned() && prompt.MaxTokens == c.request.MaxTokens+p.thinkingRoom
	if crowdedOut && c.request.MaxTokens > 0 && p.thinkingRoom < longThinking {
		c.learn(func(l *lessons) { l.thinkingRoom = longThinking })
		return errAdapted
	}
	draft.text.settle(message.Text)
	message.Opaque = draft.opaque(p, message)
	c.reply.Message, c.reply.Truncated = message, draft.truncated
	return nil
}

// account adds an attempt to the usage. One that the server may have charged
// for, without saying how much, is estimated.
func (c *call) account(draft *draft, charged bool) {
	usage := draft.usage
	if usage.Tokens() == 0 && charged {
		usage = budget.Usage{Input: c.promptTokens, Output: draft.outputTokens(), Estimated: true}
	}
	// The provider's price for one attempt stands for those that it did not price.
	if earlier := &c.reply.Usage; usage.Cost != nil && earlier.Cost == nil && earlier.Tokens() > 0 && usage.Tokens() > 0 {
		earlier.Cost = new(*usage.Cost / budget.Money(usage.Tokens()) * budget.Money(earlier.Tokens()))
	}
	c.reply.Usage = c.reply.Usage.Add(usage)
}
