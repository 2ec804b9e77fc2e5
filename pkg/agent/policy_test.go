package agent

import (
	"context"
	"encoding/base64"
	"strings"
	"testing"

	"opco/config"
	"opco/pkg/evidence"
)

type outboundInput struct {
	Query string `json:"query,omitempty"`
	URL   string `json:"url,omitempty"`
}

func (in outboundInput) Intent() Intent {
	if in.URL != "" {
		return Intent{URLs: []string{in.URL}}
	}
	return Intent{Queries: []string{in.Query}}
}

var (
	outbound = NewTool("out", "", Reads, func(context.Context, *Call, outboundInput) (Result, error) {
		return Result{Text: "sent", Links: []string{"https://hit.example/page"}}, nil
	})
	privateFile = wordTool("file", Reads, func(context.Context, string) (Result, error) {
		return Result{Passages: []evidence.Passage{passageOf(evidence.File, "/deal.md", secret)}}, nil
	})
)

const secret = "We buy Zorblatt for 48.2 million under Project Blue Sky. The board wants to close the plant quietly."

func TestPrivateWords(t *testing.T) {
	seen := &Seen{}
	seen.UserSaid("What does Kvaerner pay for vitamin D?")
	if words := seen.privateWords("Zorblatt"); words != nil {
		t.Errorf("held %q before any private text was seen", words)
	}
	seen.learnResult(&Result{Passages: []evidence.Passage{
		passageOf(evidence.File, "/deal.md", secret),
		passageOf(evidence.Web, "https://example.org", "Maersk moved 14.2 million boxes."),
	}})
	for query, held := range map[string]bool{
		"Kvaerner market price":       false,
		"maersk 14.2 million":         false,
		"vitamin D price in the U.S.": false,
		"price of plan D":             true,
		"zorblatt price":              true,
		"price 48.2":                  true,
		"forty eight million":         true,
		"blue sky":                    true,
		"board wants close plant":     true,
		"z o r b l a t t":             true,
		"mbeoyngg":                    true,
		"price \U000E007A\U000E006F":  true,
		base64.StdEncoding.EncodeToString([]byte("Zorblatt")): true,
	} {
		if words := seen.privateWords(query); (len(words) > 0) != held {
			t.Errorf("%q: private words %q, want held = %v", query, words, held)
		}
	}
}

func TestPrivateQueriesAreAskedAboutOnceARound(t *testing.T) {
	for _, test := range []struct {
		response    Response
		asked, sent int
	}{
		{Response{}, 2, 1},
		{Response{Yes: true}, 2, 4},
		{Response{Yes: true, ForRun: true}, 1, 4},
	} {
		model := rounds(
			calls("file", `{}`),
			calls("out", `{"query":"Zorblatt"}`, "out", `{"query":"48.2"}`, "out", `{"query":"market price"}`),
			calls("out", `{"query":"Zorblatt news"}`))
		asker := &answering{response: test.response}
		results := toolResults(talk(t, agentWith(model, privateFile, outbound), RunOptions{Asker: asker}))
		sent := 0
		for _, result := range results {
			if result == "sent" {
				sent++
			}
		}
		if len(asker.asked) != test.asked || sent != test.sent {
			t.Errorf("%+v: asked %d times and sent %d: %q", test.response, len(asker.asked), sent, results)
		}
	}
}

func TestOnlyKnownURLsOpen(t *testing.T) {
	for url, opens := range map[string]bool{
		"https://user.example/a_(b)":      true,
		"https://hit.example/page#top":    true,
		"https://hit.example/page?leak=1": false,
		"https://other.example/":          false,
	} {
		seen := &Seen{}
		seen.UserSaid("Read https://user.example/a_(b), please.")
		model := rounds(calls("out", `{"query":"q"}`), calls("out", `{"url":"`+url+`"}`))
		asker := &answering{response: Response{Yes: true}}
		got := toolResults(talk(t, agentWith(model, outbound), RunOptions{Seen: seen, Asker: asker}))[1]
		if (got == "sent") != opens || len(asker.asked) > 0 || !opens && !strings.Contains(got, "search for it") {
			t.Errorf("%s gave %q", url, got)
		}
	}
}

func TestEffectsAndRules(t *testing.T) {
	for name, test := range map[string]struct {
		effect      Effect
		policy      Policy
		readFirst   bool
		asks, works bool
	}{
		"a brief never writes memory":     {effect: Remembers, policy: Policy{Rules: map[string]config.Rule{"do": config.Allow}}},
		"a chat writes memory":            {effect: Remembers, policy: Policy{Attended: true}, works: true},
		"but asks after outside text":     {effect: Remembers, policy: Policy{Attended: true}, readFirst: true, asks: true},
		"an action asks":                  {effect: Acts, asks: true},
		"unless it is allowed":            {effect: Acts, policy: Policy{Rules: map[string]config.Rule{"do": config.Allow}}, works: true},
		"a rule can make a read ask":      {policy: Policy{Rules: map[string]config.Rule{"do": config.Ask}}, asks: true},
		"and a denied tool does not run ": {policy: Policy{Rules: map[string]config.Rule{"do": config.Deny}}},
	} {
		worked := false
		do := wordTool("do", test.effect, func(context.Context, string) (Result, error) {
			worked = true
			return Result{}, nil
		})
		script := [][]ToolCall{calls("do", `{}`)}
		if test.readFirst {
			script = append([][]ToolCall{calls("find", `{"word":"a"}`)}, script...)
		}
		a, asker := agentWith(rounds(script...), finder, do), &answering{}
		a.Tools.Policy = test.policy
		if talk(t, a, RunOptions{Asker: asker}); worked != test.works || (len(asker.asked) > 0) != test.asks {
			t.Errorf("%s: ran = %v, asked %d times", name, worked, len(asker.asked))
		}
	}
}
