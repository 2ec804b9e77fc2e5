package report

import (
	"slices"
	"strings"
)

const dependentReason = "it refers to a sentence that could not be verified; name its subject"

var (
	connective = pattern(`^(?:(?:However|Moreover|Furthermore|Additionally|In addition|Also|Meanwhile|Therefore|Thus|Hence|Consequently|As a result|Nevertheless|Nonetheless|Still|` +
		`Instead|Similarly|Likewise|Conversely|In contrast|By contrast|By comparison|On the other hand|Even so|That said|In turn|For example|For instance|Indeed|In fact|Accordingly|` +
		`Specifically|In particular|At the same time|Despite this|Because of this|Then|Finally|Second|Third|Cependant|Toutefois|Sin embargo|Además|Однако|Кроме того), |(?:But|And|Yet|However|Therefore|Thus|Однако) |(?:然而|但是|此外|因此|不过|しかし|また)[，、]?)`)
	pronoun = pattern(`^(?:(It|Its|They|Their|He|His|She|Her|This|That|These|Those|Such|Both|The (?:former|latter|same)|Er|Sie|Dies|Diese[rs]?|Il|Elles?|Ils|Cela|Esto)\b|(Он[аио]?|Это) |(它|他们|她|这))`)
	// elsewhere is "Sales there fell", whose place an earlier sentence names.
	elsewhere = pattern(`^(?:The )?\pL+ there (\pL+)`)
	exists    = pattern(`^(?:is|are|was|were|has|have|had|will|would|may|might|can|could|should|must|seems?|appears?|remains?|exists?)$`)
	// These only look as if they referred to something.
	selfStanding = pattern(`^(?:It (?:is|was|remains) (?:\w+ ){1,2}(?:that|to|whether|if)\b|This (?:year|month|week|quarter|brief|report)\b|Both .* and )`)
)

// pruner takes out what did not pass, so that the rest still reads as prose.
type pruner struct {
	known, headings vocabulary
	// trustLabels is set when a person, not a model, may have worded the headings.
	trustLabels bool
	template    string
	// dependents passed the check, but refer to a sentence that did not.
	dependents map[*Claim]bool
	// removed is the last sentence, if it was taken out.
	removed *sentence
	// subjectLost is set while a pronoun would have nothing, or the wrong thing, to refer to.
	subjectLost bool
}

// FailDependents fails the claims that open with a pronoun whose sentence has
// failed. A brief leaves them out either way; called after the check, this
// lets the repair turn and the list of verdicts know.
func (r *Report) FailDependents() {
	known := newVocabulary(r.Claims)
	p := pruner{known: known, headings: known, dependents: map[*Claim]bool{}}
	p.prune(r.blocks)
	for claim := range p.dependents {
		claim.Verdict, claim.Reason = Unsupported, dependentReason
	}
}

func (p *pruner) prune(blocks []block) []block {
	var kept []block
	// The levels of the removed items that the next ones are nested in.
	var lost []int
	for _, b := range blocks {
		level := b.level
		lost = slices.DeleteFunc(lost, func(parent int) bool { return b.kind != itemBlock || parent >= level })
		switch b.kind {
		case headingBlock:
			b = p.heading(b)
		case tableBlock:
			b = p.table(b)
		default:
			b.sentences = p.sentences(b.sentences, b.kind)
			b.level -= len(lost)
		}
		switch {
		case len(b.sentences) > 0 || len(b.rows) > 0:
			kept = append(kept, b)
		case b.kind == itemBlock:
			lost = append(lost, level)
			kept = append(kept, block{kind: itemBlock, level: b.level})
		default:
			kept = append(kept, block{kind: b.kind})
		}
	}
	return dropEmpty(p.markEmptySections(kept))
}

// markEmptySections keeps each section of a house structure, by saying that nothing is left of it.
func (p *pruner) markEmptySections(blocks []block) []block {
	if p.template == "" {
		return blocks
	}
	var marked []block
	for i, b := range blocks {
		marked = append(marked, b)
		if b.kind != headingBlock || !strings.Contains(p.template, "# "+plainText(b.sentences)) {
			continue
		}
		rest := blocks[i+1:]
		next := slices.IndexFunc(rest, func(after block) bool { return len(after.sentences)+len(after.rows) > 0 })
		if len(rest) > 0 && rest[0].kind != headingBlock && (next < 0 || rest[next].kind == headingBlock && rest[next].level <= b.level) {
			marked = append(marked, fixed(paragraphBlock, 0, nothingVerified))
		}
	}
	return marked
}

func (p *pruner) admits(s sentence) bool {
	switch s.role {
	case claimRole:
		return s.claim.Verdict.Passed()
	case openRole:
		return p.known.admitsOpen(s.text())
	case labelRole:
		return p.trustLabels || p.headings.admitsLabel(s.text())
	}
	return s.role != chatterRole
}

func (p *pruner) heading(b block) block {
	p.removed, p.subjectLost = nil, false
	if partOf(plainText(b.sentences)) == otherPart && !p.admits(b.sentences[0]) {
		return fixed(headingBlock, b.level, neutralHeading)
	}
	return b
}

func (p *pruner) sentences(sentences []sentence, kind blockKind) []sentence {
	var kept []sentence
	for _, s := range sentences {
		if kind == codeBlock {
			if s.claim != nil && p.admits(s) {
				kept = append(kept, s)
			}
			continue
		}
		opening := connective().FindString(s.text())
		bare := s.dropPrefix(len(opening)).capitalized()
		refers := opensWithPronoun(bare.text())
		switch {
		case s.role == chatterRole || s.role == gapRole:
		case !p.admits(s):
			// "It" in a removed sentence leaves the subject before it in place.
			p.subjectLost = p.subjectLost || !refers || !isPersonal(bare.text())
			p.removed = &s
		case refers && (p.subjectLost || p.removed != nil && !isPersonal(bare.text())):
			if s.claim != nil {
				p.dependents[s.claim] = true
			}
			p.removed = &s
		default:
			if p.removed != nil && opening != "" && hasWords(bare.text()) {
				s = bare
			}
			kept, p.removed, p.subjectLost = append(kept, s), nil, false
		}
	}
	return kept
}

// Publishes reports whether the claim is the drafted sentence, as a brief may publish it.
func (c *Claim) Publishes(drafted string) bool {
	bare := sentence{spans: []span{{text: drafted}}}.dropPrefix(len(connective().FindString(drafted)))
	return c.Text == drafted || c.Text == bare.capitalized().text()
}

// Refers reports whether the claim takes its subject from the sentence before it.
func (c *Claim) Refers() bool {
	return c.Previous != "" && opensWithPronoun(c.Text)
}

func opensWithPronoun(words string) bool {
	if place := elsewhere().FindStringSubmatch(words); place != nil && !exists().MatchString(place[1]) {
		return true
	}
	return pronoun().MatchString(words) && !selfStanding().MatchString(words)
}

var personal = pattern(`^(?:It|Its|They|Their|He|His|She|Her)\b`)

func isPersonal(words string) bool {
	return personal().MatchString(words)
}

// table marks the failed cells, and drops a column that held only citations.
func (p *pruner) table(b block) block {
	used := make([]bool, len(b.rows[0]))
	rows := make([][]cell, len(b.rows))
	for i, row := range b.rows {
		rows[i] = make([]cell, len(used))
		for j, c := range row[:min(len(row), len(used))] {
			failed := false
			for _, s := range c {
				switch {
				case s.role == gapRole, s.role != labelRole && !p.admits(s):
					failed = true
				case len(s.spans) > 0:
					rows[i][j] = append(rows[i][j], s)
				}
			}
			if failed && len(rows[i][j]) == 0 {
				rows[i][j] = cell{{role: gapRole}}
			}
			used[j] = used[j] || i > 0 && len(rows[i][j]) > 0
		}
		// A name that no cell's check has seen could be anything, an amount included.
		if name := plainText(rows[i][0]); i > 0 && carriesAmount(name) && !p.known.hasFigures(name) {
			rows[i][0] = cell{{role: gapRole}}
		}
	}
	for j, header := range rows[0] {
		if name := plainText(header); carriesAmount(name) && !p.known.hasFigures(name) {
			rows[0][j] = cell{{role: gapRole}}
		}
	}
	b.rows = nil
	for _, row := range rows {
		var cells []cell
		for j, c := range row {
			if used[j] {
				cells = append(cells, c)
			}
		}
		if len(cells) > 0 {
			b.rows = append(b.rows, cells)
		}
	}
	return b
}

// dropEmpty removes the emptied blocks, and the headings, lead-ins and parent
// items that introduced nothing else. It works from the end, since each
// depends on what follows it.
func dropEmpty(blocks []block) []block {
	var kept []block
	// follows is set when something is left of the list, table or listing that comes next.
	follows := false
	for i, b := range slices.Backward(blocks) {
		var next block
		if len(kept) > 0 {
			next = kept[len(kept)-1]
		}
		if b.kind == headingBlock && (len(kept) == 0 || next.kind == headingBlock && next.level <= b.level) && b.sentences[0].claim == nil {
			follows = false
			continue
		}
		if n := len(b.sentences); b.kind != headingBlock && n > 0 && b.sentences[n-1].role == labelRole {
			introduces := follows
			if b.kind == itemBlock && blocks[min(i+1, len(blocks)-1)].kind == itemBlock {
				introduces = follows && next.kind == itemBlock && next.level > b.level
			}
			if !introduces || n > 1 && !strings.HasSuffix(b.sentences[n-1].text(), ":") {
				b.sentences = b.sentences[:n-1]
			}
		}
		if len(b.sentences) > 0 || len(b.rows) > 0 {
			kept, follows = append(kept, b), b.kind != headingBlock
		} else if b.kind != itemBlock || next.kind != itemBlock {
			follows = false
		}
	}
	slices.Reverse(kept)
	return kept
}
