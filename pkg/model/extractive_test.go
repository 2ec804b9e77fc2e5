package model

import (
	"slices"
	"strings"
	"testing"

	"opco/pkg/agent"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/report"
	"opco/pkg/text"
)

const queueManual = `# Queue manual

## Basics

A queue is a list of jobs that workers take in turn. Queues were added in the spring.

## Writing

Writing to a full queue blocks the caller. It wakes when a worker takes a job.
A full queue is written to as follows:

    if queue.full() { queue.write(job) }

## Reading

Reading from a full queue returns the oldest job, a[0] of *jobs, as <T>.
See the appendix for more on reading from a full queue.

## History

Writing to a full queue blocks the caller. The logo is blue and shows a heron.
`

func labelled(documents ...string) []evidence.Passage {
	var set evidence.Set
	for _, body := range documents {
		set.Add(document.FromText(evidence.Source{Origin: evidence.File, URL: "/" + evidence.HashOf(body)[:6] + ".md"}, body).Passages()...)
	}
	return set.All()
}

func extract(t *testing.T, request agent.Request) agent.Message {
	t.Helper()
	var streamed string
	reply, err := Extractive{}.Complete(t.Context(), request, func(delta agent.Delta) { streamed += delta.Text })
	if err != nil || reply.Usage.Tokens() != 0 || streamed != reply.Message.Text {
		t.Fatalf("reply %+v, streamed %q, error %v", reply, streamed, err)
	}
	return reply.Message
}

// quotations returns the draft and its claims, each of which must be a whole
// sentence of the passage that it cites.
func quotations(t *testing.T, request agent.Request, passages []evidence.Passage) (draft string, claims []string) {
	t.Helper()
	request.Messages = []agent.Message{{Role: agent.User, Passages: passages}}
	draft = extract(t, request).Text
	parsed, err := report.Parse(draft)
	if err != nil {
		t.Fatal(err)
	}
	for _, claim := range parsed.Claims {
		if !slices.ContainsFunc(passages, func(p evidence.Passage) bool {
			return len(claim.Citations) == 1 && p.Label == claim.Citations[0].Label &&
				slices.ContainsFunc(text.Sentences(p.Text), func(s text.Span) bool { return p.Text[s.Start:s.End] == claim.Text })
		}) {
			t.Errorf("%q is not a cited sentence, in:\n%s", claim.Text, draft)
		}
		claims = append(claims, claim.Text)
	}
	return draft, claims
}

func briefOn(question string) agent.Request {
	return agent.Request{Purpose: agent.WriteBrief, Question: question}
}

func TestExtractiveAnswersBothHalves(t *testing.T) {
	draft, claims := quotations(t, briefOn("What happens when a full queue is written to or read from?"), labelled(queueManual))
	want := []string{
		"Writing to a full queue blocks the caller.",
		"It wakes when a worker takes a job.",
		"Reading from a full queue returns the oldest job, a[0] of *jobs, as <T>.",
	}
	if !slices.Equal(claims, want) || !strings.HasPrefix(draft, "## Summary\n") {
		t.Errorf("got:\n%s", draft)
	}
}

func TestExtractiveLeavesNoPronounDangling(t *testing.T) {
	passages := labelled("# Notes\n\nHowever, the dam failed in 1911.\n\n## Later\n\nThe engineer was Ada Marsh. She rebuilt the dam in 1920.")
	_, claims := quotations(t, briefOn("When was the dam rebuilt?"), passages)
	if want := []string{"The engineer was Ada Marsh.", "She rebuilt the dam in 1920."}; !slices.Equal(claims, want) {
		t.Errorf("got %q", claims)
	}
}

func TestExtractiveKnowsWhatCannotStandAlone(t *testing.T) {
	for sentence, want := range map[string]bool{
		"Each is held to a budget.":         true,
		"Each starts with only its task.":   true,
		"Some have no engine.":              true,
		"Whoever holds it can read a file.": true,
		"On a terminal it then asks.":       true,
		"Ctrl-C pauses it.":                 true,
		"Each process has a budget.":        false,
		"Some ships have no engine.":        false,
		"Go makes it easy to test.":         false,
		"A tug waits until it is called.":   false,
	} {
		if got := (&sourceSentence{text: sentence, opens: true}).leansBack(); got != want {
			t.Errorf("%q: leans back is %v", sentence, got)
		}
	}
}

func TestExtractiveLeadsWithTheDefinition(t *testing.T) {
	if _, claims := quotations(t, briefOn("What is a queue?"), labelled(queueManual)); len(claims) == 0 || !strings.HasPrefix(claims[0], "A queue is a list") {
		t.Errorf("got %q", claims)
	}
}

func TestExtractiveComparesOnWhatWasAsked(t *testing.T) {
	passages := labelled(
		"# Acme\n\nAcme was founded in a garage.\n\nThe price of Acme is 12 dollars a seat.",
		"# Globex shares rose 40%\n\nGlobex sets its price by the hour.",
		"# Initech\n\nInitech has offices in Austin.")
	draft, claims := quotations(t, briefOn("Compare Acme, Globex and Initech on price"), passages)
	if want := []string{"The price of Acme is 12 dollars a seat.", "Globex sets its price by the hour."}; !slices.Equal(claims, want) ||
		!strings.Contains(draft, "Nothing was found to quote on “Initech”") {
		t.Errorf("got:\n%s", draft)
	}
}

func TestExtractiveKeepsToItsLength(t *testing.T) {
	var body strings.Builder
	for _, bird := range strings.Fields("heron stork crane egret ibis swan goose duck coot grebe") {
		body.WriteString("The marsh is home to the " + bird + " for most of the year.\n\n")
	}
	for words, most := range map[int]int{30: 2, 300: 10} {
		request := briefOn("What is the marsh home to?")
		request.Words = words
		if _, claims := quotations(t, request, labelled(body.String())); len(claims) != most {
			t.Errorf("%d words gave %d sentences, want %d", words, len(claims), most)
		}
	}
}

func TestExtractiveQuotesOtherScripts(t *testing.T) {
	for question, body := range map[string]string{
		"Когда открыли порт?": "Порт открыли в 1703 году. Город стоит на реке.",
		"港口何时开放？":             "港口于1843年正式对外开放。城市位于长江入海口附近。",
	} {
		if _, claims := quotations(t, agent.Request{Question: question}, labelled("# x\n\n"+body)); len(claims) == 0 || !strings.HasPrefix(body, claims[0]) {
			t.Errorf("%s: got %q", question, claims)
		}
	}
}

func TestExtractiveSaysWhenNothingWasFound(t *testing.T) {
	passages := labelled(queueManual, "# Tapes\n\nThe best tapes were kept in Australia for many years.")
	for _, question := range []string{"How are volcanoes formed?", "What is the capital of Australia?"} {
		if draft, claims := quotations(t, briefOn(question), passages); draft != nothingFound || claims != nil {
			t.Errorf("%s: got %q", question, draft)
		}
	}
}

func TestExtractiveLooksOnceATurn(t *testing.T) {
	request := agent.Request{Tools: []agent.ToolSpec{{Name: "retrieve"}, {Name: "http_get"}, {Name: "memory"}}}
	say := func(question string) agent.Message {
		request.Question = question
		request.Messages = append(request.Messages, agent.Message{Role: agent.User, Text: question})
		reply := extract(t, request)
		request.Messages = append(request.Messages, reply)
		return reply
	}
	wantCalls := func(reply agent.Message, want ...string) {
		t.Helper()
		var got []string
		for _, call := range reply.Calls {
			got = append(got, call.Name+" "+call.Arguments)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	if reply := say("Hello, thanks!"); reply.Text != nothingAsked {
		t.Errorf("small talk got %+v", reply)
	}
	wantCalls(say("Who built the Hoover Dam?"), `retrieve {"queries":["Who built the Hoover Dam?"]}`)
	request.Messages = append(request.Messages, agent.Message{Role: agent.ToolRole, Text: "Nothing found."})
	if reply := extract(t, request); reply.Text != nothingFound || reply.Calls != nil {
		t.Errorf("an empty result got %+v", reply)
	}
	wantCalls(say("How tall is it?"), `retrieve {"queries":["How tall is it? Hoover Dam"]}`)
	wantCalls(say("Summarise https://dams.example/a_(b)."), `http_get {"url":"https://dams.example/a_(b)"}`)
	request.LastTurn = true
	wantCalls(say("Who built the Aswan Dam?"))
}

func FuzzExtractive(f *testing.F) {
	f.Add("full queue or empty queue?", queueManual)
	f.Add("Compare A, b and 港", "# A\n\nA is a thing of b. It is (so). 港口很大很深很宽。\n\n- b and a\n\n| A | b |\n|-|-|\n| 1 | 2 |")
	f.Fuzz(func(t *testing.T, question, body string) {
		request := briefOn(question)
		request.Messages = []agent.Message{{Role: agent.User, Passages: labelled(body)}}
		if first := extract(t, request).Text; first == "" || first != extract(t, request).Text {
			t.Errorf("an empty or unsteady reply: %q", first)
		}
	})
}
