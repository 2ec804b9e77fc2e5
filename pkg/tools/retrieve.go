package tools

import (
	"context"

	"opco/pkg/agent"
	"opco/pkg/library"
)

const retrieveHelp = "Search the user's own documents and return the best passages. " +
	`Give all your queries in one call: one for each part of the question. The query "overview" returns how the documents begin.`

type retrieveInput struct {
	Queries []string `json:"queries" jsonschema:"plain words, in the documents' language"`
}

// Retrieve returns the tool that ranks a view's passages.
func Retrieve(view *library.View) agent.Tool {
	return agent.NewTool("retrieve", retrieveHelp, agent.Reads,
		func(ctx context.Context, call *agent.Call, in retrieveInput) (agent.Result, error) {
			return view.Retrieve(ctx, call, in.Queries)
		})
}
