package tools

import (
	"context"

	"opco/pkg/agent"
	"opco/pkg/library"
)

const workspaceSearchHelp = "Find an exact name, figure or phrase in the user's own documents. " +
	"Returns the passages and lines that hold it."

type workspaceSearchInput struct {
	Query string `json:"query" jsonschema:"the exact text, in any letter case"`
	Regex bool   `json:"regex,omitempty" jsonschema:"the query is an RE2 regular expression"`
	Path  string `json:"path,omitempty" jsonschema:"only files with this in their path"`
}

// WorkspaceSearch returns the tool that finds exact matches in a view.
func WorkspaceSearch(view *library.View) agent.Tool {
	return agent.NewTool("workspace_search", workspaceSearchHelp, agent.Reads,
		func(ctx context.Context, call *agent.Call, in workspaceSearchInput) (agent.Result, error) {
			return view.Grep(ctx, call, library.Pattern{Text: in.Query, Regexp: in.Regex, Path: in.Path})
		})
}
