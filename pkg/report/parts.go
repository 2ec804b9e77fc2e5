package report

import (
	"strings"
	"sync"
)

// part is a section of a brief.
type part uint8

const (
	otherPart part = iota
	summaryPart
	findingsPart
	questionsPart
	changesPart
	unverifiedPart
	sourcesPart
	tracesPart
)

// The designed headings, and the lines that opco writes itself.
const (
	titlePrefix       = "Research brief: "
	changesHeading    = "What changed"
	summaryHeading    = "Summary"
	findingsHeading   = "Key findings"
	questionsHeading  = "Open questions"
	unverifiedHeading = "Not verified"
	sourcesHeading    = "Sources"
	tracesHeading     = "Tool traces"
	neutralHeading    = "Further findings"

	noticePrefix   = "Note: "
	notFoundPrefix = "Nothing was found on “"
	legendPrefix   = "Each footnote ends with the verdict on its sentence."

	nothingVerified = "No statement passed the check."
	noSummary       = "See the findings below."
	noFindings      = "Nothing beyond the summary."
	noQuestions     = "None were raised."
	noSources       = "No source is cited."
	noTraces        = "None to show."
	unverifiedNote  = "These statements did not pass the check. Do not rely on them."
)

var partNames = sync.OnceValue(func() map[string]part {
	names := map[string]part{}
	for part, list := range map[part]string{
		summaryPart: "summary|executive summary|brief summary|overview|abstract|tl;dr|tldr|answer|short answer|in short|in brief|bottom line|" +
			"zusammenfassung|résumé|resumen|resumo|sommario|samenvatting|резюме|краткое содержание|摘要|总结|概要|要約|요약|ملخص",
		findingsPart: "key findings|findings|main findings|key points|main points|key facts|key takeaways|takeaways|highlights|key insights|results|details|" +
			"wichtigste erkenntnisse|wichtigste ergebnisse|points clés|hallazgos clave|основные выводы|主要发现|关键发现",
		questionsPart: "open questions|open question|questions|unanswered questions|remaining questions|further questions|open issues|unknowns|gaps|" +
			"offene fragen|questions ouvertes|preguntas abiertas|открытые вопросы|未解决的问题|开放问题",
		changesPart:    "what changed",
		unverifiedPart: "not verified",
		sourcesPart: "sources|source list|sources cited|sources used|sources consulted|cited sources|sources and references|references|reference list|key references|" +
			"works cited|bibliography|citations|key citations|footnotes|endnotes|further reading|" +
			"quellen|literatur|références|bibliographie|fuentes|referencias|referências|fonti|bronnen|источники|литература|参考文献|参考资料|来源|引用文献|참고문헌|المصادر|المراجع",
		tracesPart: "tool traces|tool trace|tool calls",
	} {
		for name := range strings.SplitSeq(list, "|") {
			names[name] = part
		}
	}
	return names
})

func partOf(heading string) part {
	return partNames()[strings.ToLower(strings.Trim(heading, "0123456789.:：)*_# "))]
}

var (
	unverifiedItem = pattern(`^(.+) — (unsupported|uncited|unreachable)(?:: (.*))?$`)
	traceItem      = pattern(`^(?:Searched|Read|Unreadable|Refused|Files read|Files unreadable)\b[^:]*:`)
	changeItem     = pattern(`^(?:Changed|Gone|Unreachable|Unchanged): `)
	sourceItem     = pattern(`, (?:\d{4}(?:-\d\d){0,2}|undated)\.(?: DOI \S+)?(?: Abstract only\.)?(?: RETRACTED\.)?$`)
)

// takeGenerated files away a block that opco wrote into a brief, and reports
// whether it was one. Whatever else a person adds, in any section, is checked.
func (r *reader) takeGenerated(kind blockKind, whole sentence) bool {
	report, line := r.report, whole.text()
	switch line {
	case nothingVerified, noSummary, noFindings, noQuestions, noSources, noTraces, unverifiedNote:
		return true
	}
	switch {
	case kind == quoteBlock && len(report.blocks) == 0 && strings.HasPrefix(line, noticePrefix):
		report.Notices = append(report.Notices, strings.TrimPrefix(line, noticePrefix))
	case kind != itemBlock:
		return r.part == sourcesPart && strings.HasPrefix(line, legendPrefix)
	case strings.HasPrefix(line, notFoundPrefix) && strings.HasSuffix(line, "”."):
		report.NotFound = append(report.NotFound, strings.TrimSuffix(strings.TrimPrefix(line, notFoundPrefix), "”."))
	case r.part == changesPart && changeItem().MatchString(line):
		report.Changes = append(report.Changes, line)
	case r.part == tracesPart && traceItem().MatchString(line):
		report.traces = append(report.traces, line)
	case r.part == unverifiedPart:
		claim := &Claim{Text: line, Verdict: Unsupported}
		if match := unverifiedItem().FindStringSubmatch(line); match != nil {
			claim = &Claim{Text: match[1], Verdict: Verdict(match[2]), Reason: match[3]}
		}
		report.Unverified = append(report.Unverified, claim)
	default:
		// An entry opens with its title, as a link or in bold, and ends with its date.
		return r.part == sourcesPart && sourceItem().MatchString(line) && (len(whole.citations) > 0 || whole.spans[0].style == strongStyle)
	}
	return true
}
