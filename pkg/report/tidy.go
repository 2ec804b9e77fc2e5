package report

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	anyMark  = `[\x{F0000}-\x{FFFFD}]`
	anyStyle = `[\x{FDD0}-\x{FDD3}]`
	linkText = `[^\x{FDD8}\x{F0000}-\x{FFFFD}]*`
	// cited is a marker, or a link with its text.
	cited      = `(?:\x{FDD8}` + linkText + `)?` + anyMark
	citedList  = cited + `(?:(?:[\s,;，、&\x{FDD9}\x{FDD0}-\x{FDD3}]|and )*` + cited + `)*`
	sourceWord = `(?i:(?:sources?|see(?: also)?|via|per|from|cf\.|refs?\.?|citations?):?` + anyStyle + `*\s*)`
)

// detached match citations that are no part of the sentence. Each keeps its
// first and last group, and of the rest only the marks.
var detached = []struct {
	// needs is a quick test that spares most paragraphs the pattern.
	needs   func(flat string) bool
	pattern func() *regexp.Regexp
}{
	// ([Reuters](url); [AP](url)) and (see [1], p. 4)
	{hasBracket, pattern(`()[(\[（]\s*` + anyStyle + `*` + sourceWord + `?` + citedList + `(?:,? (?:pp?\. ?)?[\d–-]+)?` + anyStyle + `*\s*[)\]）]()`)},
	// (Smith, 2024, [link](url))
	{hasBracket, pattern(`()\([\p{Lu}][^()\d]{1,60}, (?:\d{4}|n\.d\.)[,;:]? *` + citedList + `\)()`)},
	// [1](url), [source](url), [example.com+2](url) and [S3.2](url)
	{hasLink, pattern(`()\x{FDD8}` + anyStyle + `*(?:[\[(^†]*\d{0,3}[\])]*|(?i:\[?(?:source|link|ref|citation)(?: ?\d*|:` + linkText + `)\]?)|[(\[【]` + linkText + `[)\]】]|\[?S\d+\.\d+\]?|\S+\+\d)` + anyStyle + `*` + anyMark + `()`)},
	// "rose [ft.com](url)", but not "according to [ft.com](url)".
	{hasLink, pattern(`((?:[\d%)”"]|\pL{5}|\b(?:rose|fell|grew|year|\p{Lu}\pL*)) ?|\pL|` + anyMark + `)(?:\x{FDD8}[a-z\d-]+(?:\.[a-z\d-]+)*\.(?:com|org|net|gov|edu|int|io|ai|co|info|example|uk|de|fr|eu|cn)` + anyMark + ` ?)+?([.,;]|$|\x{FDD9})`)},
	// A link after the full stop, with no sentence of its own. Source: [1].
	{hasColon, pattern(`([.!?。！？]["”’)]?` + anyStyle + `*|^)[\s\x{FDD9}]*` + anyStyle + `*(?i:sources?|citations?|references?)` + anyStyle + `*:` + anyStyle + `*\s*` + citedList + `\.?()`)},
	{hasLink, pattern(`([.!?。！？]["”’)]?` + anyStyle + `*)\s*` + citedList + `\.?(\s*$|\s*\x{FDD9}|\s+\p{Lu})`)},
	// The commas in "[1], [2]".
	{hasMarkList, pattern(`()` + anyMark + `(?:\s*[,;，、]\s*` + anyMark + `)+()`)},
}

func hasBracket(flat string) bool { return strings.ContainsAny(flat, "([（") }
func hasLink(flat string) bool    { return strings.ContainsRune(flat, linkRune) }
func hasColon(flat string) bool   { return strings.Contains(flat, ":") }
func hasMarkList(flat string) bool {
	return strings.ContainsAny(flat, ",;，、") && len(onlyMarks(flat)) > utf8.UTFMax
}

func onlyMarks(flat string) string {
	return strings.Map(func(r rune) rune {
		if r >= markRune || r >= styleRune && r < linkRune {
			return r
		}
		return -1
	}, flat)
}

func (f *flattener) finish() flatText {
	f.flush()
	flat := f.out.String()
	if len(f.marks) == 0 {
		return readFlat(flat, nil)
	}
	if f.citesOnly {
		return readFlat(onlyMarks(flat), f.marks)
	}
	for _, aside := range detached {
		if !aside.needs(flat) {
			continue
		}
		flat = replaceMatches(aside.pattern(), flat, func(at []int) string {
			return flat[at[2]:at[3]] + onlyMarks(flat[at[3]:at[4]]) + flat[at[4]:at[5]]
		})
	}
	return readFlat(flat, f.marks)
}

// replaceMatches is ReplaceAllStringFunc with the offsets of the match and its groups.
func replaceMatches(expression *regexp.Regexp, s string, replace func(at []int) string) string {
	var out strings.Builder
	done := 0
	for _, at := range expression.FindAllStringSubmatchIndex(s, -1) {
		out.WriteString(s[done:at[0]])
		out.WriteString(replace(at))
		done = at[1]
	}
	if done == 0 {
		return s
	}
	return out.String() + s[done:]
}
