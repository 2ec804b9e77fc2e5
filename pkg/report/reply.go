package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Reply writes a checked chat answer. A sentence that failed stays where it
// is, marked with the reason, and the sources follow by number. Links to files
// are relative to dir.
func (r *Report) Reply(dir string) string {
	var cited []Quotation
	number := func(quotation Quotation) string {
		at := slices.IndexFunc(cited, func(q Quotation) bool { return sourceKey(q.Passage.Source) == sourceKey(quotation.Passage.Source) })
		if at < 0 {
			at, cited = len(cited), append(cited, quotation)
		}
		return fmt.Sprintf("[%d]", at+1)
	}
	numbers := func(quotations []Quotation) string {
		markers := ""
		for _, quotation := range quotations {
			if marker := number(quotation); !strings.Contains(markers, marker) {
				markers += marker
			}
		}
		if markers == "" {
			return ""
		}
		return " " + markers
	}
	reply := blocksMarkdown(r.blocks, func(s sentence) (string, string) {
		words := spansMarkdown(s.shown())
		switch {
		case s.claim == nil || s.claim.Verdict == "":
			return words, ""
		case s.claim.Verdict.Failed():
			reason := Escape(withoutLinks(cmp.Or(s.claim.Reason, string(s.claim.Verdict)), nil))
			return words, " *[not verified: " + reason + "]*"
		}
		return words, numbers(s.claim.Support) + flagsMarkdown(flagsOf(s, false)) + numbers(s.claim.Conflicting)
	})
	if len(cited) > 0 {
		reply += "\n" + sourcesHeading + ":\n"
	}
	for i, quotation := range cited {
		reply += fmt.Sprintf("- [%d] %s%s\n", i+1, sourceTitle(quotation.Passage.Source, quotation.link(dir)), escapeInline(quotation.details()))
	}
	return strings.TrimSpace(reply)
}
