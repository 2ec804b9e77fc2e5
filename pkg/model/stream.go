package model

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"opco/pkg/agent"
)

const (
	// usageGrace is the wait for the usage that follows a finished reply.
	usageGrace = 3 * time.Second
	// closeGrace is the wait for the end of the body, which frees the connection for reuse.
	closeGrace = 50 * time.Millisecond
)

// stream makes one attempt, and fills the draft. It succeeds only if the server
// said that the reply is finished.
func (c *call) stream(ctx context.Context, p profile, prompt agent.Request, draft *draft) error {
	path, apply := chatPath, draft.applyChunk
	var body any
	if p.responses {
		path, body, apply = responsesPath, newResponsesRequest(p, prompt), draft.applyEvent
	} else {
		body = newChatRequest(p, prompt)
	}
	patience := c.timeoutFor(p.local)
	ctx, timer, stop := watch(ctx, patience.first)
	defer stop()
	answer, err := c.send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { draft.sent = true }}), path, body)
	if err != nil {
		return stalledOr(ctx, err)
	}
	defer answer.Close()

	// Comments and empty chunks do not reset the timer: a dead stream may be kept alive for ever.
	err = readEvents(answer, func(data []byte) error {
		before := draft.size
		err := apply(data)
		switch {
		case draft.finished:
			timer.Reset(min(usageGrace, patience.gap))
		case draft.size == before:
		case draft.text.writing():
			timer.Reset(patience.gap)
		default:
			timer.Reset(patience.first)
		}
		return err
	})
	if _, refused := errors.AsType[*refusal](err); draft.finished && !refused {
		timer.Reset(closeGrace)
		_, _ = io.Copy(io.Discard, answer) // the reply is whole, whatever follows
		return nil
	}
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	return stalledOr(ctx, err)
}

// errLastEvent stops the reading of a stream that has said all it will.
var errLastEvent = errors.New("last event")

// readEvents passes on the data of each event. A server that ignored the
// request to stream has sent one JSON value, which is then the only event.
func readEvents(body io.Reader, each func(data []byte) error) error {
	reader := bufio.NewReader(body)
	first, err := peekPastSpace(reader)
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	case first == '<':
		return errNotAModel
	case first == '{' || first == '[':
		data, err := io.ReadAll(reader)
		switch {
		case err != nil:
			return err
		case first == '[':
			return parseRefusal(0, nil, data)
		}
		return each(data)
	}
	// The decoder drops a last event that no blank line follows.
	events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.MultiReader(reader, strings.NewReader("\n\n")))})
	for events.Next() {
		switch data := bytes.TrimSpace(events.Event().Data); {
		case len(data) == 0:
		case string(data) == "[DONE]":
			return nil
		case events.Event().Type == "error" || data[0] == '[':
			return parseRefusal(0, nil, data)
		default:
			if err := each(data); err != nil {
				return err
			}
		}
	}
	return events.Err()
}

func peekPastSpace(reader *bufio.Reader) (rune, error) {
	for {
		r, _, err := reader.ReadRune()
		if err != nil {
			return 0, err
		}
		if !strings.ContainsRune(" \t\r\n\ufeff", r) {
			return r, reader.UnreadRune()
		}
	}
}

// decodeLoosely skips a field whose type is not the expected one: servers add
// fields of their own under names that others use too.
func decodeLoosely(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// looseText is a string, or else the JSON that came in place of one.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || !present(data) {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = looseText(data)
	return nil
}
