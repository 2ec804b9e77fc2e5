package model

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/evidence"
	"opco/pkg/text"
)

// Extractive stands in where there is no language model. It searches for the
// question once, then answers with the best whole sentences that it found,
// word for word. It costs nothing, and equal requests get equal replies.
type Extractive struct{}

// extractiveContext is large enough that no evidence is ever cut to fit it.
const extractiveContext = 1 << 20

// Info implements agent.Model.
func (Extractive) Info(context.Context) agent.ModelInfo {
	return agent.ModelInfo{Provider: "extractive", Name: "extractive", Context: extractiveContext, Extractive: true, Price: &budget.Price{}}
}

// Complete implements agent.Model.
func (Extractive) Complete(ctx context.Context, request agent.Request, onText func(agent.Delta)) (agent.Reply, error) {
	if err := ctx.Err(); err != nil {
		return agent.Reply{}, err
	}
	turn := readTurn(request)
	message := agent.Message{Role: agent.Assistant}
	if len(turn.passages) == 0 && !turn.searched && !request.LastTurn {
		message.Calls = turn.lookups(request)
	}
	if len(message.Calls) == 0 {
		message.Text = turn.write(request)
		if onText != nil {
			onText(agent.Delta{Text: message.Text})
		}
	}
	return agent.Reply{Message: message}, nil
}

// extractiveTurn is the conversation from the person's last message on.
type extractiveTurn struct {
	question string // without its URLs, and able to stand alone
	urls     []string
	passages []evidence.Passage
	searched bool
}

var urlInQuestion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://[^\s<>"]+`) })

func readTurn(request agent.Request) extractiveTurn {
	turn := extractiveTurn{question: request.Question}
	start := 0
	for i, message := range request.Messages {
		if message.Role == agent.User {
			start = i
		}
	}
	for _, message := range request.Messages[start:] {
		turn.passages = append(turn.passages, message.Passages...)
		turn.searched = turn.searched || message.Role == agent.ToolRole
		if turn.question == "" && message.Role == agent.User {
			turn.question = message.Text
		}
	}
	turn.question = text.Line(urlInQuestion().ReplaceAllStringFunc(turn.question, func(url string) string {
		url = strings.TrimRight(url, ".,;:!?'")
		if strings.Count(url, ")") > strings.Count(url, "(") {
			url = strings.TrimSuffix(url, ")")
		}
		turn.urls = append(turn.urls, url)
		return ""
	}), 0)
	if earlier := lastQuery(request.Messages[:start]); len(turn.urls) == 0 && text.HasSubject(turn.question) {
		turn.question = text.FollowUp(earlier, turn.question)
	}
	return turn
}

// lookup holds the arguments of every tool that the extractive model calls.
type lookup struct {
	Queries []string `json:"queries,omitempty"`
	URL     string   `json:"url,omitempty"`
	Query   string   `json:"query,omitempty"`
}

// lastQuery is what the conversation was last about.
func lastQuery(history []agent.Message) string {
	for _, message := range slices.Backward(history) {
		for _, call := range message.Calls {
			var arguments lookup
			if json.Unmarshal([]byte(call.Arguments), &arguments) == nil && len(arguments.Queries) > 0 {
				return arguments.Queries[0]
			}
		}
	}
	return ""
}

// lookups calls each offered tool that could find something on the question.
func (t extractiveTurn) lookups(request agent.Request) []agent.ToolCall {
	var calls []agent.ToolCall
	call := func(name string, arguments lookup) {
		if slices.ContainsFunc(request.Tools, func(tool agent.ToolSpec) bool { return tool.Name == name }) {
			encoded, _ := json.Marshal(arguments) // strings always encode
			id := fmt.Sprintf("call_%d_%d", len(request.Messages), len(calls)+1)
			calls = append(calls, agent.ToolCall{ID: id, Name: name, Arguments: string(encoded)})
		}
	}
	query := ""
	// The tools themselves look for each part of a comparison.
	search := lookup{Queries: []string{t.question}}
	if text.HasSubject(t.question) {
		query = t.question
		call("retrieve", search)
		call("web_search", search)
	}
	for _, url := range t.urls {
		call("http_get", lookup{URL: url, Query: query})
	}
	return calls
}
