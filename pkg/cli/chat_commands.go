package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"opco/config"
	"opco/pkg/budget"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/text"
	"opco/pkg/tools"
)

// slashCommand is something that a person says to opco, and not to the model.
type slashCommand struct {
	name, arguments, help string
	run                   func(c *chat, ctx context.Context, argument string) error
}

func slashCommands() []slashCommand {
	return []slashCommand{
		{"help", "", "show this list", (*chat).help},
		{"brief", "[TOPIC]", "publish a brief from what this thread has read", (*chat).publish},
		{"sources", "", "list what this thread has read", (*chat).sources},
		{"cost", "", "show the tokens and cost of this thread and of today", (*chat).cost},
		{"model", "[NAME]", "show or change the model", (*chat).model},
		{"agent", "[ID]", "show the roster, or talk to another agent", (*chat).agent},
		{"plan", "[on|off]", "only read until you accept a plan", (*chat).plan},
		{"goal", "[TEXT]", "show or set the goal; /goal help has the rest", (*chat).goal},
		{"todos", "", "show the todo list", (*chat).todos},
		{"skills", "", "list the skills", (*chat).skills},
		{"new", "", "start a new thread", (*chat).startOver},
		{"exit", "", "leave, as Ctrl-D does", (*chat).leave},
	}
}

// commandIn tells "/cost" from a message that starts with a path, such as "/etc/hosts is empty".
func commandIn(said string) (name, argument string, ok bool) {
	rest, slashed := strings.CutPrefix(strings.TrimSpace(said), "/")
	name = rest
	if at := strings.IndexFunc(rest, unicode.IsSpace); at >= 0 {
		name, argument = rest[:at], strings.TrimSpace(rest[at:])
	}
	return strings.ToLower(name), argument, slashed && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
}

func (c *chat) runCommand(ctx context.Context, name, argument string) error {
	if name == "quit" {
		name = "exit"
	}
	var names []string
	for _, command := range slashCommands() {
		if command.name == name && command.arguments == "" && argument != "" {
			return fault.New(fault.Usage, "/%s takes nothing after it", name)
		} else if command.name == name {
			return command.run(c, ctx, argument)
		}
		names = append(names, "/"+command.name)
	}
	return fault.New(fault.Usage, "there is no command /%.40s", name).Next("%s", config.Suggest("/"+name, names))
}

// commandsStarting lists the commands that an unfinished line may become.
func commandsStarting(line string) []slashCommand {
	return slices.DeleteFunc(slashCommands(), func(command slashCommand) bool { return line == "" || !strings.HasPrefix("/"+command.name, line) })
}

func (c *chat) table(rows [][]string) error {
	var out strings.Builder
	err := printTable(&out, rows)
	c.view.result(strings.TrimRight(out.String(), "\n"))
	return err
}

func (c *chat) help(context.Context, string) error {
	var rows [][]string
	for _, command := range slashCommands() {
		rows = append(rows, []string{"/" + command.name + " " + command.arguments, command.help})
	}
	err := c.table(rows)
	c.view.aside(dim, "Enter sends, Ctrl-J starts a new line, Up recalls, Tab completes, Ctrl-C stops a turn.")
	return err
}

func (c *chat) publish(ctx context.Context, topic string) error {
	request := c.next
	request.Text = topic
	var err error
	if request.Thread, err = c.thread(ctx); err != nil {
		return err
	}
	door, done := c.view.watch()
	result, err := c.desk.BriefFromThread(ctx, request, door)
	done()
	if err != nil {
		return err
	}
	for _, notice := range result.Notices {
		if !c.told[notice] {
			c.view.aside(yellow, notice)
		}
	}
	c.view.aside(dim, tallyOf(result.Claims))
	c.view.result(result.Path)
	return nil
}

func (c *chat) sources(ctx context.Context, _ string) error {
	var sources []desk.Source
	if c.next.Thread != "" || c.brief != "" {
		thread, err := c.thread(ctx)
		if err == nil {
			sources, err = c.desk.ThreadSources(ctx, thread)
		}
		if err != nil {
			return err
		}
	}
	if len(sources) == 0 {
		c.view.result("This thread has read nothing yet.")
	}
	for _, source := range sources {
		c.view.result(fmt.Sprintf("- %s\n  %s", text.Line(strings.TrimSuffix(source.Title+", "+source.Date, ", "), 0), text.Line(source.URL, 0)))
	}
	return nil
}

func (c *chat) cost(ctx context.Context, _ string) error {
	used := budget.Usage{Cost: new(budget.Money(0))}
	var err error
	if c.next.Thread != "" {
		if used, err = c.desk.ThreadUsage(ctx, c.next.Thread); err != nil {
			return err
		}
	}
	today, err := c.desk.Usage(ctx, desk.UsageRequest{Since: time.Now().UTC().Format(time.DateOnly)})
	if err != nil {
		return err
	}
	return c.table([][]string{{"This thread", describeUsage(used)}, {"Today, all runs", describeUsage(today.Usage)}})
}

// change makes next the chat's state, if the desk accepts it.
func (c *chat) change(ctx context.Context, next desk.ChatRequest) (desk.Opening, error) {
	opening, err := c.desk.OpenChat(ctx, next, c.brief)
	if err == nil {
		c.next = next
	}
	return opening, err
}

func (c *chat) model(ctx context.Context, name string) error {
	next := c.next
	next.Model = cmp.Or(name, next.Model)
	opening, err := c.change(ctx, next)
	if err == nil {
		c.view.result("Model: " + opening.Speaker.Model)
	}
	return err
}

func (c *chat) agent(ctx context.Context, id string) error {
	next := c.next
	next.Agent = cmp.Or(id, next.Agent)
	opening, err := c.change(ctx, next)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, entry := range c.desk.Roster() {
		if entry.ID == opening.Speaker.ID {
			rows = append(rows, []string{entry.ID, entry.Role, "(answers now)"})
		} else if id == "" {
			rows = append(rows, []string{entry.ID, entry.Role, ""})
		}
	}
	return c.table(rows)
}

// state is the thread as it stands, or a blank one before it has begun.
func (c *chat) state(ctx context.Context) (desk.ThreadState, error) {
	if c.next.Thread == "" {
		return desk.ThreadState{}, nil
	}
	return c.desk.ThreadState(ctx, c.next.Thread)
}

const planModeOn = "Plan mode is on: only reading tools run until you accept a plan."

// plan toggles the mode. With other words after it, it turns the mode on and sends them.
func (c *chat) plan(ctx context.Context, argument string) error {
	state, err := c.state(ctx)
	if err != nil {
		return err
	}
	thread, err := c.thread(ctx)
	if err != nil {
		return err
	}
	on := argument != "off" && (argument != "" || !state.Planning)
	if err := c.desk.SetPlanning(ctx, thread, on); err != nil {
		return err
	}
	if !on {
		c.view.result("Plan mode is off.")
		return nil
	}
	if c.view.result(planModeOn); argument == "" || argument == "on" {
		return nil
	}
	return c.ask(ctx, argument)
}

func (c *chat) todos(ctx context.Context, _ string) error {
	state, err := c.state(ctx)
	if err == nil {
		c.view.result(tools.ListTodos(state.Todos))
	}
	return err
}

func (c *chat) skills(context.Context, string) error {
	skills, problems := c.desk.Skills()
	var rows [][]string
	for _, skill := range skills {
		rows = append(rows, []string{skill.Name, text.Line(skill.Description, 100)})
	}
	for _, problem := range problems {
		c.view.aside(yellow, "Not usable: "+problem.Error())
	}
	return c.table(rows)
}

// startOver keeps what the thread could read, so that a private chat stays off the web.
func (c *chat) startOver(ctx context.Context, _ string) error {
	opening, err := c.desk.OpenChat(ctx, c.next, c.brief)
	if err != nil {
		return err
	}
	c.brief = opening.Brief
	if opening, err = c.change(ctx, desk.ChatRequest{Agent: opening.Speaker.ID, Scope: opening.Scope, Model: c.next.Model}); err != nil {
		return err
	}
	c.view.aside(dim, "New thread.")
	c.introduce(opening)
	return nil
}

func (c *chat) leave(context.Context, string) error {
	c.leaving = true
	return nil
}
