package agent

import "context"

// Asker puts a question to a person. Each door supplies one; a nil Asker
// means that there is nobody to ask.
type Asker interface {
	Ask(ctx context.Context, question Question) (Response, error)
}

// QuestionKind decides how a door shows a question.
type QuestionKind string

// The kinds of question.
const (
	// Approval is yes or no.
	Approval QuestionKind = "approval"
	// Review shows Detail as a document that may be accepted, edited or declined.
	Review QuestionKind = "review"
	// Clarification wants words, or one of Choices.
	Clarification QuestionKind = "clarification"
)

// Question is something that only a person may decide.
type Question struct {
	Kind    QuestionKind `json:"kind"`
	Prompt  string       `json:"prompt"`
	Detail  string       `json:"detail,omitempty"`
	Choices []string     `json:"choices,omitempty"`
	// OfferRun offers "yes for this run" beside yes and no.
	OfferRun bool `json:"offer_run,omitempty"`
}

// Response is a person's answer. The zero value is no.
type Response struct {
	Yes    bool `json:"yes"`
	ForRun bool `json:"for_run,omitempty"`
	// Text is a clarification, or the edited document of a review.
	Text string `json:"text,omitempty"`
}

// Ask puts a question to the person as the step called name. With nobody to
// ask, the answer is no. A resumed run keeps a yes, and asks a no again.
func (r *Run) Ask(ctx context.Context, name string, question Question) (Response, error) {
	step := r.Child(name)
	if event, ok := step.replay(AnswerEvent); ok && event.Answer.Yes {
		return *event.Answer, nil
	}
	// Children run side by side, but a person takes one question at a time.
	select {
	case r.asking <- struct{}{}:
		defer func() { <-r.asking }()
	case <-ctx.Done():
		return Response{}, ctx.Err()
	}
	if err := step.emit(ctx, Event{Kind: QuestionEvent, Question: &question}); err != nil {
		return Response{}, err
	}
	var response Response
	if r.Asker != nil {
		var err error
		if response, err = r.Asker.Ask(ctx, question); err != nil {
			return Response{}, err
		}
	}
	return response, step.emit(ctx, Event{Kind: AnswerEvent, Question: &question, Answer: &response})
}
