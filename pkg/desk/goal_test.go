package desk

import (
	"context"
	"slices"
	"testing"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/lab"
)

func TestTheObserverHearsOfEveryChangeByToolOrPerson(t *testing.T) {
	d, world := labDesk(t, lab.Options{Script: obedient}, "")
	var heard []budget.GoalChange
	door := Door{Show: func(event agent.Event) {
		if event.Kind == agent.GoalEvent {
			heard = append(heard, event.Goal.Change)
		}
	}}
	thread := mustChat(t, d, ChatRequest{Text: "call goal_set {\"objective\":\"Map the ports\"}\nsay Done."}, door).Thread
	_, pauseErr := d.ChangeGoal(t.Context(), thread, (*budget.Goal).Pause, door)
	mustChat(t, d, ChatRequest{Thread: thread, Text: "call goal_complete {}\nsay Done."}, door)
	state, _ := d.ThreadState(t.Context(), thread)
	// All but the call that set it, and nothing once it is complete.
	charged := world.Usage().Input + world.Usage().Output - world.Requests()[0].Usage.Input - world.Requests()[0].Usage.Output
	mustChat(t, d, ChatRequest{Thread: thread, Text: "say Hi."}, door)
	_, clearErr := d.ChangeGoal(t.Context(), thread, (*budget.Goal).Clear, door)
	want := []budget.GoalChange{"set", "account", "pause", "resume", "account", "complete", "account", "clear"}
	if got := slices.Compact(heard); !slices.Equal(got, want) || pauseErr != nil || clearErr != nil {
		t.Errorf("heard %v; %v, %v", got, pauseErr, clearErr)
	}
	if state.Goal.Used.Tokens != charged || state.Goal.Used.Time <= 0 {
		t.Errorf("used %+v, want %d tokens", state.Goal.Used, charged)
	}
}

func TestTheModelCannotEscapeAGoalsBudget(t *testing.T) {
	escapes := map[string][]lab.Call{
		"a new goal":   {{Name: "goal_set", Arguments: `{"objective":"More","token_budget":9000000}`}},
		"completing":   {{Name: "goal_complete", Arguments: "{}"}},
		"both in turn": {{Name: "goal_complete", Arguments: "{}"}, {Name: "goal_set", Arguments: `{"objective":"More"}`}},
	}
	for name, calls := range escapes {
		d, world := labDesk(t, lab.Options{Script: func(r lab.Request) lab.Reply {
			if len(r.Tools) == 0 {
				return lab.Reply{Text: "Done."}
			}
			return lab.Reply{Calls: calls}
		}}, "")
		thread, _ := d.NewThread(t.Context(), ThreadRequest{})
		set := func(g *budget.Goal) ([]budget.GoalChange, error) { return g.Set("Map", budget.Effort{Tokens: 3500}) }
		if _, err := d.ChangeGoal(t.Context(), thread, set, Door{}); err != nil {
			t.Fatal(err)
		}
		reply := mustChat(t, d, ChatRequest{Thread: thread, Text: "go"}, Door{})
		if state, _ := d.ThreadState(t.Context(), thread); len(world.Requests()) != 3 || state.Goal.Budget.Tokens != 3500 || len(reply.Notices) == 0 {
			t.Errorf("%s: %d requests, %+v, notices %q", name, len(world.Requests()), state.Goal, reply.Notices)
		}
		if _, err := d.Chat(t.Context(), ChatRequest{Thread: thread, Text: "go"}, Door{}); name != "completing" && fault.KindOf(err) != fault.BudgetLimit {
			t.Errorf("%s: the next turn gave %v", name, err)
		}
	}
}

func TestAStoppedTurnPausesItsGoal(t *testing.T) {
	d, _ := labDesk(t, lab.Options{Script: obedient}, "")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	reply, err := d.Chat(ctx, ChatRequest{Text: "call goal_set {\"objective\":\"Map\"}\nsay Done."}, Door{Show: func(event agent.Event) {
		if event.Kind == agent.ResultEvent {
			stop()
		}
	}})
	if state, _ := d.ThreadState(t.Context(), reply.Thread); fault.KindOf(err) != fault.Interrupted || state.Goal.Status != budget.Paused {
		t.Errorf("%v, %+v", err, state.Goal)
	}
}
