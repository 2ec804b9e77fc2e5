package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/desk"
)

// plainView puts checked replies on stdout, and all else on stderr.
type plainView struct {
	env *Env
	// replies wait for the one JSON value.
	replies []*desk.ChatReply
}

// inPlainText answers the message in args, or else each line of stdin. A failed
// turn does not end the chat, but the last one decides its exit code.
func (c *chat) inPlainText(ctx context.Context, opening desk.Opening, args []string) (err error) {
	view := &plainView{env: c.env, replies: []*desk.ChatReply{}}
	c.view = view
	c.introduce(opening)
	if len(args) > 0 {
		err = c.handle(ctx, strings.Join(args, " "))
	} else {
		view.aside(bold, c.greeting())
		err = c.readTurns(ctx)
	}
	if c.env.JSON && (err == nil || len(view.replies) > 0) {
		err = errors.Join(err, c.env.PrintJSON(map[string]any{"thread": c.next.Thread, "replies": view.replies}))
	}
	return err
}

func (c *chat) readTurns(ctx context.Context) (failed error) {
	for !c.leaving {
		line, err := c.env.readLine(ctx)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		c.leaving = err != nil
		if line = strings.TrimPrefix(line, "\ufeff"); line == "" {
			continue
		}
		if failed = c.handle(ctx, line); ctx.Err() != nil {
			return ctx.Err()
		} else if failed != nil {
			c.complain(failed)
		}
	}
	if failed != nil {
		return fmt.Errorf("the last turn failed: %w", failed)
	}
	return nil
}

// watch gives a piped chat nobody to ask: its next line is a turn, never an answer.
func (v *plainView) watch() (desk.Door, func()) {
	door, done := v.env.watch()
	show := door.Show
	door.Show = func(event agent.Event) {
		if !event.Noted {
			show(event)
		}
	}
	if !v.env.Interactive() {
		door.Asker = nil
	}
	return door, done
}

func (v *plainView) answer(reply *desk.ChatReply) {
	switch {
	case v.env.JSON:
		v.replies = append(v.replies, reply)
	case isTerminal(v.env.Out):
		fmt.Fprintf(v.env.Out, "\n%s\n\n", renderMarkdown(v.env.Out, reply.Text))
	default:
		v.env.Printf("%s\n\n", reply.Text)
	}
}

func (v *plainView) result(s string) {
	if v.env.JSON {
		v.env.Notef("%s\n", s)
	} else {
		v.env.Printf("%s\n", s)
	}
}

func (v *plainView) aside(how style, s string) {
	fmt.Fprintln(v.env.Err, paint(v.env.Err, how, wrap(v.env.Err, s)))
}
