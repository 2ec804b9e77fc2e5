package model

import (
	"time"

	"opco/pkg/agent"
)

// Room for reasoning, on top of the wanted output.
const (
	usualThinking = 4096
	longThinking  = 16_384
)

// maxAdaptations bounds the changed requests of one call.
const maxAdaptations = 6

// lessons is what a server has revealed about itself by how it answered.
type lessons struct {
	refused            feature
	wantsCompletionCap bool
	// noEffort turns reasoning off, without which some models refuse tools.
	noEffort bool
	noTools  bool
	// opensThinking marks a template that starts the reply inside <think>.
	opensThinking bool
	thinkingRoom  int
	// shrunk is the window that a refusal showed. It holds only for a while, so
	// that one odd request does not cramp a long-running server for good.
	shrunk      int
	shrunkUntil time.Time
}

// feature is a part of a request that the request can do without.
type feature uint

const (
	streamOptionsField feature = 1 << iota
	toolChoiceField
	cacheField
	reasoningField
	echoedFields
	systemRole
)

func (l lessons) refuses(f feature) bool { return l.refused&f != 0 }

// blamed is the features that a refusal names.
func (r *refusal) blamed() (features feature) {
	for f, phrases := range map[feature][]string{
		streamOptionsField: {"stream_options", "include_usage"},
		toolChoiceField:    {"tool_choice"},
		cacheField:         {"cache_control", "prompt_cache_key"},
		reasoningField:     {"reasoning.effort", "encrypted content is not supported"},
		echoedFields:       {"invalid_encrypted_content", "reasoning_content", "reasoning_details", "extra_content", "of type 'reasoning'"},
		systemRole:         {"system role not supported", "developer instruction is not enabled", "does not support 'system'"},
	} {
		if r.says(phrases...) {
			features |= f
		}
	}
	return features
}

func (c *client) learn(change func(*lessons)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.learned)
}

// adapt learns from a refusal, and reports whether a changed request is worth sending.
func (c *call) adapt(p profile, prompt agent.Request, r *refusal) bool {
	if c.adaptations++; c.adaptations > maxAdaptations {
		return false
	}
	allowed := r.allowedCap()
	switch {
	case allowed >= max(c.request.MaxTokens/2, minOutput) && (allowed < prompt.MaxTokens || prompt.MaxTokens == 0):
		c.affordable = allowed
	case r.overflow():
		c.overflowed(p, r.limit(), c.promptTokens+prompt.MaxTokens)
		return false
	case r.noTools():
		c.learn(func(l *lessons) { l.noTools = true })
		return false
	case r.garbledCall() && prompt.LastTurn && len(prompt.Tools) > 0:
		c.toolless = true
	case r.blamed()&^p.refused != 0 && (r.invalid() || r.blamed() == systemRole || r.blamed() == toolChoiceField):
		c.learn(func(l *lessons) { l.refused |= r.blamed() })
	case !r.invalid():
		return false
	case r.says("tools with reasoning_effort") && !p.noEffort:
		c.learn(func(l *lessons) { l.noEffort = true })
	case r.says("max_completion_tokens") && r.says("max_tokens") && !p.wantsCompletionCap:
		c.learn(func(l *lessons) { l.wantsCompletionCap = true })
	default:
		return false
	}
	return true
}

// overflowed shrinks the window so that the next request is shorter than the
// refused one, even where the estimate said that it fitted.
func (c *client) overflowed(p profile, limit, estimate int) {
	if limit > 0 && limit < min(estimate, p.window) {
		c.shrink(limit)
		return
	}
	window := min(estimate, p.window)
	if limit > 0 {
		window = min(window, limit)
	}
	c.shrink(window * 3 / 4)
}

// shrink keeps the smallest figure, so that runs that overflow together
// shrink the window once.
func (c *client) shrink(window int) {
	const smallest, lasts = 512, 15 * time.Minute
	window = max(window, smallest)
	c.learn(func(l *lessons) {
		if window < l.shrunk || time.Now().After(l.shrunkUntil) {
			l.shrunk, l.shrunkUntil = window, time.Now().Add(lasts)
		}
	})
}
