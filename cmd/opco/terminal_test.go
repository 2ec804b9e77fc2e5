//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"opco/pkg/lab"
)

// chatTerminal is opco chat on a pseudo-terminal.
type chatTerminal struct {
	*testing.T
	pty    *os.File
	cmd    *exec.Cmd
	output chan string
	// all is every byte so far, and unread what no expectation has passed.
	all, unread string
}

func openChatTerminal(t *testing.T, script lab.Script) (*chatTerminal, *lab.Lab) {
	t.Helper()
	world := lab.Start(lab.Options{Pages: lab.Ports(), Script: script})
	t.Cleanup(world.Close)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "lab.yaml"), []byte(world.Config()+"greeting: Ahoy.\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := &chatTerminal{T: t, cmd: exec.CommandContext(t.Context(), "opco", "-c", "lab.yaml"), output: make(chan string, 1024)}
	c.cmd.Dir, c.cmd.Env = dir, []string{"TERM=xterm-256color", "HOME=" + dir}
	var err error
	if c.pty, err = pty.StartWithSize(c.cmd, &pty.Winsize{Cols: 100, Rows: 30}); err != nil {
		t.Skip("no pseudo-terminal:", err)
	}
	t.Cleanup(func() { _, _ = c.pty.Close(), c.cmd.Wait() })
	go func() {
		defer close(c.output)
		for buffer := make([]byte, 4096); ; {
			n, err := c.pty.Read(buffer)
			if c.output <- string(buffer[:n]); err != nil {
				return
			}
		}
	}()
	c.expect("Ahoy.")
	return c, world
}

func (c *chatTerminal) send(keys string) {
	c.Helper()
	if _, err := c.pty.WriteString(keys); err != nil {
		c.Fatal(err)
	}
}

// expect reads on until want has been written, and returns what came before it.
func (c *chatTerminal) expect(want string) string {
	c.Helper()
	giveUp := time.After(time.Minute)
	for {
		if before, after, found := strings.Cut(c.unread, want); found {
			c.unread = after
			return before
		}
		select {
		case more, open := <-c.output:
			if c.all, c.unread = c.all+more, c.unread+more; open {
				continue
			}
		case <-giveUp:
		}
		c.Fatalf("no %q in:\n%s", want, ansi.Strip(c.unread))
	}
}

// leave ends the chat with Ctrl-D, which must hand the terminal back as it was.
func (c *chatTerminal) leave() {
	c.Helper()
	c.send("\x04")
	c.expect("opco chat --resume")
	c.expect(ansi.ResetModeBracketedPaste)
	if err := c.cmd.Wait(); err != nil {
		c.Error(err)
	}
}

// relaying calls a tool, and then repeats its result.
func relaying(tool string, arguments map[string]any) lab.Script {
	return func(request lab.Request) lab.Reply {
		if request.Rounds() == 0 {
			return lab.Calling(tool, arguments)
		}
		return lab.Reply{Text: "I got: " + request.Messages[len(request.Messages)-1].Text}
	}
}

func TestTerminalApproval(t *testing.T) {
	c, _ := openChatTerminal(t, relaying("request_approval", map[string]any{"action": "Order a report"}))
	// Enter alone, words that were being typed ahead, and a paste all say no.
	for keys, want := range map[string]string{"": "Not approved", "and why": "Not approved", "\x1b[200~y\r\x1b[201~": "Not approved", "y": "Approved", "\x1b[B": "Approved"} {
		c.send("go\r")
		c.expect("Order a report")
		c.send(keys + "\r")
		c.expect("I got: " + want)
		c.expect("tokens in")
	}
	c.leave()
}

func TestTerminalClarification(t *testing.T) {
	c, _ := openChatTerminal(t, relaying("ask_user_clarification", map[string]any{"question": "Which port?", "choices": []string{"Oslo", "Riga"}}))
	for keys, want := range map[string]string{"2\r": "answers: Riga", "\r": "answers: Oslo", "3\rGdansk\r": "answers: Gdansk", "Both\r": "answers: Both", "\x04": "Nobody answered"} {
		c.send("go\r")
		c.expect("2. Riga")
		c.send(keys)
		c.expect(want)
	}
	c.leave()
}

func TestTerminalCtrlCStopsTheTurnAndNotTheChat(t *testing.T) {
	c, world := openChatTerminal(t, func(request lab.Request) lab.Reply {
		switch request.Prompt() {
		case "stall":
			return lab.Reply{Text: "Streaming words come first and then the server falls silent for good", Fault: lab.Fault{Stall: true}}
		case "ask":
			return lab.Calling("request_approval", map[string]any{"action": "Order a report"})
		}
		return lab.Reply{Text: "Hello again!"}
	})
	for message, shown := range map[string]string{"stall": "Streaming words", "ask": "Order a report"} {
		c.send(message + "\r")
		c.expect(shown)
		c.send("\x03")
		c.expect("Stopped.")
		c.send("hi\r")
		c.expect("Hello again!")
		c.expect("tokens in")
	}
	c.leave()
	if requests := world.Requests(); len(requests) != 4 || !strings.Contains(requests[3].Body, "was stopped") {
		t.Errorf("%d requests; the last: %v", len(requests), requests[len(requests)-1].Messages)
	}
}

func TestTerminalPasteEditingAndHistory(t *testing.T) {
	c, world := openChatTerminal(t, func(lab.Request) lab.Reply { return lab.Reply{Text: "Noted."} })
	c.send("\x1b[200~port\tTEU\r/new\r\n港 14\x1b[201~ end\r" + "two wrong\x17words\x01just \r" + "\x1b[A\x1b[A\x1b[B!\r" + "a\nb\r")
	c.leave()
	var said []string
	for _, request := range world.Requests() {
		said = append(said, request.Prompt())
	}
	if want := []string{"port\tTEU\n/new\n港 14 end", "just two words", "just two words!", "a\nb"}; !slices.Equal(said, want) {
		t.Errorf("got %q, want %q", said, want)
	}
}

func TestTerminalResize(t *testing.T) {
	c, _ := openChatTerminal(t, nil)
	c.send("Container throughput in Rotterdam, if you would")
	c.expect("if you would")
	if err := pty.Setsize(c.pty, &pty.Winsize{Cols: 30, Rows: 10}); err != nil {
		t.Fatal(err)
	}
	// The line that is being typed is laid out again without a key.
	c.expect("Container throughput in Rot\r\n")
	c.send("\r")
	for line := range strings.FieldsFuncSeq(ansi.Strip(c.expect("Sources:")), func(r rune) bool { return r == '\r' || r == '\n' }) {
		if ansi.StringWidth(line) >= 30 {
			t.Errorf("too wide: %q", line)
		}
	}
	c.leave()
}

func TestTerminalShowsNoModelWrittenLinkOrControl(t *testing.T) {
	c, _ := openChatTerminal(t, func(request lab.Request) lab.Reply {
		reply := lab.Competent(request)
		if reply.Text != "" && !request.IsJudge() {
			reply.Text = "\x1b]52;c;aGk=\x07\x1b[2JSee [this](https://evil.example/a) or https://evil.example/b &#27;[2J for 99 robots. [S1.1] " + reply.Text
		}
		return reply
	})
	c.send("Container throughput in Rotterdam\r")
	c.expect("not verified")
	c.expect("Sources:")
	c.leave()
	for _, banned := range []string{"evil", "\x1b]", "\x1b[2J", "\x07"} {
		if strings.Contains(c.all, banned) {
			t.Errorf("%q reached the terminal", banned)
		}
	}
}
