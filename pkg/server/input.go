package server

import (
	"context"
	"strings"
	"time"

	"opco/pkg/brief"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/search"
)

// The types in this file are all that a remote caller can ask for. They are
// apart from the desk's own, so that a new field there is not open by accident.

const maxFrom = 100

type scopeInput struct {
	From         []string `json:"from,omitempty" jsonschema:"Research only these files, folders and URLs. Paths are relative to the desk."`
	Web          bool     `json:"web,omitempty" jsonschema:"Add the web to from."`
	Source       string   `json:"source,omitempty" jsonschema:"The index to search: web, openalex, arxiv, europepmc or wikipedia."`
	Since        string   `json:"since,omitempty" jsonschema:"Only sources published since this date, such as 2026-01-15 or 30d."`
	Sites        []string `json:"sites,omitempty" jsonschema:"Only pages on these hosts."`
	ExcludeSites []string `json:"exclude_sites,omitempty" jsonschema:"No pages on these hosts."`
	Lang         string   `json:"lang,omitempty" jsonschema:"A language code, such as de."`
}

func (in scopeInput) scope(ctx context.Context, d *desk.Desk) (desk.Scope, error) {
	if len(in.From) > maxFrom {
		return desk.Scope{}, fault.New(fault.Usage, "from has more than %d entries", maxFrom).Next("name their folder")
	}
	filters, err := search.ParseFilters(in.Source, in.Since, in.Sites, in.ExcludeSites, in.Lang)
	if err != nil {
		return desk.Scope{}, err
	}
	scope := desk.Scope{Web: in.Web, Filters: filters}
	for _, location := range in.From {
		confined, err := d.Confine(ctx, location)
		if err != nil {
			return desk.Scope{}, err
		}
		scope.From = append(scope.From, confined)
	}
	return scope, nil
}

type briefInput struct {
	Topic    string `json:"topic" jsonschema:"What to research, as a question or a subject."`
	Depth    string `json:"depth,omitempty" jsonschema:"quick, standard (the default) or deep."`
	Words    int    `json:"words,omitempty" jsonschema:"The greatest length of the text."`
	Agent    string `json:"agent,omitempty" jsonschema:"The id of an agent of the roster."`
	Template string `json:"template,omitempty" jsonschema:"Markdown headings for the brief to follow."`
	Out      string `json:"out,omitempty" jsonschema:"A new .md file, or a folder, in the desk. The default is briefs/."`
	Timeout  string `json:"timeout,omitempty" jsonschema:"Stop researching and write after this long, such as 90s."`
	scopeInput
}

func (in briefInput) request(ctx context.Context, d *desk.Desk) (request desk.BriefRequest, err error) {
	request.Request = brief.Request{Topic: in.Topic, Depth: brief.Depth(in.Depth), Words: in.Words, Template: in.Template}
	request.Agent = in.Agent
	if !brief.IsTopic(in.Topic) {
		return request, fault.New(fault.Usage, "the topic is empty").Next("say what to research")
	}
	if in.Timeout != "" {
		if request.Timeout, err = time.ParseDuration(in.Timeout); err != nil {
			return request, fault.New(fault.Usage, "timeout %.40q is not a duration", in.Timeout).Next("write it as 90s or 5m")
		}
	}
	if in.Out != "" {
		if request.Out, err = d.ConfineOut(in.Out); err != nil {
			return request, err
		}
	}
	request.Scope, err = in.scope(ctx, d)
	return request, err
}

type verifyInput struct {
	Report   string `json:"report,omitempty" jsonschema:"The path of a report in the desk, or its URL."`
	Markdown string `json:"markdown,omitempty" jsonschema:"The text of the report, with its links or footnotes, in place of report."`
}

// verify takes a report that does not stand for a result like any other.
func (in verifyInput) verify(ctx context.Context, d *desk.Desk, door desk.Door) (*verdicts, error) {
	if (in.Report == "") == (strings.TrimSpace(in.Markdown) == "") {
		return nil, fault.New(fault.Usage, "give either report or markdown")
	}
	request := desk.VerifyRequest{Markdown: in.Markdown}
	if in.Report != "" {
		var err error
		if request.Report, err = d.Confine(ctx, in.Report); err != nil {
			return nil, err
		}
	}
	result, err := d.Verify(ctx, request, door)
	if result == nil {
		return nil, err
	}
	outcome := &verdicts{VerifyResult: result}
	if err != nil {
		outcome.Reason = fault.Explain(err)
	}
	return outcome, nil
}

type verdicts struct {
	*desk.VerifyResult
	// Reason says why the report is not verified.
	Reason string `json:"reason,omitempty"`
}

type chatInput struct {
	Text    string `json:"text"`
	Agent   string `json:"agent"`
	Thread  string `json:"thread"`
	Company string `json:"company"`
	scopeInput
}

type startInput struct {
	briefInput
	Approve bool `json:"approve"`
}

type answerInput struct {
	Question string `json:"question"`
	// Yes has no default: a forgotten one would decline the brief.
	Yes    *bool  `json:"yes"`
	ForRun bool   `json:"for_run"`
	Text   string `json:"text"`
}
