package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/text"
)

// openQuestion is a question that has the keyboard: a list to choose from, or a line to type.
type openQuestion struct {
	agent.Question
	choices  []string
	selected int
	typing   bool
	words    editor
	answered chan agent.Response
}

// Ask implements agent.Asker.
func (v *screenView) Ask(ctx context.Context, question agent.Question) (agent.Response, error) {
	q := &openQuestion{Question: question, choices: choicesFor(question), answered: make(chan agent.Response, 1)}
	q.Prompt, q.typing = text.Line(q.Prompt, 0), len(q.choices) == 0
	v.actions <- func() {
		out := v.screen.out
		v.space()
		if detail := strings.TrimSpace(config.Redact(question.Detail)); detail != "" {
			// The bar keeps a model's words from passing for opco's own.
			v.print("│ " + strings.ReplaceAll(wrapIndented(out, text.Clean(detail), "  ")[2:], "\n  ", "\n│ "))
		}
		v.print(paint(out, yellow, wrap(out, q.Prompt)))
		v.question = q
	}
	select {
	case response := <-q.answered:
		return response, nil
	case <-ctx.Done():
		v.actions <- func() { v.question = nil }
		return agent.Response{}, ctx.Err()
	}
}

func (v *screenView) answerQuestion(key, typed string) {
	q := v.question
	answer, done := q.press(key, typed)
	if !done {
		return
	}
	v.question = nil
	v.print(paint(v.screen.out, bold, wrapIndented(v.screen.out, cmp.Or(text.Clean(answer), "(no answer)"), "? ")))
	v.space()
	if q.Kind == agent.Clarification {
		q.answered <- agent.Response{Yes: answer != "", Text: answer}
	} else {
		q.answered <- approvalOf(answer)
	}
}

// press takes a key, and returns the answer once there is one.
func (q *openQuestion) press(key, typed string) (answer string, done bool) {
	number, _ := strconv.Atoi(typed)
	switch {
	case key == "esc", key == "ctrl+d" && len(q.words.runes) == 0:
		return "", true
	case q.typing && key == "enter":
		return q.words.take(), true
	case q.typing && typed == "":
		q.words.press(key)
	case q.typing:
		q.words.insert(typed)
	case key == "enter" && q.Kind == agent.Clarification && q.selected == len(q.choices)-1:
		q.typing = true
	case key == "enter":
		return q.choices[q.selected], true
	case key == "up":
		q.selected = max(q.selected-1, 0)
	case key == "down", key == "tab":
		q.selected = min(q.selected+1, len(q.choices)-1)
	case q.Kind == agent.Clarification && number >= 1 && number <= len(q.choices):
		q.selected = number - 1
	case q.Kind == agent.Clarification:
		q.paste(typed)
	case typed != "":
		// Someone who was typing ahead when the question came must not approve by chance:
		// only the word "yes", or its start, selects Yes.
		q.words.insert(typed)
		if q.selected = 0; strings.HasPrefix("yes", strings.ToLower(q.words.String())) {
			q.selected = slices.Index(q.choices, answerYes)
		}
	}
	return "", false
}

// paste starts a clarification in the person's own words. It approves nothing.
func (q *openQuestion) paste(s string) {
	if q.Kind == agent.Clarification && s != "" {
		q.typing = true
		q.words.insert(s)
	}
}

func (q *openQuestion) lines(out io.Writer) []string {
	if q.typing {
		return nil
	}
	var lines []string
	for i, choice := range q.choices {
		if choice = text.Line(choice, 0); q.Kind == agent.Clarification {
			choice = strconv.Itoa(i+1) + ". " + choice
		}
		// A choice is shown whole, since it will count as the person's words.
		if i == q.selected {
			choice = paint(out, bold, wrapIndented(out, choice, "❯ "))
		} else {
			choice = wrapIndented(out, choice, "  ")
		}
		lines = append(lines, strings.Split(choice, "\n")...)
	}
	return append(lines, paint(out, dim, "  ↑ ↓ to choose, Enter to answer, Esc to decline"))
}
