package tools

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/text"
)

const (
	maxMCPTools = 1000
	// mcpRetryPause keeps a server that cannot start from being started by every run.
	mcpRetryPause = time.Minute
)

// MCPServer is one entry of mcp_servers. It starts on first use, is shared by
// all runs, and starts again if it dies. It is safe for concurrent use.
type MCPServer struct {
	config  config.MCPServer
	dir     string
	timeout time.Duration

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	latest *mcpConnection
}

// mcpConnection is one start of a server. Its fields may be read once ready is closed.
type mcpConnection struct {
	ready   chan struct{}
	session *mcp.ClientSession
	tools   []agent.Tool
	err     error
	// earlier is why the start before this one failed, if it did.
	earlier error
	// ended is guarded by the server's mutex.
	ended time.Time
}

// NewMCPServer starts nothing. A program runs in dir, and has timeout to list its tools.
func NewMCPServer(entry config.MCPServer, dir string, timeout time.Duration) *MCPServer {
	s := &MCPServer{config: entry, dir: dir, timeout: timeout}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Tools returns what the server offers.
func (s *MCPServer) Tools(ctx context.Context) ([]agent.Tool, error) {
	connection, err := s.connected(ctx)
	if err != nil {
		return nil, err
	}
	return connection.tools, nil
}

// Close stops the server, and returns when its program has ended.
func (s *MCPServer) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.running.Wait()
}

func (s *MCPServer) connected(ctx context.Context) (*mcpConnection, error) {
	connection := s.current()
	if connection == nil {
		return nil, errors.New("it has been stopped")
	}
	select {
	case <-connection.ready:
	default:
		if connection.earlier != nil {
			// Only the first run waits to learn that a server hangs.
			return nil, connection.earlier
		}
	}
	select {
	case <-connection.ready:
		return connection, connection.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// current returns the connection to use, and starts one if it is time to. After Close it returns nil.
func (s *MCPServer) current() *mcpConnection {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.latest
	if s.life.Err() != nil {
		return nil
	}
	if last != nil && (last.ended.IsZero() || last.err != nil && time.Since(last.ended) < mcpRetryPause) {
		return last
	}
	next := &mcpConnection{ready: make(chan struct{})}
	if last != nil {
		next.earlier = last.err
	}
	s.latest = next
	s.running.Go(func() { s.serve(next) })
	return next
}

// serve lasts as long as the connection.
func (s *MCPServer) serve(c *mcpConnection) {
	link := newMCPLink(s.life, s.config, s.dir)
	defer link.close()
	starting, started := context.WithTimeout(s.life, s.timeout)
	defer started()
	// The SDK waits for a hung server while it closes, so the link is cut under it.
	spare := context.AfterFunc(starting, link.cut)
	err := s.start(starting, c, link.transport)
	switch {
	case !spare():
		c.err = fault.New(fault.Outage, "it did not answer within %s", s.timeout).Next("check that it runs, or raise tool_timeout")
	case err != nil:
		c.err = link.explain(err)
	}
	close(c.ready)
	if c.err == nil {
		stop := context.AfterFunc(s.life, func() { _ = c.session.Close() })
		_ = c.session.Wait() // the next call finds out
		stop()
	}
	s.retire(c)
	if c.session != nil {
		_ = c.session.Close()
	}
}

func (s *MCPServer) retire(c *mcpConnection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.ended = time.Now()
}

func (s *MCPServer) start(ctx context.Context, c *mcpConnection, transport mcp.Transport) (err error) {
	// With no capabilities, a server can ask for neither roots, the model nor the person.
	client := mcp.NewClient(&mcp.Implementation{Name: "opco", Version: config.Version()}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	if c.session, err = client.Connect(ctx, transport, nil); err != nil {
		return err
	}
	listed, seen := map[string]bool{}, 0
	for remote, err := range c.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		if seen++; seen > maxMCPTools {
			return fault.New(fault.Unreadable, "it lists more than %d tools", maxMCPTools)
		}
		if remote != nil && !listed[remote.Name] {
			listed[remote.Name] = true
			c.tools = append(c.tools, s.tool(remote))
		}
	}
	return nil
}

// send never repeats a call: it may have taken effect.
func (s *MCPServer) send(ctx context.Context, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	connection, err := s.connected(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := connection.session.CallTool(ctx, params)
	switch {
	case err == nil:
		return reply, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fault.New(fault.ToolTimeout, "no answer in time")
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	if _, answered := errors.AsType[*jsonrpc.Error](err); !answered || errors.Is(err, mcp.ErrConnectionClosed) {
		s.retire(connection)
		go func() { _ = connection.session.Close() }() // it waits for the other calls
	}
	return nil, fault.New(fault.Outage, "the call failed: %s", text.Line(config.Redact(err.Error()), maxMCPFailureRunes))
}
