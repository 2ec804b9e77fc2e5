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
