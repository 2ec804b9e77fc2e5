package agent

import (
	"fmt"
	"slices"

	"opco/config"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/text"
)

// Result is what a tool returns.
type Result struct {
	// Text is a note to the model. It is never evidence.
	Text string `json:"text,omitempty"`
	// Passages are evidence. The tool leaves them unlabelled.
	Passages []evidence.Passage `json:"passages,omitempty"`
	// Read lists the sources that were read, even if no passage was chosen.
	Read []*evidence.Source `json:"read,omitempty"`
	// Links are URLs that the model may open from now on.
	Links []string `json:"links,omitempty"`
	// Private marks Text as the user's own data, such as a note in memory.
	Private bool `json:"private,omitempty"`

	// Traces and Failure are filled in by the registry.
	Traces  []Trace    `json:"traces,omitempty"`
	Failure fault.Kind `json:"failure,omitempty"`
}

// TraceKind is the verb of a trace.
type TraceKind string

// What a tool, or a run, reports as it goes.
const (
	Searched   TraceKind = "searched"   // Subject is the query, Detail who received it
	ReadSource TraceKind = "read"       // Subject is the URL or path, Detail the title
	Unread     TraceKind = "unreadable" // Detail is the cause
	Refused    TraceKind = "refused"    // Detail is the rule
	NotFound   TraceKind = "not_found"  // Subject is a query or a part of the topic
	Notice     TraceKind = "notice"     // Subject is a sentence for the person
	Planned    TraceKind = "todos"      // Subject is the thread's list, an item a line
	Delegated  TraceKind = "delegated"  // Subject is the task, Detail the sub-agent
	Working    TraceKind = "working"    // Subject is the stage that has begun
)

// Trace is one line of a run's account of itself.
type Trace struct {
	Kind    TraceKind `json:"kind"`
	Subject string    `json:"subject"`
	Detail  string    `json:"detail,omitempty"`
}

// String is the trace as one line for a person.
func (t Trace) String() string {
	line := t.Subject
	switch t.Kind {
	case Searched:
		line = fmt.Sprintf("searched %q", t.Subject)
	case Delegated:
		return text.Line(t.Detail+" takes: "+t.Subject, 0)
	case NotFound:
		line = fmt.Sprintf("found nothing for %q", t.Subject)
	case ReadSource, Unread, Refused:
		line = string(t.Kind) + " " + t.Subject
	}
	if t.Detail != "" && t.Kind != ReadSource {
		line += " (" + t.Detail + ")"
	}
	return text.Line(line, 0)
}

// Sources lists the sources that a result read or quotes; one may repeat.
func (r *Result) Sources() []*evidence.Source {
	sources := slices.Clone(r.Read)
	for _, passage := range r.Passages {
		sources = append(sources, passage.Source)
	}
	return sources
}

func (r *Result) message(callID string) Message {
	message := Message{Role: ToolRole, CallID: callID, Text: r.Text, Passages: r.Passages}
	if message.Text == "" && len(message.Passages) == 0 {
		message.Text = "Nothing was found."
	}
	return message
}

// failure is the result that tells a model what went wrong and what to do.
func failure(err error) Result {
	return Result{Text: config.Redact("Error: " + fault.Explain(err)), Failure: fault.KindOf(err)}
}
