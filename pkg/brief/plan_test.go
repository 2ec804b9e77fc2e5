package brief

import (
	"slices"
	"testing"
)

func TestAPlanLeavesOutNestedRemarksAndQuotationMarks(t *testing.T) {
	got := itemsOf("A plan:\n\n1. **Who sells most?**\n   - Compare countries\n2. \"heat pump cost\"\n3. \"Daikin\" or \"NIBE\"\n", true)
	if want := []string{"Who sells most?", "heat pump cost", `"Daikin" or "NIBE"`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
