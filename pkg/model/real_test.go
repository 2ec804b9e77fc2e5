package model

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"opco/pkg/fault"
)

// realOptions names a model on a running server; docs/models.md has the commands.
func realOptions(t *testing.T) Options {
	t.Helper()
	if os.Getenv("OPCO_REAL") != "1" {
		t.Skip("set OPCO_REAL=1, and OPCO_MODEL or OPCO_BASE_URL, to call a real model")
	}
	return Options{Name: cmp.Or(os.Getenv("OPCO_MODEL"), "ollama/smollm2"), BaseURL: os.Getenv("OPCO_BASE_URL")}
}

func TestRealModelAnswersAfterAToolCall(t *testing.T) {
	options := realOptions(t)
	info, err := Probe(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	model, _ := Open(options)
	request := afterSearch("What did the tides do?")
	request.MaxTokens = 24
	for _, request.LastTurn = range []bool{false, true} {
		reply, _ := mustComplete(t, model, request)
		t.Logf("%s, window %d, no tools %v: %q %s, usage %+v", info.Label(), info.Context, info.NoTools, reply.Message.Text, callsText(reply.Message), reply.Usage)
		if reply.Usage.Estimated || reply.Usage.Output == 0 || request.LastTurn && reply.Message.Text == "" {
			t.Error("want reported usage, and text on the last turn")
		}
	}
}

func TestRealLocalServerRefusesWhatDoesNotFit(t *testing.T) {
	opened, err := Open(realOptions(t))
	if err != nil {
		t.Fatal(err)
	}
	model := opened.(*client)
	info := model.Info(t.Context())
	if !model.profile().local {
		t.Skip("this would cost money on a hosted model")
	}
	same(t, "the window is the server's own figure", model.profile().measured, true)
	_, err = model.Complete(t.Context(), asking(strings.Repeat("tide ", 2*info.Context)), nil)
	wantFault(t, err, fault.Overflow, "")
	t.Log(err)
}
