package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"opco/pkg/agent"
	"opco/pkg/brief"
	"opco/pkg/budget"
	"opco/pkg/desk"
	"opco/pkg/store"
	"opco/pkg/text"
)

func init() { register(newRunsCommand) }

func newRunsCommand(env *Env) *cobra.Command {
	var filter store.RunFilter
	command := &cobra.Command{
		Use:   "runs",
		Short: "List past runs, search their briefs, or prune their stored text",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return listRuns(command.Context(), env, filter) },
	}
	command.Flags().IntVarP(&filter.Limit, "number", "n", 20, "how many to list")
	command.Flags().StringVar(&filter.Kind, "kind", "", "only runs of this `KIND`, such as brief, chat or eval (default: all but eval)")
	command.AddCommand(&cobra.Command{
		Use:   "show ID",
		Short: "Show what a run did, step by step",
		Args:  cobra.ExactArgs(1),
		RunE:  func(command *cobra.Command, args []string) error { return showRun(command.Context(), env, args[0]) },
	})
	command.AddCommand(newRunsSearchCommand(env), newRunsPruneCommand(env))
	return command
}

const minuteLayout = "2006-01-02 15:04"

func listRuns(ctx context.Context, env *Env, filter store.RunFilter) error {
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	if filter.Kind == "" {
		filter.NotKind = desk.KindEval // one evaluation makes a hundred of them
	}
	runs, err := d.Runs(ctx, filter)
	if err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(map[string][]store.Run{"runs": append([]store.Run{}, runs...)})
	}
	if len(runs) == 0 {
		env.Notef("No runs yet. Start one with: opco brief \"TOPIC\"\n")
		return nil
	}
	rows := [][]string{{"RUN", "STARTED", "KIND", "STATUS", "TOPIC"}}
	for _, run := range runs {
		rows = append(rows, []string{run.ID, run.Started.Local().Format(minuteLayout), run.Kind, run.Status, text.Line(run.Topic, 60)})
	}
	return printTable(env.Out, rows)
}

func showRun(ctx context.Context, env *Env, id string) error {
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	run, events, err := d.Record(ctx, id)
	if err != nil {
		return err
	}
	usage := agent.UsageOf(events)
	if env.JSON {
		return env.PrintJSON(struct {
			store.Run
			Usage  budget.Usage  `json:"usage"`
			Events []agent.Event `json:"events"`
		}{run, usage, events})
	}
	env.Printf("%s %s by %s: %s\nTopic: %s\nUsed:  %s\n", run.Kind, run.ID, run.Agent, run.Status, run.Topic, describeUsage(usage))
	if run.Path != "" {
		env.Printf("Wrote: %s\n", run.Path)
	}
	env.Printf("\n")
	var rows [][]string
	for _, event := range events {
		for _, line := range describeEvent(event) {
			rows = append(rows, []string{event.Time.Local().Format(time.TimeOnly), event.Step, text.Line(line, 140)})
		}
	}
	return printTable(env.Out, rows)
}

// describeEvent gives an event's lines in a run's history; most have one.
func describeEvent(event agent.Event) []string {
	switch event.Kind {
	case agent.MessageEvent:
		return []string{"asked: " + event.Message.Text}
	case agent.ReplyEvent:
		if event.Message.Text != "" {
			return []string{"replied: " + event.Message.Text}
		}
	case agent.CallEvent:
		return []string{event.Call.Name + " " + event.Call.Arguments}
	case agent.ResultEvent:
		var lines []string
		for _, trace := range event.Result.Traces {
			lines = append(lines, trace.String())
		}
		if event.Result.Failure != "" {
			lines = append(lines, event.Result.Text)
		}
		return lines
	case agent.AnswerEvent:
		if event.Answer.Yes {
			return []string{event.Question.Prompt + " Yes " + event.Answer.Text}
		}
		return []string{event.Question.Prompt + " No"}
	case agent.StepEvent:
		if claims := brief.VerdictsIn(event); claims != nil {
			return []string{tallyOf(claims)}
		}
		return []string{string(event.Data)}
	case agent.StopEvent:
		if event.Stop.Reason != "" {
			return []string{"stopped: " + event.Stop.Message}
		}
		return []string{"done"}
	}
	return nil
}
