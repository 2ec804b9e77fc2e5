//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"opco/pkg/lab"
)

// fault is one thing that can go wrong. If it stops the work, opco's next step must match advice.
type fault struct {
	name   string
	advice string
	arm    func(*trial)
}

const (
	retryAdvice = `try again|check the network|another model`
	forever     = math.MaxInt32
)

var faults = []fault{
	{"429 with Retry-After", retryAdvice, throttleWithDelay},
	{"429 without", retryAdvice, func(t *trial) { t.failAWhile(t.anyService(), t.refusal(http.StatusTooManyRequests, "Slow down")) }},
	{"5xx", retryAdvice, func(t *trial) { t.failAWhile(t.anyService(), t.refusal(pick(t, 500, 502, 503, 504, 529), "Oops")) }},
	{"empty account", `add credit`, func(t *trial) {
		t.spoil(theModel, forever, pick(t, t.refusal(http.StatusTooManyRequests, "insufficient_quota"), t.refusal(http.StatusPaymentRequired, "Pay")))
	}},
	{"revoked key", `valid key`, func(t *trial) { t.spoil(theModel, forever, t.refusal(http.StatusUnauthorized, "Incorrect key")) }},
	{"stalled stream", `OPCO_MODEL_TIMEOUT`, func(t *trial) {
		// On a busy machine a sound reply may miss this limit too, so none is required.
		t.env, t.cure = []string{"OPCO_MODEL_TIMEOUT=1s"}, t.stopServer
		t.cutOff, t.mayMiss = true, true
		t.spoilReplies(lab.Fault{Stall: true}, t.duration())
	}},
	{"cut stream", retryAdvice, func(t *trial) {
		count := t.duration()
		t.cutOff, t.survivable = true, count != forever
		t.spoilReplies(lab.Fault{Cut: true}, count)
	}},
	{"context overflow", `larger context`, func(t *trial) {
		count := t.duration()
		t.survivable = count != forever
		t.spoil(theModel, count, t.refusal(http.StatusBadRequest, "This model's maximum context length is 4096 tokens"))
	}},
	{"malformed tool calls", `ask again`, garbleCalls},
	{"redirect loop", `base_url|check the network`, func(t *trial) {
		t.failForGood(t.anyService(), func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path+"?again="+r.FormValue("again")+"1", http.StatusTemporaryRedirect)
		})
	}},
	{"endless body", retryAdvice + `|base_url`, func(t *trial) {
		part, pause := t.anyService(), time.Duration(0)
		if part != theModel && t.patient && t.dice.IntN(2) == 0 {
			pause = 100 * time.Millisecond
		}
		t.cutOff = true
		t.failForGood(part, endless(pick(t, "text/html", "text/event-stream", "application/json"), "", []byte(strings.Repeat("more ", 200)), pause))
	}},
	{"compressed body", retryAdvice + `|base_url`, func(t *trial) {
		t.cutOff = true
		t.failForGood(t.anyService(), endless(pick(t, "text/html", "text/event-stream", "application/json"), "gzip", gzipped(), 0))
	}},
	{"full disk", `free some space|disk has room`, fillDisk},
	{"read-only desk", `may write|writable`, forbidWrites},
	{"locked database", `close the program`, lockDatabase},
	{"damaged database", `restore a backup`, damageDatabase},
	{"kill -9", ``, killProcess},
	{"twenty processes", ``, crowd},
}

// anyService is the model half of the time. The quick slice keeps to a site, which is never waited for.
func (t *trial) anyService() service {
	if !t.patient {
		return aSite
	}
	return pick(t, theModel, theModel, theSearch, aSite)
}

// duration is for how many requests a fault lasts.
func (t *trial) duration() int {
	if !t.patient {
		return 1
	}
	return pick(t, 1, 2, forever)
}

// moment picks one of the model calls that the work is sure to make, counted from 1.
func (t *trial) moment() int {
	calls := 3
	if t.door.writesBrief {
		calls = map[string]int{"quick": 2, "standard": 3, "deep": 8}[t.depth]
	}
	return 1 + t.dice.IntN(calls)
}

// spoil has handler answer count requests to a service.
func (t *trial) spoil(part service, count int, handler http.HandlerFunc) {
	first := 1
	if t.mayMiss = part == aSite; part == theModel {
		first = t.moment()
	}
	t.interfere[part] = func(number int, w http.ResponseWriter, r *http.Request) bool {
		if number < first || number-first >= count {
			return false
		}
		t.struck.Store(true)
		handler(w, r)
		return true
	}
}

func (t *trial) failAWhile(part service, handler http.HandlerFunc) {
	count := t.duration()
	t.survivable = part == aSite || part == theModel && count != forever
	t.spoil(part, count, handler)
}

func (t *trial) failForGood(part service, handler http.HandlerFunc) {
	t.survivable = part == aSite
	t.spoil(part, forever, handler)
}

// at does something while the model is being asked, and lets the request through.
func (t *trial) at(moment int, do func()) {
	t.interfere[theModel] = func(number int, _ http.ResponseWriter, _ *http.Request) bool {
		if number == moment {
			do()
		}
		return false
	}
}

// refusal quotes the key that it was sent, as providers do.
func (t *trial) refusal(status int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error": {"message": "%s (%s)"}}`, message, r.Header.Get("Authorization"))
	}
}

func throttleWithDelay(t *trial) {
	part, delay := theModel, "0"
	if t.patient {
		part, delay = t.anyService(), pick(t, "0", "1", "3600", "Fri, 31 Dec 1999 23:59:59 GMT", "soon")
	}
	t.failAWhile(part, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", delay)
		t.refusal(http.StatusTooManyRequests, "Slow down")(w, r)
	})
	if delay == "3600" {
		// A server rightly keeps away for the hour.
		t.survivable, t.cure = part == aSite, t.stopServer
	}
}

func (t *trial) spoilReplies(how lab.Fault, count int) {
	var calls atomic.Int64
	first := t.moment()
	t.misbehave = func(request lab.Request) *lab.Reply {
		if number := int(calls.Add(1)); number < first || number-first >= count {
			return nil
		}
		reply := soundModel(request)
		reply.Fault = how
		t.broken.Add(1)
		return &reply
	}
}

func garbleCalls(t *trial) {
	call := pick(t,
		lab.Call{Name: "web_search", Arguments: `{"queries": ["Rotterdam"`},
		lab.Call{Name: "web_search", Arguments: `{"queries": 7}`},
		lab.Call{Name: "web_search", Arguments: `null`},
		lab.Call{Name: "web_search", Arguments: strings.Repeat("[", 20_000)},
		lab.Call{Name: "http_get", Arguments: `{"url": "\u0000", "page": -1}`},
		lab.Call{Name: "calculator", Arguments: `{"expression": "9^9^9^9/0"}`},
		lab.Call{Name: "rm\x1b[2J -rf", Arguments: `{}`},
		lab.Call{Arguments: "\xff"})
	rounds, copies := t.duration(), pick(t, 1, 1, 40)
	if len(call.Arguments) > 1000 {
		rounds, copies = 1, 1 // more would spend the run's budget
	}
	// A call with no name is dropped, which leaves a chat with an empty answer.
	t.depth, t.survivable = "standard", call.Name != "" || t.door.writesBrief
	t.misbehave = func(request lab.Request) *lab.Reply {
		switch round := request.Rounds(); {
		case !request.Offers("web_search") || round > rounds:
			return nil
		case round == rounds || round == 7: // the last that the config allows
			return new(lab.Calling("web_search", map[string][]string{"queries": {trialTopic}}))
		}
		reply := &lab.Reply{}
		for range copies {
			reply.Calls = append(reply.Calls, call)
		}
		return reply
	}
}

// endless repeats a piece until the client leaves.
func endless(contentType, encoding string, piece []byte, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		if encoding != "" {
			w.Header().Set("Content-Encoding", encoding)
		}
		for _, err := w.Write(piece); err == nil; _, err = w.Write(piece) {
			time.Sleep(pause)
		}
	}
}

// gzipped is a thousandth of its size. A gzip stream may repeat it without end.
var gzipped = sync.OnceValue(func() []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(bytes.Repeat([]byte("a"), 4<<20))
	_ = writer.Close()
	return packed.Bytes()
})
