package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"opco/pkg/agent"
	"opco/pkg/budget"
)

func priced(agentID string, tokens int, cost budget.Money) budget.Call {
	return budget.Call{Agent: agentID, Provider: "p", Model: "m", Usage: budget.Usage{Input: tokens, Cost: &cost}}
}

func TestSpentIsTheSumOfWhatIsSettledOrReserved(t *testing.T) {
	s, ctx, random := openFresh(t), t.Context(), rand.New(rand.NewPCG(1, 2))
	randomCall := func() budget.Call {
		call := priced("a", 1+random.IntN(99), budget.Money(random.IntN(3)*1001))
		if random.IntN(4) == 0 {
			call.Usage.Cost = nil
		}
		return call
	}
	var dayCost budget.Money
	byRun := map[string]budget.Spent{}
	for range 400 {
		run := fmt.Sprint(random.IntN(5))
		log, call, want := s.Log(Run{ID: run}), randomCall(), byRun[run]
		want.DayCost = dayCost
		reservation, err := log.Reserve(ctx, call, func(got budget.Spent) error {
			if got != want {
				return fmt.Errorf("spent %+v, want %+v", got, want)
			}
			return nil
		})
		must(t, err)
		if outcome := random.IntN(4); outcome > 0 {
			if call = randomCall(); outcome == 1 {
				call = budget.Call{}
			}
			must(t, log.Settle(ctx, reservation, call, agent.Event{Kind: agent.ReplyEvent}))
		}
		if want.RunTokens += call.Usage.Tokens(); call.Usage.Cost != nil {
			want.RunCost += *call.Usage.Cost
			dayCost += *call.Usage.Cost
		}
		byRun[run] = want
	}
}

func TestADailyCapHoldsAcrossConnections(t *testing.T) {
	one := openFresh(t)
	stores, refusal := []*Store{one, openAt(t, one.path)}, errors.New("over the cap")
	var admitted atomic.Int32
	var group sync.WaitGroup
	for i := range 60 {
		group.Go(func() {
			_, err := stores[i%2].Log(Run{ID: fmt.Sprint(i)}).Reserve(t.Context(), priced("a", 1, 10), func(spent budget.Spent) error {
				if spent.DayCost+10 > 250 {
					return refusal
				}
				return nil
			})
			if err == nil {
				admitted.Add(1)
			} else if !errors.Is(err, refusal) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if admitted.Load() != 25 {
		t.Errorf("%d calls admitted, want 25", admitted.Load())
	}
}

func TestUsage(t *testing.T) {
	s, ctx := openFresh(t), t.Context()
	unpriced := budget.Call{Agent: "b", Model: "local", Usage: budget.Usage{Input: 5, Cached: 2, Output: 1}}
	for i, call := range []budget.Call{priced("a", 10, 3), priced("b", 20, 4), unpriced, {Agent: "idle"}} {
		log := s.Log(Run{ID: fmt.Sprint("run", i)})
		reservation, err := log.Reserve(ctx, priced(call.Agent, 999, 999), func(budget.Spent) error { return nil })
		must(t, err)
		must(t, log.Settle(ctx, reservation, call, agent.Event{Kind: agent.ReplyEvent}))
	}
	for filter, want := range map[UsageFilter]string{
		{}:                                   "[ 3 calls 36 tokens unknown 7]",
		{By: "agent"}:                        "[a 1 calls 10 tokens known 3][b 2 calls 26 tokens unknown 4]",
		{By: "model"}:                        "[p/m 2 calls 30 tokens known 7][local 1 calls 6 tokens unknown 0]",
		{By: "run", Run: "run1"}:             "[run1 1 calls 20 tokens known 4]",
		{Since: time.Now().AddDate(0, 0, 2)}: "",
	} {
		groups, err := s.Usage(ctx, filter)
		must(t, err)
		got := ""
		for _, g := range groups {
			got += fmt.Sprintf("[%s %d calls %d tokens %s %d]", g.Key, g.Calls, g.Tokens(), map[bool]string{true: "unknown", false: "known"}[g.Cost == nil], g.KnownCost)
			if g.Estimated {
				t.Errorf("%+v is marked as an estimate", g)
			}
		}
		if got != want {
			t.Errorf("%+v: got %s, want %s", filter, got, want)
		}
	}
}
