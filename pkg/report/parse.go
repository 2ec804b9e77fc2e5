package report

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"opco/pkg/fault"
	"opco/pkg/text"
)

// The limits of Parse, far above any real report.
const (
	MaxBytes = 8 << 20
	// maxNesting counts the bytes of indentation, bullets and ">" that open a line.
	maxNesting = 400
	// maxMarkup counts the brackets and emphasis marks in one paragraph, since
	// matching them takes quadratic time at worst.
	maxMarkup = 10_000
)

// pattern compiles a regular expression on first use, to keep start-up quick.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(append(parser.DefaultBlockParsers(), util.Prioritized(extension.NewFootnoteBlockParser(), 999))...),
		parser.WithInlineParsers(append(parser.DefaultInlineParsers(), util.Prioritized(bracketParser{}, 150))...),
		parser.WithParagraphTransformers(append(parser.DefaultParagraphTransformers(), util.Prioritized(extension.NewTableParagraphTransformer(), 200))...),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
})

// reader holds the state of one Parse.
type reader struct {
	report *Report
	source []byte
	// labelled is set for a draft that cites labels.
	labelled bool
	// closesScript tells a script element from a sentence that mentions <script>.
	closesScript bool
	// references are the footnotes ("^1") and the numbered sources ("1").
	references map[string]reference
	// skipped are the nodes that hold references and no prose.
	skipped map[ast.Node]bool
	digits  digitStyle
	// part is the generated section of a brief that is being read.
	part part
}

// Parse reads a draft with [S3.2] labels, one of opco's briefs, or a report
// from anywhere. It fails only past a limit.
func Parse(markdown string) (*Report, error) {
	if len(markdown) > MaxBytes {
		return nil, fault.New(fault.Unreadable, "the report is larger than %d MB", MaxBytes>>20).Next("split it into parts")
	}
	markdown = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(markdown)
	front, body := cutFront(strings.TrimLeft(unfence(sanitize(markdown)), "\n"))
	if err := checkLimits(body); err != nil {
		return nil, err
	}
	report := &Report{Front: front, Own: front.Verdicts != nil || front.Run != "" && strings.Contains(body, "# "+titlePrefix)}
	if !report.Own {
		body = promoteHeadings(body)
	}
	r := &reader{
		report:       report,
		source:       []byte(body),
		labelled:     !report.Own && draftLabel().MatchString(body),
		closesScript: strings.Contains(body, "</script>") || strings.Contains(body, "</style>"),
		references:   map[string]reference{},
		skipped:      map[ast.Node]bool{},
	}
	context := parser.NewContext()
	document := markdownParser().Parse(mdtext.NewReader(r.source), parser.WithContext(context))
	r.readReferences(document, context.References())
	r.readBlocks(document, paragraphBlock, 0)
	report.findClaims()
	return report, nil
}

// sanitize removes control characters and the runes that flattening reserves.
func sanitize(s string) string {
	return strings.Map(func(r rune) rune {
		if reserved(r) {
			return -1
		}
		return r
	}, text.Clean(s))
}

func checkLimits(body string) error {
	markup, number := 0, 0
	for line := range strings.Lines(body) {
		number++
		content := strings.TrimLeft(line, " \t>-*+0123456789.)")
		opening := line[:len(line)-len(content)]
		if len(opening) > maxNesting && strings.Trim(opening, "-\n") != "" {
			return fault.New(fault.Unreadable, "line %d of the report is nested too deeply", number).Next("flatten its lists and quotations")
		}
		if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "1. ") {
			markup = 0
		}
		count := 0
		for _, mark := range []string{"[", "*", "_", "`", "<"} {
			count += strings.Count(content, mark)
		}
		// Long tables and lists of references spread their markup over many lines.
		if count > 20 {
			markup += count
		} else {
			markup += min(count, 1)
		}
		if markup > maxMarkup {
			return fault.New(fault.Unreadable, "the paragraph at line %d of the report has more than %d brackets and emphasis marks", number, maxMarkup).Next("break it up with blank lines")
		}
	}
	return nil
}

var (
	fenceLine  = pattern("(?m)^ {0,3}(?:```+|~~~+)[ \t]*([\\w+-]*)[ \t]*$")
	draftShape = pattern(`(?m)^#{1,3} \S|\[S\d`)
)

// unfence opens a code fence that wraps a whole document, as small models write it.
func unfence(markdown string) string {
	fences := fenceLine().FindAllStringSubmatchIndex(markdown, -1)
	if len(fences) == 0 || draftShape().MatchString(markdown[:fences[0][0]]) {
		return markdown
	}
	first, last := fences[0], fences[len(fences)-1]
	inner, after := markdown[first[1]:], ""
	if len(fences)%2 == 0 {
		inner, after = markdown[first[1]:last[0]], markdown[last[1]:]
	}
	switch strings.ToLower(markdown[first[2]:first[3]]) {
	case "markdown", "md":
	case "", "text":
		if !draftShape().MatchString(inner) || draftShape().MatchString(after) {
			return markdown
		}
	default:
		return markdown
	}
	return markdown[:first[0]] + inner + "\n" + after
}

var plainHeading = pattern(`^(?:\d\. )?[*_]{0,2}([\pL ;'-]{2,30}?)[*_]{0,2}(?:[:：][*_]{0,2}\s*(.*))?$`)

// promoteHeadings makes headings of "**Summary**" and "Sources:".
func promoteHeadings(body string) string {
	var out strings.Builder
	fenced, level := false, "##"
	for line := range strings.Lines(body) {
		trimmed := strings.TrimRight(line, " \t\n")
		if strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			fenced = !fenced
		}
		if hashes, _, _ := strings.Cut(trimmed, " "); !fenced && len(hashes) > 1 && len(hashes) <= 6 && strings.Trim(hashes, "#") == "" {
			level = hashes
		}
		if match := plainHeading().FindStringSubmatch(trimmed); match != nil && !fenced {
			name, rest := match[1], match[2]
			// "Source: …" with text after it cites the paragraph above.
			if part := partOf(name); part != otherPart && (rest == "" || part == summaryPart || part == findingsPart || part == questionsPart) {
				line = "\n" + level + " " + name + "\n" + rest + "\n"
			}
		}
		// A typed bullet starts an item too.
		if rest, ok := strings.CutPrefix(line, "• "); ok && !fenced {
			line = "- " + rest
		}
		out.WriteString(line)
	}
	return out.String()
}
