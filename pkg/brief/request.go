package brief

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"opco/pkg/fault"
	"opco/pkg/text"
)

// Depth is how much research goes into a brief.
type Depth string

// The depths.
const (
	// Quick searches the topic as it stands, and writes.
	Quick Depth = "quick"
	// Standard lets the model choose its searches.
	Standard Depth = "standard"
	// Deep plans sub-questions, researches them side by side, and looks for gaps.
	Deep Depth = "deep"
)

// usualWords is the length of a brief when none is asked for.
var usualWords = map[Depth]int{Quick: 200, Standard: 400, Deep: 1000}

// Limits on a request.
const (
	maxTopicRunes    = 2000
	maxTemplateBytes = 20_000
	minWords         = 30
	maxWords         = 5000
)

// Request is what a person asked for. It is stored with the run.
type Request struct {
	Topic string `json:"topic"`
	Depth Depth  `json:"depth,omitempty"`
	Words int    `json:"words,omitempty"`
	// Language completes "write in ...".
	Language string `json:"language,omitempty"`
	// Template is the text of a house structure, and Method that of a skill.
	Template string `json:"template,omitempty"`
	Method   string `json:"method,omitempty"`
	// Approve asks before the file is written.
	Approve bool `json:"approve,omitempty"`
	// Strict refuses the extractive model as a stand-in.
	Strict bool `json:"strict,omitempty"`
	// Traces appends the tool calls in full.
	Traces bool `json:"traces,omitempty"`
	// Changes open a brief that updates an older one.
	Changes []string `json:"changes,omitempty"`
}

// IsTopic reports whether s holds any word.
func IsTopic(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// Settle fills in a request's defaults, and refuses a bad one.
func (r *Request) Settle() error {
	r.Topic = text.Line(r.Topic, 0)
	r.Depth = cmp.Or(Depth(strings.ToLower(string(r.Depth))), Standard)
	r.Words = cmp.Or(r.Words, usualWords[r.Depth])
	switch {
	case !IsTopic(r.Topic):
		return fault.New(fault.Usage, "the topic is empty").Next(`say what to research: opco brief "TOPIC"`)
	case utf8.RuneCountInString(r.Topic) > maxTopicRunes:
		return fault.New(fault.Usage, "the topic is longer than %d characters", maxTopicRunes).
			Next("put the background in a file, and name it with --from")
	case usualWords[r.Depth] == 0:
		return fault.New(fault.Usage, "there is no depth %q", r.Depth).Next("choose quick, standard or deep")
	case r.Words < minWords || r.Words > maxWords:
		return fault.New(fault.Usage, "a brief cannot have %d words", r.Words).Next("choose from %d to %d", minWords, maxWords)
	case len(r.Template) > maxTemplateBytes:
		return fault.New(fault.Usage, "the template is larger than %d bytes", maxTemplateBytes).
			Next("keep its headings, with a line on what goes under each")
	}
	return nil
}
