package main

import (
	"encoding/json"
	"slices"
	"strings"

	"opco/pkg/lab"
	"opco/pkg/text"
)

// writtenBytes is the length of every report: 500 tokens.
const writtenBytes = 2000

// queries is what the scripted model searches for, whoever asks it. A
// comparison gets one for each thing. A question gets three that each keep a
// part of its words and add another, so their hits differ as a real model's do.
func (t topic) queries() []string {
	var queries []string
	if len(t.answers) == 0 {
		for _, a := range t.articles {
			queries = append(queries, a.Title+" overview")
		}
		return queries
	}
	words := slices.DeleteFunc(text.Words(t.text), func(word text.Span) bool { return text.StopWord(text.Fold(t.text[word.Start:word.End])) })
	phrase := func(words []text.Span) string {
		var out strings.Builder
		for i, word := range words {
			if i > 0 && words[i-1].End < word.Start {
				out.WriteByte(' ')
			}
			out.WriteString(t.text[word.Start:word.End])
		}
		return out.String()
	}
	third := len(words) / 3
	return []string{
		phrase(words[:len(words)-third]) + " overview",
		phrase(words[third:]) + " history",
		phrase(slices.Concat(words[:third], words[min(2*third, len(words)):])) + " facts and figures",
	}
}

// The roles of a call to the model.
const (
	choosingPersona = "persona"
	planning        = "plan"
	writing         = "write"
	judging         = "judge"
	repairing       = "repair"
)

// roleOf knows the prompts of both programs.
func roleOf(request lab.Request) string {
	switch {
	case request.IsJudge():
		return judging
	case request.IsRepair():
		return repairing
	case strings.Contains(request.System, "agent_role_prompt"):
		return choosingPersona
	case request.Offers("web_search") && request.Rounds() == 0, strings.Contains(request.Prompt(), "search queries to research the following task"):
		return planning
	}
	return writing
}

// reply gives both programs the same queries, and a report of the same length.
func (t topic) reply(request lab.Request) lab.Reply {
	// Reworded sentences are no quotations, so each has to go to opco's judge.
	writer := lab.Writer{Reword: true, Words: writtenBytes}
	switch role := roleOf(request); {
	case role == choosingPersona:
		return lab.Reply{Text: `{"server": "Research Agent", "agent_role_prompt": "You are a careful research assistant."}`}
	case role == planning && request.IsBrief():
		return lab.Calling("web_search", map[string][]string{"queries": t.queries()})
	case role == planning:
		list, _ := json.Marshal(t.queries()) // strings always encode
		return lab.Reply{Text: string(list)}
	case role == writing && request.IsBrief():
		return lab.Reply{Text: toLength(oneSentenceALine(writer.Write(request)))}
	case role == writing:
		return lab.Reply{Text: toLength(strings.ReplaceAll(request.Prompt(), ". ", ".\n"))}
	}
	return writer.Script(request)
}

// oneSentenceALine drops a finding in which the lab's writer missed the end of
// a sentence, and so left it without a label.
func oneSentenceALine(brief string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(brief, "\n"), func(line string) bool {
		finding, _, _ := strings.Cut(line, " [S")
		return strings.HasPrefix(line, "- ") && len(text.Sentences(finding)) > 1
	}), "\n")
}

// toLength keeps the whole lines that fit, and fills the rest with spaces.
func toLength(report string) string {
	var kept strings.Builder
	for line := range strings.Lines(report) {
		if kept.Len()+len(line) <= writtenBytes {
			kept.WriteString(line)
		}
	}
	return kept.String() + strings.Repeat(" ", writtenBytes-kept.Len())
}
