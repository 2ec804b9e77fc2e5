package tools

import (
	"context"
	"slices"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/text"
)

const (
	askUserHelp    = "Ask the user one question, when the request has readings that would lead to different work."
	maxChoices     = 8
	maxChoiceRunes = 120
)

type askUserInput struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices,omitempty"`
}

// AskUser is the tool with which a model asks for a clarification.
func AskUser() agent.Tool {
	tool := agent.NewTool("ask_user_clarification", askUserHelp, agent.Observes, func(ctx context.Context, call *agent.Call, in askUserInput) (agent.Result, error) {
		if strings.TrimSpace(in.Question) == "" || len(in.Choices) > maxChoices {
			return agent.Result{}, fault.New(fault.BadArguments, "give a question, and at most %d choices", maxChoices)
		}
		// A choice that is taken counts as the person's words, so it holds no more than they can see.
		for i, choice := range in.Choices {
			in.Choices[i] = text.Line(choice, maxChoiceRunes)
		}
		answer, err := call.Run.Ask(ctx, "clarification", agent.Question{
			Kind:    agent.Clarification,
			Prompt:  text.Line(in.Question, 500),
			Choices: slices.DeleteFunc(in.Choices, func(choice string) bool { return choice == "" }),
		})
		if answer.Text == "" {
			return agent.Result{Text: "Nobody answered. Do not ask again: go on with the likeliest reading, and state your assumption."}, err
		}
		return agent.Result{Text: "The user answers: " + answer.Text}, err
	})
	tool.Untimed = true
	return tool
}
