package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/text"
)

// client is a model behind an HTTP API.
type client struct {
	*endpoint
	options Options

	mu      sync.Mutex
	learned lessons
	local   serverFacts
	asking  *survey
}

func newClient(t *target, options Options) *client {
	c := &client{endpoint: newEndpoint(t), options: options}
	c.learned.wantsCompletionCap = t.completionCap
	if t.thinks && reasons(t.model) {
		c.learned.thinkingRoom = usualThinking
	}
	return c
}

// profile is all that is known of the model at one moment.
type profile struct {
	dialect
	lessons
	provider string
	model    string
	// origin marks the opaque fields that this model may be sent again.
	origin string
	local  bool
	window int
	// measured is set when the window is the server's own figure.
	measured bool
}

func (c *client) profile() profile {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := profile{dialect: c.dialect, lessons: c.learned, provider: c.Name, model: cmp.Or(c.local.model, c.model), local: c.Local}
	if c.local.provider != "" {
		p.provider, p.local, p.dialect = c.local.provider, true, providerNamed(c.local.provider).dialect
	}
	p.origin = c.base.Load().Host + "/" + p.model
	p.noTools = p.noTools || c.local.noTools
	if time.Now().After(p.shrunkUntil) {
		p.shrunk = 0
	}
	p.window = c.options.ContextTokens
	for _, limit := range []int{c.local.window, p.shrunk} {
		if limit > 0 {
			p.window, p.measured = min(cmp.Or(p.window, limit), limit), true
		}
	}
	if !p.local {
		p.window = cmp.Or(p.window, listedWindow(p.model))
	}
	p.window = cmp.Or(p.window, assumedWindow)
	return p
}

// Info implements agent.Model.
func (c *client) Info(ctx context.Context) agent.ModelInfo {
	c.awaitSurvey(ctx)
	p := c.profile()
	info := agent.ModelInfo{
		Provider: p.provider, Name: p.model, Context: p.window, NoTools: p.noTools,
		Price: budget.PriceOf(p.provider, p.model, c.options.Prices),
	}
	if p.window < smallWindow {
		fix := enlargeHint(p.provider)
		if p.window == c.options.ContextTokens {
			fix = "raise context_tokens in the config"
		}
		info.ContextHint = fmt.Sprintf("%s has only %d tokens of context: %s", p.model, p.window, fix)
	}
	return info
}

// Complete implements agent.Model.
func (c *client) Complete(ctx context.Context, request agent.Request, onText func(agent.Delta)) (agent.Reply, error) {
	c.awaitSurvey(ctx)
	if onText == nil {
		onText = func(agent.Delta) {}
	}
	call := &call{client: c, request: request, onText: onText, promptTokens: promptTokens(request)}
	err := c.retry(ctx, func() error { return call.attempt(ctx) })
	if err != nil {
		return agent.Reply{Usage: call.reply.Usage}, err
	}
	return call.reply, nil
}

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

func promptTokens(request agent.Request) int {
	const framing = 4
	tokens := text.Tokens(request.System)
	for _, tool := range request.Tools {
		tokens += framing + text.Tokens(tool.Description) + text.Tokens(string(tool.Schema))
	}
	for _, message := range request.Messages {
		tokens += framing + text.Tokens(message.Content())
		for _, call := range message.Calls {
			tokens += framing + text.Tokens(call.Arguments)
		}
	}
	return tokens
}
