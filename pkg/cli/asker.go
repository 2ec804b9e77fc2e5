package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"charm.land/huh/v2"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/text"
)

// terminalAsker asks the person at the terminal. Without one, only the review
// that the person asked for reads a line of stdin; every other answer is no.
type terminalAsker struct{ env *Env }

// The answers on offer.
const (
	answerNo      = "No"
	answerYes     = "Yes"
	answerForRun  = "Yes, for this run"
	answerPublish = "Publish"
	answerEdit    = "Edit, and check again"
	answerDecline = "Decline"
	answerOther   = "Something else"
)

func (a terminalAsker) Ask(ctx context.Context, question agent.Question) (agent.Response, error) {
	interactive := a.env.Interactive()
	if !interactive && question.Kind != agent.Review {
		return agent.Response{}, nil
	}
	if question.Detail != "" {
		a.env.Notef("\n%s\n\n", wrap(a.env.Err, strings.TrimSpace(question.Detail)))
	}
	switch {
	case !interactive:
		return a.readYes(ctx, question.Prompt)
	case question.Kind == agent.Review:
		return a.review(ctx, question)
	case question.Kind == agent.Clarification:
		return a.clarify(ctx, question)
	}
	choice, err := a.choose(ctx, question.Prompt, choicesFor(question))
	return approvalOf(choice), err
}

// choicesFor lists the answers to an approval or a clarification. No comes
// first, so that a stray Enter approves nothing.
func choicesFor(question agent.Question) []string {
	switch {
	case question.Kind == agent.Clarification && len(question.Choices) == 0:
		return nil
	case question.Kind == agent.Clarification:
		return append(slices.Clip(question.Choices), answerOther)
	case question.OfferRun:
		return []string{answerNo, answerYes, answerForRun}
	}
	return []string{answerNo, answerYes}
}

func approvalOf(choice string) agent.Response {
	return agent.Response{Yes: choice == answerYes || choice == answerForRun, ForRun: choice == answerForRun}
}

func (a terminalAsker) readYes(ctx context.Context, prompt string) (agent.Response, error) {
	a.env.Notef("%s [y/N] ", prompt)
	line, err := a.env.readLine(ctx)
	a.env.Notef("\n")
	if err != nil && !errors.Is(err, io.EOF) {
		return agent.Response{}, err
	}
	return agent.Response{Yes: strings.EqualFold(line, "y") || strings.EqualFold(line, "yes")}, nil
}

func (a terminalAsker) review(ctx context.Context, question agent.Question) (agent.Response, error) {
	accept := answerPublish
	if len(question.Choices) > 0 {
		accept = question.Choices[0]
	}
	for {
		choice, err := a.choose(ctx, question.Prompt, []string{accept, answerEdit, answerDecline})
		if err != nil || choice != answerEdit {
			return agent.Response{Yes: err == nil && choice == accept}, err
		}
		edited, err := a.edit(ctx, question.Detail)
		switch {
		case err != nil:
			a.env.Notef("The editor failed: %v. Set $EDITOR to one that is installed.\n", err)
		case strings.TrimSpace(edited) == "" || edited == question.Detail:
			a.env.Notef("Nothing was changed.\n")
		default:
			return agent.Response{Yes: true, Text: edited}, nil
		}
	}
}

func (a terminalAsker) clarify(ctx context.Context, question agent.Question) (agent.Response, error) {
	if len(question.Choices) > 0 {
		choice, err := a.choose(ctx, question.Prompt, choicesFor(question))
		if err != nil || choice != answerOther {
			return agent.Response{Yes: err == nil, Text: choice}, err
		}
	}
	var words string
	err := a.env.runForm(ctx, huh.NewGroup(huh.NewInput().Title(text.Line(question.Prompt, 0)).Value(&words)))
	if words = strings.TrimSpace(words); err == nil {
		a.env.Notef("%s %s\n", question.Prompt, words)
	}
	return agent.Response{Yes: words != "", Text: words}, err
}

// choose shows a list, and leaves the question and its answer on the screen.
func (a terminalAsker) choose(ctx context.Context, prompt string, choices []string) (string, error) {
	options := make([]huh.Option[string], len(choices))
	for i, choice := range choices {
		options[i] = huh.NewOption(text.Line(choice, 0), choice)
	}
	var choice string
	if err := a.env.runForm(ctx, huh.NewGroup(huh.NewSelect[string]().Title(text.Line(prompt, 0)).Options(options...).Value(&choice))); err != nil {
		return "", err
	}
	a.env.Notef("%s %s\n", prompt, choice)
	return choice, nil
}

// runForm runs a form on the terminal. Ctrl-C in it interrupts the command.
func (e *Env) runForm(ctx context.Context, groups ...*huh.Group) error {
	err := huh.NewForm(groups...).WithInput(e.In).WithOutput(e.Err).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) || ctx.Err() != nil {
		return fault.New(fault.Interrupted, "interrupted")
	}
	return err
}

// edit opens content in the person's editor, and returns what was saved.
func (a terminalAsker) edit(ctx context.Context, content string) (string, error) {
	file, err := os.CreateTemp("", "opco-*.md")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	// As for git, the variable is a shell command; the file is its argument.
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	command := exec.CommandContext(ctx, "sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", file.Name())
	if runtime.GOOS == "windows" {
		command = exec.CommandContext(ctx, cmp.Or(editor, "notepad"), file.Name())
	}
	command.Stdin, command.Stdout, command.Stderr = a.env.In, a.env.Err, a.env.Err
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%s: %w", cmp.Or(editor, "vi"), err)
	}
	edited, err := os.ReadFile(file.Name())
	return string(edited), err
}
