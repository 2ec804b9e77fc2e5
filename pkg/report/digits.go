package report

import (
	"regexp"
	"strings"
)

// digitStyle is how a report with no brackets cites its numbered list.
type digitStyle uint8

const (
	noDigits   digitStyle = iota
	afterStop             // "rose by 5%.3 Next"
	beforeStop            // "rose sharply 3. Next"
)

var (
	bracketed = pattern(`[^\s\[] ?\\?\[\^?\d{1,3}(?:[,–-] ?\d+)*\\?\]`)
	// After a digit, only a year's full stop is told from a decimal point.
	digitsAfterStop = pattern(`(?:(?:^|[^\d\s.]{2}|[%)”"'’])[.!?][”"’)]?|\pL{2}[,;:]|[。！？])(\d{1,3}(?:, ?\d{1,3})*)(?:\s|$)` +
		`|(?:\b(?:1[5-9]|20)\d\d|\d,\d{3}|\d\.\d+|\b\p{Lu})\.(\d{1,3})(?:\s+\p{Lu}|\s*$)` +
		// Inside a sentence, the same writers put a space before the digits: "by 46% 4, while".
		`|(?:[%)”"]|\d,\d{3}|illion|\pL{4}s) (\d{1,2})(?:[,;] (?:and|but|while|whereas|which|with|though|although)\b)`)
	digitsBeforeStop = pattern(`(?:^|\s)(\p{Ll}{4,}|\S+[%)]) (\d{1,3})[.,;:](?:\s|$)`)
	takesNumber      = pattern(`^(?:about|above|after|around|below|from|into|only|over|than|under|until|were|with|just|nearly|reached|totall?ed|aged|page|figure|table|version|number|chapter|section|step|level|phase|stage|grade|type|tier)$`)
)

func digitStyleOf(prose string) digitStyle {
	switch {
	case bracketed().MatchString(prose):
		return noDigits
	case digitsAfterStop().MatchString(prose):
		return afterStop
	}
	return beforeStop
}

// prose writes text that has no markers in it, other than bare digits.
func (f *flattener) prose(raw string) {
	if f.digits == noDigits {
		f.words(raw)
		return
	}
	if citations := f.numbered(raw, strings.TrimSpace(raw)); f.citesOnly && resolved(citations) {
		f.mark(mark{citations: citations})
		return
	}
	raw = strings.ReplaceAll(raw, `\.`, ".")
	var expression *regexp.Regexp
	if expression = digitsAfterStop(); f.digits == beforeStop {
		expression = digitsBeforeStop()
	}
	done := 0
	for _, at := range expression.FindAllStringSubmatchIndex(raw, -1) {
		start, end := max(at[2], at[4]), max(at[3], at[5])
		if f.digits == afterStop && start < 0 {
			start, end = at[6], at[7]
		}
		citations := f.numbered(raw[start:end], raw[start:end])
		if !resolved(citations) || f.digits == beforeStop && takesNumber().MatchString(raw[at[2]:at[3]]) {
			continue
		}
		f.words(raw[done:start])
		f.mark(mark{citations: citations})
		done = end
	}
	f.words(raw[done:])
}
