package report

import (
	"slices"
	"time"

	"opco/pkg/agent"
	"opco/pkg/text"
)

// Brief is a checked draft with the account of the run that wrote it.
type Brief struct {
	Topic, Model, Run string
	Date              time.Time
	Cost              string
	Draft             *Report
	// Notices are sentences for the reader, shown under the title.
	Notices []string
	// NotFound are the queries and parts of the topic that no source answered.
	NotFound []string
	// Changes are the lines that open a brief which updates an older one. Each
	// starts with "Changed: ", "Gone: ", "Unreachable: " or "Unchanged: ".
	Changes []string
	// Template is the house structure that the writer was given. With one, the
	// draft's sections stay as they are.
	Template   string
	Traces     []agent.Trace
	FullTraces string
	// Dir is the folder that the brief is saved in, for relative links.
	Dir string
	// Clean leaves out the verdicts, the account of the run and what is not verified.
	Clean bool
}

// layout is what every format shows of a brief.
type layout struct {
	front Front
	// body runs from the first section to the open questions.
	body       []block
	unverified []*Claim
	notices    []string
	traces     []string
}

func (b Brief) layout() layout {
	draft := b.Draft
	passed := slices.DeleteFunc(slices.Clone(draft.Claims), func(c *Claim) bool { return !c.Verdict.Passed() })
	// A heading may also be in the sources' own words.
	sourced := []string{b.Topic, b.Template}
	for _, claim := range passed {
		for _, quotation := range claim.Support {
			sourced = append(sourced, quotation.Passage.Heading, quotation.Passage.Source.Title)
		}
	}
	p := pruner{known: newVocabulary(passed, b.Topic, b.Template), headings: newVocabulary(passed, sourced...), trustLabels: draft.Own, template: b.Template, dependents: map[*Claim]bool{}}
	body := p.prune(draft.blocks)

	var missing []block
	for _, subject := range distinct(slices.Concat(draft.NotFound, b.NotFound)) {
		missing = append(missing, fixed(itemBlock, 0, notFoundPrefix+subject+"”."))
	}
	if b.Template != "" || draft.Own && hasOwnSections(body) {
		body = keepSections(body, missing)
	} else {
		body = designedSections(body, missing)
	}
	body = mergeNeutral(body)
	if b.Clean {
		body = dropEmpty(slices.DeleteFunc(body, func(b block) bool {
			return b.kind == paragraphBlock && b.sentences[0].role == fixedRole
		}))
	}
	if len(b.Changes) > 0 {
		opening := []block{fixed(headingBlock, 2, changesHeading)}
		for _, change := range b.Changes {
			opening = append(opening, fixed(itemBlock, 0, text.Line(change, 0)))
		}
		body = append(opening, body...)
	}

	l := layout{body: body, front: Front{Topic: text.Line(b.Topic, 0), Date: b.Date.UTC().Format(time.DateOnly), Model: b.Model, Run: b.Run, Cost: b.Cost, Verdicts: map[Verdict]int{}}}
	for _, claim := range draft.Claims {
		switch {
		case p.dependents[claim]:
			l.unverified = append(l.unverified, &Claim{Text: claim.Text, Verdict: Unsupported, Reason: dependentReason})
		case claim.Verdict == "":
			l.unverified = append(l.unverified, &Claim{Text: claim.Statement(), Verdict: Unsupported, Reason: "it was not checked"})
		case claim.Verdict.Failed():
			l.unverified = append(l.unverified, &Claim{Text: claim.Statement(), Verdict: claim.Verdict, Reason: claim.Reason})
		}
	}
	l.unverified = append(l.unverified, draft.Unverified...)
	for _, claim := range slices.Concat(claimsIn(body), l.unverified) {
		l.front.Verdicts[claim.Verdict]++
	}
	if b.Clean {
		return layout{body: body, front: Front{Topic: l.front.Topic, Date: l.front.Date, Run: b.Run}}
	}
	if l.notices, l.traces = distinct(b.Notices), traceLines(b.Traces); len(l.traces) == 0 {
		l.traces = draft.traces
	}
	return l
}

// Statement is the claim's text on one line, a cell's with its row and column.
func (c *Claim) Statement() string {
	place := c.Row
	if c.Row != "" && c.Column != "" {
		place += ", "
	}
	if place += c.Column; place != "" {
		place += ": "
	}
	return text.Line(place+c.Text, 0)
}

func distinct(lines []string) []string {
	var kept []string
	seen := map[string]bool{"": true}
	for _, line := range lines {
		if line = text.Line(line, 0); !seen[line] {
			seen[line] = true
			kept = append(kept, line)
		}
	}
	return kept
}

func hasOwnSections(blocks []block) bool {
	return slices.ContainsFunc(blocks, func(b block) bool {
		name := plainText(b.sentences)
		return b.kind == headingBlock && b.level == 2 && !slices.Contains([]string{summaryHeading, findingsHeading, questionsHeading, neutralHeading}, name)
	})
}

// keepSections follows the structure that a person chose.
func keepSections(blocks, missing []block) []block {
	top := topLevel(blocks)
	var body []block
	inQuestions := false
	for _, b := range blocks {
		if b.kind == headingBlock {
			if inQuestions {
				body, missing = append(body, missing...), nil
			}
			part := partOf(plainText(b.sentences))
			if b.level = min(b.level-top+2, 6); part >= changesPart {
				b = fixed(headingBlock, b.level, neutralHeading)
			}
			inQuestions = part == questionsPart
		}
		body = append(body, b)
	}
	if len(missing) > 0 && !inQuestions {
		body = append(body, fixed(headingBlock, 2, questionsHeading))
	}
	return append(body, missing...)
}

// mergeNeutral keeps a heading that says nothing only where it parts its
// findings from those under one that does.
func mergeNeutral(blocks []block) []block {
	last := ""
	return slices.DeleteFunc(blocks, func(b block) bool {
		if b.kind != headingBlock {
			return false
		}
		previous := last
		last = plainText(b.sentences)
		return last == neutralHeading && (previous == neutralHeading || previous == findingsHeading)
	})
}

func topLevel(blocks []block) int {
	top := 6
	for _, b := range blocks {
		if b.kind == headingBlock {
			top = min(top, b.level)
		}
	}
	return top
}

// designedSections sorts any draft into Summary, Key findings and Open
// questions. Its other headings become subheadings of the findings.
func designedSections(blocks, missing []block) []block {
	parts := map[part][]block{}
	current, level := otherPart, 0
	for _, b := range blocks {
		if b.kind != headingBlock {
			into := current
			if current != summaryPart && b.kind != tableBlock && !slices.ContainsFunc(b.sentences, func(s sentence) bool { return s.role != openRole }) && b.level == 0 {
				into, b.kind, b.ordered = questionsPart, itemBlock, false
			}
			parts[into] = append(parts[into], b)
			continue
		}
		switch part := partOf(plainText(b.sentences)); {
		case part == unverifiedPart:
			current, level = questionsPart, b.level
		case part >= summaryPart && part <= questionsPart && (current == otherPart || b.level <= level || len(parts[part]) == 0):
			current, level = part, b.level
		default:
			if current == otherPart || b.level <= level {
				current, level = findingsPart, b.level
			}
			if part >= changesPart {
				b = fixed(headingBlock, b.level, neutralHeading)
			}
			b.level = min(max(3, b.level-level+2), 4)
			parts[current] = append(parts[current], b)
		}
	}
	summary, findings := parts[summaryPart], slices.Concat(parts[otherPart], parts[findingsPart])
	if len(summary) == 0 {
		summary, findings = takeSummary(dropEmpty(findings))
	}
	summary, findings = dropEmpty(summary), dropEmpty(findings)
	noSummary, noFindings := noSummary, noFindings
	if len(summary)+len(findings) == 0 {
		noSummary, noFindings = nothingVerified, nothingVerified
	}
	return slices.Concat(
		section(summaryHeading, summary, noSummary),
		section(findingsHeading, findings, noFindings),
		section(questionsHeading, append(dropEmpty(parts[questionsPart]), missing...), noQuestions),
	)
}

func section(heading string, blocks []block, ifEmpty string) []block {
	if len(blocks) == 0 {
		blocks = []block{fixed(paragraphBlock, 0, ifEmpty)}
	}
	return append([]block{fixed(headingBlock, 2, heading)}, blocks...)
}

// takeSummary lets the opening of the findings stand as the summary, if it can stand alone.
func takeSummary(findings []block) (summary, rest []block) {
	if len(findings) == 0 {
		return nil, nil
	}
	first := findings[0]
	if first.kind == headingBlock && plainText(first.sentences) == neutralHeading {
		return takeSummary(findings[1:])
	}
	if first.kind != paragraphBlock && first.kind != itemBlock || first.sentences[len(first.sentences)-1].role == labelRole ||
		len(findings) > 1 && findings[1].kind == itemBlock && findings[1].level > 0 {
		return nil, findings
	}
	summary, rest = []block{{sentences: first.sentences}}, findings[1:]
	if len(rest) > 0 {
		return summary, rest
	}
	// One paragraph is all there is: part it where a sentence stands alone.
	for i := 1; i < len(first.sentences); i++ {
		if words := first.sentences[i].text(); !pronoun().MatchString(words) && !connective().MatchString(words) {
			return []block{{sentences: first.sentences[:i]}}, []block{{sentences: first.sentences[i:]}}
		}
	}
	return summary, nil
}
