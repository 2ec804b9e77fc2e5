package check

import (
	"slices"
	"strings"
	"unicode"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

// wording reduces text to what must be equal in a quotation. Case, accents,
// spacing, quotation marks, markup and a page's own footnote marks may differ.
func wording(s string) string {
	s = text.Fold(s)
	var out strings.Builder
	out.Grow(len(s))
	skip, spaced := 0, false
	var last rune
	for i, r := range s {
		switch {
		case i >= skip && !spaced && r >= 'a' && r <= 'z':
			out.WriteByte(byte(r))
			last = r
		case i < skip || r < 'a' && strings.ContainsRune("\"'`*_\\", r):
		case r == '[' && noteEnd(s, i) > 0:
			skip = noteEnd(s, i)
		case unicode.IsSpace(r), (r == ',' || r == '-') && unicode.IsLetter(last) && !spaced:
			spaced = true
		default:
			if spaced && spacedScript(last) && spacedScript(r) {
				out.WriteByte(' ')
			}
			out.WriteRune(r)
			last, spaced = r, false
		}
	}
	return out.String()
}

func spacedScript(r rune) bool { return r < 0x2e80 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

const fullStops = ".!。;:,"

// quotedLines returns the whole sentences that a claim repeats, or nil.
func quotedLines(claim string, candidates []*line) []*line {
	wanted := strings.TrimRight(wording(claim), fullStops)
	for _, first := range candidates {
		if first.isRowWith(wanted) {
			return []*line{first}
		}
		opening := strings.TrimRight(wording(firstRunes(first.text(), 4)), fullStops)
		if wanted == "" || !strings.HasPrefix(wanted, opening) && !strings.Contains(opening, "[") {
			continue
		}
		var run []*line
		for l, rest := first, wanted; l != nil; l = l.neighbour(1) {
			given := wording(l.text())
			run = append(run, l)
			if strings.TrimRight(given, fullStops) == rest {
				return run
			}
			var follows bool
			if rest, follows = strings.CutPrefix(rest, given); !follows || given == "" {
				break
			}
		}
	}
	return nil
}

// isRowWith reports whether the line is a table's row, one of whose sentences has this wording.
func (l *line) isRowWith(wanted string) bool {
	if l.page.passages[l.passage].Form != evidence.Table || wanted == "" {
		return false
	}
	row := l.text()
	return slices.ContainsFunc(text.Sentences(row), func(s text.Span) bool {
		return strings.TrimRight(wording(row[s.Start:s.End]), fullStops) == wanted
	})
}

// wording is the page's whole text, in the form in which quotations are compared.
func (p *page) wording() string {
	if p.plain == "" {
		texts := make([]string, len(p.passages))
		for i, passage := range p.passages {
			texts[i] = passage.Text
		}
		p.plain = wording(strings.Join(texts, " "))
	}
	return p.plain
}

func (p *page) has(quotation string) bool { return holdsQuotation(p.wording(), quotation) }

// holdsQuotation looks in a wording for a quotation, in which an ellipsis may skip words.
func holdsQuotation(rest, quotation string) bool {
	for part := range strings.SplitSeq(strings.ReplaceAll(wording(quotation), "[...]", "..."), "...") {
		part = strings.Trim(part, fullStops+" ")
		at := indexWhole(rest, part)
		if at < 0 {
			return false
		}
		rest = rest[at+len(part):]
	}
	return true
}

// indexWhole finds part in s, but not as the end of a longer number: "4.2" is not in "14.2".
func indexWhole(s, part string) int {
	digit := func(s string, i int) bool { return i >= 0 && i < len(s) && s[i]-'0' < 10 }
	for from := 0; ; {
		at := strings.Index(s[from:], part)
		if at < 0 {
			return -1
		}
		at += from
		cut := digit(part, 0) && digit(s, at-1) || digit(part, len(part)-1) && digit(s, at+len(part))
		if !cut {
			return at
		}
		from = at + 1
	}
}

// phrasesOf returns what a claim puts in quotation marks.
func phrasesOf(claim string) []string {
	var phrases []string
	parts := strings.Split(strings.Map(func(r rune) rune {
		if strings.ContainsRune("“”„«»「」", r) {
			return '"'
		}
		return r
	}, claim), `"`)
	for i := 1; i < len(parts)-1; i += 2 {
		// Inches, as in 5" by 7", quote nothing.
		if !endsInDigit(parts[i-1]) {
			phrases = append(phrases, parts[i])
		}
	}
	return phrases
}

// isTitle reports whether every word but the small ones has a capital or is a number.
func isTitle(phrase string) bool {
	words := text.Words(phrase)
	return len(words) > 1 && !slices.ContainsFunc(words, func(w text.Span) bool {
		word := phrase[w.Start:w.End]
		return !strings.ContainsFunc(word, unicode.IsUpper) && !endsInDigit(word) && (!text.StopWord(word) || w.Start == 0)
	})
}

// checkPhrases wants the words in quotation marks to be the source's own.
func (m *match) checkPhrases() *objection {
	for _, phrase := range phrasesOf(m.claim.Text) {
		if strings.ContainsAny(phrase, "[]") || isTitle(phrase) {
			continue // the writer has marked a change, or the rule for names applies
		}
		// The sentences in hand are tried first, which spares folding whole pages.
		near := slices.ContainsFunc(m.support, func(k *link) bool {
			return holdsQuotation(wording(k.text), phrase) || holdsQuotation(wording(k.line.about().text), phrase)
		})
		var tried []*page
		if !near && !slices.ContainsFunc(m.links, func(k *link) bool {
			fresh := !slices.Contains(tried, k.line.page)
			tried = append(tried, k.line.page)
			return fresh && k.line.page.has(phrase)
		}) {
			return &objection{reason: "the source does not have the words " + quote(phrase), firm: true}
		}
	}
	return nil
}
