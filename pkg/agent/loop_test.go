package agent

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"opco/pkg/budget"
	"opco/pkg/evidence"
	"opco/pkg/fault"
)

func TestCallsRunSideBySideAndAreLabelledInOrder(t *testing.T) {
	secondDone := make(chan struct{})
	racing := wordTool("race", Reads, func(_ context.Context, word string) (Result, error) {
		if word == "first" {
			<-secondDone
		} else {
			defer close(secondDone)
		}
		return Result{Passages: []evidence.Passage{passageOf(evidence.Web, "https://example.org/"+word, word)}}, nil
	})
	model := rounds(calls("race", `{"word":"first"}`, "race", `{"word":"second"}`))
	results := toolResults(talk(t, agentWith(model, racing), RunOptions{}))
	if !strings.Contains(results[0], "[S1.1] first") || !strings.Contains(results[1], "[S2.1] second") {
		t.Errorf("results = %q", results)
	}
}

func TestMistakesReturnToTheModel(t *testing.T) {
	crashing := wordTool("crash", Reads, func(context.Context, string) (Result, error) { panic("boom") })
	for _, test := range []struct{ name, arguments, want string }{
		{"crash", `{}`, "crash crashed: boom"},
		{"fnid", `{}`, "use one of: find, crash"},
		{"find", `{"word":`, "not a JSON object"},
		{"find", `{"word":3}`, "follow this schema"},
		{"find", `{"wrod":"x"}`, "bad arguments for find"},
		{"find", `{"word":null}`, "[S1.1]"},
	} {
		outcome := talk(t, agentWith(rounds(calls(test.name, test.arguments)), finder, crashing), RunOptions{})
		if got := toolResults(outcome)[0]; !strings.Contains(got, test.want) || outcome.Text != "done" {
			t.Errorf("%s %s gave %q, want %q", test.name, test.arguments, got, test.want)
		}
	}
}

func TestAHungToolTimesOut(t *testing.T) {
	hung := wordTool("hang", Reads, func(context.Context, string) (Result, error) {
		<-t.Context().Done()
		return Result{}, nil
	})
	a := agentWith(rounds(calls("hang", `{}`)), hung)
	a.Tools.Timeout = time.Millisecond
	if got := toolResults(talk(t, a, RunOptions{}))[0]; !strings.Contains(got, "hang timed out after 1ms") {
		t.Errorf("result = %q", got)
	}
}

func TestAnIdenticalCallRunsOnce(t *testing.T) {
	var ran atomic.Int32
	counting := wordTool("count", Reads, func(context.Context, string) (Result, error) {
		ran.Add(1)
		return Result{Text: "ok"}, nil
	})
	model := rounds(calls("count", `{"word":"a"}`, "count", `{ "word": "a" }`), calls("count", `{"word":"a"}`, "count", `{"word":"b"}`))
	if talk(t, agentWith(model, counting), RunOptions{}); ran.Load() != 2 {
		t.Errorf("the tool ran %d times, want 2", ran.Load())
	}
}

// endless never stops calling tools, even on its last turn.
func endless() *scriptedModel {
	return &scriptedModel{answer: func(_ context.Context, request Request) (Reply, error) {
		message := Message{Text: "so far", Calls: calls("find", fmt.Sprintf(`{"word":"w%d"}`, len(request.Messages)))}
		return Reply{Message: message, Usage: budget.Usage{Input: request.Tokens(), Output: request.MaxTokens}}, nil
	}}
}

func TestEachLimitLeavesALastTurn(t *testing.T) {
	for want, options := range map[fault.Kind]RunOptions{
		fault.RoundLimit:  {},
		fault.BudgetLimit: {Limits: budget.Limits{RunTokens: 3000}},
		fault.TimeLimit:   {Deadline: time.Now().Add(-time.Second)},
	} {
		model, log := endless(), &memoryLog{}
		options.Log = log
		outcome := talk(t, agentWith(model, finder), options)
		if outcome.Limit != want || outcome.Text != "so far" || !model.requests[len(model.requests)-1].LastTurn {
			t.Errorf("%s: outcome = %q at %q", want, outcome.Text, outcome.Limit)
		}
		if last := outcome.Messages[len(outcome.Messages)-1]; len(last.Calls) > 0 {
			t.Errorf("%s: the history ends with a call that has no result", want)
		}
		if limit := options.Limits.RunTokens; limit > 0 && log.tokens() > limit {
			t.Errorf("spent %d tokens of %d", log.tokens(), limit)
		}
	}
}

func TestInterruptLeavesAResultForEveryCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stuck := wordTool("stuck", Reads, func(context.Context, string) (Result, error) {
		cancel()
		<-t.Context().Done()
		return Result{}, nil
	})
	log := &memoryLog{}
	a := agentWith(rounds(calls("stuck", `{"word":"a"}`, "stuck", `{"word":"b"}`)), stuck)
	_, err := a.Talk(ctx, NewRun(RunOptions{Log: log}), Task{})
	results := slices.DeleteFunc(log.events, func(event Event) bool { return event.Kind != ResultEvent })
	if fault.KindOf(err) != fault.Interrupted || len(results) != 2 {
		t.Errorf("err = %v, with %d results", err, len(results))
	}
}

func TestACutCallKeepsItsEstimate(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	model := &scriptedModel{answer: func(context.Context, Request) (Reply, error) {
		cancel()
		return Reply{}, ctx.Err()
	}}
	log := &memoryLog{}
	_, err := agentWith(model).Talk(ctx, NewRun(RunOptions{Log: log}), Task{Prompt: Message{Text: "go"}})
	if usage := log.ledger[0].Usage; err == nil || !usage.Estimated || usage.Input == 0 {
		t.Errorf("err = %v, ledger = %+v", err, usage)
	}
}

func TestOverflowIsCutAndSentAgain(t *testing.T) {
	model := &scriptedModel{}
	model.answer = func(_ context.Context, request Request) (Reply, error) {
		if request.Tokens() > 2000 {
			model.info.Context = 2000
			return Reply{}, fault.New(fault.Overflow, "too long")
		}
		return Reply{Message: Message{Text: fmt.Sprint(len(request.Messages[0].Passages) > 0)}}, nil
	}
	prompt := Message{Text: "the question"}
	for i := range 100 {
		prompt.Passages = append(prompt.Passages, passageOf(evidence.Web, fmt.Sprint("u", i), strings.Repeat("word ", 50)))
	}
	outcome, err := agentWith(model).Talk(t.Context(), NewRun(RunOptions{Log: &memoryLog{}}), Task{Prompt: prompt})
	if err != nil || outcome.Text != "true" {
		t.Errorf("outcome = %q, %v", outcome.Text, err)
	}
}

func TestKilledAtAnyStepResumesWithoutRepeats(t *testing.T) {
	script := [][]ToolCall{calls("find", `{"word":"a"}`, "act", `{}`), calls("find", `{"word":"b"}`)}
	attempt := func(log *memoryLog, acted *atomic.Int32) (*scriptedModel, Outcome, error) {
		act := wordTool("act", Acts, func(context.Context, string) (Result, error) {
			acted.Add(1)
			return Result{Text: "acted"}, nil
		})
		model := rounds(script...)
		run := NewRun(RunOptions{Log: log, Recorded: log.events, Asker: &answering{response: Response{Yes: true}}})
		outcome, err := agentWith(model, finder, act).Talk(t.Context(), run, Task{})
		return model, outcome, err
	}
	whole := &memoryLog{}
	_, want, err := attempt(whole, new(atomic.Int32))
	if err != nil {
		t.Fatal(err)
	}
	for dieAt := 1; dieAt <= len(whole.events); dieAt++ {
		log, acted := &memoryLog{dieAt: dieAt}, new(atomic.Int32)
		if _, _, err := attempt(log, acted); !errors.Is(err, errKilled) {
			t.Fatalf("event %d: the failed write was swallowed: %v", dieAt, err)
		}
		replies := len(slices.DeleteFunc(slices.Clone(log.events), func(event Event) bool { return event.Kind != ReplyEvent }))
		log.dieAt = 0
		model, got, err := attempt(log, acted)
		if err != nil || acted.Load() != 1 || replies+len(model.requests) != len(script)+1 {
			t.Errorf("event %d: err %v, acted %d times, %d+%d model calls", dieAt, err, acted.Load(), replies, len(model.requests))
		}
		if g, w := toolResults(got), toolResults(want); g[0] != w[0] || g[2] != w[2] {
			t.Errorf("event %d: evidence = %q, want %q", dieAt, g, w)
		}
	}
}

func TestFitKeepsPairsTheQuestionAndAStablePrefix(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const limit, turns = 4000, 300
	var history []Message
	moves, lastStart := 0, ""
	for turn := range turns {
		current := []Message{{Role: User, Text: fmt.Sprint("question ", turn)}}
		for range random.IntN(3) {
			result := Message{Role: ToolRole, CallID: "c0", Text: strings.Repeat("word ", random.IntN(60))}
			current = append(current, Message{Role: Assistant, Calls: calls("find", "{}")}, result)
		}
		fitted := fit(history, current, limit)
		if tokensOf(fitted) > limit || fitted[0].Role != User || fitted[len(fitted)-len(current)].Text != current[0].Text {
			t.Fatalf("turn %d: %d tokens, starting with %+v", turn, tokensOf(fitted), fitted[0])
		}
		if fitted[0].Text != lastStart {
			moves, lastStart = moves+1, fitted[0].Text
		}
		history = append(history, current...)
	}
	if moves < 2 || moves > turns/8 {
		t.Errorf("the start of the history moved %d times in %d turns", moves, turns)
	}
}
