package brief

import (
	"context"
	"strings"
	"time"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/text"
)

// Gathered is what a chat has found.
type Gathered struct {
	// Turns are its questions, each with the passages that its answer cites, and those answers.
	Turns    []agent.Message
	Passages []evidence.Passage
}

// WriteFrom is Write on evidence that is already in hand.
func (w Writer) WriteFrom(ctx context.Context, run *agent.Run, request Request, gathered Gathered, date time.Time) (*Draft, error) {
	const questionsShown = 20
	var questions []string
	for _, message := range gathered.Turns {
		if message.Role != agent.User {
			continue
		}
		if run.Seen.UserSaid(message.Text); len(message.Passages) > 0 {
			questions = append(questions, "- "+text.Line(message.Text, 200))
		}
	}
	info := w.Agent.Model.Info(ctx)
	relevant := evidence.Rank([]string{request.Topic}, gathered.Passages)[0].Passages
	task := request.task(inTurns([][]evidence.Passage{agent.PassagesIn(gathered.Turns), relevant}, min(run.PromptRoom(info), deepRoom)))
	if len(task.Prompt.Passages) == 0 {
		return nil, NoEvidence(run, "nothing that the chat has read bears on the topic")
	}
	task.Prompt.Text += section("What the user asked along the way", strings.Join(questions[max(0, len(questions)-questionsShown):], "\n"))
	run.Note(agent.Trace{Kind: agent.Notice, Subject: "Scope: what a chat had read; nothing new was searched"})
	outcome, err := w.Agent.WithoutTools().Talk(ctx, run.Child("write"), task)
	if err != nil {
		return nil, err
	}
	draft := &Draft{Request: request, Date: date, Model: info.Label(), Notices: noticesFor(request, info, outcome)}
	draft.NotFound = partsNotFound(request.Topic, task.Prompt.Passages)
	return draft, w.verify(ctx, run, draft, outcome.Text)
}
