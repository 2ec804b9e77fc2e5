package brief

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/disk"
	"opco/pkg/fault"
	"opco/pkg/report"
	"opco/pkg/text"
)

// FileName is the usual name of a draft's file.
func (d *Draft) FileName() string {
	return d.Date.UTC().Format("20060102") + "_" + text.Slug(d.Request.Topic) + ".md"
}

// Markdown renders the draft for a file in dir.
func (d *Draft) Markdown(run *agent.Run, dir string) string {
	events := run.Events()
	brief := report.Brief{
		Topic:    d.Request.Topic,
		Model:    d.Model,
		Run:      run.ID,
		Date:     d.Date,
		Cost:     agent.UsageOf(events).CostText(),
		Draft:    d.Report,
		Notices:  d.Notices,
		NotFound: d.NotFound,
		Template: d.Request.Template,
		Changes:  d.Request.Changes,
		Traces:   run.Traces(),
		Dir:      dir,
	}
	if d.Request.Traces {
		brief.FullTraces = agent.Transcript(events)
	}
	return config.Redact(brief.Markdown())
}

// Publish asks for approval if that was requested, and writes the draft to
// path, or beside it if that name is taken. It returns the path it used.
func (w Writer) Publish(ctx context.Context, run *agent.Run, draft *Draft, path string) (string, error) {
	if draft.Request.Approve {
		if err := w.review(ctx, run, draft, filepath.Dir(path)); err != nil {
			return "", err
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if err := RecordVerdicts(ctx, run, draft.Report); err != nil {
		return "", err
	}
	return agent.Once(ctx, run, "publish", func() (string, error) {
		written, err := create(path, run.ID, draft.Markdown(run, filepath.Dir(path)))
		if err != nil {
			return "", fault.New(fault.Storage, "write the brief: %w", err).
				Next("free some space or make the folder writable; the run is kept")
		}
		return written, nil
	})
}

// review shows the brief until the person publishes or declines it. An edit
// is checked again and shown again.
func (w Writer) review(ctx context.Context, run *agent.Run, draft *Draft, dir string) error {
	for round := 1; ; round++ {
		step := "review/" + strconv.Itoa(round)
		shown := draft.Markdown(run, dir)
		response, err := run.Ask(ctx, step, agent.Question{Kind: agent.Review, Prompt: "Publish this brief?", Detail: shown})
		switch {
		case err != nil:
			return err
		case !response.Yes:
			return fault.New(fault.Declined, "declined: no brief was written")
		case response.Text == "":
			return nil
		}
		edited, err := Checker{Judge: w.Checker.Judge, dir: dir}.draft(ctx, run, step+"/judge", response.Text, nil)
		if err != nil {
			return err
		}
		draft.Report = edited.Report
	}
}

// create takes the first free name among path, path-2, path-3 and so on. A
// file that this run wrote before it was killed is not written again.
func create(path, runID, markdown string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	extension := filepath.Ext(path)
	for n, candidate := 1, path; ; n++ {
		if n > 1 {
			candidate = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), n, extension)
		}
		if existing, err := os.ReadFile(candidate); err == nil {
			if strings.Contains(string(existing), runID) && writtenBy(string(existing)) == runID {
				return candidate, nil
			}
			continue
		}
		if err := disk.Create(candidate, []byte(markdown), 0o644); !errors.Is(err, fs.ErrExist) {
			return candidate, err
		}
	}
}

func writtenBy(markdown string) string {
	parsed, err := report.Parse(markdown)
	if err != nil {
		return ""
	}
	return parsed.Front.Run
}
