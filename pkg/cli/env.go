package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/desk"
	"opco/pkg/text"
)

// Env is what a command has of the outside: streams, global flags and the desk.
type Env struct {
	In       io.Reader
	Out, Err io.Writer
	// JSON is the --json flag.
	JSON bool

	flags       *pflag.FlagSet
	configName  string
	lines       *bufio.Reader
	desk        *desk.Desk
	started     bool
	printedJSON bool
}

func newEnv(in io.Reader, out, err io.Writer) *Env {
	return &Env{In: in, Out: out, Err: err, lines: bufio.NewReader(in)}
}

// Desk loads the config and opens the desk in the working directory.
func (e *Env) Desk(ctx context.Context) (*desk.Desk, error) {
	if e.desk != nil {
		return e.desk, nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	options := config.Options{Desk: dir, Name: e.configName, Flags: e.flags}
	if e.Interactive() {
		options.Confirm = func(path string, risks []string) (bool, error) {
			response, err := terminalAsker{env: e}.Ask(ctx, agent.Question{
				Kind:   agent.Approval,
				Prompt: "Trust " + path + "?",
				Detail: "It was found in the working directory, and may have come with a download. It:\n- " + strings.Join(risks, "\n- "),
			})
			return response.Yes, err
		}
	}
	cfg, err := config.Load(options)
	if err != nil {
		return nil, err
	}
	e.desk = desk.Open(cfg)
	return e.desk, nil
}

func (e *Env) close() {
	if e.desk != nil {
		_ = e.desk.Close() // every write has been committed
	}
}

// Interactive reports whether there is a person to ask.
func (e *Env) Interactive() bool { return isTerminal(e.In) && isTerminal(e.Err) }

// Printf writes to stdout, without any control sequence that the arguments hold.
func (e *Env) Printf(format string, args ...any) {
	fmt.Fprint(e.Out, text.Clean(fmt.Sprintf(format, args...)))
}

// Notef is Printf for stderr.
func (e *Env) Notef(format string, args ...any) {
	fmt.Fprint(e.Err, text.Clean(fmt.Sprintf(format, args...)))
}

// PrintJSON writes the command's one JSON value.
func (e *Env) PrintJSON(value any) error {
	e.printedJSON = true
	encoder := json.NewEncoder(e.Out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// readLine reads one line of stdin, and gives up when ctx ends. At the end of
// input it returns what there was, with io.EOF.
func (e *Env) readLine(ctx context.Context) (string, error) {
	type read struct {
		line string
		err  error
	}
	done := make(chan read, 1)
	go func() {
		line, err := e.lines.ReadString('\n')
		done <- read{strings.TrimSpace(line), err}
	}()
	select {
	case result := <-done:
		return result.line, result.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
