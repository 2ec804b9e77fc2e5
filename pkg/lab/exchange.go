package lab

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// exchange is a request on its way to being answered.
type exchange struct {
	lab     *Lab
	w       http.ResponseWriter
	http    *http.Request
	request Request
	index   int
	reply   Reply
	usage   Usage
	// truncated is set when the reply was longer than the request allowed.
	truncated bool
	begun     time.Time
	written   int
}

// receive decodes a request's body, or refuses it.
func receive(w http.ResponseWriter, r *http.Request, api string, into any) (Request, bool) {
	request := Request{API: api, Header: r.Header, Received: time.Now()}
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		refuse(w, Fault{Status: http.StatusBadRequest, Body: err.Error()})
	}
	request.Body = string(body)
	return request, err == nil
}

// answer records a request and runs the script. It returns nil if the request
// has been refused, or the client has left before the first token.
func (l *Lab) answer(w http.ResponseWriter, r *http.Request, request Request, script Script, toolTokens int) *exchange {
	x := &exchange{lab: l, w: w, http: r, request: request, index: record(l, &l.requests, request)}
	if !l.admits(w, r) {
		return nil
	}
	injected := l.nextFault()
	if injected.Status == 0 {
		x.reply = script(request)
	}
	if x.reply.Fault = cmp.Or(injected, x.reply.Fault); x.reply.Fault.Status != 0 {
		refuse(w, x.reply.Fault)
		return nil
	}
	if request.MaxTokens > 0 && Tokens(x.reply.Text) > request.MaxTokens {
		x.reply.Text, x.truncated = strings.ToValidUTF8(x.reply.Text[:4*request.MaxTokens], ""), true
	}
	x.usage.Input = toolTokens + Tokens(request.System)
	for _, message := range request.Messages {
		x.usage.Input += message.tokens()
	}
	x.usage.Output = Tokens(x.reply.Reasoning) + Message{Text: x.reply.Text, Calls: x.reply.Calls}.tokens()
	if request.API == embeddingsAPI {
		return x
	}
	timing := l.options.Timing
	if !waitUntil(r.Context(), request.Received.Add(timing.FirstToken+timeFor(x.usage.Input, timing.TokensIn))) {
		return nil
	}
	x.begun = time.Now()
	x.update(func(recorded *Request) { recorded.FirstToken = x.begun })
	return x
}

func (m Message) tokens() int {
	tokens := Tokens(m.Text)
	for _, call := range m.Calls {
		tokens += Tokens(call.Name + call.Arguments)
	}
	return tokens
}

func timeFor(tokens int, perSecond float64) time.Duration {
	if perSecond == 0 {
		return 0
	}
	return time.Duration(float64(tokens) / perSecond * float64(time.Second))
}

func (l *Lab) admits(w http.ResponseWriter, r *http.Request) bool {
	if l.options.Key != "" && r.Header.Get("Authorization") != "Bearer "+l.options.Key {
		refuse(w, Fault{Status: http.StatusUnauthorized})
		return false
	}
	return true
}

func (l *Lab) nextFault() (fault Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.faults) > 0 {
		fault, l.faults = l.faults[0], l.faults[1:]
	}
	return fault
}

func (l *Lab) nextCallID() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls++
	return fmt.Sprintf("call_%d", l.calls)
}

func refuse(w http.ResponseWriter, fault Fault) {
	if fault.RetryAfter != "" {
		w.Header().Set("Retry-After", fault.RetryAfter)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(fault.Status)
	fmt.Fprint(w, cmp.Or(fault.Body, string(encode(object{"error": object{"message": http.StatusText(fault.Status)}}))))
}

func (x *exchange) update(change func(*Request)) {
	x.lab.mu.Lock()
	defer x.lab.mu.Unlock()
	change(&x.lab.requests[x.index])
}

// report records the usage before the client can have seen it.
func (x *exchange) report() { x.update(func(recorded *Request) { recorded.Usage = x.usage }) }

// write passes text to send a token or so at a time, at the model's speed. It
// reports false if a fault, or the client, has ended the reply.
func (x *exchange) write(text string, send func(piece string)) bool {
	for text != "" {
		end := min(4, len(text))
		for end < len(text) && text[end]&0xC0 == 0x80 {
			end++
		}
		if speed := x.lab.options.Timing.TokensOut; speed > 0 {
			x.flush()
			if !waitUntil(x.http.Context(), x.begun.Add(timeFor(x.written/4, speed))) {
				return false
			}
		}
		send(text[:end])
		text, x.written = text[end:], x.written+end
		if x.written >= 2*x.usage.Output && x.spoiled() {
			return false
		}
	}
	return true
}

// spoiled carries out a cut or a stall.
func (x *exchange) spoiled() bool {
	if x.reply.Fault.Stall {
		x.flush()
		<-x.http.Context().Done()
	}
	return x.reply.Fault.Cut || x.reply.Fault.Stall
}

func (x *exchange) flush() {
	if x.w.Header().Get("Content-Type") == eventStream {
		x.w.(http.Flusher).Flush()
	}
}

const eventStream = "text/event-stream"

func (x *exchange) event(name string, data object) {
	x.w.Header().Set("Content-Type", eventStream)
	if name != "" {
		data["type"] = name
		fmt.Fprintf(x.w, "event: %s\n", name)
	}
	fmt.Fprintf(x.w, "data: %s\n\n", encode(data))
}
