package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/text"
)

// complete makes one model call: it reserves the most that the call can cost,
// streams it, and settles the reply with its ledger row.
func (r *Run) complete(ctx context.Context, model Model, info ModelInfo, request Request, limit fault.Kind) (Event, error) {
	estimate := budget.Usage{Input: request.Tokens(), Output: request.MaxTokens + info.Reasoning}
	var kept budget.Usage
	if request.mayCall() {
		// The last turn will read all this again with the round's results,
		// and the judge will read those results beside the draft.
		results := roomFor(r.Limits, info, 0)
		kept = budget.Usage{Input: estimate.Input + 2*results, Output: estimate.Output + minOutput}
	}
	return r.metered(ctx, info, estimate, kept, func() (Event, error) {
		streamed := 0
		reply, err := model.Complete(ctx, request, func(delta Delta) {
			if delta.Notice != "" {
				r.Progress(Trace{Kind: Notice, Subject: delta.Notice})
			}
			streamed += text.Tokens(delta.Text)
			r.show(r.stamp(Event{Kind: DeltaEvent, Delta: &delta}))
		})
		// A provider that reports nothing, or is cut off, still charges.
		if reply.Usage.Tokens() == 0 && !info.Extractive && (err == nil || ctx.Err() != nil) {
			reply.Usage = budget.Usage{
				Input: estimate.Input, Output: max(streamed, tokensOf([]Message{reply.Message})), Estimated: true,
			}
		}
		if err != nil {
			return Event{Kind: UsageEvent, Usage: &reply.Usage}, err
		}
		reply.Message.Role = Assistant
		if !request.mayCall() && len(reply.Message.Calls) > 0 {
			// Some servers ignore the ban. The opaque fields may repeat the calls.
			reply.Message.Calls, reply.Message.Opaque = nil, nil
		}
		event := Event{Kind: ReplyEvent, Message: &reply.Message, Usage: &reply.Usage, Truncated: reply.Truncated}
		if limit != "" {
			event.Stop = &Stop{Reason: limit}
		}
		return event, nil
	})
}

// Spend meters a call that is not a conversation, such as an embedding.
func (r *Run) Spend(ctx context.Context, info ModelInfo, inputTokens int, call func() (budget.Usage, error)) error {
	_, err := r.metered(ctx, info, budget.Usage{Input: inputTokens}, budget.Usage{}, func() (Event, error) {
		usage, err := call()
		return Event{Kind: UsageEvent, Usage: &usage}, err
	})
	return err
}

// metered runs call if its estimate fits the budget with kept still to spare.
// The event that call returns carries its usage, with or without an error.
func (r *Run) metered(ctx context.Context, info ModelInfo, estimate, kept budget.Usage, call func() (Event, error)) (Event, error) {
	if info.Extractive {
		event, err := call()
		if err != nil {
			return event, err
		}
		return event, r.emit(ctx, event)
	}

	estimate.Cost, kept.Cost, estimate.Estimated = info.Price.Cost(estimate), info.Price.Cost(kept), true
	row := budget.Call{Agent: r.agent, Provider: info.Provider, Model: info.Name, Usage: estimate}
	reservation, err := r.Log.Reserve(ctx, row, func(spent budget.Spent) error {
		return r.Limits.Admit(spent, estimate.Add(kept))
	})
	if err != nil {
		return Event{}, err
	}

	started := time.Now()
	event, callErr := call()
	if event.Usage.Cost == nil {
		event.Usage.Cost = info.Price.Cost(*event.Usage)
	}
	row.Usage, row.Elapsed = *event.Usage, time.Since(started)
	event = r.stamp(event)
	if err := r.Log.Settle(context.WithoutCancel(ctx), reservation, row, event); err != nil {
		return Event{}, errors.Join(fmt.Errorf("record %s: %w", event.Kind, err), callErr)
	}
	r.keep(event)
	return event, callErr
}
