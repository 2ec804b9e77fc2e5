package agent

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"opco/pkg/evidence"
)

// maxHistory caps what a request spends on earlier turns, since every round of
// every later turn pays for them again.
const maxHistory = 36_000

const (
	noResult = "Error: the turn was stopped during this call, which may or may not have taken effect"
	noAnswer = "(This turn was stopped before I answered.)"
)

// HistoryOf rebuilds the turns that a person began from their record. However
// a turn ended, each of its calls has a result and the turn has an answer.
func HistoryOf(events []Event) []Message {
	var history []Message
	var turn recordedTurn
	for _, event := range events {
		switch {
		case event.Kind == MessageEvent && event.ByUser:
			// Words that got no reply and are said again count once.
			if len(turn.messages) != 1 || turn.messages[0].Text != event.Message.Text {
				history = append(history, turn.finish()...)
			}
			turn = recordedTurn{step: event.Step, messages: []Message{*event.Message}, awaited: map[string]int{}}
		case turn.messages != nil:
			turn.add(event)
		}
	}
	return append(history, turn.finish()...)
}

type recordedTurn struct {
	step     string
	messages []Message
	// awaited maps the step of each call to the place of its result.
	awaited map[string]int
}

func (t *recordedTurn) add(event Event) {
	if at, ok := t.awaited[event.Step]; ok && event.Kind == ResultEvent {
		t.messages[at] = event.Result.message(t.messages[at].CallID)
	}
	if event.Kind != ReplyEvent || path.Dir(event.Step) != t.step {
		return
	}
	t.messages = append(t.messages, *event.Message)
	for i, call := range event.Message.Calls {
		t.awaited[path.Join(event.Step, callStep(i))] = len(t.messages)
		t.messages = append(t.messages, Message{Role: ToolRole, CallID: call.ID, Text: noResult})
	}
}

// callStep names a call by its position: providers repeat ids, or send none.
func callStep(position int) string { return "call-" + strconv.Itoa(position+1) }

func (t *recordedTurn) finish() []Message {
	if t.messages == nil {
		return nil
	}
	// Providers refuse an empty answer in a history.
	if last := &t.messages[len(t.messages)-1]; last.Role != Assistant {
		t.messages = append(t.messages, Message{Role: Assistant, Text: noAnswer})
	} else if last.Text == "" {
		*last = Message{Role: Assistant, Text: noAnswer}
	}
	for i := range t.messages {
		t.messages[i].tokens = tokensOf(t.messages[i : i+1])
	}
	return t.messages
}

// shorten fits earlier turns into limit tokens. The latest stay whole. Older
// ones keep their question, their answer and the passages that it cites, and
// the oldest go. Both cuts move in strides, and only together.
func shorten(history []Message, limit int) []Message {
	if tokensOf(history) <= limit {
		return history
	}
	whole := dropTurns(history, limit*2/3, limit/3)
	return slices.Concat(dropTurns(Digest(history[:len(history)-len(whole)]), limit/3, limit/6), whole)
}

// Digest reduces each turn to its question, with the passages that the answer cites, and its answer.
func Digest(history []Message) []Message {
	var digest []Message
	start := 0
	for i, message := range history {
		if message.Role == Assistant && len(message.Calls) == 0 {
			digest = append(digest,
				Message{Role: User, Text: history[start].Text, Passages: CitedIn(message.Text, PassagesIn(history[start:i]))},
				Message{Role: Assistant, Text: message.Text})
			start = i + 1
		}
	}
	return digest
}

// PassagesIn lists the passages that messages carry.
func PassagesIn(messages []Message) []evidence.Passage {
	var passages []evidence.Passage
	for _, message := range messages {
		passages = append(passages, message.Passages...)
	}
	return passages
}

var labelPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`S\d+(?:\.\d+)?`) })

// CitedIn returns those of passages that words cite, each once.
func CitedIn(words string, passages []evidence.Passage) []evidence.Passage {
	if len(passages) == 0 {
		return nil
	}
	labels := labelPattern().FindAllString(words, -1)
	var cited []evidence.Passage
	for _, passage := range passages {
		named := slices.Contains(labels, passage.Label) || slices.Contains(labels, passage.SourceLabel())
		if named && !slices.ContainsFunc(cited, func(other evidence.Passage) bool { return other.Label == passage.Label }) {
			cited = append(cited, passage)
		}
	}
	return cited
}

// pinned makes a turn of a task's background, since some models insist that speakers alternate.
func pinned(background *Message, limit int) []Message {
	if background == nil {
		return nil
	}
	return shedPassages([]Message{
		{Role: User, Text: background.Text, Passages: background.Passages},
		{Role: Assistant, Text: "I have read it."},
	}, limit)
}
