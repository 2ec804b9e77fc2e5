package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"opco/config"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/report"
	"opco/pkg/text"
)

// Cause is what some failures have in common.
type Cause struct {
	Kind  fault.Kind     `json:"kind"`
	Tool  string         `json:"tool,omitempty"`
	Check report.Verdict `json:"check,omitempty"`
}

// String is the cause in a few words, as in "tool timeout (http_get)".
func (c Cause) String() string {
	name := text.Line(strings.ReplaceAll(string(c.Kind), "_", " "), 40)
	if detail := cmp.Or(c.Tool, string(c.Check)); detail != "" {
		name += " (" + text.Line(detail, 64) + ")"
	}
	return name
}

// Group is the failures of one cause.
type Group struct {
	Cause
	Count int       `json:"count"`
	Last  time.Time `json:"last"`
	// Example is the newest failure's message, which is untrusted.
	Example string `json:"example"`
	// Patchable is false where no patch could help, as with an outage or a bad key.
	Patchable bool `json:"patchable"`

	// failures are newest first.
	failures []desk.Failure
}

const maxReportRunes = 10_000

// Record files a failure in a person's own words. With a run, that run can be a case in an eval.
func (h *Harness) Record(ctx context.Context, words, run string) (desk.Failure, error) {
	failure := desk.Failure{Kind: desk.Reported, Message: strings.TrimSpace(text.Clean(words))}
	switch {
	case failure.Message == "":
		return failure, fault.New(fault.Usage, "the failure has no text").Next(`say what went wrong: opco harness record-failure "TEXT"`)
	case utf8.RuneCountInString(failure.Message) > maxReportRunes:
		return failure, fault.New(fault.Usage, "the text is longer than %d characters", maxReportRunes).Next("say in a sentence or two what went wrong")
	}
	if run != "" {
		record, err := h.desk.FindBrief(ctx, run)
		if err != nil {
			return failure, err
		}
		failure.Run, failure.Agent, failure.Topic = record.ID, record.Agent, record.Topic
	}
	return h.desk.RecordFailure(failure)
}

// Failures groups the desk's failures by cause, the commonest first.
func (h *Harness) Failures() ([]Group, error) {
	failures, err := h.readFailures()
	if err != nil {
		return nil, err
	}
	groups, index := []Group{}, map[Cause]int{}
	for _, failure := range failures {
		cause := h.causeOf(failure)
		at, known := index[cause]
		if !known {
			at, index[cause] = len(groups), len(groups)
			_, patchable := remedies[cause.Kind]
			groups = append(groups, Group{Cause: cause, Last: failure.Time, Example: text.Line(failure.Message, 200), Patchable: patchable})
		}
		groups[at].Count++
		groups[at].failures = append(groups[at].failures, failure)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return b.Count - a.Count })
	return groups, nil
}

// causeOf keeps only the names that opco knows: a model can make up any number of others.
func (h *Harness) causeOf(failure desk.Failure) Cause {
	if failure.Kind == desk.Reported {
		return causeIn(failure.Message)
	}
	cause := Cause{Kind: failure.Kind}
	server, _, isMCP := strings.Cut(failure.Tool, "__")
	if slices.Contains(config.ToolNames, failure.Tool) {
		cause.Tool = failure.Tool
	} else if isMCP && slices.ContainsFunc(h.cfg.MCPServers, func(known config.MCPServer) bool { return known.Name == server }) {
		cause.Tool = server + "__*"
	}
	if failure.Check.Failed() {
		cause.Check = failure.Check
	}
	return cause
}

// readFailures returns the failures, newest first. A damaged file is named and skipped.
func (h *Harness) readFailures() ([]desk.Failure, error) {
	const maxNamed = 20
	dir := h.desk.FailuresDir()
	names, err := jsonNames(dir, "")
	if err != nil {
		return nil, err
	}
	read, errs := make([]desk.Failure, len(names)), make([]error, len(names))
	var group sync.WaitGroup
	for worker, workers := 0, runtime.GOMAXPROCS(0); worker < workers; worker++ {
		group.Go(func() {
			for i := worker; i < len(names); i += workers {
				read[i], errs[i] = readFailure(filepath.Join(dir, names[i]))
			}
		})
	}
	group.Wait()

	failures, damaged := read[:0], 0
	for i, err := range errs {
		if err == nil {
			failures = append(failures, read[i])
		} else if damaged++; damaged <= maxNamed {
			h.notify(fmt.Sprintf("Skipped the damaged file %s: %v.", h.desk.Shorten(filepath.Join(dir, names[i])), err))
		}
	}
	if damaged > maxNamed {
		h.notify(fmt.Sprintf("Skipped %d more damaged files.", damaged-maxNamed))
	}
	slices.Reverse(failures) // the names begin with the time, so little is left to sort
	slices.SortStableFunc(failures, func(a, b desk.Failure) int { return b.Time.Compare(a.Time) })
	return failures, nil
}

// readFailure leaves out the tool traces, which are most of a file and which only a model reads.
func readFailure(path string) (desk.Failure, error) {
	var record struct {
		desk.Failure
		ToolTraces json.RawMessage `json:"tool_traces"`
	}
	err := readJSON(path, &record)
	failure := record.Failure
	switch {
	case err != nil:
		return failure, err
	case failure.Kind == "":
		return failure, errors.New("it is not a failure record")
	case failure.Version > desk.FailureVersion:
		return failure, errors.New("a newer opco wrote it")
	}
	failure.ID = strings.TrimSuffix(filepath.Base(path), fileSuffix)
	return failure, nil
}
