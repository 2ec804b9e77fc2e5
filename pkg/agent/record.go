package agent

import (
	"fmt"
	"strings"

	"opco/pkg/budget"
	"opco/pkg/evidence"
)

// UsageOf sums what the model calls in a record used.
func UsageOf(events []Event) budget.Usage {
	total := budget.Usage{Cost: new(budget.Money(0))}
	for _, event := range events {
		if event.Usage != nil {
			total = total.Add(*event.Usage)
		}
	}
	return total
}

// TracesOf collects what the tools in a record reported, each once.
func TracesOf(events []Event) []Trace {
	var traces []Trace
	for _, event := range events {
		if event.Result != nil {
			traces = append(traces, event.Result.Traces...)
		}
	}
	return distinct(traces)
}

func distinct(traces []Trace) []Trace {
	seen := map[Trace]bool{}
	var kept []Trace
	for _, trace := range traces {
		if !seen[trace] && trace.Kind != Working {
			seen[trace] = true
			kept = append(kept, trace)
		}
	}
	return kept
}

// SourcesOf returns the sources that the tools in a record read, each once.
func SourcesOf(events []Event) []*evidence.Source {
	seen := map[[2]string]bool{}
	var sources []*evidence.Source
	for _, event := range events {
		if event.Result == nil {
			continue
		}
		for _, source := range event.Result.Sources() {
			if key := [2]string{source.URL, source.Hash}; !seen[key] {
				seen[key] = true
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// Transcript writes out a record's tool calls and their results in full.
func Transcript(events []Event) string {
	var out strings.Builder
	for _, event := range events {
		if event.Kind == ResultEvent {
			content := event.Result.message(event.Call.ID).Content()
			fmt.Fprintf(&out, "%s %s\n%s\n\n", event.Call.Name, event.Call.Arguments, strings.TrimSpace(content))
		}
	}
	return strings.TrimSpace(out.String())
}
