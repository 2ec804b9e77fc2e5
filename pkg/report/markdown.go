package report

import (
	"fmt"
	"strings"

	"opco/pkg/text"
)

// Markdown composes the brief. Only claims that passed stand in its sections;
// the others are listed under "Not verified".
func (b Brief) Markdown() string {
	l := b.layout()
	var out strings.Builder
	out.WriteString(l.front.markdown())
	out.WriteString("\n# " + escapeHeading(escapeInline(titlePrefix+l.front.Topic)) + "\n\n")
	for _, notice := range l.notices {
		out.WriteString("> " + noticePrefix + escapeInline(notice) + "\n\n")
	}
	notes := footnotes{clean: b.Clean}
	out.WriteString(blocksMarkdown(l.body, func(s sentence) (string, string) {
		markers := ""
		for _, number := range notes.add(s.claim) {
			markers += fmt.Sprintf("[^%d]", number)
		}
		return spansMarkdown(s.shown()), markers + flagsMarkdown(flagsOf(s, b.Clean))
	}))

	if len(l.unverified) > 0 {
		out.WriteString("\n## " + unverifiedHeading + "\n\n" + unverifiedNote + "\n\n")
		for _, claim := range l.unverified {
			out.WriteString("- " + Escape(unverifiedLine(claim)) + "\n")
		}
	}

	out.WriteString("\n## " + sourcesHeading + "\n\n")
	for _, source := range notes.sources() {
		out.WriteString("- " + sourceTitle(source, sourceLink(source, b.Dir)) + escapeInline(sourceDetails(source)) + "\n")
	}
	if len(notes.list) == 0 {
		out.WriteString(noSources + "\n")
	} else if !b.Clean {
		out.WriteString("\n" + legend(l.front.Verdicts) + "\n")
	}
	for i, note := range notes.list {
		fmt.Fprintf(&out, "\n[^%d]: %s\n", i+1, note.markdown(b.Dir))
	}

	if b.Clean {
		return out.String()
	}
	out.WriteString("\n## " + tracesHeading + "\n\n")
	for _, line := range l.traces {
		out.WriteString("- " + Escape(line) + "\n")
	}
	if len(l.traces) == 0 {
		out.WriteString(noTraces + "\n")
	}
	if full := strings.TrimSpace(text.Clean(b.FullTraces)); full != "" {
		out.WriteString("\n" + fenced(full, "text") + "\n")
	}
	return out.String()
}

func unverifiedLine(claim *Claim) string {
	line := claim.Text + " — " + string(claim.Verdict)
	if claim.Reason != "" {
		line += ": " + claim.Reason
	}
	return withoutLinks(line, nil)
}

func flagsMarkdown(flags []string) string {
	out := ""
	for _, flag := range flags {
		out += " *[" + flag + "]*"
	}
	return out
}

var languageName = pattern(`^[\w+-]{1,20}$`)

func fenced(code, language string) string {
	ticks := fence(code, 3)
	return ticks + languageName().FindString(language) + "\n" + code + "\n" + ticks
}

// escapeHeading keeps a closing "#", as in "F #", from being taken as markup.
func escapeHeading(heading string) string {
	if bare := strings.TrimRight(heading, "#"); bare != heading && (bare == "" || strings.HasSuffix(bare, " ")) {
		return bare + `\` + heading[len(bare):]
	}
	return heading
}

// sentenceWriter returns a sentence's Markdown, and the markers that follow it.
type sentenceWriter func(sentence) (words, markers string)

func (write sentenceWriter) line(sentences []sentence) string {
	var parts []string
	for _, s := range sentences {
		words, markers := write(s)
		if strings.HasSuffix(words, "!") && strings.HasPrefix(markers, "[") {
			words = strings.TrimSuffix(words, "!") + `\!` // or it would open an image
		}
		if part := strings.TrimSpace(words + markers); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " ")
}

func blocksMarkdown(blocks []block, write sentenceWriter) string {
	var out strings.Builder
	// lists holds the open lists, outermost first.
	type list struct {
		count, width int
		ordered      bool
	}
	var lists []list
	for _, b := range blocks {
		if out.Len() > 0 && (b.kind != itemBlock || len(lists) == 0) {
			out.WriteString("\n")
		}
		if b.kind != itemBlock {
			lists = nil
		}
		switch b.kind {
		case headingBlock:
			out.WriteString(strings.Repeat("#", b.level) + " " + escapeHeading(write.line(b.sentences)))
		case quoteBlock:
			out.WriteString("> " + escapeStart(write.line(b.sentences)))
		case itemBlock:
			line := write.line(b.sentences)
			if line == "" {
				continue
			}
			depth := min(b.level, len(lists))
			if depth == len(lists) || lists[depth].ordered != b.ordered {
				lists = append(lists[:depth], list{ordered: b.ordered})
			}
			lists = lists[:depth+1]
			lists[depth].count++
			bullet := "- "
			if b.ordered {
				bullet = fmt.Sprintf("%d. ", lists[depth].count)
			}
			lists[depth].width = len(bullet)
			for _, outer := range lists[:depth] {
				out.WriteString(strings.Repeat(" ", outer.width))
			}
			out.WriteString(bullet + escapeStart(line))
		case codeBlock:
			code := b.sentences[0]
			words, markers := write(code)
			if words != spansMarkdown(code.spans) && words != spansMarkdown(code.shown()) {
				out.WriteString(words + markers) // it was rewritten
				break
			}
			out.WriteString(fenced(code.shown()[0].text, b.language))
			if markers != "" {
				out.WriteString("\n\nSource: " + strings.TrimSpace(markers))
			}
		case tableBlock:
			out.WriteString(tableMarkdown(b.rows, write))
		default:
			out.WriteString(escapeStart(write.line(b.sentences)))
		}
		out.WriteString("\n")
	}
	return out.String()
}

func tableMarkdown(rows [][]cell, write sentenceWriter) string {
	var lines []string
	for i, row := range rows {
		line := "|"
		for _, c := range row {
			line += " " + strings.ReplaceAll(write.line(c), "|", `\|`) + " |"
		}
		if lines = append(lines, line); i == 0 {
			lines = append(lines, "|"+strings.Repeat(" --- |", len(row)))
		}
	}
	return strings.Join(lines, "\n")
}

// Rewrite returns the draft as Markdown with those claims, markers included,
// replaced. An empty replacement deletes its claim.
func (r *Report) Rewrite(replacements map[*Claim]string) string {
	// What is deleted leaves no "However," behind, as in a brief.
	deleted := false
	var notes strings.Builder
	count := 0
	body := blocksMarkdown(r.blocks, func(s sentence) (string, string) {
		if replacement, ok := replacements[s.claim]; ok {
			if deleted = strings.TrimSpace(replacement) == ""; s.claim.Code {
				return replacement, ""
			}
			return text.Line(replacement, 0), ""
		}
		if bare := s.dropPrefix(len(connective().FindString(s.text()))); deleted && len(bare.text()) < len(s.text()) && hasWords(bare.text()) {
			s = bare.capitalized()
		}
		deleted = false
		markers := ""
		for _, citation := range preferLabels(s.citations) {
			if citation.Label != "" {
				markers += " [" + citation.Label + "]"
				continue
			}
			count++
			markers += fmt.Sprintf("[^%d]", count)
			if citation.URL != "" {
				fmt.Fprintf(&notes, "\n[^%d]: “%s” — [source](<%s>)\n", count, escapeInline(citation.Quote), citation.URL)
			}
		}
		if s.inferred {
			markers += " [" + inferenceFlag + "]"
		}
		return spansMarkdown(s.spans), markers
	})
	return body + notes.String()
}
