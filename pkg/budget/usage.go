// Package budget counts what model calls use and decides whether the next one
// may start. Money is a whole number, so sums are exact.
package budget

import "time"

// Usage is what one or more model calls used. Cached and CacheWrite tokens are
// parts of Input.
type Usage struct {
	Input      int `json:"input_tokens"`
	Cached     int `json:"cached_tokens"`
	CacheWrite int `json:"cache_write_tokens,omitempty"`
	Output     int `json:"output_tokens"`
	// Cost is nil when the price is unknown, which is not the same as free.
	Cost *Money `json:"cost_usd"`
	// Estimated marks figures that the provider did not confirm.
	Estimated bool `json:"estimated,omitempty"`
}

// Tokens is input plus output.
func (u Usage) Tokens() int { return u.Input + u.Output }

// Add sums two usages. If either used tokens at an unknown price, so did the sum.
func (u Usage) Add(other Usage) Usage {
	if other.Tokens() == 0 {
		return u
	}
	if u.Tokens() == 0 {
		return other
	}
	sum := Usage{
		Input:      u.Input + other.Input,
		Cached:     u.Cached + other.Cached,
		CacheWrite: u.CacheWrite + other.CacheWrite,
		Output:     u.Output + other.Output,
		Estimated:  u.Estimated || other.Estimated,
	}
	if u.Cost != nil && other.Cost != nil {
		sum.Cost = new(*u.Cost + *other.Cost)
	}
	return sum
}

// CostText is the cost for reading.
func (u Usage) CostText() string {
	if u.Cost == nil {
		return "unknown"
	}
	return u.Cost.String()
}

// Call is one row of the ledger.
type Call struct {
	Agent    string
	Provider string
	Model    string
	Usage    Usage
	Elapsed  time.Duration
}

// Spent is what has been used or reserved so far.
type Spent struct {
	RunTokens int
	RunCost   Money
	DayCost   Money
}
