package model

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"opco/pkg/evidence"
	"opco/pkg/report"
	"opco/pkg/text"
)

// brief lays the picks out: the best for each part as the summary, the rest as findings.
func (e *excerpts) brief(question string) string {
	lead := len(e.parts) - len(e.unanswered())
	if lead == 1 && len(e.picks) > 3 && e.picks[1].score >= 0.88*e.picks[0].score {
		lead = 2
	}
	var out strings.Builder
	out.WriteString("## Summary\n")
	for _, p := range joinNeighbours(e.picks[:lead]) {
		out.WriteString("\n" + p.markdown() + "\n")
	}
	if len(e.picks) > lead {
		out.WriteString("\n## Key findings\n")
	}
	for _, group := range e.groups(e.picks[lead:]) {
		if group.heading != "" {
			out.WriteString("\n### " + report.Escape(group.heading) + "\n")
		}
		out.WriteString("\n")
		slices.SortFunc(group.picks, func(a, b pick) int { return a.first().position - b.first().position })
		for _, p := range joinNeighbours(group.picks) {
			out.WriteString("- " + p.markdown() + "\n")
		}
	}
	out.WriteString("\n## Open questions\n\n")
	for _, open := range e.openQuestions(question) {
		out.WriteString("- " + open + "\n")
	}
	return out.String()
}

// joinNeighbours makes one of picks that follow each other in their paragraph.
func joinNeighbours(picks []pick) []pick {
	var joined []pick
	for _, p := range picks {
		if n := len(joined) - 1; n >= 0 && !p.first().opens && p.first().previous == joined[n].sentences[len(joined[n].sentences)-1] {
			joined[n].sentences = slices.Concat(joined[n].sentences, p.sentences)
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}

type findingGroup struct {
	heading string
	picks   []pick
}

// groups sorts findings under the things compared, or else under the place
// they come from, which tells the reader what a sentence is speaking of.
func (e *excerpts) groups(picks []pick) []findingGroup {
	var groups []findingGroup
	severalSources := e.sources() > 1
	for _, p := range picks {
		heading := placeOf(p.first().passage, severalSources)
		if e.parts[p.part].Thing {
			heading = e.parts[p.part].Name
			if first, _, _ := strings.Cut(heading, " "); text.Common(first) && heading[0] < utf8.RuneSelf {
				heading = strings.ToUpper(heading[:1]) + heading[1:]
			}
		}
		at := slices.IndexFunc(groups, func(g findingGroup) bool { return g.heading == heading })
		if at < 0 {
			at, groups = len(groups), append(groups, findingGroup{heading: heading})
		}
		groups[at].picks = append(groups[at].picks, p)
	}
	if len(groups) == 1 && !severalSources && groups[0].heading == picks[0].first().passage.Source.Title {
		groups[0].heading = ""
	}
	// Findings with no heading come first, or they would seem to be under another's.
	slices.SortStableFunc(groups, func(a, b findingGroup) int { return cmp.Compare(min(len(a.heading), 1), min(len(b.heading), 1)) })
	return groups
}

// placeOf names where a passage stands. It passes over a title or heading that
// states something, as a headline does: in the brief that would be an uncited claim.
func placeOf(passage evidence.Passage, withSource bool) string {
	title, heading := text.Line(passage.Source.Title, 70), text.Line(passage.Heading, 70)
	choices := []string{heading, title}
	if withSource && heading != "" && heading != title {
		choices[0] += " (" + passage.Source.Site() + ")"
	}
	for _, choice := range choices {
		if parsed, err := report.Parse("## Key findings\n\n### " + report.Escape(choice)); choice != "" && err == nil && len(parsed.Claims) == 0 {
			return choice
		}
	}
	return passage.Source.Site()
}

func (e *excerpts) sources() int {
	labels := map[string]bool{}
	for s := range e.taken {
		labels[s.passage.SourceLabel()] = true
	}
	return len(labels)
}

// openQuestions asks what choosing sentences by their words cannot settle.
func (e *excerpts) openQuestions(question string) []string {
	var open []string
	for _, part := range e.unanswered() {
		open = append(open, "Nothing was found to quote on “"+report.Escape(part.Name)+"”.")
	}
	if unmet := e.unmetWords(question); len(unmet) > 0 && len(open) == 0 {
		open = append(open, "Do these quotations cover “"+report.Escape(strings.Join(unmet, "” and “"))+"” without using that wording?")
	}
	if e.sources() == 1 {
		open = append(open, "Would a second source agree with the only one quoted here?")
	}
	if len(open) == 0 {
		open = append(open, "Do the sources qualify these sentences elsewhere, in words that the question does not use?")
	}
	return open
}

// unmetWords returns the question's words that are in no quotation, nor over one.
func (e *excerpts) unmetWords(question string) []string {
	var quoted []string
	for s := range e.taken {
		quoted = append(quoted, s.text, s.passage.Heading, s.passage.Source.Title)
	}
	index := text.NewIndex(quoted)
	var unmet []string
	for _, span := range text.Words(question) {
		word := question[span.Start:span.End]
		keywords := text.Keywords(word)
		if len(keywords) == 1 && keywords[0].Kind >= text.Everyday && len(index.Match(keywords[0]).Forms) == 0 && !slices.Contains(unmet, word) {
			unmet = append(unmet, word)
		}
	}
	return unmet[:min(len(unmet), 3)]
}
