package agent

import (
	"context"
	"encoding/json"
	"time"

	"opco/pkg/budget"
	"opco/pkg/fault"
)

// EventVersion is written into every event.
const EventVersion = 1

// EventKind says which of an event's fields are set.
type EventKind string

// Recorded events.
const (
	MessageEvent  EventKind = "message"  // Message, said to the model
	ReplyEvent    EventKind = "reply"    // Message and Usage
	UsageEvent    EventKind = "usage"    // Usage of a call that gave no reply
	CallEvent     EventKind = "call"     // Call, about to run
	ResultEvent   EventKind = "result"   // Call and Result
	QuestionEvent EventKind = "question" // Question
	AnswerEvent   EventKind = "answer"   // Question and Answer
	StepEvent     EventKind = "step"     // Data: verdicts, a plan, a published path
	StopEvent     EventKind = "stop"     // Stop
)

// Events that are shown and not recorded.
const (
	DeltaEvent    EventKind = "delta"    // Delta
	ProgressEvent EventKind = "progress" // Trace
	GoalEvent     EventKind = "goal"     // Goal
)

// Event is one entry in a run's append-only record.
type Event struct {
	Version int       `json:"v"`
	Kind    EventKind `json:"kind"`
	// Step is a stable path such as "write/2", "write/2/CALL-ID" or "sub/3/1".
	Step  string    `json:"step"`
	Agent string    `json:"agent,omitempty"`
	Time  time.Time `json:"time"`

	Message   *Message          `json:"message,omitempty"`
	Truncated bool              `json:"truncated,omitempty"`
	Usage     *budget.Usage     `json:"usage,omitempty"`
	Call      *ToolCall         `json:"call,omitempty"`
	Result    *Result           `json:"result,omitempty"`
	Question  *Question         `json:"question,omitempty"`
	Answer    *Response         `json:"answer,omitempty"`
	Data      json.RawMessage   `json:"data,omitempty"`
	Stop      *Stop             `json:"stop,omitempty"`
	Delta     *Delta            `json:"delta,omitempty"`
	Trace     *Trace            `json:"trace,omitempty"`
	Goal      *budget.GoalEvent `json:"goal,omitempty"`
	// ByUser marks a Message whose text is a person's own words.
	ByUser bool `json:"by_user,omitempty"`
	// Noted marks a Trace that the run keeps for its result, so a door need not show it twice.
	Noted bool `json:"noted,omitempty"`
}

// Stop is why a conversation or a run ended. An empty Reason means "done".
type Stop struct {
	Reason  fault.Kind `json:"reason,omitempty"`
	Message string     `json:"message,omitempty"`
	Hint    string     `json:"hint,omitempty"`
}

// Log is the durable record of one run. It is safe for concurrent use.
type Log interface {
	// Append records an event, with the text of every source in its Result.
	Append(ctx context.Context, event Event) error
	// Reserve writes call to the ledger as an estimate, if admit accepts what
	// is already spent and reserved. Both happen in one transaction.
	Reserve(ctx context.Context, call budget.Call, admit func(budget.Spent) error) (reservation int64, err error)
	// Settle replaces a reservation by what was used, or removes it if that is
	// nothing, and appends event in the same transaction.
	Settle(ctx context.Context, reservation int64, call budget.Call, event Event) error
}
