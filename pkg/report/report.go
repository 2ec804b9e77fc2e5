// Package report turns Markdown into claims with citations, and checked claims
// into a brief, a chat reply or an export.
//
// A model's draft, one of opco's briefs and a foreign report all parse to the
// same flat list of blocks, each a list of sentences. Nothing of the input's
// markup is kept beyond that, and every output is written from those blocks.
// So a link, an image or a tag cannot pass through, and neither can a sentence
// that is not either a claim or known to state nothing.
package report

import (
	"strings"

	"opco/pkg/evidence"
)

// Report is a parsed document.
type Report struct {
	Front Front
	// Claims are in the order of the file.
	Claims []*Claim

	// Own is set for a brief that opco wrote, edited since or not. The fields
	// below hold its generated parts, which are not claims.
	Own bool
	// Unverified are the items under "Not verified", with Verdict and Reason.
	Unverified []*Claim
	Notices    []string
	Changes    []string
	NotFound   []string

	traces []string
	blocks []block
}

type blockKind uint8

const (
	paragraphBlock blockKind = iota
	headingBlock
	itemBlock
	quoteBlock
	codeBlock
	tableBlock
)

type block struct {
	kind blockKind
	// level is a heading's level, or an item's depth counted from 0.
	level     int
	ordered   bool
	language  string
	sentences []sentence
	// rows are a table's cells. The first row is its header.
	rows [][]cell
}

type cell []sentence

// role says why a sentence does or does not need a verdict.
type role uint8

const (
	claimRole   role = iota
	openRole         // a question, or saying that something was not found
	labelRole        // a heading, a lead-in, or a table's header
	chatterRole      // "Here is the brief."
	gapRole          // stands where a failed cell was
	fixedRole        // written by opco
)

type sentence struct {
	spans     []span
	role      role
	citations []Citation
	// asides are the footnotes on sources that agree or disagree.
	asides   []Citation
	inferred bool
	// claim is set for claimRole.
	claim *Claim
}

type style uint8

const (
	plainStyle style = iota
	emphasisStyle
	strongStyle
	codeStyle
)

type span struct {
	text  string
	style style
}

func (s sentence) text() string {
	if len(s.spans) == 1 {
		return s.spans[0].text
	}
	var out strings.Builder
	for _, part := range s.spans {
		out.WriteString(part.text)
	}
	return out.String()
}

func plainText(sentences []sentence) string {
	var parts []string
	for _, s := range sentences {
		if len(s.spans) > 0 {
			parts = append(parts, s.text())
		}
	}
	return strings.Join(parts, " ")
}

// fixed is a block that holds opco's own words.
func fixed(kind blockKind, level int, words string) block {
	return block{kind: kind, level: level, sentences: []sentence{{spans: []span{{text: words}}, role: fixedRole}}}
}

// groups returns the block's sentences, those of a table cell by cell.
func (b block) groups() []cell {
	groups := []cell{b.sentences}
	for _, row := range b.rows {
		groups = append(groups, row...)
	}
	return groups
}

func claimsIn(blocks []block) []*Claim {
	var claims []*Claim
	for _, b := range blocks {
		for _, group := range b.groups() {
			for _, s := range group {
				if s.claim != nil {
					claims = append(claims, s.claim)
				}
			}
		}
	}
	return claims
}

func sourcesOf(quotations []Quotation) []*evidence.Source {
	var sources []*evidence.Source
	seen := map[string]bool{}
	for _, quotation := range quotations {
		source := quotation.Passage.Source
		if key := sourceKey(source); !seen[key] {
			seen[key] = true
			sources = append(sources, source)
		}
	}
	return sources
}

func sourceKey(source *evidence.Source) string {
	if source.Origin == evidence.Calculation || source.URL == "" {
		return source.Hash
	}
	return source.URL
}

// Summary returns the verified summary as plain text, or the first findings
// if the draft has none.
func (r *Report) Summary() string {
	var lines []string
	for _, b := range (Brief{Draft: r, Topic: r.Front.Topic}).layout().body {
		if b.kind == headingBlock && b.level == 2 && len(lines) > 0 {
			break
		}
		if b.kind == headingBlock || len(b.sentences) == 0 || b.sentences[0].role == fixedRole {
			continue
		}
		var parts []string
		for _, s := range b.sentences {
			parts = append(parts, s.text())
			for _, flag := range flagsOf(s, false) {
				parts = append(parts, "["+flag+"]")
			}
		}
		if b.kind == itemBlock {
			parts[0] = "- " + parts[0]
		}
		lines = append(lines, strings.Join(parts, " "))
	}
	return strings.Join(lines, "\n")
}
