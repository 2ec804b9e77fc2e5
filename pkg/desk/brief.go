package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"opco/pkg/agent"
	"opco/pkg/brief"
	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/model"
	"opco/pkg/store"
	"opco/pkg/text"
)

// KindBrief is the kind of a run that writes a brief.
const KindBrief = "brief"

// Limits on a request for a brief.
const (
	maxTopicRunes = 2000
	minWords      = 30
	maxWords      = 5000
)

// BriefRequest is everything that a person can ask of a brief. It is stored with the run.
type BriefRequest struct {
	brief.Request
	Scope
	Agent string `json:"agent,omitempty"`
	// Out is a file that does not exist yet, or a folder. The default is briefs/.
	Out     string        `json:"out,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
}

// BriefResult is a published brief.
type BriefResult struct {
	Path    string        `json:"path"`
	Run     string        `json:"run"`
	Model   string        `json:"model"`
	Summary string        `json:"summary"`
	Notices []string      `json:"notices,omitempty"`
	Sources []Source      `json:"sources"`
	Claims  []brief.Claim `json:"claims"`
	Usage   budget.Usage  `json:"usage"`
}

// Brief researches a topic and publishes the brief. With Strict and an
// unverified sentence, it returns the result beside a fault.Rejected.
func (d *Desk) Brief(ctx context.Context, request BriefRequest, door Door) (*BriefResult, error) {
	m, err := d.checkBrief(&request)
	if err != nil {
		return nil, err
	}
	stored, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	record := store.Run{Kind: KindBrief, Agent: m.ID, Topic: request.Topic, Model: m.Model, Request: stored, Started: time.Now().UTC()}
	var result *BriefResult
	err = d.perform(ctx, job{record: record, door: door, timeout: request.Timeout}, func(ctx context.Context, run *agent.Run) (string, error) {
		if result, err = d.writeBrief(ctx, run, m, request, record.Started); err != nil {
			return "", err
		}
		return result.Path, nil
	})
	if err != nil {
		return nil, err
	}
	if failed := brief.CountFailed(result.Claims); request.Strict && failed > 0 {
		return result, fault.New(fault.Rejected, "%d of %d sentences could not be verified", failed, len(result.Claims)).
			Next(`see "Not verified" in %s`, result.Path)
	}
	return result, nil
}

// checkBrief tidies a request, and refuses a bad one before anything is spent or written.
func (d *Desk) checkBrief(request *BriefRequest) (member, error) {
	request.Topic = text.Line(request.Topic, 0)
	request.Words = cmp.Or(request.Words, brief.DefaultWords)
	switch {
	case !strings.ContainsFunc(request.Topic, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		return member{}, fault.New(fault.Usage, "the topic is empty").Next(`say what to research: opco brief "TOPIC"`)
	case utf8.RuneCountInString(request.Topic) > maxTopicRunes:
		return member{}, fault.New(fault.Usage, "the topic is longer than %d characters", maxTopicRunes).
			Next("put the background in a file, and name it with --from")
	case request.Words < minWords || request.Words > maxWords:
		return member{}, fault.New(fault.Usage, "--words is %d", request.Words).Next("choose from %d to %d", minWords, maxWords)
	case request.Timeout < 0:
		return member{}, fault.New(fault.Usage, "--timeout is negative").Next("give a duration such as 90s")
	}
	if info, err := os.Lstat(d.Config.Resolve(request.Out)); request.Out != "" && err == nil && !info.IsDir() && !d.isFolder(request.Out) {
		return member{}, fault.New(fault.Usage, "--out %s already exists", request.Out).Next("choose another name, or remove the file")
	}
	m, err := d.member(request.Agent)
	if err != nil {
		return member{}, err
	}
	if request.Strict && isExtractive(m.model) && m.Model != "extractive" {
		return member{}, fault.New(fault.Usage, "--strict does not fall back to the extractive model, and no key is set").
			Next("run opco init to add a model, or ask for it by name with --model extractive")
	}
	return m, d.checkScope(request.Scope, m)
}

func (d *Desk) isFolder(path string) bool {
	info, err := os.Stat(d.Config.Resolve(path))
	return err == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1])
}

func (d *Desk) writeBrief(ctx context.Context, run *agent.Run, m member, request BriefRequest, date time.Time) (*BriefResult, error) {
	run.Seen.UserSaid(request.Topic)
	from, err := d.openScope(ctx, run, m, request.Scope, request.Topic)
	if err != nil {
		return nil, err
	}
	if from.files == nil && from.web == nil {
		return nil, brief.NoEvidence(run, "none of the sources could be read")
	}
	researcher, err := d.equip(ctx, run, m, from, agent.Policy{})
	if err != nil {
		return nil, err
	}
	writer := brief.Writer{Agent: researcher, Checker: m.checker, Extractive: model.Extractive{}}
	draft, err := writer.Write(ctx, run, request.Request, date)
	if err != nil {
		return nil, err
	}
	return d.publish(ctx, run, writer, draft, cmp.Or(request.Out, BriefsDir+"/"))
}

// publish writes a draft to the file or folder out.
func (d *Desk) publish(ctx context.Context, run *agent.Run, writer brief.Writer, draft *brief.Draft, out string) (*BriefResult, error) {
	path := d.Config.Resolve(out)
	if d.isFolder(out) {
		path = filepath.Join(path, draft.FileName())
	}
	path, err := writer.Publish(ctx, run, draft, path)
	if err != nil {
		return nil, err
	}
	return &BriefResult{
		Path:    d.Shorten(path),
		Run:     run.ID,
		Model:   draft.Model,
		Summary: draft.Report.Summary(),
		Notices: draft.Notices,
		Sources: d.sourcesOf(draft.Report),
		Claims:  brief.ClaimsOf(draft.Report),
		Usage:   agent.UsageOf(run.Events()),
	}, nil
}
