package server

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"opco/config"
	"opco/pkg/desk"
	"opco/pkg/lab"
)

const (
	testToken = "token-of-the-test"
	portTopic = "Container throughput in Rotterdam"
)

// rig is a server on a lab.
type rig struct {
	*testing.T
	server *Server
	desk   *desk.Desk
	lab    *lab.Lab
	url    string
	stop   func()
}

func newDesk(t *testing.T, options lab.Options, settings string) (*desk.Desk, *lab.Lab) {
	t.Helper()
	if options.Pages == nil {
		options.Pages = lab.Ports()
	}
	world := lab.Start(options)
	t.Cleanup(world.Close)
	cfg, err := config.Parse([]byte(world.Config()+settings), t.TempDir())
	must(t, err)
	d := desk.Open(cfg)
	t.Cleanup(func() { _ = d.Close() })
	return d, world
}

func newRig(t *testing.T, options lab.Options, settings string) *rig {
	t.Helper()
	d, world := newDesk(t, options, settings)
	r := serve(t, d, DefaultMaxRuns)
	r.lab = world
	return r
}

func serve(t *testing.T, d *desk.Desk, maxRuns int) *rig {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	server := New(d, Options{Token: testToken, MaxRuns: maxRuns, Hosts: []string{"desk.example"}, Log: t.Logf})
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, listener) }()
	stop := sync.OnceFunc(func() {
		cancel()
		client.CloseIdleConnections()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return &rig{T: t, server: server, desk: d, url: "http://" + listener.Addr().String(), stop: stop}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

var client = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// answered is a response whose body is closed when the test ends.
type answered struct{ *http.Response }

// open sends "METHOD /path" with the token. headers are names and values, which may replace it.
func (r *rig) open(line, body string, headers ...string) answered {
	r.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(r.Context(), method, r.url+path, strings.NewReader(body))
	must(r.T, err)
	request.Header.Set("Authorization", "Bearer "+testToken)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := client.Do(request)
	must(r.T, err)
	r.Cleanup(func() { _ = response.Body.Close() })
	return answered{response}
}

// want requires a status, and holds a JSON answer of the API to its description.
func (r *rig) want(status int, line, body string, headers ...string) string {
	r.Helper()
	response := r.open(line, body, headers...)
	answer, err := io.ReadAll(response.Body)
	must(r.T, err)
	if response.StatusCode != status {
		r.Fatalf("%s %.200s %q: status %d, want %d: %.600s", line, body, headers, response.StatusCode, status, answer)
	}
	if response.Header.Get("Content-Type") == "application/json" {
		r.checkAgainstOpenAPI(response, answer)
	}
	return string(answer)
}

func decode[T any](t *testing.T, data string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(data), &value))
	return value
}

// state is briefState as a client reads it.
type state struct {
	Run, Status, Path string
	Question          *question
	Sources           []desk.Source
	Claims            []struct{ Text, Verdict string }
}

// start begins a brief on the ports, and returns its address. fields are more of the body.
func (r *rig) start(fields string) string {
	r.Helper()
	return "/api/v1/briefs/" + decode[state](r.T, r.want(202, "POST /api/v1/briefs", `{"topic": "`+portTopic+`"`+fields+`}`)).Run
}

type sentEvent struct{ id, name, data string }

// follow reads a brief's events up to the first one called last.
func (r *rig) follow(brief, last string, headers ...string) []sentEvent {
	r.Helper()
	response := r.open("GET "+brief+"/events", "", headers...)
	defer response.Body.Close()
	var events []sentEvent
	var next sentEvent
	lines := bufio.NewScanner(response.Body)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
		case "id":
			next.id = value
		case "event":
			next.name = value
		case "data":
			next.data = value
			if events = append(events, next); next.name == last {
				return events
			}
			next = sentEvent{}
		}
	}
	r.Fatalf("the stream ended without %s: %d %.2000v", last, response.StatusCode, events)
	return nil
}

func (r *rig) finish(brief string) state {
	r.Helper()
	events := r.follow(brief, "end")
	return decode[state](r.T, events[len(events)-1].data)
}

// question waits until a brief has an open question after the event called after.
func (r *rig) question(brief, after string) (open *question, id string) {
	r.Helper()
	events := r.follow(brief, "question", "Last-Event-ID", after)
	r.server.liveRun(filepath.Base(brief)).awaitQuestion()
	return decode[state](r.T, r.want(200, "GET "+brief, "")).Question, events[len(events)-1].id
}
