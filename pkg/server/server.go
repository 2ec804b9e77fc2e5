// Package server holds the doors other than the terminal: an HTTP API, a
// reading room for browsers, and MCP over stdio.
//
// A door translates and confines; the desk does the work. A caller sets only
// the fields in input.go, and its paths go through Desk.Confine. A run's events
// are read from its record, so a stream can be joined late or resumed, a slow
// reader holds nothing up, and a finished run leaves nothing in memory.
package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"opco/pkg/desk"
	"opco/pkg/fault"
)

// DefaultMaxRuns is how many runs may be in flight, unless the user says otherwise.
const DefaultMaxRuns = 256

const (
	maxStreams = 1024
	// stopGrace is how long the requests in flight get to finish when the server stops.
	stopGrace = 8 * time.Second
	// clientPatience is how long a client may take to send a request, or to read a response.
	clientPatience = 30 * time.Second
)

// Options configures a Server.
type Options struct {
	// Token is what every request must carry.
	Token string
	// Hosts are the names that it answers to, besides localhost and loopback addresses.
	Hosts []string
	// Exposed makes it answer to any IP address.
	Exposed bool
	MaxRuns int
	// Log gets a line for each fault of the server or its services.
	Log func(format string, args ...any)
}

// Server is the HTTP door of a desk.
type Server struct {
	desk    *desk.Desk
	options Options
	routes  *http.ServeMux
	runs    slots
	streams slots

	// briefs ends when the server stops; a brief outlives the request that started it.
	briefs     context.Context
	stopBriefs context.CancelFunc
	working    sync.WaitGroup

	mu   sync.Mutex
	live map[string]*liveRun
	// failures are the last few, oldest first: a full disk leaves no word of itself in the record.
	failures []failure
}

// New returns a server that does not listen yet.
func New(d *desk.Desk, options Options) *Server {
	s := &Server{
		desk: d, options: options, routes: http.NewServeMux(), live: map[string]*liveRun{},
		runs: newSlots(options.MaxRuns, "runs"), streams: newSlots(maxStreams, "event streams"),
	}
	s.briefs, s.stopBriefs = context.WithCancel(context.Background())
	s.mountAPI()
	s.mountRoom()
	return s
}

// Serve answers until ctx ends. It then stops the briefs, which can be resumed,
// lets the other requests finish, and returns when every record is closed.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	requests, cancelRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelRequests()
	web := &http.Server{
		Handler:           http.HandlerFunc(s.admit),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: clientPatience,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	s.mu.Lock()
	s.stopBriefs()
	s.mu.Unlock()
	// A request that is cancelled still answers, and closes its run's record.
	defer time.AfterFunc(stopGrace, cancelRequests).Stop()
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace+2*time.Second)
	defer cancel()
	if web.Shutdown(patience) != nil {
		err = errors.Join(err, web.Close())
	}
	s.working.Wait()
	return err
}

// slots limits how many of something go on at once.
type slots struct {
	taken chan struct{}
	what  string
}

func newSlots(limit int, what string) slots { return slots{make(chan struct{}, limit), what} }

// take refuses at once if there is no room. Otherwise the caller must call free.
func (s slots) take() error {
	select {
	case s.taken <- struct{}{}:
		return nil
	default:
		return fault.New(busy, "the limit of %d %s in flight is reached", cap(s.taken), s.what).Next("try again shortly")
	}
}

func (s slots) free() { <-s.taken }
