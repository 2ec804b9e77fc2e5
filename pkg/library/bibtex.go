package library

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// bibEntry is one entry of a BibTeX file. Its fields have lower-case names,
// and values that still hold their LaTeX.
type bibEntry struct {
	key    string
	fields map[string]string
	// broken says that a syntax error ended the entry early.
	broken bool
}

// bibParser reads BibTeX and BibLaTeX in one pass. Like BibTeX itself it takes
// whatever stands between entries as a comment, and goes on after a bad entry.
type bibParser struct {
	rest   string
	macros map[string]string
}

// maxJoinedValue stops macros that are built from each other from growing.
const maxJoinedValue = 1 << 10

func parseBib(content string) (entries []bibEntry) {
	p := &bibParser{rest: content, macros: map[string]string{}}
	for {
		before, after, found := strings.Cut(p.rest, "@")
		if !found {
			return entries
		}
		p.rest = after
		if strings.HasPrefix(strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]), "%") {
			continue
		}
		kind := strings.ToLower(p.word())
		switch {
		case kind == "comment" || kind == "preamble":
			if p.take("{") {
				p.until('}')
			}
		case !p.take("{") && !p.take("("):
		case kind == "string":
			p.fields(p.macros)
		default:
			entry := bibEntry{key: p.word(), fields: map[string]string{}}
			entry.broken = !p.fields(entry.fields)
			entries = append(entries, entry)
		}
	}
}

// fields reads to the end of an entry, and reports whether it got there.
func (p *bibParser) fields(into map[string]string) bool {
	for {
		p.take(",")
		name := strings.ToLower(p.word())
		if name == "" || !p.take("=") {
			return name == "" && (p.take("}") || p.take(")"))
		}
		var value string
		for more := true; more; more = p.take("#") {
			var part string
			switch {
			case p.take("{"):
				part = p.until('}')
			case p.take(`"`):
				part = p.until('"')
			default:
				part = p.word()
				if macro, ok := p.macros[strings.ToLower(part)]; ok {
					part = macro
				}
			}
			if value == "" {
				value = part
			} else if len(value)+len(part) < maxJoinedValue {
				value += part
			}
		}
		into[name] = value
	}
}

// until returns what stands before end, outside braces. A value that was never
// closed is dropped at the next entry.
func (p *bibParser) until(end byte) string {
	depth := 0
	for i := 0; i < len(p.rest); i++ {
		switch c := p.rest[i]; {
		case c == '\\':
			i++
		case c == end && depth <= 0:
			value := p.rest[:i]
			p.rest = p.rest[i+1:]
			return value
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == '\n' && strings.HasPrefix(p.rest[i:], "\n@"):
			p.rest = p.rest[i:]
			return ""
		}
	}
	p.rest = ""
	return ""
}

func (p *bibParser) word() string {
	p.skipSpace()
	end := strings.IndexFunc(p.rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`{}(),=#"@`, r) })
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *bibParser) take(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *bibParser) skipSpace() {
	for p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace); strings.HasPrefix(p.rest, "%"); p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) {
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

// bibAuthors turns "Müller, Jana and {World Bank}" into names as they are spoken.
func bibAuthors(field string) (authors []string) {
	for _, name := range splitOutsideBraces(strings.Join(strings.Fields(field), " "), " and ") {
		parts := splitOutsideBraces(name, ",")
		if last := len(parts) - 1; last > 0 {
			name = parts[last] + " " + strings.Join(parts[:last], " ")
		}
		if name = plainLaTeX(name); name != "" && name != "others" {
			authors = append(authors, name)
		}
	}
	return authors
}

func splitOutsideBraces(s, separator string) (parts []string) {
	depth, start := 0, 0
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '{':
			depth++
		case s[i] == '}':
			depth--
		case depth == 0 && strings.EqualFold(s[i:min(len(s), i+len(separator))], separator):
			parts, start = append(parts, s[start:i]), i+len(separator)
			i = start - 1
		}
	}
	return append(parts, s[start:])
}

var (
	// latexMarkup matches an accent with its letter, a command, an escape, or a sign.
	latexMarkup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("\\\\(?:([\"'`^~=.])\\s*\\{?|([cvuHkr])(?:\\s*\\{|\\s+))(?:\\\\([ij])\\b\\s*|(\\pL))|\\\\([a-zA-Z]+)\\s*|\\\\(.)|---?|[{}$~]")
	})
	latexAccents = map[string]string{
		`"`: "\u0308", "'": "\u0301", "`": "\u0300", "^": "\u0302", "~": "\u0303", "=": "\u0304", ".": "\u0307",
		"c": "\u0327", "v": "\u030c", "u": "\u0306", "H": "\u030b", "k": "\u0328", "r": "\u030a",
	}
	latexSigns = map[string]string{
		"ss": "ß", "o": "ø", "O": "Ø", "l": "ł", "L": "Ł", "aa": "å", "AA": "Å", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "i": "ı",
		"textendash": "–", "textemdash": "—", "alpha": "α", "beta": "β", "gamma": "γ", "~": " ", "--": "–", "---": "—",
	}
)

// plainLaTeX reads the LaTeX that names and titles hold.
func plainLaTeX(s string) string {
	s = latexMarkup().ReplaceAllStringFunc(s, func(markup string) string {
		group := latexMarkup().FindStringSubmatch(markup)
		if accent := group[1] + group[2]; accent != "" {
			return group[3] + group[4] + latexAccents[accent]
		}
		return latexSigns[group[5]] + group[6] + latexSigns[markup]
	})
	return norm.NFC.String(strings.Join(strings.Fields(s), " "))
}
