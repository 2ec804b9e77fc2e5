package tools

import (
	"strings"
	"testing"
	"time"
)

// tuesday is in summer time, at the end of a long month.
func tuesday(t testing.TB) time.Time {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2026, 3, 31, 10, 30, 0, 0, zone)
}

func TestResolveTime(t *testing.T) {
	// Readings are parted by "|", and the ends of a period by "..". An empty one is a refusal.
	for phrase, want := range map[string]string{
		"last quarter":             "2025-10-01T00:00+02..2026-01-01T00:00+01",
		"This week":                "2026-03-30T00:00+02..2026-04-06T00:00+02",
		"3 days ago":               "2026-03-28T10:30+01",
		"a month ago":              "2026-02-28T10:30+01",
		"in two hours":             "2026-03-31T12:30+02",
		"the last 30 days":         "2026-03-01T10:30+01..2026-03-31T10:30+02",
		"YTD":                      "2026-01-01T00:00+01..2026-03-31T10:30+02",
		"since March 2024":         "2024-03-01T00:00+01..2026-03-31T10:30+02",
		"H2 2025":                  "2025-07-01T00:00+02..2026-01-01T00:00+01",
		"March 3rd, 2024":          "2024-03-03T00:00+01..2024-03-04T00:00+01",
		"2024-03-03 14:00 UTC-5":   "2024-03-03T14:00-05",
		"next Monday 9am Tokyo":    "2026-04-06T09:00+09",
		"last Friday at noon":      "2026-03-27T12:00+01",
		"tomorrow 5pm in New York": "2026-04-01T17:00-04",
		"13/4/2026 12am":           "2026-04-13T00:00+02",
		"next Friday 9am Tokyo":    "2026-04-03T09:00+09|2026-04-10T09:00+09",
		"3/4/2026 noon":            "2026-04-03T12:00+02|2026-03-04T12:00+01",
		"today 9:15":               "2026-03-31T09:15+02|2026-03-31T21:15+02",
		"9am CST":                  "2026-03-31T09:00-05|2026-03-31T09:00+08",
		"25 Oct 2026 02:30":        "2026-10-25T02:30+02|2026-10-25T02:30+01",
		"May":                      "2025-05-01T00:00+02..2025-06-01T00:00+02|2026-05-01T00:00+02..2026-06-01T00:00+02",
		"banana":                   "", "": "", "30 February 2026": "", "H3 2025": "", "next month 9am": "", "tomorrow Atlantis": "", "25:00": "",
	} {
		readings, err := resolveTime(phrase, tuesday(t))
		var got []string
		for _, reading := range readings {
			const layout = "2006-01-02T15:04-07"
			if got = append(got, reading.start.Format(layout)); !reading.end.IsZero() {
				got[len(got)-1] += ".." + reading.end.Format(layout)
			}
		}
		if strings.Join(got, "|") != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %s", phrase, got, err, want)
		}
	}
}

func FuzzResolveTime(f *testing.F) {
	for _, seed := range []string{"next Friday 9am Tokyo", "last 3 months", "3/4/2026", "since q1 2020", "99999 years ago", "noon utc+5:30"} {
		f.Add(seed)
	}
	now := tuesday(f)
	f.Fuzz(func(t *testing.T, phrase string) {
		readings, err := resolveTime(phrase, now)
		if (err == nil) == (len(readings) == 0) {
			t.Fatalf("%v beside %v", err, readings)
		}
		for _, reading := range readings {
			if !reading.end.IsZero() && reading.end.Before(reading.start) {
				t.Fatal(reading)
			}
		}
	})
}
