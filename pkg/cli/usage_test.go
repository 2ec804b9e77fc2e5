package cli

import (
	"strings"
	"testing"

	"opco/pkg/budget"
	"opco/pkg/desk"
	"opco/pkg/store"
)

func usageOfTwoModels() desk.UsageReport {
	cost := budget.USD(0.0123456)
	return desk.UsageReport{
		By:         "model",
		UsageGroup: store.UsageGroup{Calls: 3, Usage: budget.Usage{Input: 1_250_000, Estimated: true}, KnownCost: cost, Unpriced: 1},
		Groups: []store.UsageGroup{
			{Key: "模型", Calls: 2, Usage: budget.Usage{Input: 1_000_000, Cost: &cost}, KnownCost: cost},
			{Key: " =1+1,\x1b[2J", Calls: 1, Usage: budget.Usage{Input: 250_000, Estimated: true}, Unpriced: 1},
		},
	}
}

func TestUsageTableHasBarsOnlyWhereTheyFit(t *testing.T) {
	const want = `MODEL    CALLS      INPUT  CACHED  OUTPUT              COST  (tokens)
模型         2  1,000,000       0       0           $0.0123  ██████████
=1+1, ~      1    250,000       0       0           unknown  ██▌
total ~      3  1,250,000       0       0  at least $0.0123
`
	if got := usageTable(usageOfTwoModels(), 72); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for _, width := range []int{0, 65} {
		if got := usageTable(usageOfTwoModels(), width); strings.Contains(got, "█") {
			t.Errorf("bars at width %d:\n%s", width, got)
		}
	}
}

func TestUsageCSVIsExactAndRunsNoFormula(t *testing.T) {
	var out strings.Builder
	if err := writeUsageCSV(&out, usageOfTwoModels()); err != nil {
		t.Fatal(err)
	}
	const want = `model,calls,input_tokens,cached_tokens,output_tokens,cost_usd,known_cost_usd,unpriced_calls,estimated
模型,2,1000000,0,0,0.0123456,0.0123456,0,false
"'=1+1,",1,250000,0,0,,0,1,true
`
	if out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}
