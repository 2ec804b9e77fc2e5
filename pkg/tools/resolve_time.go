package tools

import (
	"context"
	"fmt"
	"strings"
	"time"

	"opco/pkg/agent"
	"opco/pkg/fault"
)

const resolveTimeHelp = `Turn a phrase such as "last quarter", "3 days ago" or "next Friday 9am Tokyo" into exact instants.`

type resolveTimeInput struct {
	Phrase   string `json:"phrase" jsonschema:"In English"`
	Timezone string `json:"timezone,omitempty" jsonschema:"The user's own if left out"`
}

// ResolveTime is the tool that does a model's calendar arithmetic.
func ResolveTime(now func() time.Time) agent.Tool {
	return agent.NewTool("resolve_time", resolveTimeHelp, agent.Observes, func(_ context.Context, _ *agent.Call, in resolveTimeInput) (agent.Result, error) {
		at := now()
		if strings.TrimSpace(in.Timezone) != "" {
			zones := zonesNamed(strings.ToLower(strings.TrimSpace(in.Timezone)))
			if len(zones) != 1 {
				return agent.Result{}, fault.New(fault.BadArguments, "unknown or ambiguous time zone %.60q: use an IANA name such as Europe/Paris, or UTC", in.Timezone)
			}
			at = at.In(zones[0])
		}
		readings, err := resolveTime(in.Phrase, at)
		if err != nil {
			return agent.Result{}, err
		}
		if len(readings) == 1 {
			return agent.Result{Text: readings[0].String()}, nil
		}
		out := "The phrase is ambiguous. Ask the user, or say which reading you took:"
		for _, reading := range readings {
			out += "\n- " + reading.String()
		}
		return agent.Result{Text: out}, nil
	})
}

// period is an instant, or with an end the time from start up to that.
type period struct {
	start, end time.Time
	note       string
}

func (p period) String() string {
	stamp := func(t time.Time) string { return t.Format(time.RFC3339 + " (Monday, 2 January 2006)") }
	line := fmt.Sprintf("%s; in UTC, %s", stamp(p.start), p.start.UTC().Format(time.RFC3339))
	if !p.end.IsZero() {
		line = fmt.Sprintf("from %s up to, not including, %s", stamp(p.start), stamp(p.end))
	}
	if p.note != "" {
		line += "; " + p.note
	}
	return line
}

const maxPhraseBytes = 200

// resolveTime returns every reading of a phrase: a date, then a time of day and
// a zone if it has them. It refuses a phrase of which any word is left over.
func resolveTime(phrase string, now time.Time) ([]period, error) {
	if len(phrase) > maxPhraseBytes {
		return nil, fault.New(fault.BadArguments, "the phrase is longer than %d bytes", maxPhraseBytes)
	}
	if instant, err := time.Parse(time.RFC3339, strings.TrimSpace(phrase)); err == nil {
		return []period{{start: instant}}, nil
	}
	words := strings.Fields(strings.ToLower(strings.NewReplacer(",", " ", "a.m.", "am", "p.m.", "pm").Replace(phrase)))
	readings := resolveIn(words, now)
	// The zone is the last few words: "Tokyo", "in New York", "Buenos Aires time".
	for cut := len(words) - 1; len(readings) == 0 && cut >= max(1, len(words)-4); cut-- {
		zones := zonesNamed(strings.Join(words[cut:], " "))
		for _, zone := range zones {
			for _, reading := range resolveIn(words[:cut], now.In(zone)) {
				if len(zones) > 1 {
					reading.note = strings.TrimSuffix(zone.String()+"; "+reading.note, "; ")
				}
				readings = append(readings, reading)
			}
		}
	}
	if len(readings) == 0 {
		return nil, fault.New(fault.BadArguments, "cannot read %q as a time", phrase).
			Next(`use a form such as "yesterday", "last 30 days", "Q1 2026", "3 March 2026" or "next Friday 9am Asia/Tokyo"`)
	}
	return readings, nil
}

func resolveIn(words []string, now time.Time) []period {
	var kept []string
	for _, word := range words {
		if !strings.Contains(" the at on of ", " "+word+" ") {
			kept = append(kept, word)
		}
	}
	date, clocks := cutClock(strings.Join(kept, " "))
	if clocks == nil {
		return resolveDate(date, now)
	}
	if date == "" {
		date = "today"
	}
	var readings []period
	for _, day := range resolveDate(date, now) {
		// A time of day needs one day, not a week or a month.
		if day.end.IsZero() || day.end.Sub(day.start) <= 25*time.Hour {
			for _, clock := range clocks {
				readings = append(readings, clock.on(day)...)
			}
		}
	}
	return readings
}
