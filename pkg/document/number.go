package document

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"
	"golang.org/x/text/width"
)

const longestNumber = 60

var (
	// writtenNumber is a sign, a currency, digits with their separators, an exponent and a unit.
	writtenNumber = lazyRegexp(`^([-+(])? ?((?:[A-Z]{1,2})?\p{Sc}|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD))? ?([-(])?([.,]?\d(?:[\d.,' ]*\d)?)([eE][-+]?\d{1,2})? ?(%|\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)? ?([-)])?$`)
	pointDecimal  = lazyRegexp(`^(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?$`)
	commaDecimal  = lazyRegexp(`^(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?$`)
	typography    = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
)

// number is a cell that holds one, before it is known which mark is its decimal point.
type number struct {
	digits, exponent, unit string
	negative               bool
	// withPoint and withComma say which marks it can be read with: "1,234" with either.
	withPoint, withComma bool
}

func parseNumber(cell string) (number, bool) {
	if len(cell) > longestNumber || !strings.ContainsFunc(cell, unicode.IsDigit) {
		return number{}, false
	}
	// Most cells are plain, and need no regular expression.
	if whole, fraction, pointed := strings.Cut(cell, "."); isDigits(whole) && (!pointed || isDigits(fraction) && len(fraction) != 3) {
		return number{digits: cell, withPoint: true, withComma: !pointed}, true
	}
	m := writtenNumber().FindStringSubmatch(strings.TrimSpace(typography.Replace(width.Fold.String(cell))))
	if m == nil {
		return number{}, false
	}
	signs := m[1] + m[3] + m[7]
	n := number{digits: m[4], exponent: m[5], unit: cmp.Or(m[2], m[6]), negative: signs == "-" || signs == "()"}
	n.withPoint, n.withComma = pointDecimal().MatchString(n.digits), commaDecimal().MatchString(n.digits)
	return n, (n.withPoint || n.withComma) && (n.negative || signs == "" || signs == "+")
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func isNumber(cell string) bool {
	_, ok := parseNumber(cell)
	return ok
}

// mark is the decimal mark that n can only be read with, or 0.
func (n number) mark() rune {
	switch {
	case n.withPoint == n.withComma:
		return 0
	case n.withPoint:
		return '.'
	}
	return ','
}

func (n number) isAmbiguous() bool { return n.mark() == 0 && strings.ContainsAny(n.digits, ".,") }

func (n number) value(mark rune) decimal.Decimal {
	plain := strings.Map(func(r rune) rune {
		switch {
		case r == mark:
			return '.'
		case r < '0' || r > '9':
			return -1
		}
		return r
	}, n.digits)
	value, _ := decimal.NewFromString("0" + plain + n.exponent)
	if n.negative {
		return value.Neg()
	}
	return value
}

// storedNumber reads a number as an office file stores it. Its 15 digits are
// those that a spreadsheet keeps, so 0.30000000000000004 is 0.3.
func storedNumber(stored string) (decimal.Decimal, bool) {
	float, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return decimal.Decimal{}, false
	}
	value, err := decimal.NewFromString(strconv.FormatFloat(float, 'g', 15, 64))
	return value, err == nil
}
