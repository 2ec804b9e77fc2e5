package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"opco/pkg/budget"
	"opco/pkg/evidence"
)

var errKilled = errors.New("killed")

// memoryLog is a Log that can be made to die after a number of events.
type memoryLog struct {
	mu     sync.Mutex
	events []Event
	ledger []budget.Call
	dieAt  int
}

func (l *memoryLog) Append(_ context.Context, event Event) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dieAt > 0 && len(l.events)+1 >= l.dieAt {
		return errKilled
	}
	// Through JSON, as a real record goes.
	data, err := json.Marshal(event)
	if err != nil {
		return err
	}
	var stored Event
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	l.events = append(l.events, stored)
	return nil
}

func (l *memoryLog) Reserve(_ context.Context, call budget.Call, admit func(budget.Spent) error) (int64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := admit(budget.Spent{RunTokens: l.tokens()}); err != nil {
		return 0, err
	}
	l.ledger = append(l.ledger, call)
	return int64(len(l.ledger) - 1), nil
}

func (l *memoryLog) tokens() (total int) {
	for _, row := range l.ledger {
		total += row.Usage.Tokens()
	}
	return total
}

func (l *memoryLog) Settle(ctx context.Context, reservation int64, call budget.Call, event Event) error {
	l.mu.Lock()
	l.ledger[reservation] = call
	l.mu.Unlock()
	return l.Append(ctx, event)
}

// scriptedModel answers with a function, and keeps what it was asked.
type scriptedModel struct {
	info     ModelInfo
	answer   func(context.Context, Request) (Reply, error)
	requests []Request
}

func (m *scriptedModel) Info(context.Context) ModelInfo {
	if m.info.Context == 0 {
		m.info.Context = 32_000
	}
	return m.info
}

func (m *scriptedModel) Complete(ctx context.Context, request Request, _ func(Delta)) (Reply, error) {
	m.requests = append(m.requests, request)
	return m.answer(ctx, request)
}

// rounds is a model that makes each round's calls in turn, then says "done".
func rounds(calls ...[]ToolCall) *scriptedModel {
	return &scriptedModel{answer: func(_ context.Context, request Request) (Reply, error) {
		round := 0
		for _, message := range request.Messages {
			if message.Role == Assistant {
				round++
			}
		}
		if round < len(calls) && !request.LastTurn {
			return Reply{Message: Message{Calls: calls[round]}}, nil
		}
		return Reply{Message: Message{Text: "done"}}, nil
	}}
}

// calls builds a round from pairs of a name and its arguments.
func calls(pairs ...string) []ToolCall {
	var round []ToolCall
	for i := 0; i < len(pairs); i += 2 {
		round = append(round, ToolCall{ID: fmt.Sprint("c", i/2), Name: pairs[i], Arguments: pairs[i+1]})
	}
	return round
}

type wordInput struct {
	Word string `json:"word,omitempty"`
}

func wordTool(name string, effect Effect, run func(ctx context.Context, word string) (Result, error)) Tool {
	return NewTool(name, "", effect, func(ctx context.Context, _ *Call, in wordInput) (Result, error) { return run(ctx, in.Word) })
}

func passageOf(origin evidence.Origin, url, body string) evidence.Passage {
	source := &evidence.Source{Origin: origin, URL: url, Title: "Title", Text: body, Hash: evidence.HashOf(body)}
	return source.Passage(evidence.Block{End: len(body)})
}

// finder returns a web passage made of its argument.
var finder = wordTool("find", Reads, func(_ context.Context, word string) (Result, error) {
	return Result{Passages: []evidence.Passage{passageOf(evidence.Web, "https://example.org/"+word, word)}}, nil
})

func agentWith(model Model, tools ...Tool) *Agent {
	return &Agent{ID: "a", Model: model, MaxRounds: 8, Tools: &Registry{Tools: tools, Timeout: time.Minute}}
}

func talk(t *testing.T, a *Agent, options RunOptions) Outcome {
	t.Helper()
	if options.Log == nil {
		options.Log = &memoryLog{}
	}
	outcome, err := a.Talk(t.Context(), NewRun(options), Task{Prompt: Message{Text: "go"}})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func toolResults(outcome Outcome) []string {
	var results []string
	for _, message := range outcome.Messages {
		if message.Role == ToolRole {
			results = append(results, message.Content())
		}
	}
	return results
}

// answering is an Asker with one answer for everything.
type answering struct {
	response Response
	asked    []Question
}

func (a *answering) Ask(_ context.Context, question Question) (Response, error) {
	a.asked = append(a.asked, question)
	return a.response, nil
}
