package desk

import (
	"testing"

	"opco/pkg/budget"
	"opco/pkg/lab"
)

func TestUsageEqualsWhatTheProviderReported(t *testing.T) {
	d, world := labDesk(t, lab.Options{Script: lab.Writer{Reword: true}.Script}, "")
	first, _ := mustBrief(t, d, about(portTopic), Door{})
	mustBrief(t, d, about(portTopic), Door{})

	reported := world.Usage()
	// The lab's config prices a million tokens at $1 in and $2 out.
	cost := budget.USD(1e-6) * budget.Money(reported.Input+2*reported.Output)
	for by, groups := range map[string]int{"agent": 1, "model": 1, "run": 2} {
		got, err := d.Usage(t.Context(), UsageRequest{By: by})
		if err != nil {
			t.Fatal(err)
		}
		if got.Input != reported.Input || got.Output != reported.Output || got.Cost == nil || *got.Cost != cost ||
			got.Calls != len(world.Requests()) || got.Estimated || len(got.Groups) != groups {
			t.Errorf("by %s: got %+v, want %+v at %s", by, got, reported, cost.Exact())
		}
	}
	if got, err := d.Usage(t.Context(), UsageRequest{Run: first.Run[:8]}); err != nil || got.Tokens() != first.Usage.Tokens() {
		t.Errorf("one run: got %+v, %v; the brief says %+v", got, err, first.Usage)
	}
}
