package budget

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"opco/pkg/fault"
)

// GoalStatus is the state of a goal. A thread with no goal has none.
type GoalStatus string

// The states of a goal.
const (
	Active        GoalStatus = "active"
	Paused        GoalStatus = "paused"
	BudgetLimited GoalStatus = "budget_limited"
	Complete      GoalStatus = "complete"
)

// Effort is tokens and time. In a budget, zero is no cap.
type Effort struct {
	Tokens int           `json:"tokens"`
	Time   time.Duration `json:"time_ns"`
}

// Goal is what a thread works towards, with what it may use and has used. Its
// methods are the rules: each changes the goal and says what changed, and the
// store runs it inside a transaction.
type Goal struct {
	Objective string     `json:"objective"`
	Status    GoalStatus `json:"status"`
	Budget    Effort     `json:"budget"`
	Used      Effort     `json:"used"`
	// Published is what had been used when the meter last published.
	Published Effort `json:"-"`
}

// GoalChange is what happened to a goal.
type GoalChange string

// The changes that an observer hears of.
const (
	GoalSet       GoalChange = "set"
	GoalPaused    GoalChange = "pause"
	GoalResumed   GoalChange = "resume"
	GoalCleared   GoalChange = "clear"
	GoalCompleted GoalChange = "complete"
	// GoalAccounted follows every charge, GoalMetered those that move the
	// meter, and GoalLimited the one that uses up the budget.
	GoalAccounted GoalChange = "account"
	GoalMetered   GoalChange = "meter"
	GoalLimited   GoalChange = "limit"
)

// GoalEvent is a change, and the goal after it.
type GoalEvent struct {
	Change GoalChange `json:"change"`
	Goal   Goal       `json:"goal"`
}

// GoalRule changes a goal, or refuses and leaves it as it was.
type GoalRule func(*Goal) ([]GoalChange, error)

const (
	// meterSteps makes the meter publish every 5% of a budget.
	meterSteps        = 20
	maxObjectiveRunes = 1000
)

// Open reports whether there is a goal that is not complete.
func (g *Goal) Open() bool { return g.Status != "" && g.Status != Complete }

// Spent reports whether either budget is used up.
func (g *Goal) Spent() bool { return g.Used.reaches(g.Budget, 1) }

// reaches reports whether e is at least one part in parts of either cap.
func (e Effort) reaches(budget Effort, parts int) bool {
	return budget.Tokens > 0 && e.Tokens*parts >= budget.Tokens || budget.Time > 0 && e.Time*time.Duration(parts) >= budget.Time
}

// Set is a person's new goal, which starts from nothing.
func (g *Goal) Set(objective string, budget Effort) ([]GoalChange, error) {
	objective = strings.TrimSpace(objective)
	if objective == "" || utf8.RuneCountInString(objective) > maxObjectiveRunes {
		return nil, fault.New(fault.Usage, "a goal needs an objective of 1 to %d characters", maxObjectiveRunes)
	}
	if budget.Tokens < 0 || budget.Time < 0 {
		return nil, fault.New(fault.Usage, "a goal's budget cannot be negative")
	}
	*g = Goal{Objective: objective, Status: Active, Budget: budget}
	return []GoalChange{GoalSet}, nil
}

// Propose is a model's new goal. It takes over the budget of the one before,
// with what has been used of it, and can only lower it.
func (g *Goal) Propose(objective string, budget Effort) ([]GoalChange, error) {
	before := *g
	if before.Spent() {
		return nil, errSpent(before)
	}
	changes, err := g.Set(objective, budget)
	if err == nil && before.Budget != (Effort{}) {
		g.Used, g.Published = before.Used, before.Published
		g.Budget = Effort{lower(before.Budget.Tokens, g.Used.Tokens, budget.Tokens), lower(before.Budget.Time, g.Used.Time, budget.Time)}
	}
	return changes, err
}

// lower returns the cap that allows more beyond used, if that is below the old one.
func lower[T int | time.Duration](old, used, more T) T {
	if more == 0 || old > 0 && more >= old-used {
		return old
	}
	return used + more
}

// Allow is a person's new budget for the goal as it stands.
func (g *Goal) Allow(budget Effort) ([]GoalChange, error) {
	if !g.Open() {
		return nil, errNoGoal()
	}
	if g.Budget = budget; g.Spent() {
		g.Status = BudgetLimited
	} else if g.Status == BudgetLimited {
		g.Status = Active
		return []GoalChange{GoalSet, GoalResumed}, nil
	}
	return []GoalChange{GoalSet}, nil
}

// Pause sets an active goal aside until the next turn.
func (g *Goal) Pause() ([]GoalChange, error) {
	if g.Status != Active {
		return nil, nil
	}
	g.Status = Paused
	return []GoalChange{GoalPaused}, nil
}

// Resume takes up a paused goal, and refuses one whose budget is used up.
func (g *Goal) Resume() ([]GoalChange, error) {
	switch g.Status {
	case BudgetLimited:
		return nil, errSpent(*g)
	case Paused:
		g.Status = Active
		return []GoalChange{GoalResumed}, nil
	}
	return nil, nil
}

// Finish marks the goal as reached. A goal that is out of budget stays so,
// because finishing it would lift the stop.
func (g *Goal) Finish() ([]GoalChange, error) {
	switch {
	case !g.Open():
		return nil, errNoGoal()
	case g.Status == BudgetLimited:
		return nil, errSpent(*g)
	}
	g.Status = Complete
	return []GoalChange{GoalCompleted}, nil
}

// Clear removes the goal with its budget.
func (g *Goal) Clear() ([]GoalChange, error) {
	if g.Status == "" {
		return nil, errNoGoal()
	}
	*g = Goal{}
	return []GoalChange{GoalCleared}, nil
}

// Account adds what was used. The meter counts from its last publication, so
// that many small charges add up to one.
func (g *Goal) Account(tokens int, elapsed time.Duration) []GoalChange {
	if g.Status == "" || tokens <= 0 && elapsed <= 0 {
		return nil
	}
	g.Used.Tokens += max(tokens, 0)
	g.Used.Time += max(elapsed, 0)
	changes := []GoalChange{GoalAccounted}
	if (Effort{g.Used.Tokens - g.Published.Tokens, g.Used.Time - g.Published.Time}).reaches(g.Budget, meterSteps) {
		g.Published = g.Used
		changes = append(changes, GoalMetered)
	}
	if g.Spent() && (g.Status == Active || g.Status == Paused) {
		g.Status = BudgetLimited
		changes = append(changes, GoalLimited)
	}
	return changes
}

// Meter says what has been used, and of how much.
func (g *Goal) Meter() string {
	tokens, elapsed := fmt.Sprint(g.Used.Tokens), g.Used.Time.Round(100*time.Millisecond).String()
	if g.Budget.Tokens > 0 {
		tokens += fmt.Sprintf(" of %d", g.Budget.Tokens)
	}
	if g.Budget.Time > 0 {
		elapsed += " of " + g.Budget.Time.Round(time.Millisecond).String()
	}
	return tokens + " tokens, " + elapsed
}

// Describe is the goal in one line.
func (g *Goal) Describe() string {
	if g.Status == "" {
		return "No goal is set."
	}
	return fmt.Sprintf("Goal (%s; %s): %s", g.Status, g.Meter(), g.Objective)
}

func errNoGoal() error { return fault.New(fault.Usage, "this thread has no open goal") }

func errSpent(g Goal) error {
	return fault.New(fault.BudgetLimit, "the goal has used up its budget (%s)", g.Meter()).
		Next("only the user can lift that, in opco chat: /goal budget --tokens N --time 10m, or /goal clear")
}
