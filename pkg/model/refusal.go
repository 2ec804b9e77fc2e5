package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// refusal is an error that a server sent, as a response or inside a stream.
type refusal struct {
	status  int // zero inside a stream, unless the error names one
	message string
	// body is all that was sent, in lower case. Providers agree on no code, so
	// a refusal is recognised by its words.
	body       string
	retryAfter time.Duration
	hasDelay   bool
}

func (r *refusal) Error() string { return r.message }

// parseRefusal reads OpenAI's {"error": {...}}, LM Studio's {"error": "..."},
// Gemini's [{"error": {...}}], a bare object, plain text or a proxy's page.
func parseRefusal(status int, header http.Header, body []byte) *refusal {
	body = bytes.TrimSpace(body)
	r := &refusal{status: status, body: strings.ToLower(string(body))}
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var outer struct{ Error json.RawMessage }
	if json.Unmarshal(body, &outer) == nil && present(outer.Error) {
		body = outer.Error
	}
	var fields struct {
		Message, Detail, Code looseText
		// OpenRouter's own message says only that the provider failed.
		Metadata struct{ Raw looseText }
	}
	if json.Unmarshal(body, &r.message) != nil && decodeLoosely(body, &fields) == nil {
		r.message = strings.TrimSpace(string(cmp.Or(fields.Message, fields.Detail) + " " + fields.Metadata.Raw))
	}
	if code, err := strconv.Atoi(string(fields.Code)); err == nil && status == 0 && http.StatusText(code) != "" {
		r.status = code
	}
	if r.message == "" && !bytes.HasPrefix(body, []byte("<")) {
		r.message = string(body)
	}
	r.message = cmp.Or(r.message, http.StatusText(r.status))
	r.retryAfter, r.hasDelay = requestedDelay(header, r.body)
	return r
}

var delayInBody = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:"retrydelay":\s*"|try again in |retry in )((?:[\d.]+(?:ms|[hms]))+)`)
})

func requestedDelay(header http.Header, body string) (time.Duration, bool) {
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(at), 0), true
	}
	spans := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	if match := delayInBody().FindStringSubmatch(body); match != nil {
		spans = append(spans, match[1])
	}
	for _, span := range spans {
		if delay, err := time.ParseDuration(span); err == nil && delay >= 0 {
			return delay, true
		}
	}
	return 0, false
}

func (r *refusal) says(phrases ...string) bool { return containsAny(r.body, phrases...) }

// badKey covers Gemini too, which answers a bad key with 400.
func (r *refusal) badKey() bool {
	return r.status == http.StatusUnauthorized ||
		r.says("invalid_api_key", "api_key_invalid", "api key not valid", "valid api key", "api key expired", "invalid api key")
}

func (r *refusal) noCredit() bool {
	return r.status == http.StatusPaymentRequired || r.says("insufficient_quota", "credit_balance_exhausted",
		"spend_limit_exceeded", "organization_usage_limit_exceeded", "credit balance is too low", "key limit exceeded")
}

// dailyQuota reads Gemini's quotaId, since its message is the same for a minute's limit.
func (r *refusal) dailyQuota() bool {
	return r.status == http.StatusTooManyRequests && r.says("perday")
}

// overflow includes one request that is larger than a minute's allowance:
// waiting would not help, and a shorter request would.
func (r *refusal) overflow() bool {
	return r.status == http.StatusRequestEntityTooLarge || r.says("request too large", "context_length_exceeded",
		"exceeds the context window", "maximum context length", "prompt is too long", "reduce the length of the messages",
		"exceed_context_size_error", "exceeds the available context size", "than the context length",
		"exceeds the context length", "maximum model length", "context the overflows", "too large to process") ||
		r.says("input token count") && r.says("exceeds the maximum")
}

var limitInBody = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:maximum context length is |"n_ctx":\s*|n_ctx: |tokens > |tokens allowed \(|context length of only |` +
		`maximum model length of |\blimit:? )(\d[\d,]*)`)
})

// limit is the size that an overflow names, or zero.
func (r *refusal) limit() int { return r.number(limitInBody()) }

var capInBody = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:can only afford |supports at most |max_tokens: \d+ \S+ |range of max_tokens is \[1, |` +
		"max_(?:completion_)?tokens`? must be less than or equal to `?)(\\d[\\d,]*)")
})

// allowedCap is the output cap that the model, or the account, would allow, or zero.
func (r *refusal) allowedCap() int { return r.number(capInBody()) }

func (r *refusal) number(pattern *regexp.Regexp) int {
	match := pattern.FindStringSubmatch(strings.ToLower(r.message) + " " + r.body)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", "")) // too large a number is no limit
	return number
}

func (r *refusal) noTools() bool {
	return r.says("does not support tools", "support tool use", "enable-auto-tool-choice", "requires --jinja",
		"tool calling is not supported", "tool calling` is not supported", "tools is not supported", "tools are not supported",
		"does not support function calling", "function calling is not enabled")
}

// garbledCall is the server failing to parse the model's own tool call.
func (r *refusal) garbledCall() bool {
	return r.says("tool_use_failed", "error parsing tool call", "failed to parse tool call")
}

func (r *refusal) unknownModel() bool {
	return r.says("model_not_found", "deploymentnotfound", "model_decommissioned", "not a valid model", "model not exist") ||
		r.status == http.StatusNotFound && r.says("model")
}

func (r *refusal) invalid() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusUnprocessableEntity
}

func (r *refusal) throttled() bool {
	return r.status == http.StatusTooManyRequests || r.says("rate_limit")
}

// passing reports whether the same request may succeed later.
func (r *refusal) passing() bool {
	switch r.status {
	case 0, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	case http.StatusNotImplemented:
		return false
	}
	return r.status >= http.StatusInternalServerError || r.garbledCall()
}

func isUnknownRoute(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == http.StatusNotFound && !r.says("model_not_found") && !r.noTools()
}
