package store

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"opco/pkg/agent"
	"opco/pkg/budget"
)

const goalChargers, goalCharges = 4, 25

// TestGoalChargesOfOneProcess is a child of the test below. It prints what its observers hear.
func TestGoalChargesOfOneProcess(t *testing.T) {
	path := os.Getenv("OPCO_TEST_GOAL_DB")
	if path == "" {
		t.Skip("runs only as a child")
	}
	s, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var group sync.WaitGroup
	for range goalChargers {
		group.Go(func() {
			log := s.Goal("t", func(event budget.GoalEvent) { fmt.Printf("heard %s at %d\n", event.Change, event.Goal.Used.Tokens) }).Log(Run{ID: "r", Thread: "t"})
			for range goalCharges {
				call := budget.Call{Usage: budget.Usage{Input: 10}}
				reservation, err := log.Reserve(t.Context(), call, func(budget.Spent) error { return nil })
				if err == nil {
					err = log.Settle(t.Context(), reservation, call, agent.Event{Kind: agent.ReplyEvent})
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}

func goalStore(t *testing.T) (*Store, *GoalMeter) {
	t.Helper()
	s, err := Open(filepath.Join(t.TempDir(), "operator.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	meter := s.Goal("t", func(budget.GoalEvent) {})
	if err = s.SaveThread(t.Context(), Thread{ID: "t"}); err == nil {
		_, err = meter.Change(t.Context(), func(g *budget.Goal) ([]budget.GoalChange, error) {
			return g.Set("Map", budget.Effort{Tokens: 1000, Time: 1000 * time.Hour})
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return s, meter
}

func TestTwoProcessesChargeAGoalWithOneEventForEachChange(t *testing.T) {
	s, meter := goalStore(t)
	outputs := make([]string, 2)
	var group sync.WaitGroup
	for i := range outputs {
		group.Go(func() {
			child := exec.Command(os.Args[0], "-test.run=^TestGoalChargesOfOneProcess$")
			child.Env = append(os.Environ(), "OPCO_TEST_GOAL_DB="+s.path)
			out, err := child.CombinedOutput()
			if outputs[i] = string(out); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	group.Wait()
	heard := strings.Join(outputs, "")
	const total = 2 * goalChargers * goalCharges * 10
	for used := 10; used <= total; used += 10 {
		for change, due := range map[budget.GoalChange]bool{budget.GoalAccounted: true, budget.GoalMetered: used%50 == 0, budget.GoalLimited: used == 1000} {
			if got := strings.Count(heard, fmt.Sprintf("heard %s at %d\n", change, used)); got > 1 || (got == 1) != due {
				t.Errorf("%s at %d was heard %d times", change, used, got)
			}
		}
	}
	if goal, err := meter.Load(); goal.Used.Tokens != total || goal.Status != budget.BudgetLimited {
		t.Errorf("%+v, %v", goal, err)
	}
}

func TestAGoalIsNotChargedForAReplyThatWasNotRecorded(t *testing.T) {
	s, meter := goalStore(t)
	if _, err := s.exec(t.Context(), "CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'full'); END"); err != nil {
		t.Fatal(err)
	}
	meter.observe = func(event budget.GoalEvent) { t.Errorf("heard %v", event) }
	err := meter.Log(Run{ID: "r", Thread: "t"}).Settle(t.Context(), 1, budget.Call{Usage: budget.Usage{Input: 10}}, agent.Event{Kind: agent.ReplyEvent})
	if goal, _ := meter.Load(); err == nil || goal.Used.Tokens != 0 {
		t.Errorf("%v, %+v", err, goal)
	}
}
