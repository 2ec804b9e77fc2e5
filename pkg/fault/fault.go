// Package fault gives an error a kind and a next step. The kind decides the
// exit code, the HTTP status and the cause in a failure record; the hint tells
// whoever reads the error what to do.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Kind is the class of an error. Its values are stored in failure records.
type Kind string

// Kinds that describe a request.
const (
	Failed      Kind = "error"       // nothing more is known
	Usage       Kind = "usage"       // bad flag, argument or config
	NotFound    Kind = "not_found"   // no such run, thread, file or page
	Declined    Kind = "declined"    // a person, or a rule, said no
	Rejected    Kind = "rejected"    // a check or a gate said no
	Interrupted Kind = "interrupted" // Ctrl-C, or a cancelled request
)

// Kinds that describe a service, a source or the disk.
const (
	BadKey     Kind = "bad_key"
	NoCredit   Kind = "no_credit"
	Outage     Kind = "outage" // down, throttled, stalled or cut short
	Overflow   Kind = "context_overflow"
	NoTools    Kind = "no_tool_support"
	Wall       Kind = "wall"       // bot challenge, consent page, paywall or robots.txt
	Unreadable Kind = "unreadable" // scanned, encrypted, damaged or past a limit
	Storage    Kind = "storage"
)

// Kinds that describe how a run went.
const (
	RoundLimit   Kind = "round_limit"
	BudgetLimit  Kind = "budget_limit"
	TimeLimit    Kind = "time_limit"
	ToolTimeout  Kind = "tool_timeout"
	BadArguments Kind = "bad_arguments"
	NoEvidence   Kind = "no_evidence"
	Unverified   Kind = "unverified"
)

// Error is an error with a kind and, usually, a next step.
type Error struct {
	Kind Kind
	Err  error
	Hint string
}

// New formats an error of the given kind; %w wraps as in fmt.Errorf.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Err: fmt.Errorf(format, args...)}
}

// Next sets the hint and returns the error.
func (e *Error) Next(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// KindOf returns the outermost kind in err's chain, and "" for nil.
func KindOf(err error) Kind {
	if err == nil {
		return ""
	}
	if errors.Is(err, context.Canceled) {
		return Interrupted
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Kind
	}
	return Failed
}

// HintOf returns the outermost hint in err's chain.
func HintOf(err error) string {
	for {
		known, ok := errors.AsType[*Error](err)
		if !ok {
			return ""
		}
		if known.Hint != "" {
			return known.Hint
		}
		err = known.Err
	}
}

// Explain is the error and its hint, on one line.
func Explain(err error) string {
	if hint := HintOf(err); hint != "" {
		return err.Error() + "; " + hint
	}
	return err.Error()
}

// Description is an error as JSON gives it.
type Description struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Describe takes an error apart.
func Describe(err error) Description {
	if errors.Is(err, context.Canceled) {
		return Description{Kind: Interrupted, Message: "interrupted"}
	}
	return Description{Kind: KindOf(err), Message: err.Error(), Hint: HintOf(err)}
}
