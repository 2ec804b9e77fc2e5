package tools

import (
	"cmp"
	"context"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/store"
	"opco/pkg/text"
)

const (
	todoHelp = "The ordered list of steps for work that takes several, which the user sees. " +
		"Give the whole list to replace it, or nothing to read it."
	maxTodos     = 50
	maxTodoRunes = 200
)

var todoBoxes = map[string]string{"pending": "[ ]", "in_progress": "[>]", "done": "[x]"}

type todoInput struct {
	Items []store.Todo `json:"items,omitempty"`
}

func (in todoInput) Intent() agent.Intent {
	if in.Items == nil {
		return agent.Intent{Effect: agent.Observes}
	}
	return agent.Intent{Effect: agent.Organises}
}

// Todo is the tool that keeps a thread's list.
func Todo(db *store.Store, thread string) agent.Tool {
	return agent.NewTool("todo", todoHelp, agent.Organises, func(ctx context.Context, call *agent.Call, in todoInput) (agent.Result, error) {
		if in.Items == nil {
			stored, err := db.Thread(ctx, thread)
			return agent.Result{Text: ListTodos(stored.Todos)}, err
		}
		if len(in.Items) > maxTodos {
			return agent.Result{}, fault.New(fault.BadArguments, "the list may have at most %d items", maxTodos)
		}
		for i, item := range in.Items {
			item = store.Todo{Text: text.Line(item.Text, maxTodoRunes), Status: cmp.Or(strings.ToLower(item.Status), "pending")}
			if item.Status == "completed" {
				item.Status = "done"
			}
			if item.Text == "" || todoBoxes[item.Status] == "" {
				return agent.Result{}, fault.New(fault.BadArguments, "item %d needs a text, and the status pending, in_progress or done", i+1)
			}
			in.Items[i] = item
		}
		if err := db.SetTodos(ctx, thread, in.Items); err != nil {
			return agent.Result{}, err
		}
		list := ListTodos(in.Items)
		call.Run.Progress(agent.Trace{Kind: agent.Planned, Subject: list})
		return agent.Result{Text: list}, nil
	})
}

// ListTodos writes a list with an item a line.
func ListTodos(todos []store.Todo) string {
	var lines []string
	for _, todo := range todos {
		lines = append(lines, todoBoxes[todo.Status]+" "+todo.Text)
	}
	return cmp.Or(strings.Join(lines, "\n"), "The todo list is empty.")
}
