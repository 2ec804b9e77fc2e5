package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"opco/config"
	"opco/pkg/fault"
)

// The kinds of error that only this door has.
const (
	unauthorized fault.Kind = "unauthorized"
	wrongMethod  fault.Kind = "method_not_allowed"
	conflict     fault.Kind = "conflict"
	tooLarge     fault.Kind = "too_large"
	busy         fault.Kind = "busy"
)

var statuses = map[fault.Kind]int{
	fault.Usage:       http.StatusBadRequest,
	unauthorized:      http.StatusUnauthorized,
	fault.BudgetLimit: http.StatusPaymentRequired,
	fault.Declined:    http.StatusForbidden,
	fault.NotFound:    http.StatusNotFound,
	wrongMethod:       http.StatusMethodNotAllowed,
	conflict:          http.StatusConflict,
	tooLarge:          http.StatusRequestEntityTooLarge,
	fault.Overflow:    http.StatusUnprocessableEntity,
	fault.NoEvidence:  http.StatusUnprocessableEntity,
	fault.Rejected:    http.StatusUnprocessableEntity,
	fault.Unreadable:  http.StatusUnprocessableEntity,
	busy:              http.StatusTooManyRequests,
	fault.BadKey:      http.StatusBadGateway,
	fault.NoCredit:    http.StatusBadGateway,
	fault.NoTools:     http.StatusBadGateway,
	fault.Outage:      http.StatusBadGateway,
	fault.Wall:        http.StatusBadGateway,
	fault.Interrupted: http.StatusServiceUnavailable,
}

// Limits on a request's body.
const (
	maxBody       = 1 << 20
	maxReportBody = 8 << 20
)

// problem is the body of every error. A turn that failed still has a thread to go on with.
type problem struct {
	Error  fault.Description `json:"error"`
	Thread string            `json:"thread,omitempty"`
	Run    string            `json:"run,omitempty"`
}

func describe(err error) fault.Description {
	described := fault.Describe(err)
	described.Message, described.Hint = config.Redact(described.Message), config.Redact(described.Hint)
	return described
}

// statusOf also sets the headers that go with the status, and logs what is no fault of the caller.
func (s *Server) statusOf(w http.ResponseWriter, err error) int {
	status := cmp.Or(statuses[fault.KindOf(err)], http.StatusInternalServerError)
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="opco"`)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	case http.StatusInternalServerError, http.StatusBadGateway:
		s.options.Log("opco: %s\n", config.Redact(fault.Explain(err)))
	}
	return status
}

func (s *Server) fail(w http.ResponseWriter, err error) {
	_ = sendJSON(w, s.statusOf(w, err), problem{Error: describe(err)}) // strings always encode
}

func sendJSON(w http.ResponseWriter, status int, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		send(w, status, "application/json", []byte(config.Redact(string(data))+"\n"))
	}
	return err
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(clientPatience))
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has left needs no answer
}

// lingerBytes is how much past the limit is read and dropped. A client that is
// cut off while it still sends sees a reset, and never the refusal.
const lingerBytes = 16 << 20

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	oversize := fault.New(tooLarge, "the body is larger than %d bytes", limit).Next("put long text in a file of the desk, and name that")
	if r.ContentLength > limit && (r.Header.Get("Expect") != "" || r.ContentLength > limit+lingerBytes) {
		return nil, oversize
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		_, _ = io.CopyN(io.Discard, r.Body, lingerBytes) // the refusal stands either way
		return nil, oversize
	} else if err != nil {
		return nil, fault.New(fault.Usage, "the body was cut short: %w", err)
	}
	return body, http.NewResponseController(w).SetReadDeadline(time.Time{})
}

// readJSON refuses a field that it does not know, so that none is ignored in silence.
func readJSON(w http.ResponseWriter, r *http.Request, limit int64, target any) error {
	body, err := readBody(w, r, limit)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		err = errors.New(cmp.Or(field, "it") + " cannot be a JSON " + mismatch.Value)
	} else if errors.Is(err, io.EOF) {
		err = errors.New("it is empty")
	} else if _, rest := decoder.Token(); err == nil && !errors.Is(rest, io.EOF) {
		err = errors.New("more follows the object")
	}
	if err != nil {
		return fault.New(fault.Usage, "bad body: %.200s", strings.TrimPrefix(err.Error(), "json: ")).
			Next("send one JSON object, as %s/openapi.json describes", apiRoot)
	}
	return nil
}
