// Package tools declares what a model can call, in a thin file for each tool.
// A tool is a typed input, a description and one function. It returns
// unlabelled passages and never asks for permission: labels, approvals, time
// limits and the record are the registry's, in package agent. Descriptions
// are prompts, sent with every request, so they are kept short.
package tools
