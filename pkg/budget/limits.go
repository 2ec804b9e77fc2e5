package budget

import (
	"opco/config"
	"opco/pkg/fault"
)

// Limits caps a run and a day. Zero is no cap.
type Limits struct {
	RunTokens int
	RunCost   Money
	DayCost   Money
}

// LimitsOf converts a config's budget.
func LimitsOf(b config.Budget) Limits {
	return Limits{RunTokens: b.RunTokens, RunCost: USD(b.RunUSD), DayCost: USD(b.DailyUSD)}
}

// Admit says whether need fits beside what is spent. A call whose price is
// unknown is held by the token cap alone.
func (l Limits) Admit(spent Spent, need Usage) error {
	var cost Money
	if need.Cost != nil {
		cost = *need.Cost
	}
	switch {
	case l.RunTokens > 0 && spent.RunTokens+need.Tokens() > l.RunTokens:
		return fault.New(fault.BudgetLimit, "the next model call would pass the run's budget of %d tokens", l.RunTokens).
			Next("raise budget.run_tokens in the config")
	case l.RunCost > 0 && cost > 0 && spent.RunCost+cost > l.RunCost:
		return fault.New(fault.BudgetLimit, "the next model call would pass the run's budget of %s", l.RunCost).
			Next("raise budget.run_usd in the config")
	case l.DayCost > 0 && cost > 0 && spent.DayCost+cost > l.DayCost:
		return fault.New(fault.BudgetLimit, "the next model call would pass the daily budget of %s", l.DayCost).
			Next("raise budget.daily_usd in the config, or wait for the next day (UTC)")
	}
	return nil
}

// Share lowers tokens until they take no more than one part in parts of any
// cap, at perToken each. It keeps one call from claiming a small budget whole.
func (l Limits) Share(tokens, parts int, perToken Money) int {
	if l.RunTokens > 0 {
		tokens = min(tokens, l.RunTokens/parts)
	}
	for _, limit := range []Money{l.RunCost, l.DayCost} {
		if limit > 0 && perToken > 0 {
			tokens = min(tokens, int(limit/perToken)/parts)
		}
	}
	return tokens
}
