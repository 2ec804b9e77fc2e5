package desk

import (
	"context"
	"slices"
	"strings"
	"sync"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/tools"
)

// mcpTools returns the tools of mcp_servers that a member may use. A server
// that does not start is reported, and the run goes on without it.
func (d *Desk) mcpTools(ctx context.Context, run *agent.Run, m member) []agent.Tool {
	offered, errs := make([][]agent.Tool, len(d.servers)), make([]error, len(d.servers))
	var starting sync.WaitGroup
	for i, entry := range d.Config.MCPServers {
		ofServer := func(tool string) bool { return strings.HasPrefix(tool, entry.Name+"__") }
		if m.Tools == nil || slices.ContainsFunc(m.Tools, ofServer) {
			starting.Go(func() { offered[i], errs[i] = d.servers[i].Tools(ctx) })
		}
	}
	starting.Wait()
	for i, err := range errs {
		if err != nil && ctx.Err() == nil {
			subject := "Going on without the MCP server " + d.Config.MCPServers[i].Name + ": " + fault.Explain(err)
			run.Note(agent.Trace{Kind: agent.Notice, Subject: subject})
		}
	}
	return slices.DeleteFunc(slices.Concat(offered...), func(tool agent.Tool) bool { return !d.allows(m, tool.Name) })
}

func stopServers(servers []*tools.MCPServer) {
	var stopping sync.WaitGroup
	for _, server := range servers {
		stopping.Go(server.Close)
	}
	stopping.Wait()
}
