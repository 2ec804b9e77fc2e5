//go:build linux

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
)

// outcome is how one request ended, in the names that the doors' JSON has.
type outcome struct {
	done                      bool
	Run, Thread, Text, Status string
	Replies                   []struct{ Text string }
	URL                       string
	Error                     struct{ Message, Hint string }
}

// door is a way to ask opco for work. ask goes on from earlier, if that names a run or a thread.
type door struct {
	name        string
	writesBrief bool
	ask         func(t *trial, earlier outcome) outcome
}

var doors = []door{
	{"brief", true, askBrief},
	{"chat", false, askChat},
	{"serve/brief", true, postBrief},
	{"serve/chat", false, postChat},
}

func askBrief(t *trial, earlier outcome) outcome {
	if earlier.Run != "" {
		return t.execute("", "brief", "--resume", earlier.Run)
	}
	return t.execute("", "brief", "--depth", t.depth, trialTopic)
}

func askChat(t *trial, earlier outcome) outcome {
	args := []string{"chat"}
	if earlier.Thread != "" {
		args = append(args, "--resume", earlier.Thread)
	}
	result := t.execute(trialTopic+"\n", args...)
	if len(result.Replies) > 0 {
		result.Text = result.Replies[0].Text
	}
	return t.checkReply(result)
}

func (t *trial) execute(stdin string, args ...string) (result outcome) {
	var stdout bytes.Buffer
	cmd := t.command(args...)
	cmd.Stdin, cmd.Stdout = strings.NewReader(stdin), io.MultiWriter(&stdout, t)
	if err := t.start(cmd); err != nil {
		t.Error(err)
		return result
	}
	code := t.wait(cmd)
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil && code >= 0 {
		t.Errorf("stdout is not one JSON value: %v", err)
	}
	if result.done = code == 0; result.done && result.Error.Message != "" {
		t.Errorf("exit code 0 after the error %q", result.Error.Message)
	}
	return result
}

func postBrief(t *trial, earlier outcome) outcome {
	path, body := "/briefs", map[string]string{"topic": trialTopic, "depth": t.depth}
	if earlier.Run != "" {
		path, body = "/briefs/"+earlier.Run+"/resume", map[string]string{}
	}
	result := t.post(path, body)
	if !result.done {
		return result
	}
	// The stream's last event is the run's state, or an error.
	events, _ := t.request(http.MethodGet, "/briefs/"+result.Run+"/events", nil)
	last := events[bytes.LastIndexByte(bytes.TrimSpace(events), '\n')+1:]
	_ = json.Unmarshal(bytes.TrimPrefix(last, []byte("data: ")), &result) // a killed server sends neither
	result.done = result.Status == "done"
	return result
}

func postChat(t *trial, earlier outcome) outcome {
	return t.checkReply(t.post("/company/chat", map[string]string{"text": trialTopic, "thread": earlier.Thread}))
}

// server is a running `opco serve`. One that could not start has no URL, and says why.
type server struct {
	cmd *exec.Cmd
	outcome
}

// serve starts the trial's server, unless it is up. So the server that met a
// fault is the one that has to work afterwards.
func (t *trial) serve() *server {
	t.serving.Lock()
	defer t.serving.Unlock()
	if t.server != nil {
		return t.server
	}
	started := &server{cmd: t.command("serve", "--addr", "127.0.0.1:0")}
	stdout, err := started.cmd.StdoutPipe()
	if err = cmp.Or(err, t.start(started.cmd)); err != nil {
		t.Error(err)
		return started
	}
	_ = json.NewDecoder(io.TeeReader(stdout, t)).Decode(&started.outcome) // a killed server says nothing
	if started.URL == "" {
		t.wait(started.cmd)
	} else {
		t.server = started
	}
	return started
}

func (t *trial) stopServer() {
	if t.server == nil {
		return
	}
	_ = t.server.cmd.Process.Signal(syscall.SIGTERM) // it may be dead already
	if code := t.wait(t.server.cmd); code > 0 {
		t.Errorf("the server exited with %d", code)
	}
	t.server = nil
}

func (t *trial) post(path string, body map[string]string) outcome {
	if started := t.serve(); started.URL == "" {
		return started.outcome
	}
	data, _ := json.Marshal(body)
	reply, ok := t.request(http.MethodPost, path, data)
	result := outcome{done: ok}
	if err := json.Unmarshal(reply, &result); err != nil && !t.killed.Load() {
		t.Errorf("%s did not answer with JSON: %v", path, err)
	}
	return result
}

func (t *trial) request(method, path string, body []byte) (reply []byte, ok bool) {
	request, err := http.NewRequestWithContext(t.ctx, method, t.serve().URL+"/api/v1"+path, bytes.NewReader(body))
	if err != nil {
		t.Error(err)
		return nil, false
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		defer response.Body.Close()
		reply, err = io.ReadAll(io.TeeReader(response.Body, t))
	}
	if err != nil && !t.killed.Load() {
		t.Errorf("%s %s: %v", method, path, err)
	}
	return reply, err == nil && response.StatusCode < http.StatusMultipleChoices
}
