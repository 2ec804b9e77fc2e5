package agent

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"opco/config"
	"opco/pkg/evidence"
)

func TestAShortenedHistoryFitsAndKeepsPairsAndCitedPassages(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var labels evidence.Set
	var history []Message
	digested := false
	for turn := range 150 {
		history = append(history, Message{Role: User, Text: fmt.Sprint("question ", turn)})
		answer := "Hello."
		for round := range random.IntN(3) {
			found := labels.Add(
				passageOf(evidence.Web, fmt.Sprint("https://a.example/", turn, round), "A short fact."),
				passageOf(evidence.Web, fmt.Sprint("https://b.example/", turn, round), strings.Repeat("word ", random.IntN(900))))
			history = append(history, Message{Role: Assistant, Calls: calls("find", "{}")}, Message{Role: ToolRole, CallID: "c0", Passages: found})
			answer = "A fact. [" + found[0].Label + "]"
		}
		history = append(history, Message{Role: Assistant, Text: answer})

		short := shorten(history, 6000)
		if tokensOf(short) > 6000 || short[0].Role != User || short[len(short)-1].Text != answer {
			t.Fatalf("turn %d: %d tokens, from a %s", turn, tokensOf(short), short[0].Role)
		}
		for i, message := range short[1:] {
			if (message.Role == ToolRole) != (len(short[i].Calls) > 0) {
				t.Fatalf("turn %d: a call and its result were parted", turn)
			}
			if strings.Contains(message.Text, "[S") && len(CitedIn(message.Text, PassagesIn(short))) != 1 {
				t.Fatalf("turn %d: %q lost its passage", turn, message.Text)
			}
			digested = digested || message.Role == User && len(message.Passages) > 0
		}
	}
	if !digested {
		t.Error("no turn was ever reduced")
	}
}

func TestPastSoManyToolsTheRestLoadOnDemand(t *testing.T) {
	core := finder
	core.Core = true
	tools := []Tool{core}
	for i := range 40 {
		tool := wordTool(fmt.Sprint("crm__tool", i), Reads, func(context.Context, string) (Result, error) { return Result{Text: "ran"}, nil })
		tool.Description = map[int]string{7: "Lists unpaid invoices", 8: "Deletes invoices"}[i]
		tools = append(tools, tool)
	}
	model := rounds(calls(discoveryTool, `{"query":"invoice"}`), calls("crm__tool7", "{}", "crm__tool9", "{}", "crm__tool8", "{}"))
	a := agentWith(model, tools...)
	a.Tools.Policy.Rules = map[string]config.Rule{"crm__tool8": config.Deny}
	outcome := talk(t, a, RunOptions{})
	for i, want := range []string{"find find_tools", "find find_tools crm__tool7", "find find_tools crm__tool7 crm__tool9"} {
		var names []string
		for _, spec := range model.requests[i].Tools {
			names = append(names, spec.Name)
		}
		if strings.Join(names, " ") != want {
			t.Errorf("round %d had %v", i+1, names)
		}
	}
	if results := toolResults(outcome); !slices.Equal(results[1:3], []string{"ran", "ran"}) || !strings.Contains(results[3], "no tool named") {
		t.Errorf("got %q", results)
	}
}
