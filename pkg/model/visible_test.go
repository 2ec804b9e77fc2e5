package model

import (
	"math/rand/v2"
	"strings"
	"testing"

	"opco/pkg/agent"
)

// play streams a reply in pieces of random sizes.
func play(reply string, random *rand.Rand) (agent.Message, screen) {
	var seen screen
	d := newDraft(seen.show, false, true)
	for runes := []rune(reply); len(runes) > 0; {
		size := min(1+random.IntN(9), len(runes))
		d.write(string(runes[:size]))
		runes = runes[size:]
	}
	message := d.finish(asking("Why?"))
	d.text.settle(message.Text)
	return message, seen
}

const searchCall = `web_search{"queries":["x"]}`

// In these replies, HIDDEN must never be shown, and "=" means that the text stays as it is.
var writtenReplies = []struct{ reply, text, calls string }{
	{"<think>HIDDEN</think>\n\nTides rose.", "Tides rose.", ""},
	{"\n<thought>HIDDEN <b> </thought> <think>HIDDEN</think>Tides rose.\n", "Tides rose.", ""},
	{"<think>HIDDEN, and never closed", "", ""},
	{"<think>HIDDEN <tool_call>{\"name\":\"web_search\"}</tool_call></think>Tides rose.", "Tides rose.", ""},
	{"Let me see.\n</think>\nTides rose.", "Tides rose.", ""},
	{"Let me see. </think> Tides rose.", "Tides rose.", ""},
	{"Let me see.</think>", "", ""},
	{"Some models write only </think> and no opening tag.", "=", ""},
	{"R1 writes <think> and then </think> as tags.", "=", ""},
	{"The `</think>` tag ends it, and 1 < 2 <", "=", ""},
	{`<tool_call>{"name":"web_search","arguments":{"queries":["x"]},"HIDDEN":1}</tool_call>`, "", searchCall},
	{"I will look.\n<tool_call>\n{\"name\":\"web_search\",\"arguments\":\"{}\",\"HIDDEN\":1}\n</tool_call>\n<tool_call>{\"name\":\"f\"}", "I will look.", "web_search{} f{}"},
	{`{"name":"web_search","parameters":{"queries":["x"]},"HIDDEN":1}`, "", searchCall},
	{`<|python_tag|>{"type":"function","function":{"name":"web_search","arguments":{"queries":["x"]}}}`, "", searchCall},
	{"Searching:\n```json\n{\"name\":\"web_search\",\n\"arguments\":{\"queries\":[\"x\"]}}\n```", "Searching:", searchCall},
	{`[TOOL_CALLS][{"name":"web_search","arguments":{"queries":["x"]}}]`, "", searchCall},
	{`[TOOL_CALLS]web_search[ARGS]{"queries":["x"]}`, "", searchCall},
	{`<function=web_search>{"queries":["x"]}</function>`, "", searchCall},
	{"<tool_call>\n<function=web_search>\n<parameter=queries>\n[\"x\"]\n</parameter>\n</function>\n</tool_call>", "", searchCall},
	{`web_search({"queries":["x"]})`, "", searchCall},
	{`web_search(queries=["x"])`, "", searchCall},
	{`[web_search(queries=['x'], source="web")]`, "", `web_search(queries=['x'], source="web")`},
	{`<tool_call>{"name": "web_search", "arguments": {"qu`, "", `web_search{"name": "web_search", "arguments": {"qu`},
	{`{"name": "web_search", "arguments": {"qu`, "", `web_search{"name": "web_search", "arguments": {"qu`},
	{"<tool_call>HIDDEN", "", ""},
	{`{"name":"Rotterdam","arguments":"none"}`, "=", ""},
	{"web_search (a tool) reads pages.", "=", ""},
	{"Qwen opens a call with `<tool_call>{`. [S1.1]", "=", ""},
	{"The format is this. [S1.1]\n```\n<tool_call>\n{\"name\":\"web_search\"}\n```\nIt is JSON. [S1.2]", "=", ""},
}

func TestReasoningAndWrittenCallsStayOutOfTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range writtenReplies {
		if c.text == "=" {
			c.text = c.reply
		}
		for range 40 {
			message, seen := play(c.reply, random)
			if message.Text != c.text || callsText(message) != c.calls || seen.now != c.text || strings.Contains(seen.ever, "HIDDEN") {
				t.Errorf("%q\ngave %q and calls %q, showing %+v", c.reply, message.Text, callsText(message), seen)
				break
			}
		}
	}
}

func TestATemplateThatOpensTheReasoningIsLearned(t *testing.T) {
	model, _ := openNamed(t, customName, saying("Hmm. ", "</think>", "Yes."), saying("Hmm. ", "</think>", "Yes."), saying("Plain."))
	_, first := mustComplete(t, model, asking("Why?"))
	same(t, "first restarts", first.restarts, 1)
	_, second := mustComplete(t, model, asking("Why?"))
	same(t, "second shows", second.ever, "Yes.")
	_, third := mustComplete(t, model, asking("Why?"))
	same(t, "a reply without reasoning", third.ever, "Plain.")
}

func TestAModelKnownToStartInThoughtShowsNoneOfIt(t *testing.T) {
	isolate(t)
	model, _ := openWith(t, Options{Name: "vllm/Qwen/QwQ-32B"}, saying("Hmm. ", "</think>", "Yes."),
		streamOf(deltaOf(`{"reasoning":"Hmm."}`), deltaOf(`{"content":"Half"}`), finishWith("length")))
	_, seen := mustComplete(t, model, asking("Why?"))
	same(t, "without a parser on the server", seen.ever, "Yes.")
	_, seen = mustComplete(t, model, asking("Why?"))
	same(t, "with one", seen.now, "Half")
}

func TestTextIsShownAsItArrives(t *testing.T) {
	var seen screen
	d := newDraft(seen.show, false, true)
	d.write("## Summary\n[S1")
	same(t, "shown", seen.now, "## Summary\n[S1")
}

func FuzzWrittenReply(f *testing.F) {
	for _, c := range writtenReplies {
		f.Add(c.reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		one, seen := play(reply, rand.New(rand.NewPCG(1, 1)))
		other, _ := play(reply, rand.New(rand.NewPCG(2, 2)))
		if seen.now != one.Text || one.Text != other.Text || callsText(one) != callsText(other) {
			t.Errorf("the cuts matter: showed %q, gave %+v and %+v", seen.now, one, other)
		}
	})
}
