package document

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"opco/pkg/text"
)

// flow gathers one paragraph from fragments. It cleans them, collapses white
// space, and remembers which line of the original each part came from.
type flow struct {
	text  []byte
	marks []lineMark
	// gap is the white space owed before the next word: 0, ' ' or '\n'.
	gap byte
}

type lineMark struct{ offset, line int }

func flowOf(s string, line int) *flow {
	f := &flow{}
	f.write(s, line)
	return f
}

// oneLine is s as it would stand in a source's text.
func oneLine(s string) string { return flowOf(s, 0).String() }

// write adds a fragment that starts on the given line; 0 is unknown.
func (f *flow) write(s string, line int) {
	s = text.Clean(s)
	start := -1
	for i, r := range s {
		if r > ' ' && r < utf8.RuneSelf || !unicode.IsSpace(r) && !isInvisible(r) {
			if start < 0 {
				start = i
			}
			continue
		}
		if start >= 0 {
			f.word(s[start:i], line)
			start = -1
		}
		switch {
		case r == '\n':
			f.gap = '\n'
			if line > 0 {
				line++
			}
		case f.gap == 0 && !isInvisible(r):
			f.gap = ' '
		}
	}
	if start >= 0 {
		f.word(s[start:], line)
	}
}

func (f *flow) word(word string, line int) {
	if f.gap != 0 && len(f.text) > 0 {
		last, _ := utf8.DecodeLastRune(f.text)
		next, _ := utf8.DecodeRuneInString(word)
		if f.gap == ' ' || !isUnspaced(last) || !isUnspaced(next) {
			f.text = append(f.text, ' ')
		}
	}
	f.gap = 0
	if line > 0 && (len(f.marks) == 0 || f.marks[len(f.marks)-1].line != line) {
		f.marks = append(f.marks, lineMark{len(f.text), line})
	}
	f.text = append(f.text, word...)
}

func (f *flow) String() string { return string(f.text) }

// isOpen reports whether the text so far stops short of a full stop or a colon.
func (f *flow) isOpen() bool {
	tail := string(f.text[max(len(f.text)-8, 0):])
	return tail != "" && !endsSentence(tail) && !strings.HasSuffix(tail, ":")
}

// lineAt is the line of the original that a byte of the text came from, or 0.
func (f *flow) lineAt(offset int) int {
	after := sort.Search(len(f.marks), func(i int) bool { return f.marks[i].offset > offset })
	if after == 0 {
		return 0
	}
	return f.marks[after-1].line
}

// isInvisible is a soft hyphen, a zero-width space or a byte order mark, any of which would split a word.
func isInvisible(r rune) bool {
	return r == '\u00ad' || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// isUnspaced is Chinese or Japanese, where the end of a line is not a space.
func isUnspaced(r rune) bool {
	return r >= 0x3000 && r <= 0x9fff || r >= 0xff00 && r <= 0xffef
}

func startsLower(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return unicode.IsLower(first)
}

func endsSentence(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, `"'”’»)] `))
	return strings.ContainsRune(".!?…。！？؟।", last)
}

var ordinalEnding = lazyRegexp(`^(st|nd|rd|th|e|er|re|ère|ème|o|a|º|ª|TM|SM)$`)

// raised writes a superscript so that 2ⁿ does not read as 2n, nor 10⁶ as 106.
func raised(s string) string {
	word := strings.TrimSpace(s)
	switch {
	case !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) || ordinalEnding().MatchString(word):
		return s
	case strings.ContainsAny(strings.TrimLeft(word, "+-−"), "+-−/ "):
		return strings.Replace(s, word, "^("+word+")", 1)
	}
	return strings.Replace(s, word, "^"+word, 1)
}
