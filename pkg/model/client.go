package model

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"opco/pkg/agent"
	"opco/pkg/budget"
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
	p.opensThinking = p.opensThinking || (p.local || p.provider == customName) && startsInThought(p.model)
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
		Provider: p.provider, Name: p.model, Context: p.window, NoTools: p.noTools, Reasoning: p.thinkingRoom,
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
	call := &call{client: c, request: request, onText: onText, promptTokens: request.Tokens()}
	err := c.retry(ctx, func() error { return call.attempt(ctx) }, func(notice string) { onText(agent.Delta{Notice: notice}) })
	if err != nil {
		return agent.Reply{Usage: call.reply.Usage}, err
	}
	return call.reply, nil
}
