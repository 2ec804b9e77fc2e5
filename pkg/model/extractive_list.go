package model

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"opco/pkg/evidence"
	"opco/pkg/report"
	"opco/pkg/text"
)

// sourceList is a run of list items, table rows or commands. What it is a list
// of is said by its lead-in or its heading, so it is found by their words and
// quoted whole.
type sourceList struct {
	lead  []*sourceSentence // may be empty
	lines []*sourceSentence
}

const mostListWords = 250

// commandLines returns the lines of a listing that is short enough to quote.
func commandLines(listing string) (spans []text.Span) {
	if strings.Count(listing, "\n") >= evidence.MostCommandLines || len(listing) > 300 || strings.ContainsAny(listing, "`{}") || strings.Contains(listing, "[S") {
		return nil
	}
	start := 0
	for line := range strings.Lines(listing) {
		if command := strings.TrimSpace(line); command != "" {
			at := start + strings.Index(line, command)
			spans = append(spans, text.Span{Start: at, End: at + len(command)})
		}
		start += len(line)
	}
	return spans
}

// leadsOwnList reports whether a span is in a first line that introduces the passage's items.
func leadsOwnList(passage evidence.Passage, span text.Span) bool {
	first, _, more := strings.Cut(passage.Text, "\n")
	return more && span.End <= len(first) && evidence.Introduces(first)
}

func (s *sourceSentence) leadsList() bool { return s.list != nil && !s.listed }

// follows reports whether nothing stands between two sentences in their source.
func (s *sourceSentence) follows(other *sourceSentence) bool {
	a, b := other.passage, s.passage
	return a.Label == b.Label || a.SourceLabel() == b.SourceLabel() && b.Start-a.End <= 1
}

// findLists gives each listed line its list, and makes a lead-in quotable if its list was read.
func findLists(sentences []*sourceSentence) {
	for i, s := range sentences {
		if !s.listed {
			continue
		}
		switch joined := i > 0 && s.follows(sentences[i-1]); {
		case joined && sentences[i-1].listed:
			s.list = sentences[i-1].list
		case joined:
			s.list = &sourceList{lead: leadOf(sentences[i-1], s)}
		default:
			s.list = &sourceList{}
		}
		s.list.lines = append(s.list.lines, s)
		if s.list.lead != nil && s.passage.Form == evidence.Prose && s.words < fewestWords && len(s.terms) > 0 {
			s.shape = entry
		}
		for _, lead := range s.list.lead {
			if lead.list = s.list; len(lead.terms) > 0 && lead.words <= mostWords && balanced(lead.text) {
				lead.shape = whole
			}
		}
	}
}

// leadOf returns the end of the paragraph before a list, if it announces the list.
func leadOf(last, first *sourceSentence) []*sourceSentence {
	var lead []*sourceSentence
	if evidence.Introduces(last.text) || announces().MatchString(last.text) || first.passage.Form == evidence.Code && last.shape == whole {
		lead = []*sourceSentence{last}
	}
	if before := last.previous; !last.opens && before != nil && announces().MatchString(before.text) {
		lead = []*sourceSentence{before, last}
	}
	return lead
}

var announces = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:the following|as follows|these (?:steps|rules|conditions))\b`)
})

// asksFor reports whether a question is about s's list as a whole: its lead-in
// or heading has words of the question, and s adds none to them.
func (in inquiry) asksFor(s *sourceSentence) bool {
	if s.list == nil || s.list.lead == nil && len(s.list.lines) == 1 {
		return false
	}
	named := !s.listed
	for _, word := range in.words {
		above := word.headed[s.position] || word.led[s.position]
		switch {
		case word.Kind == text.Framing:
		case s.listed && word.worth[s.position] == 1 && !above:
			return false
		case word.led[s.position], above && !word.titled[s.position]:
			named = true
		}
	}
	return named
}

// quoted returns the list after its lead-in, as far as it is short enough.
func (l *sourceList) quoted() (run []*sourceSentence) {
	if len(l.lead) > 0 {
		// A lead-in whose antecedent cannot be quoted is still better than a bare list.
		if run = l.lead[0].withContext(); run == nil {
			run = l.lead[:1]
		}
		run = slices.Concat(run, l.lead[1:])
	}
	words := 0
	for _, s := range l.lines {
		if words += s.words; words > mostListWords && s.opens {
			break
		}
		run = append(run, s)
	}
	return run
}

// isCut reports whether a list that the pick quotes whole goes on in its source.
func (p pick) isCut() bool {
	last := p.last()
	if !p.list || last.list == nil {
		return false
	}
	if last != last.list.lines[len(last.list.lines)-1] {
		return true
	}
	source := last.passage.Source
	return slices.ContainsFunc(source.Blocks, func(next evidence.Block) bool {
		return next.Start == last.passage.End+1 && (source.Passage(next).Listed() || next.Form == evidence.Table)
	})
}

// markdown cites each sentence. The lines of a list become bullets, at indent.
func (p pick) markdown(indent string) string {
	var out strings.Builder
	for i, s := range p.sentences {
		if p.list && s.listed && s.opens {
			out.WriteString("\n" + indent + "- ")
		} else if i > 0 && p.list && p.sentences[i-1].listed && !s.listed {
			out.WriteString("\n\n" + indent)
		} else if i > 0 {
			out.WriteString(" ")
		}
		if s.passage.Form == evidence.Code {
			out.WriteString("`" + s.text + "`")
		} else {
			out.WriteString(report.Escape(s.text))
		}
		out.WriteString(" [" + s.passage.Label + "]")
	}
	return out.String()
}
