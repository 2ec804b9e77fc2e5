package model

import (
	"fmt"
	"strings"

	"opco/pkg/budget"
)

// assumedWindow stands in for a context size that nobody has told us.
const assumedWindow = 32_768

// listedWindow is the input that a hosted model takes, or zero if it is not listed.
func listedWindow(model string) int {
	switch budget.ModelFamily(model) {
	case "gpt-4o-mini", "gpt-4o":
		return 128_000
	case "gpt-oss-120b":
		return 131_072
	case "gpt-5-4-mini":
		return 272_000
	case "gpt-6-luna", "gpt-6-sol", "gpt-6-2-sol":
		return 922_000
	case "claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-5", "deepseek-flash", "deepseek-v4-pro":
		return 1_000_000
	case "gemini-3-8-flash", "gemini-3-5-flash-lite":
		return 1_048_576
	}
	return 0
}

// reasons reports whether an OpenAI model takes the reasoning options, which
// the older ones refuse.
func reasons(model string) bool {
	return !hasAnyPrefix(budget.ModelFamily(model), "gpt-3", "gpt-4", "chatgpt")
}

// startsInThought knows the open models whose template writes <think> itself.
func startsInThought(model string) bool {
	return containsAny(strings.ToLower(model), "deepseek-r1", "qwq", "thinking")
}

// retirement is a sentence about a model that OpenAI shuts down, or empty.
func (t *target) retirement() string {
	successor := "openai/gpt-6-luna"
	switch t.Name {
	case "openai":
	case "openrouter":
		successor = "openrouter/" + successor
	default:
		return ""
	}
	var date string
	switch budget.ModelFamily(t.model) {
	case "gpt-4o-mini", "gpt-4o", "gpt-4-1", "gpt-4-1-mini":
		date = "2027-01-14"
	case "gpt-5", "gpt-5-mini", "o3":
		date = "2026-12-11"
	default:
		return ""
	}
	return fmt.Sprintf("OpenAI's shutdown date for %s is %s; set model: %s", t.model, date, successor)
}

// smallWindow is the size below which a brief has room for few sources.
const smallWindow = 12_000

// enlargeHint says how to give a small window more room.
func enlargeHint(provider string) string {
	switch provider {
	case ollamaName:
		return "restart Ollama with OLLAMA_CONTEXT_LENGTH=32768, if the model can take that much"
	case llamaCppName:
		return "restart llama-server with -c 32768 --parallel 1, if the model can take that much"
	case lmStudioName:
		return "load the model again in LM Studio with a larger Context Length"
	case vllmName:
		return "restart vLLM with a larger --max-model-len"
	}
	return "use a model, or a plan, that takes longer requests"
}
