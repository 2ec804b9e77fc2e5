package model

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"os"
	"strings"

	"opco/pkg/fault"
)

var (
	errCut       = errors.New("the reply ended before it was complete")
	errStalled   = errors.New("the reply stalled")
	errNotAModel = errors.New("the answer is not from a model API")
	errFiltered  = errors.New("its content filter stopped the reply")
)

// explain turns the error of one attempt into one for the user, and says
// whether another attempt could go better.
func (e *endpoint) explain(err error) (problem *fault.Error, retry bool) {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known, false
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		return e.explainRefusal(r)
	}
	failed := func(kind fault.Kind) *fault.Error { return fault.New(kind, "%s: %s", e.server(), e.quote(err.Error())) }
	var (
		network     *net.OpError
		certificate *tls.CertificateVerificationError
		tooLong     *http.MaxBytesError
	)
	switch {
	case errors.As(err, &network) && (network.Op == "dial" || network.Op == "proxyconnect"):
		return fault.New(fault.Outage, "cannot reach %s: %s", e.server(), e.quote(network.Err.Error())).Next("%s", e.reachHint()), e.reached.Load()
	case errors.As(err, &certificate):
		return failed(fault.Outage).Next("check the address, and that this machine trusts the server's certificate"), false
	case errors.Is(err, errNotAModel), errors.Is(err, http.ErrSchemeMismatch):
		return failed(fault.Usage).Next(addressHint), false
	case errors.Is(err, errFiltered):
		return failed(fault.Failed).Next("reword the request, or use another model"), false
	case errors.As(err, &tooLong):
		return fault.New(fault.Outage, "%s sent more than %d MB in one reply", e.server(), maxBody>>20).Next("use another model"), false
	case errors.Is(err, bufio.ErrTooLong):
		return fault.New(fault.Outage, "%s sent a line that does not end", e.server()).Next("use another model"), false
	case errors.Is(err, errStalled):
		return failed(fault.Outage).Next("try again; give a slow server longer with %s=15m", timeoutVariable), true
	}
	return failed(fault.Outage).Next(laterHint), true
}

const (
	addressHint = "check base_url: it is the address of an OpenAI-compatible API, and usually ends in /v1"
	laterHint   = "try again in a few minutes, or choose another model with --model"
)

func (e *endpoint) reachHint() string {
	const offline = "; --model extractive needs no server"
	switch {
	case e.Local:
		return e.start + ", or set base_url to where it listens" + offline
	case e.Name == customName:
		return "start the server, or correct base_url" + offline
	}
	return "check the network and any proxy" + offline
}

func (e *endpoint) explainRefusal(r *refusal) (problem *fault.Error, retry bool) {
	refused := func(kind fault.Kind, what string) *fault.Error {
		if r.status == 0 {
			return fault.New(kind, "%s %s: %s", e.server(), what, e.quote(r.message))
		}
		return fault.New(kind, "%s %s (HTTP %d): %s", e.server(), what, r.status, e.quote(r.message))
	}
	switch {
	case r.badKey():
		return e.keyProblem(), false
	case r.noCredit():
		return refused(fault.NoCredit, "says that the account is out of credit or quota").
			Next("add credit or raise the limit there, or choose another model with --model"), false
	case r.dailyQuota():
		return refused(fault.NoCredit, "says that today's quota is used up").
			Next("wait until tomorrow, raise the quota, or choose another model with --model"), false
	case r.overflow():
		return refused(fault.Overflow, "found the request too long").Next("ask for less at once, or use a model with a larger context"), false
	case r.noTools():
		return refused(fault.NoTools, "cannot call tools with this model").Next("choose a model that supports tools"), false
	case r.unknownModel():
		return refused(fault.Usage, "has no model "+e.quote(e.model)).Next("%s", e.modelHint()), false
	case r.says("content_filter", "content_policy", "invalid_prompt"):
		return refused(fault.Failed, "filtered the request").Next("reword the request, or use another model"), false
	case r.throttled():
		return refused(fault.Outage, "is limiting the rate of requests").Next(laterHint), true
	case r.status == http.StatusNotFound, r.status == http.StatusMethodNotAllowed, r.says("unexpected endpoint"):
		return refused(fault.Usage, "has no such route").Next(addressHint), false
	case r.passing():
		return refused(fault.Outage, "failed").Next(laterHint), true
	case r.status < http.StatusBadRequest:
		return refused(fault.Usage, "redirected the request").Next("a key never follows a redirect: set base_url to the final address"), false
	case r.status == http.StatusForbidden:
		return refused(fault.BadKey, "denied access").Next("check that the key in %s may use this model, from this network", e.keyVariable()), false
	case r.says("reasoning_effort"):
		return refused(fault.Usage, "cannot give this model tools through Chat Completions").
			Next("use it as openai/NAME, without base_url, or choose another model"), false
	}
	return refused(fault.Usage, "refused the request").Next("check the model's name and settings with `opco doctor`"), false
}

// keyProblem leaves out the server's words, which often quote part of the key.
func (e *endpoint) keyProblem() *fault.Error {
	if e.KeyVariable == "" {
		return fault.New(fault.BadKey, "%s wants a key", e.server()).Next("run `ollama signin`, or name the server in base_url and set OPCO_API_KEY")
	}
	if e.key == "" {
		return fault.New(fault.BadKey, "%s wants a key, and %s is not set", e.server(), e.KeyVariable).
			Next("set %s: no other key is sent to this server", e.KeyVariable)
	}
	problem := fault.New(fault.BadKey, "%s rejected the key in %s", e.server(), e.KeyVariable)
	if e.Name == "openai" && os.Getenv("OPENAI_BASE_URL") != "" {
		return problem.Next("OPENAI_BASE_URL is not read: for another server, set OPCO_BASE_URL and OPCO_API_KEY")
	}
	return problem.Next("put a valid key in %s, or run `opco init`", e.KeyVariable)
}

func (e *endpoint) keyVariable() string { return cmp.Or(e.KeyVariable, "OPCO_API_KEY") }

func (e *endpoint) modelHint() string {
	switch {
	case e.retirement() != "":
		return e.retirement()
	case e.model == autoName:
		return "the server lists no model to pick: load one, or name it with --model"
	case e.Name == ollamaName:
		return "run `ollama pull " + e.model + "`, or pick one from `ollama list`"
	case e.Name == customName && strings.Contains(e.model, "/"):
		return "with base_url the name is sent as written, prefix included; `opco doctor` lists the server's models"
	}
	return "check the name; `opco doctor` lists the models on offer"
}
