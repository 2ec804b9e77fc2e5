package check

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// groupMarks only ever part thousands.
const groupMarks = " \u00a0\u202f\u2009'’٬"

// numeralEnd returns where the number that starts at i ends.
func numeralEnd(s string, i int) int {
	end, digits := digitRun(s, i)
	pointed := false
	for end < len(s) {
		mark, size := utf8.DecodeRuneInString(s[end:])
		next, following := digitRun(s, end+size)
		switch {
		case following > 0 && strings.ContainsRune(".,٫", mark):
			pointed = true
		case following == 3 && digits <= 3 && !pointed && strings.ContainsRune(groupMarks, mark):
		default:
			return end
		}
		end, digits = next, following
	}
	return end
}

func digitRun(s string, i int) (end, count int) {
	for i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		if !unicode.IsDigit(r) {
			break
		}
		i, count = i+size, count+1
	}
	return i, count
}

// plainDigits writes a numeral of any script in ASCII, without group marks.
func plainDigits(numeral string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '٫':
			return '.'
		case r == '.' || r == ',':
			return r
		case !unicode.IsDigit(r):
			return -1
		}
		// Each script's digits are ten code points in a row.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}, numeral)
}

// readNumeral returns the value of plain digits and of their last place. One
// mark before three digits is read as the sentence's language would read it.
// Versions and addresses, such as 1.22.3, have no value.
func readNumeral(digits string, commaLanguage bool) (value, step float64, ok bool) {
	whole, decimals := digits, ""
	if at := strings.LastIndexAny(digits, ".,"); at >= 0 {
		mark, before, after := digits[at], digits[:at], digits[at+1:]
		repeated := strings.IndexByte(before, mark) >= 0
		mayGroup := len(after) == 3 && at >= 1 && at <= 3 && digits[0] != '0'
		if !repeated && (!mayGroup || commaLanguage == (mark == ',')) {
			whole, decimals = before, after
		}
	}
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r == '.' || r == ',' })
	for i, group := range groups {
		indian := len(group) == 2 && i < len(groups)-1 && !strings.Contains(whole, ".")
		if i > 0 && len(group) != 3 && !indian {
			return 0, 0, false
		}
	}
	value, err := strconv.ParseFloat(strings.Join(groups, "")+"."+decimals, 64)
	// A longer number is an identifier, and a float would lose its last digits.
	return value, math.Pow10(-len(decimals)), err == nil && value < 1e15
}

var (
	hanDigits = map[string]float64{"零": 0, "〇": 0, "一": 1, "二": 2, "两": 2, "三": 3, "四": 4, "五": 5, "六": 6, "七": 7, "八": 8, "九": 9}
	hanPlaces = map[string]float64{"十": 10, "百": 100, "千": 1000}
)

// readHanNumber reads a number such as 三百二十 and says how many atoms it takes.
func readHanNumber(atoms []atom) (value float64, length int) {
	var pending float64
	for _, a := range atoms[:min(len(atoms), 12)] {
		if digit, ok := hanDigits[a.fold]; ok {
			pending = pending*10 + digit
		} else if place, ok := hanPlaces[a.fold]; ok && (length > 0 || place == 10) {
			value, pending = value+max(pending, 1)*place, 0
		} else {
			break
		}
		length++
	}
	return value + pending, length
}
