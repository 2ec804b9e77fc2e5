package tools

import (
	"encoding/json"
	"testing"
	"time"

	"opco/pkg/agent"
	"opco/pkg/fault"
)

func TestCurrentTime(t *testing.T) {
	tool := CurrentTime(func() time.Time { return time.Date(2026, 12, 31, 20, 30, 0, 0, time.FixedZone("CET", 3600)) })
	for arguments, want := range map[string]string{
		`{}`:                        "2026-12-31T20:30:00+01:00 (Thursday, 31 December 2026, 20:30 CET); in UTC, 2026-12-31T19:30:00Z",
		`{"timezone":"Asia/Tokyo"}`: "2027-01-01T04:30:00+09:00 (Friday, 1 January 2027, 04:30 JST); in UTC, 2026-12-31T19:30:00Z",
		`{"timezone":"Atlantis"}`:   string(fault.BadArguments),
	} {
		action, err := tool.Prepare(json.RawMessage(arguments))
		if err != nil {
			t.Fatal(err)
		}
		if result, err := action.Run(t.Context(), &agent.Call{}); result.Text+string(fault.KindOf(err)) != want {
			t.Errorf("%s: got %q, %v", arguments, result.Text, err)
		}
	}
}
