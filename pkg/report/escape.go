package report

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"opco/pkg/text"
)

var (
	entity = pattern(`&#?\w+;`)
	// linkLike is what a Markdown viewer would turn into a link by itself.
	linkLike   = pattern("(?i)(?:(?:https?|ftp)://|\\bwww\\.)[^\\s<>`\"“”]+|[\\w.!#$%&'*+/=?^{|}~-]+@[\\w-]+(?:\\.[\\w-]+)+")
	blockStart = pattern(`^(?:[#>+=~:|-]|\d{1,9}[.)](?: |$))`)
)

const linkRemoved = "(link removed)"

// Escape returns words as one line of Markdown that shows them as they are,
// with nothing in them live. It escapes no more than it must, so that the
// line still reads well as plain text.
func Escape(words string) string {
	return escapeStart(escapeInline(text.Line(words, 0)))
}

func escapeInline(words string) string {
	var out strings.Builder
	done := 0
	for _, at := range findLinks(words) {
		out.WriteString(escapeMarkup(words[done:at[0]]) + "`" + words[at[0]:at[1]] + "`")
		done = at[1]
	}
	return out.String() + escapeMarkup(words[done:])
}

func findLinks(words string) [][]int {
	if !strings.Contains(words, "://") && !strings.Contains(words, "@") && !strings.Contains(strings.ToLower(words), "www.") {
		return nil
	}
	links := linkLike().FindAllStringIndex(words, -1)
	for _, at := range links {
		at[1] = at[0] + len(trimURL(words[at[0]:at[1]]))
	}
	return links
}

// withoutLinks removes the addresses that a model wrote, keeping those that the quotations hold.
func withoutLinks(words string, support []Quotation) string {
	var out strings.Builder
	done := 0
	for _, at := range findLinks(words) {
		quoted := false
		for _, quotation := range support {
			quoted = quoted || strings.Contains(quotation.Passage.Text, words[at[0]:at[1]])
		}
		if !quoted {
			out.WriteString(words[done:at[0]] + linkRemoved)
			done = at[1]
		}
	}
	return out.String() + words[done:]
}

func escapeMarkup(words string) string {
	var out strings.Builder
	tildes := strings.Count(words, "~")
	previous := ' '
	for i, r := range words {
		next, _ := utf8.DecodeRuneInString(words[i+utf8.RuneLen(r):])
		switch {
		case r == '<' && next != ' ' && next != '-' && next != '=' && !unicode.IsDigit(next):
			out.WriteString("&lt;")
		case r == '&' && entity().MatchString(words[i:min(len(words), i+36)]):
			out.WriteString("&amp;")
		case r == '_' && isWordRune(previous) && isWordRune(next), r == '*' && previous == ' ' && next == ' ' && i > 0:
			out.WriteRune(r)
		case strings.ContainsRune("\\`*_[]", r), r == '~' && tildes > 1:
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
		previous = r
	}
	return out.String()
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// escapeStart keeps a line from being read as a heading, a list or a quotation.
func escapeStart(line string) string {
	opening := strings.TrimRight(blockStart().FindString(line), " ")
	if opening == "" {
		return line
	}
	return line[:len(opening)-1] + `\` + line[len(opening)-1:]
}

// fence is a run of backticks that code does not hold.
func fence(code string, least int) string {
	longest, run := 0, 0
	for _, r := range code {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", max(least, longest+1))
}

func codeSpan(code string) string {
	ticks := fence(code, 1)
	if len(ticks) > 1 {
		code = " " + code + " "
	}
	return ticks + code + ticks
}

// shown is the sentence as it is published, without a model's own links.
func (s sentence) shown() []span {
	if s.role == fixedRole {
		return s.spans
	}
	var support []Quotation
	if s.claim != nil {
		support = s.claim.Support
	}
	spans := make([]span, len(s.spans))
	for i, part := range s.spans {
		spans[i] = span{withoutLinks(part.text, support), part.style}
	}
	return spans
}

// spansMarkdown keeps emphasis only where Markdown is sure to read it as that.
func spansMarkdown(spans []span) string {
	var out, plain strings.Builder
	flush := func() {
		out.WriteString(escapeInline(plain.String()))
		plain.Reset()
	}
	for i, part := range spans {
		opens := i == 0 || spans[i-1].style == plainStyle && strings.HasSuffix(spans[i-1].text, " ")
		closes := i == len(spans)-1 || spans[i+1].style == plainStyle && strings.ContainsAny(spans[i+1].text[:1], " .,:;")
		switch {
		case part.style == codeStyle && len(findLinks(plain.String())) == 0 || part.style == codeStyle && opens:
			flush()
			out.WriteString(codeSpan(part.text))
		case part.style != plainStyle && part.style != codeStyle && opens && closes && part.text == strings.TrimSpace(part.text):
			flush()
			stars := strings.Repeat("*", int(part.style))
			out.WriteString(stars + escapeInline(part.text) + stars)
		default:
			plain.WriteString(part.text)
		}
	}
	flush()
	return out.String()
}
