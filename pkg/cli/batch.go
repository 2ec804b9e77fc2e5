package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"opco/pkg/budget"
	"opco/pkg/desk"
	"opco/pkg/text"
)

func runBatch(ctx context.Context, env *Env, d *desk.Desk, opts briefOptions) error {
	env.Notef("%s\n", d.DescribeWeb(opts.request.Scope))
	items, err := d.Batch(ctx, opts.topics, opts.request, opts.jobs, func(item desk.BatchItem, done, total int) {
		line, how := fmt.Sprintf("[%d/%d] %s: %s", done, total, item.Status, text.Line(item.Topic, 70)), dim
		if item.Error != nil {
			line, how = line+"\n"+item.Error.Message, yellow
		}
		fmt.Fprintln(env.Err, paint(env.Err, how, line))
	})
	if items == nil {
		return err
	}
	var usage budget.Usage
	rows := [][]string{{"TOPIC", "STATUS", "VERIFIED", "BRIEF"}}
	for _, item := range items {
		usage = usage.Add(item.Usage)
		verified := ""
		if all := item.Verified + item.Unverified; all > 0 {
			verified = strconv.Itoa(item.Verified) + " of " + strconv.Itoa(all)
		}
		rows = append(rows, []string{text.Line(item.Topic, 50), item.Status, verified, item.Path})
	}
	if env.JSON {
		return errors.Join(err, env.PrintJSON(map[string][]desk.BatchItem{"briefs": items}))
	}
	err = errors.Join(err, printTable(env.Out, rows))
	if usage.Tokens() > 0 {
		env.Notef("%s\n", describeUsage(usage))
	}
	return err
}
