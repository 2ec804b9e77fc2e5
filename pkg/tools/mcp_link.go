package tools

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"opco/config"
	"opco/pkg/fault"
	"opco/pkg/text"
)

// mcpGrace is how long a server gets to stop by itself.
const mcpGrace = 500 * time.Millisecond

// mcpLink is the way to one start of a server: a child process, or HTTP.
type mcpLink struct {
	transport mcp.Transport
	// cut ends the link by force.
	cut    context.CancelFunc
	forget func() bool
	child  *exec.Cmd
	stderr lastWords
}

func newMCPLink(life context.Context, entry config.MCPServer, dir string) *mcpLink {
	ctx, cut := context.WithCancel(context.Background())
	link := &mcpLink{cut: cut, forget: context.AfterFunc(life, func() { time.AfterFunc(2*mcpGrace, cut) })}
	if entry.URL != "" {
		client := &http.Client{
			Transport: headerTransport{link: ctx, headers: entry.Headers},
			// The headers hold keys, which go to the configured server alone.
			CheckRedirect: func(next *http.Request, via []*http.Request) error {
				if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(via) > 5 {
					return http.ErrUseLastResponse
				}
				return nil
			},
		}
		link.transport = &mcp.StreamableClientTransport{Endpoint: entry.URL, HTTPClient: client, DisableStandaloneSSE: true}
		return link
	}
	child := exec.CommandContext(ctx, entry.Command, entry.Args...)
	child.Dir, child.Stderr, child.WaitDelay = dir, &link.stderr, mcpGrace
	child.Env = []string{} // nil would hand on opco's own
	for name, value := range entry.Env {
		child.Env = append(child.Env, name+"="+os.Expand(value, config.Key))
	}
	ownGroup(child)
	link.child, link.transport = child, &mcp.CommandTransport{Command: child, TerminateDuration: mcpGrace}
	return link
}

// close also ends what a launcher such as npx has left behind.
func (l *mcpLink) close() {
	l.forget()
	l.cut()
	if l.child != nil && l.child.Process != nil {
		_ = l.child.Cancel()
	}
}

// explain says why a server did not start.
func (l *mcpLink) explain(err error) error {
	cause := text.Line(config.Redact(err.Error()), 300)
	switch {
	case l.child == nil:
		return fault.New(fault.Outage, "%s", cause).Next("check its url and headers")
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission):
		return fault.New(fault.Outage, "%s", cause).Next("check its command")
	}
	if said := l.stderr.String(); said != "" {
		cause = "it said: " + said
	}
	return fault.New(fault.Outage, "%s", cause).Next(`it gets only the variables under its env, such as PATH: "${PATH}"`)
}

// headerTransport adds the configured headers, and ends its requests with the link.
type headerTransport struct {
	link    context.Context
	headers map[string]string
}

func (t headerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	defer context.AfterFunc(t.link, cancel)()
	request = request.Clone(ctx)
	for name, value := range t.headers {
		request.Header.Set(name, os.Expand(value, config.Key))
	}
	return http.DefaultTransport.RoundTrip(request)
}

// lastWords keeps the end of what a child writes to stderr.
type lastWords struct {
	mu   sync.Mutex
	tail []byte
}

func (w *lastWords) Write(data []byte) (int, error) {
	const keep = 4096
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tail = append(w.tail, data...)
	w.tail = w.tail[max(0, len(w.tail)-keep):]
	return len(data), nil
}

func (w *lastWords) String() string {
	const show = 300
	w.mu.Lock()
	defer w.mu.Unlock()
	// Keys are blanked first: a cut could leave half of one.
	said := []rune(text.Line(config.Redact(string(w.tail)), 0))
	return strings.TrimSpace(string(said[max(0, len(said)-show):]))
}
