package desk

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"opco/pkg/agent"
	"opco/pkg/brief"
	"opco/pkg/fault"
	"opco/pkg/lab"
	"opco/pkg/store"
)

func mustChat(t *testing.T, d *Desk, request ChatRequest, door Door) *ChatReply {
	t.Helper()
	reply, err := d.Chat(t.Context(), request, door)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// restarted is another process on the same desk.
func restarted(t *testing.T, d *Desk) *Desk {
	t.Helper()
	other := Open(d.Config)
	t.Cleanup(func() { _ = other.Close() })
	return other
}

func lastRequest(world *lab.Lab) lab.Request {
	requests := slices.DeleteFunc(world.Requests(), lab.Request.IsJudge)
	return requests[len(requests)-1]
}

// obedient runs each line "call TOOL ARGUMENTS" of the prompt, all in one round,
// and answers with its line "say TEXT". It is competent for any other prompt.
func obedient(request lab.Request) lab.Reply {
	var reply lab.Reply
	scripted := false
	for line := range strings.Lines(request.Prompt()) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, arguments, _ := strings.Cut(rest, " ")
		switch {
		case verb == "say":
			reply.Text, scripted = rest, true
		case verb == "call" && request.Rounds() == 0 && len(request.Tools) > 0:
			reply.Calls = append(reply.Calls, lab.Call{Name: name, Arguments: arguments})
		}
	}
	if len(reply.Calls) > 0 {
		return lab.Reply{Calls: reply.Calls}
	} else if scripted {
		return reply
	}
	return lab.Competent(request)
}

// lastResults is what the tools told the model in the latest turn.
func lastResults(world *lab.Lab) string {
	results := ""
	for _, message := range lastRequest(world).Messages {
		switch message.Role {
		case "user":
			results = ""
		case "tool":
			results += message.Text + "\n"
		}
	}
	return results
}

func wantIn(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

// person gives one answer to every question.
type person struct {
	answer agent.Response
	asked  []agent.Question
}

func (p *person) Ask(_ context.Context, question agent.Question) (agent.Response, error) {
	p.asked = append(p.asked, question)
	return p.answer, nil
}

func TestChatAnswersWithSourcesAndMarksWhatFails(t *testing.T) {
	d, world := labDesk(t, lab.Options{Script: obedient}, "")
	first := mustChat(t, d, ChatRequest{Text: portTopic}, Door{})
	wantIn(t, first.Text, "14.2 million TEU in 2025. [1]", "Sources:")
	if used := world.Usage(); len(first.Sources) == 0 || first.Usage.Input != used.Input || first.Usage.Output != used.Output {
		t.Errorf("sources %v, usage %+v, the provider's %+v", first.Sources, first.Usage, used)
	}
	label := first.Claims[0].Quotes[0].Label
	// After a restart, the label still means the same passage.
	second := mustChat(t, restarted(t, d), ChatRequest{Thread: first.Thread, Text: fmt.Sprintf(
		"say %s [%s] Rotterdam has 99 [robots](https://evil.example/x). [%[2]s]", first.Claims[0].Text, label)}, Door{})
	if len(second.Claims) != 2 || !second.Claims[0].Verdict.Passed() || !second.Claims[1].Verdict.Failed() || strings.Contains(second.Text, "evil") {
		t.Errorf("claims %+v in %s", second.Claims, second.Text)
	}
	wantIn(t, second.Text, "not verified")
	wantIn(t, lastRequest(world).Body, portTopic, "14.2 million")
}

func TestSmallTalkCostsOneCallAndNoSearch(t *testing.T) {
	answers := map[string]string{
		"hello":           "Hello! I am your research analyst. How can I help?",
		"Who owns Acme?":  "Globex bought Acme for $9 billion.",
		"Tell me a story": "Ships are large. The sea is deep and cold. Whales eat krill by the tonne.",
	}
	d, world := labDesk(t, lab.Options{Script: func(r lab.Request) lab.Reply { return lab.Reply{Text: answers[r.Prompt()]} }}, "")
	if reply := mustChat(t, d, ChatRequest{Text: "hello"}, Door{}); reply.Text != answers["hello"] || len(reply.Claims)+len(reply.Notices) > 0 {
		t.Errorf("got %+v", reply)
	}
	for _, question := range []string{"Who owns Acme?", "Tell me a story"} {
		if reply := mustChat(t, d, ChatRequest{Text: question}, Door{}); strings.Count(reply.Text, "not verified") != 1 || brief.CountFailed(reply.Claims) == 0 {
			t.Errorf("got %+v", reply)
		}
	}
	if len(world.Requests()) != 3 || len(world.Queries()) != 0 {
		t.Errorf("%d requests, queries %q", len(world.Requests()), world.Queries())
	}
}

func TestBadMessagesLeaveNothingBehind(t *testing.T) {
	d, _ := labDesk(t, lab.Options{}, "")
	for _, request := range []ChatRequest{
		{Text: " \n"}, {Text: strings.Repeat("a", maxMessageBytes+1)}, {Text: "hi", Agent: "nobody"}, {Text: "hi", Scope: Scope{From: []string{"missing"}}},
	} {
		if _, err := d.Chat(t.Context(), request, Door{}); fault.KindOf(err) != fault.Usage || d.hasStore() {
			t.Errorf("%.40v: %v", request, err)
		}
	}
	if _, err := d.Chat(t.Context(), ChatRequest{Text: "hi", Thread: "missing"}, Door{}); fault.KindOf(err) != fault.NotFound {
		t.Error(err)
	}
}

func TestTurnsOfAThreadRunOneAtATime(t *testing.T) {
	d, world := labDesk(t, lab.Options{Script: func(r lab.Request) lab.Reply { return lab.Reply{Text: "ok " + r.Prompt()} }}, "")
	thread := mustChat(t, d, ChatRequest{Text: "0"}, Door{}).Thread
	desks := []*Desk{d, restarted(t, d)}
	const turns = 30
	var group sync.WaitGroup
	for i := 1; i < turns; i++ {
		group.Go(func() {
			if reply, err := desks[i%2].Chat(t.Context(), ChatRequest{Thread: thread, Text: fmt.Sprint(i)}, Door{}); err != nil || reply.Text != fmt.Sprint("ok ", i) {
				t.Errorf("turn %d: %+v, %v", i, reply, err)
			}
		})
	}
	group.Wait()
	// Each turn saw all those before it, whole and in the order of the last.
	last := lastRequest(world).Messages
	for i, request := range world.Requests() {
		same := func(a, b lab.Message) bool { return a.Text == b.Text }
		if len(last) != 2*turns-1 || !slices.EqualFunc(request.Messages, last[:2*i+1], same) {
			t.Fatalf("request %d had %v", i, request.Messages)
		}
	}
}

// A kill leaves the record cut after some event. Whichever it is, the next turn has a whole history.
func TestHistoryIsWholeAfterAKillAtAnyEvent(t *testing.T) {
	d, world := labDesk(t, lab.Options{Script: obedient}, "")
	done := mustChat(t, d, ChatRequest{Text: "call current_time {}\ncall calculator {\"expression\":\"2+2\"}\nsay Done."}, Door{})
	_, events, _ := d.Record(t.Context(), done.Run)
	db, _ := d.Store()
	for cut := range events {
		thread, _ := d.NewThread(t.Context(), ThreadRequest{})
		killed := store.Run{ID: newID(), Kind: KindChat, Thread: thread}
		err := db.StartRun(t.Context(), killed)
		for _, event := range events[:cut] {
			if err == nil {
				err = db.Log(killed).Append(t.Context(), event)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		mustChat(t, d, ChatRequest{Thread: thread, Text: "say Hello."}, Door{})
		roles := ""
		for _, message := range lastRequest(world).Messages {
			roles += message.Role[:1]
		}
		if want := []string{"u", "uau", "uattau"}[min(cut, 2)]; roles != want {
			t.Errorf("cut at %d: roles %s, want %s", cut, roles, want)
		}
		if record, _ := db.Run(t.Context(), killed.ID); record.Status != string(fault.Interrupted) {
			t.Errorf("cut at %d: status %s", cut, record.Status)
		}
	}
}

func TestAFailedTurnIsRecordedAndTheThreadGoesOn(t *testing.T) {
	d, world := labDesk(t, lab.Options{Script: obedient}, "")
	world.Inject(lab.Fault{Status: 401})
	failed, err := d.Chat(t.Context(), ChatRequest{Text: "say Hello."}, Door{})
	if fault.KindOf(err) != fault.BadKey || len(filedFailures(t, d)) != 1 {
		t.Fatal(err, filedFailures(t, d))
	}
	mustChat(t, d, ChatRequest{Thread: failed.Thread, Text: "say Hello."}, Door{})
	if messages := lastRequest(world).Messages; len(messages) != 3 || messages[1].Role != "assistant" {
		t.Errorf("the speakers do not alternate: %v", messages)
	}
}

func writeNotes(t *testing.T, d *Desk) Scope {
	t.Helper()
	if err := os.WriteFile(d.Config.Resolve("notes.md"), []byte("# Merger\n\nThe merger with Zorblatt closes in March for 41 million euros.\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return Scope{From: []string{"notes.md"}}
}

func TestPrivacyAndScopeSurviveARestart(t *testing.T) {
	const leak = `{"queries":["Zorblatt price"]}`
	d, world := labDesk(t, lab.Options{Script: func(r lab.Request) lab.Reply {
		if strings.HasPrefix(r.Prompt(), "Look") && r.Rounds() == 0 {
			return lab.Reply{Calls: []lab.Call{{Name: "web_search", Arguments: leak}, {Name: "memory", Arguments: `{"action":"write","key":"k","value":"v"}`}}}
		}
		return obedient(r)
	}}, "")
	scope := writeNotes(t, d)
	thread := mustChat(t, d, ChatRequest{Text: "When does the merger close?", Scope: scope}, Door{}).Thread
	mustChat(t, restarted(t, d), ChatRequest{Thread: thread, Text: "say Hello."}, Door{})
	if lastRequest(world).Offers("web_search") || !lastRequest(world).Offers("retrieve") {
		t.Errorf("the scope was lost: %v", lastRequest(world).Tools)
	}
	scope.Web = true
	reply := mustChat(t, restarted(t, d), ChatRequest{Thread: thread, Text: "Look further", Scope: scope}, Door{})
	if notes, _ := d.Notes(t.Context(), ""); len(world.Queries()) > 0 || len(notes) > 0 {
		t.Fatalf("queries %q, notes %v", world.Queries(), notes)
	}
	wantIn(t, strings.Join(reply.Notices, "\n"), "refused Zorblatt price")
	// A name that the person says, even in an earlier turn, may be searched for.
	mustChat(t, d, ChatRequest{Thread: thread, Text: "say Zorblatt"}, Door{})
	mustChat(t, restarted(t, d), ChatRequest{Thread: thread, Text: "Look again"}, Door{})
	if len(world.Queries()) == 0 {
		t.Error("the person's own word was held back")
	}
}

func TestAModelWithoutToolsChatsFromFilesAlone(t *testing.T) {
	d, world := labDesk(t, lab.Options{Script: func(r lab.Request) lab.Reply {
		if len(r.Tools) > 0 {
			return lab.Reply{Fault: lab.Fault{Status: 400, Body: "this model does not support tools"}}
		}
		return lab.Competent(r)
	}}, "")
	scope := writeNotes(t, d)
	scope.Web = true
	reply := mustChat(t, d, ChatRequest{Text: "When does the merger close?", Scope: scope}, Door{})
	wantIn(t, reply.Text+strings.Join(reply.Notices, ""), "closes in March", "cannot call tools")
	mustChat(t, restarted(t, d), ChatRequest{Thread: reply.Thread, Text: "At what price?"}, Door{})
	if len(world.Queries()) > 0 || len(lastRequest(world).Messages) != 3 {
		t.Errorf("queries %q, messages %v", world.Queries(), lastRequest(world).Messages)
	}
}

func TestTheExtractiveModelChatsAndWritesNoLedgerRow(t *testing.T) {
	d, _ := labDesk(t, lab.Options{}, "")
	reply := mustChat(t, d, ChatRequest{Text: portTopic, Model: "extractive"}, Door{})
	wantIn(t, reply.Text, "14.2 million")
	if greeted := mustChat(t, d, ChatRequest{Text: "hello", Model: "extractive"}, Door{}); len(greeted.Claims) > 0 {
		t.Errorf("got %s", greeted.Text)
	}
	if used, err := d.Usage(t.Context(), UsageRequest{}); err != nil || used.Calls != 0 || !slices.Contains(reply.Notices, brief.ExtractiveNotice) {
		t.Errorf("%+v, %v, notices %q", used, err, reply.Notices)
	}
}

func TestASmallWindowHasRoomForEvidence(t *testing.T) {
	for _, window := range []int{2048, 4096} {
		d, world := labDesk(t, lab.Options{}, fmt.Sprintf("context_tokens: %d\n", window))
		wantIn(t, mustChat(t, d, ChatRequest{Text: portTopic}, Door{}).Text, "14.2 million")
		for _, request := range world.Requests() {
			if request.Usage.Input > window {
				t.Errorf("%d tokens in a window of %d", request.Usage.Input, window)
			}
		}
	}
}

func TestALongThreadKeepsItsPrefixGoalAndLabels(t *testing.T) {
	d, world := labDesk(t, lab.Options{Script: obedient}, "context_tokens: 12000\n")
	first := mustChat(t, d, ChatRequest{Text: portTopic}, Door{})
	mustChat(t, d, ChatRequest{Thread: first.Thread, Text: "call goal_set {\"objective\":\"Map the ports\"}\nsay Done."}, Door{})
	const turns = 2*historyTurns + 10
	moved, previous := 0, lastRequest(world)
	for i := range turns {
		mustChat(t, d, ChatRequest{Thread: first.Thread, Text: fmt.Sprintf("%d %s\nsay Fine.", i, strings.Repeat("word ", 50))}, Door{})
		request := lastRequest(world)
		same := func(a, b lab.Message) bool { return a.Text == b.Text }
		if n := len(previous.Messages); len(request.Messages) < n || !slices.EqualFunc(previous.Messages, request.Messages[:n], same) || request.System != previous.System {
			moved++
		}
		previous = request
	}
	if moved == 0 || moved > turns/10 || previous.Usage.Input > 12000 || strings.Contains(previous.Body, "million TEU") {
		t.Errorf("the prefix moved in %d of %d turns; the last took %d tokens", moved, turns, previous.Usage.Input)
	}
	wantIn(t, previous.System, "Map the ports")
	claim := first.Claims[0]
	again := mustChat(t, restarted(t, d), ChatRequest{Thread: first.Thread, Text: fmt.Sprintf("say %s [%s]", claim.Text, claim.Quotes[0].Label)}, Door{})
	if !again.Claims[0].Verdict.Passed() {
		t.Errorf("the label was lost: %+v", again.Claims)
	}
}

func TestABriefFromAThreadAndAThreadOnABrief(t *testing.T) {
	d, world := labDesk(t, lab.Options{Script: obedient}, "")
	thread := mustChat(t, d, ChatRequest{Text: "say Hello."}, Door{}).Thread
	if _, err := d.BriefFromThread(t.Context(), ChatRequest{Thread: thread}, Door{}); fault.KindOf(err) != fault.NoEvidence {
		t.Fatal(err)
	}
	mustChat(t, d, ChatRequest{Thread: thread, Text: portTopic}, Door{})
	searches := len(world.Queries())
	published, err := restarted(t, d).BriefFromThread(t.Context(), ChatRequest{Thread: thread}, Door{})
	if err != nil {
		t.Fatal(err)
	}
	wantIn(t, published.Path+published.Summary, "container-throughput", "14.2 million")
	if _, err := d.Verify(t.Context(), VerifyRequest{Report: published.Path}, Door{}); err != nil {
		t.Errorf("its record does not bear it out: %v", err)
	}

	questioning, err := d.NewThread(t.Context(), ThreadRequest{Brief: published.Path})
	if err != nil {
		t.Fatal(err)
	}
	for _, model := range []string{"", "extractive"} {
		reply := mustChat(t, restarted(t, d), ChatRequest{Thread: questioning, Text: "Why did dry bulk throughput fall?", Model: model}, Door{})
		if wantIn(t, reply.Text, "steel mills"); brief.CountFailed(reply.Claims) > 0 {
			t.Errorf("%+v", reply.Claims)
		}
	}
	if wantIn(t, lastRequest(world).Messages[0].Text, "about this brief", "14.2 million"); len(world.Queries()) != searches {
		t.Errorf("searched again: %q", world.Queries())
	}
}
