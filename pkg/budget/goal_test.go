package budget

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestSmallChargesAddUpToAMeterUpdate(t *testing.T) {
	for _, test := range []struct{ budget, each Effort }{
		{Effort{Tokens: 2000}, Effort{Tokens: 10}},
		{Effort{Time: time.Minute}, Effort{Time: 300 * time.Millisecond}},
	} {
		goal := Goal{Status: Active, Budget: test.budget}
		for turn := 1; turn <= 200; turn++ {
			changes := goal.Account(test.each.Tokens, test.each.Time)
			if slices.Contains(changes, GoalMetered) != (turn%10 == 0) || slices.Contains(changes, GoalLimited) != (turn == 200) {
				t.Fatalf("%+v, turn %d: %v", test, turn, changes)
			}
		}
	}
}

func TestNothingThatAModelDoesAddsToWhatIsLeft(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		goal := Goal{Objective: "a", Status: Active, Budget: Effort{Tokens: 1000}}
		for range 20 {
			before := goal
			switch random.IntN(3) {
			case 0:
				_, _ = goal.Propose("b", Effort{Tokens: random.IntN(3000) - 500, Time: time.Duration(random.IntN(2))})
			case 1:
				_, _ = goal.Finish()
			default:
				goal.Account(random.IntN(300), 0)
			}
			if goal.Budget.Tokens == 0 || goal.Budget.Tokens-goal.Used.Tokens > before.Budget.Tokens-before.Used.Tokens || before.Spent() && !goal.Spent() {
				t.Fatalf("%+v became %+v", before, goal)
			}
		}
	}
}
