package brief

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/text"
)

// research is a draft that has not been checked, with the evidence behind it.
type research struct {
	agent.Outcome
	passages []evidence.Passage
	// open lists the sub-questions that came to nothing.
	open []string
}

// research lets the agent search and write. If it cannot call tools, or ends
// with no evidence, opco searches the topic and hands it the passages.
func (w Writer) research(ctx context.Context, run *agent.Run, request Request) (research, error) {
	var first agent.Outcome
	if request.Depth != Quick && !w.Agent.Model.Info(ctx).NoTools {
		var err error
		first, err = w.Agent.Talk(ctx, run.Child("write"), request.task(nil))
		if err != nil && fault.KindOf(err) != fault.NoTools {
			return research{}, err
		}
		// Calculations prove nothing by themselves.
		passages := agent.PassagesIn(first.Messages)
		if slices.ContainsFunc(passages, func(passage evidence.Passage) bool { return passage.Source.URL != "" }) {
			return research{Outcome: first, passages: passages}, nil
		}
	}

	passages, err := LookUp(ctx, run.Child("lookup"), w.Agent, []string{request.Topic})
	if err != nil {
		return research{}, err
	}
	if len(passages) == 0 {
		return research{}, NoEvidence(run, "no evidence was found")
	}
	second, err := w.Agent.WithoutTools().Talk(ctx, run.Child("rewrite"), request.task(passages))
	second.Limit = cmp.Or(first.Limit, second.Limit)
	return research{Outcome: second, passages: passages}, err
}

// LookUp runs queries through whichever search tools the agent has, without asking its model.
func LookUp(ctx context.Context, run *agent.Run, searcher *agent.Agent, queries []string) ([]evidence.Passage, error) {
	arguments, err := json.Marshal(map[string][]string{"queries": queries})
	if err != nil {
		return nil, err
	}
	var calls []agent.ToolCall
	for _, name := range []string{"retrieve", "web_search"} {
		if searcher.Tools.Has(name) {
			calls = append(calls, agent.ToolCall{ID: name, Name: name, Arguments: string(arguments)})
		}
	}
	results, err := searcher.Invoke(ctx, run, calls...)
	return agent.PassagesIn(results), err
}

// partsNotFound lists the parts of a topic that no passage bears on.
func partsNotFound(topic string, passages []evidence.Passage) []string {
	return evidence.Rank([]string{topic}, passages)[0].Missing
}

// maxTried bounds the attempts that an error lists.
const maxTried = 12

// NoEvidence says what was tried and what to try. Where every search failed
// for an outage, that is the cause, and no change of config would help.
func NoEvidence(run *agent.Run, summary string) error {
	var tried []string
	add := func(line string) {
		if line = text.Line(line, 300); len(tried) < maxTried && !strings.Contains(strings.Join(tried, "\n"), line) {
			tried = append(tried, line)
		}
	}
	searches, outages := 0, 0
	for _, event := range run.Events() {
		if result := event.Result; result != nil && (result.Failure != "" || len(result.Traces) > 0) {
			searches++
			if result.Failure == fault.Outage || result.Failure == fault.NoCredit {
				outages++
			}
			if result.Failure != "" && result.Failure != fault.Declined {
				add(event.Call.Name + ": " + strings.TrimPrefix(result.Text, "Error: "))
			}
		}
	}
	for _, trace := range run.Traces() {
		if trace.Kind != agent.Notice && trace.Kind != agent.NotFound {
			add(trace.String())
		}
	}
	message := summary + ", so no brief was written"
	if len(tried) > 0 {
		message += fmt.Sprintf(". Tried:\n  %s", strings.Join(tried, "\n  "))
	}
	if outages > 0 && outages == searches {
		return fault.New(fault.Outage, "%s", message).
			Next("check the network and run opco doctor; offline, research your own files with --from PATH")
	}
	return fault.New(fault.NoEvidence, "%s", message).
		Next("use the words that a source would use, name sources with --from PATH|URL, or add the web to them with --web")
}
