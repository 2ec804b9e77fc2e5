// Package budget counts what model calls use and decides whether the next one
// may start. Money is a whole number, so sums are exact.
package budget

import "time"

// Money is an amount in millionths of a millionth of a US dollar, which holds
// the price of one token exactly.
type Money int64

// Dollar is one US dollar.
const Dollar Money = 1e12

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
