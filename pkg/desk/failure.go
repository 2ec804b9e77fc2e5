package desk

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/brief"
	"opco/pkg/disk"
	"opco/pkg/fault"
	"opco/pkg/report"
	"opco/pkg/store"
	"opco/pkg/text"
)

// Failure is one thing that went wrong, loudly or quietly. Its text comes
// from models, pages and people, and is untrusted.
type Failure struct {
	Version int        `json:"v"`
	ID      string     `json:"id"`
	Time    time.Time  `json:"time"`
	Run     string     `json:"run"`
	Agent   string     `json:"agent"`
	Topic   string     `json:"topic,omitempty"`
	Kind    fault.Kind `json:"kind"`
	Tool    string     `json:"tool,omitempty"`
	// Check is the commonest verdict among unverified sentences.
	Check      report.Verdict `json:"check,omitempty"`
	Message    string         `json:"message"`
	ToolTraces []ToolTrace    `json:"tool_traces"`
	ConfigHash string         `json:"config_hash"`
	// Rounds is the max_tool_rounds of that config.
	Rounds int `json:"max_tool_rounds,omitempty"`
}

// ToolTrace is one tool call of a failed run, in short.
type ToolTrace struct {
	Tool      string     `json:"tool"`
	Arguments string     `json:"arguments"`
	Passages  int        `json:"passages"`
	Failure   fault.Kind `json:"failure,omitempty"`
	Error     string     `json:"error,omitempty"`
}

// FailureVersion is written into every failure file.
const FailureVersion = 1

// Reported is the kind of a failure that a person has put in their own words.
const Reported fault.Kind = "reported"

// FailuresDir is where failures are filed, one JSON file each.
func (d *Desk) FailuresDir() string {
	return d.Config.Resolve(filepath.Join(store.Folder, "failures"))
}

// FailurePath is the file of the failure with this id.
func (d *Desk) FailurePath(id string) string {
	return filepath.Join(d.FailuresDir(), filepath.Base(id)+".json")
}

// RecordFailure files a failure, and returns it with its id and time.
func (d *Desk) RecordFailure(failure Failure) (Failure, error) {
	failure.Version, failure.Time = FailureVersion, time.Now().UTC()
	failure.ConfigHash, failure.Rounds = d.Config.Hash, d.Config.MaxToolRounds
	failure.ID = failure.Time.Format("20060102T150405") + "-" + newID()[:6]
	if failure.ToolTraces == nil {
		failure.ToolTraces = []ToolTrace{}
	}
	data, err := json.MarshalIndent(failure, "", "  ")
	if err != nil {
		return failure, err
	}
	if err := disk.Private(d.Config.Resolve(store.Folder)); err != nil {
		return failure, err
	}
	if err := os.MkdirAll(d.FailuresDir(), 0o700); err != nil {
		return failure, err
	}
	return failure, disk.Create(d.FailurePath(failure.ID), []byte(config.Redact(string(data))+"\n"), 0o600)
}

// fileFailures records a run's error, and the trouble that it got past.
func (d *Desk) fileFailures(run *agent.Run, record store.Run, runErr error) error {
	if record.Kind == KindEval || record.Kind == KindPropose {
		return nil // the harness must not feed on itself
	}
	events := run.Events()
	// What an earlier process recorded, it has filed.
	failures := quietFailures(events[len(run.Recorded):])
	switch kind := fault.KindOf(runErr); kind {
	case "":
		if searchedInVain(events) && len(run.Seen.Evidence.All()) == 0 {
			failures = append(failures, Failure{Kind: fault.NoEvidence, Message: "every search came back with nothing"})
		}
	case fault.Interrupted, fault.Declined, fault.Rejected:
		// A person's choice, or a check doing its job.
	default:
		failures = slices.DeleteFunc(failures, func(quiet Failure) bool { return quiet.Kind == kind })
		failures = append(failures, Failure{Kind: kind, Message: runErr.Error()})
	}
	var errs []error
	for _, failure := range failures {
		failure.Run, failure.Agent, failure.Topic, failure.ToolTraces = record.ID, record.Agent, record.Topic, toolTraces(events)
		_, err := d.RecordFailure(failure)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// quietFailures finds what made a run worse without ending it, each cause once.
func quietFailures(events []agent.Event) []Failure {
	var failures []Failure
	add := func(failure Failure) {
		sameCause := func(other Failure) bool { return other.Kind == failure.Kind && other.Tool == failure.Tool }
		if !slices.ContainsFunc(failures, sameCause) {
			failures = append(failures, failure)
		}
	}
	badCalls := 0
	for _, event := range events {
		switch {
		case event.Kind == agent.ReplyEvent && event.Stop != nil:
			add(Failure{Kind: event.Stop.Reason, Message: "the research stopped at " + brief.LimitName(event.Stop.Reason)})
		case event.Kind == agent.ResultEvent:
			failure := Failure{Kind: event.Result.Failure, Tool: text.Line(event.Call.Name, 64), Message: text.Line(event.Result.Text, 500)}
			if failure.Kind == fault.BadArguments {
				badCalls++
			}
			// One bad call is put right in the next round; several are a habit.
			if failure.Kind == fault.ToolTimeout || failure.Kind == fault.BadArguments && badCalls > 1 {
				add(failure)
			}
		case event.Kind == agent.StepEvent:
			claims := brief.VerdictsIn(event)
			if failed, all := brief.CountFailed(claims), len(claims); failed >= 2 && failed*4 >= all {
				add(Failure{
					Kind: fault.Unverified, Check: commonestFault(claims),
					Message: fmt.Sprintf("%d of %d sentences could not be verified", failed, all),
				})
			}
		}
	}
	return failures
}

func commonestFault(claims []brief.Claim) report.Verdict {
	counts := map[report.Verdict]int{}
	for _, claim := range claims {
		if claim.Verdict.Failed() {
			counts[claim.Verdict]++
		}
	}
	return slices.MaxFunc(report.Verdicts, func(a, b report.Verdict) int { return counts[a] - counts[b] })
}

// searchedInVain reports whether a search worked and found nothing. One that
// failed, as in an outage, says nothing about the model's queries.
func searchedInVain(events []agent.Event) bool {
	return slices.ContainsFunc(events, func(event agent.Event) bool {
		return event.Result != nil && event.Result.Failure == "" && len(event.Result.Passages) == 0 &&
			slices.ContainsFunc(event.Result.Traces, func(trace agent.Trace) bool { return trace.Kind == agent.Searched })
	})
}

func toolTraces(events []agent.Event) []ToolTrace {
	var traces []ToolTrace
	for _, event := range events {
		if event.Kind != agent.ResultEvent {
			continue
		}
		trace := ToolTrace{
			Tool:      text.Line(event.Call.Name, 64),
			Arguments: text.Line(event.Call.Arguments, 500),
			Passages:  len(event.Result.Passages),
			Failure:   event.Result.Failure,
		}
		if trace.Failure != "" {
			trace.Error = text.Line(event.Result.Text, 500)
		}
		traces = append(traces, trace)
	}
	return traces
}
