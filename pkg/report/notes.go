package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

const (
	agreesNote    = "Agrees."
	disagreesNote = "Disagrees."
	// maxAsides is how many agreeing, and how many disagreeing, sources a sentence shows.
	maxAsides  = 2
	maxTitle   = 160
	maxAuthors = 3
)

// footnote is one quotation, and what it does for its sentence.
type footnote struct {
	Quotation
	remark string
}

type footnotes struct {
	clean   bool
	list    []footnote
	numbers map[[3]string]int
}

func notesOn(claim *Claim, clean bool) []footnote {
	if claim == nil {
		return nil
	}
	var notes []footnote
	remark := ""
	if !clean {
		remark = remarkOn(claim)
	}
	for _, quotation := range claim.Support {
		notes = append(notes, footnote{quotation, remark})
	}
	for _, quotation := range asides(claim.Agreeing) {
		notes = append(notes, footnote{quotation, agreesNote})
	}
	for _, quotation := range asides(claim.Conflicting) {
		notes = append(notes, footnote{quotation, disagreesNote})
	}
	return notes
}

func asides(quotations []Quotation) []Quotation {
	return quotations[:min(len(quotations), maxAsides)]
}

// add returns the numbers of a claim's footnotes. Equal notes share a number.
func (f *footnotes) add(claim *Claim) []int {
	if f.numbers == nil {
		f.numbers = map[[3]string]int{}
	}
	var numbers []int
	for _, note := range notesOn(claim, f.clean) {
		key := [3]string{sourceKey(note.Passage.Source), note.Text, note.remark}
		if f.numbers[key] == 0 {
			f.list = append(f.list, note)
			f.numbers[key] = len(f.list)
		}
		if !slices.Contains(numbers, f.numbers[key]) {
			numbers = append(numbers, f.numbers[key])
		}
	}
	return numbers
}

// sources are those of the footnotes, without the calculations.
func (f *footnotes) sources() []*evidence.Source {
	var quotations []Quotation
	for _, note := range f.list {
		if note.Passage.Source.Origin != evidence.Calculation {
			quotations = append(quotations, note.Quotation)
		}
	}
	return sourcesOf(quotations)
}

// remarkOn gives the verdict and the weight of the evidence. Two pages of one
// site are one voice, and so are two cited sources that each give a part.
func remarkOn(claim *Claim) string {
	if claim.Verdict == Inference {
		return "Premise of an inference."
	}
	verdict := capital(string(claim.Verdict))
	cited, others := voices(claim.Support), voices(slices.Concat(claim.Support, claim.Agreeing))
	switch {
	case len(claim.Conflicting) > 0:
		return verdict + "; another source disagrees."
	case others > cited && !slices.ContainsFunc(slices.Concat(claim.Support, claim.Agreeing), isLocal):
		return fmt.Sprintf("%s; %d independent sites agree.", verdict, others-cited+1)
	case others > cited:
		return fmt.Sprintf("%s; %d sources agree.", verdict, others-cited+1)
	case cited > 1:
		return fmt.Sprintf("%s; rests on %d sources.", verdict, cited)
	case cited == 1:
		return verdict + "; one source."
	}
	return verdict + "."
}

func isLocal(q Quotation) bool { return q.Passage.Source.Origin != evidence.Web }

func capital(word string) string {
	return sentence{spans: []span{{text: word}}}.capitalized().text()
}

func voices(quotations []Quotation) int {
	seen := map[string]bool{}
	for _, quotation := range quotations {
		switch source := quotation.Passage.Source; source.Origin {
		case evidence.Calculation:
		case evidence.Web:
			seen[cmp.Or(source.DOI, source.Site())] = true
		default:
			seen[sourceKey(source)] = true
		}
	}
	return len(seen)
}

// flagsOf lists what a reader must see without looking at the footnotes.
func flagsOf(s sentence, clean bool) []string {
	gap, reasoning := unverifiedFlag, inferenceFlag
	if clean {
		gap, reasoning = cleanGapFlag, cleanInferenceFlag
	}
	if s.role == gapRole {
		return []string{gap}
	}
	if s.claim == nil {
		return nil
	}
	var flags []string
	if s.claim.Verdict == Inference {
		flags = append(flags, reasoning)
	}
	if len(s.claim.Conflicting) > 0 {
		flags = append(flags, disputedFlag)
	}
	if slices.ContainsFunc(s.claim.Support, func(q Quotation) bool { return q.Passage.Source.Retracted }) {
		flags = append(flags, retractedFlag)
	}
	return flags
}

var meanings = map[Verdict]string{
	Quoted:      "the source's own words",
	Supported:   "its figures were checked against the quotation, and a model agreed on the meaning",
	Matched:     "its words, names and figures are in the quotation, and the meaning is unchecked",
	Inference:   "the writer's own reasoning from the quotations",
	Unsupported: "the source does not bear it out",
	Uncited:     "it cites nothing",
	Unreachable: "its source could not be read",
}

func legend(counts map[Verdict]int) string {
	line := legendPrefix
	for _, verdict := range Verdicts {
		if counts[verdict] > 0 && verdict.Passed() {
			line += " " + capital(string(verdict)) + ": " + meanings[verdict] + "."
		}
	}
	return line
}

func (n footnote) markdown(dir string) string {
	line := "“" + escapeInline(n.quote()) + "” — " + sourceTitle(n.Passage.Source, n.link(dir)) + escapeInline(n.details())
	if n.remark != "" {
		line += " *" + n.remark + "*"
	}
	return line
}

func (q Quotation) quote() string {
	return text.Line(sanitize(q.Text), 0)
}

// details follows the title in a footnote.
func (q Quotation) details() string {
	source := q.Passage.Source
	if source.Origin == evidence.Calculation {
		return "."
	}
	return listed(siteOf(source), q.where(), cmp.Or(source.Date, "undated")) + warnings(source)
}

// sourceDetails follows the title in the list of sources.
func sourceDetails(source *evidence.Source) string {
	authors := strings.Join(source.Authors[:min(len(source.Authors), maxAuthors)], ", ")
	if len(source.Authors) > maxAuthors {
		authors += " et al."
	}
	details := listed(authors, source.Venue, siteOf(source), cmp.Or(source.Date, "undated"))
	if source.DOI != "" {
		details += " DOI " + text.Line(source.DOI, maxTitle) + "."
	}
	return details + warnings(source)
}

func listed(details ...string) string {
	line := ""
	for _, detail := range details {
		if detail = text.Line(detail, maxTitle); detail != "" {
			line += ", " + detail
		}
	}
	return line + "."
}

func warnings(source *evidence.Source) string {
	line := ""
	if source.AbstractOnly {
		line += " Abstract only."
	}
	if source.Retracted {
		line += " RETRACTED."
	}
	return line
}

func titleOf(source *evidence.Source) string {
	if source.Origin == evidence.Calculation {
		if source.URL != "" {
			return calculationTitle + " over " + text.Line(source.Site(), maxTitle)
		}
		return calculationTitle
	}
	return cmp.Or(text.Line(sanitize(source.Title), maxTitle), text.Line(source.Site(), maxTitle), "Untitled")
}

func siteOf(source *evidence.Source) string {
	if site := source.Site(); site != titleOf(source) && source.Origin != evidence.MCP {
		return site
	}
	return ""
}

func sourceTitle(source *evidence.Source, link string) string {
	title := escapeInline(titleOf(source))
	switch {
	case link != "":
		return "[" + title + "](" + link + ")"
	case source.Origin == evidence.MCP && source.URL != "":
		return "**" + title + "**, `" + strings.ReplaceAll(text.Line(source.URL, 0), "`", "") + "`"
	}
	return "**" + title + "**"
}
