package desk

import (
	"context"
	"strconv"

	"golang.org/x/sync/errgroup"

	"opco/pkg/agent"
	"opco/pkg/store"
)

// Advise puts each question to the config's model, which gets no tool, in one
// metered run. With the extractive model there are no answers, and no run.
func (d *Desk) Advise(ctx context.Context, system string, questions []string) ([]string, error) {
	if len(questions) == 0 {
		return nil, nil
	}
	adviser, err := d.model(d.Config.Model)
	if err != nil || isExtractive(adviser) {
		return nil, err
	}
	answers := make([]string, len(questions))
	record := store.Run{Kind: KindPropose, Agent: "proposer", Topic: "Patches for " + count(len(questions), "cause"), Model: d.Config.Model}
	return answers, d.perform(ctx, job{record: record}, func(ctx context.Context, run *agent.Run) (string, error) {
		const sideBySide, answerWords = 4, 100
		proposer := &agent.Agent{ID: record.Agent, Model: adviser, System: system}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(sideBySide)
		for i, question := range questions {
			group.Go(func() error {
				outcome, err := proposer.Talk(ctx, run.Child("cause/"+strconv.Itoa(i+1)), agent.Task{Prompt: agent.Message{Text: question}, Words: answerWords})
				answers[i] = outcome.Text
				return err
			})
		}
		return "", group.Wait()
	})
}
