package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold returns s in lower case, without accents or invisible characters, and
// with plain quotes, dashes, digits and spaces. Marks that spell a different
// letter, as in Russian й, Hindi, Thai and Japanese, stay.
func Fold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	s = norm.NFKC.String(s)
	out := make([]byte, 0, len(s))
	for i, r := range s {
		if r >= 0xc0 && r != 'й' && r != 'Й' && takesAccents(r) {
			if parts := norm.NFD.PropertiesString(s[i:]).Decomposition(); parts != nil {
				r, _ = utf8.DecodeRune(parts)
			}
		}
		r = unicode.ToLower(r)
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
		} else if plain, ok := plainForm(r); ok {
			out = append(out, plain...)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// takesAccents covers Latin, Greek, Cyrillic and the Arabic alefs.
func takesAccents(r rune) bool {
	return r < 0x530 || r >= 0x1e00 && r < 0x2000 || r == 'أ' || r == 'إ' || r == 'آ'
}

func plainForm(r rune) (string, bool) {
	switch r {
	case '‘', '’', '‚', '‛', '′', 'ʼ', '‹', '›':
		return "'", true
	case '“', '”', '„', '‟', '«', '»', '「', '」', '『', '』':
		return `"`, true
	case '‐', '‒', '–', '—', '―', '−':
		return "-", true
	case 'ß':
		return "ss", true
	case 'æ':
		return "ae", true
	case 'œ':
		return "oe", true
	case 'ø':
		return "o", true
	case 'ł':
		return "l", true
	case 'đ':
		return "d", true
	case 'ı':
		return "i", true
	case 'ς':
		return "σ", true
	case 'ى', 'ی':
		return "ي", true
	case 'ک':
		return "ك", true
	case 'ة':
		return "ه", true
	case 0xad, 0x640, 0x670, 0x2060, 0xfeff:
		return "", true
	}
	switch {
	case r >= 0x300 && r <= 0x36f, r >= 0x5b0 && r <= 0x5bd, r >= 0x64b && r <= 0x65f, r >= 0x200b && r <= 0x200f, r >= 0xfe00 && r <= 0xfe0f:
		return "", true
	case r >= 0x660 && r <= 0x669, r >= 0x6f0 && r <= 0x6f9, r >= 0xe50 && r <= 0xe59:
		return string('0' + r&0xf), true
	case r >= 0x966 && r <= 0x96f:
		return string('0' + r - 0x966), true
	}
	return "", false
}
