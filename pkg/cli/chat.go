package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"opco/config"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/store"
	"opco/pkg/text"
)

func init() { register(newChatCommand) }

type chatOptions struct {
	scope                scopeFlags
	agent, brief, resume string
	latest, list         bool
}

func newChatCommand(env *Env) *cobra.Command {
	var opts chatOptions
	command := &cobra.Command{
		Use:   "chat [MESSAGE]",
		Short: "Talk with the desk; every answer is checked",
		Long: "Talk with the desk. It searches the web and your files, and marks any sentence that its sources\n" +
			"do not bear out. /help lists the commands. With a MESSAGE it answers once; with piped input\n" +
			"each line is a turn.",
		Example: `  opco chat --from ./contracts
  opco chat --continue
  opco chat --brief briefs/20270102_battery-rules.md
  opco chat --continue "And in the year before?"`,
		RunE: func(command *cobra.Command, args []string) error {
			return runChat(command.Context(), env, opts, args)
		},
	}
	opts.bind(command.Flags())
	command.MarkFlagsMutuallyExclusive("continue", "resume", "brief", "list")
	return command
}

func (o *chatOptions) bind(flags *pflag.FlagSet) {
	o.scope.bind(flags)
	flags.StringVar(&o.agent, "agent", "", "the agent of the roster to talk to (default: the first)")
	flags.BoolVar(&o.latest, "continue", false, "go on with the latest thread")
	flags.StringVar(&o.resume, "resume", "", "go on with the thread with this `ID`")
	flags.StringVar(&o.brief, "brief", "", "question this brief `FILE`, with its evidence")
	flags.BoolVar(&o.list, "list", false, "list the latest threads")
}

// chat is a person's place in a conversation, whichever way it is shown.
type chat struct {
	env  *Env
	desk *desk.Desk
	view chatView
	// next is the next message but for its text. Its thread is empty until one is needed.
	next  desk.ChatRequest
	brief string
	// told holds the notices that need saying only once.
	told    map[string]bool
	leaving bool
}

// chatView shows a chat: on a terminal, or as plain text.
type chatView interface {
	// watch returns the door for one piece of work, and what to call when that has ended.
	watch() (desk.Door, func())
	answer(*desk.ChatReply)
	// result is what a command was asked for, and aside anything else.
	result(s string)
	aside(how style, s string)
}

func runChat(ctx context.Context, env *Env, opts chatOptions, args []string) error {
	scope, err := opts.scope.scope()
	if err != nil {
		return err
	}
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	if opts.list {
		return listThreads(ctx, env, d)
	}
	c := &chat{env: env, desk: d, next: desk.ChatRequest{Agent: opts.agent, Scope: scope}, brief: opts.brief, told: map[string]bool{}}
	if opts.latest || opts.resume != "" {
		if c.next.Thread, err = d.FindThread(ctx, opts.resume); err != nil {
			return err
		}
	}
	opening, err := d.OpenChat(ctx, c.next, c.brief)
	if err != nil {
		return err
	}
	if len(args) == 0 && !env.JSON && env.Interactive() && isTerminal(env.Out) {
		return c.onScreen(ctx, opening)
	}
	return c.inPlainText(ctx, opening, args)
}

const threadsListed = 20

func listThreads(ctx context.Context, env *Env, d *desk.Desk) error {
	threads, err := d.Threads(ctx, "", threadsListed)
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(map[string]any{"threads": append([]store.Thread{}, threads...)})
	case len(threads) == 0:
		env.Notef("No threads yet. Start one with opco chat.\n")
		return nil
	}
	rows := [][]string{{"THREAD", "LAST TURN", "TURNS", "AGENT", "FIRST MESSAGE"}}
	for _, t := range threads {
		rows = append(rows, []string{t.ID, t.Updated.Local().Format("2006-01-02 15:04"), fmt.Sprint(t.Turns), t.Agent, text.Line(t.Title, 50)})
	}
	return printTable(env.Out, rows)
}

// introduce says who answers, what is read, and who receives the queries.
func (c *chat) introduce(opening desk.Opening) {
	who := opening.Speaker.ID
	if opening.Speaker.Role != "" {
		who += " (" + opening.Speaker.Role + ")"
	}
	c.view.aside(dim, fmt.Sprintf("%s · %s · %s", who, opening.Speaker.Model, opening.Reads))
	if opening.Turns > 0 {
		c.view.aside(dim, fmt.Sprintf("Thread %s, at turn %d: %s", opening.ID, opening.Turns+1, text.Line(opening.Title, 60)))
	}
	if opening.Goal.Open() {
		c.view.aside(dim, opening.Goal.Describe())
	}
	if opening.Planning {
		c.view.aside(dim, planModeOn)
	}
}

// handle takes one thing that the person said: a command or a message.
func (c *chat) handle(ctx context.Context, said string) error {
	if name, argument, ok := commandIn(said); ok {
		return c.runCommand(ctx, name, argument)
	}
	return c.ask(ctx, said)
}

func (c *chat) ask(ctx context.Context, message string) error {
	request := c.next
	request.Text = message
	var err error
	if request.Thread, err = c.thread(ctx); err != nil {
		return err
	}
	door, done := c.view.watch()
	reply, err := c.desk.Chat(ctx, request, door)
	done()
	if err != nil {
		return err
	}
	c.view.answer(reply)
	for i, notice := range reply.Notices {
		if !c.told[notice] {
			c.view.aside(yellow, notice)
		}
		c.told[notice] = i < reply.Standing
	}
	return nil
}

// thread returns the chat's thread, starting it on first need.
func (c *chat) thread(ctx context.Context) (string, error) {
	var err error
	if c.next.Thread == "" {
		c.next.Thread, err = c.desk.NewThread(ctx, desk.ThreadRequest{Agent: c.next.Agent, Scope: c.next.Scope, Brief: c.brief, Model: c.next.Model})
	}
	return c.next.Thread, err
}

// complain shows why a turn or a command failed. The chat goes on.
func (c *chat) complain(err error) {
	if fault.KindOf(err) == fault.Interrupted {
		c.view.aside(dim, "Stopped.")
		return
	}
	c.view.aside(red, config.Redact("error: "+err.Error()))
	if hint := fault.HintOf(err); hint != "" {
		c.view.aside(dim, config.Redact("hint: "+hint))
	}
}

func (c *chat) greeting() string {
	return cmp.Or(strings.TrimSpace(c.desk.Config.Greeting), "Ask a question.")
}
