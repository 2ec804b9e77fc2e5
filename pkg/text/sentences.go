package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sentences returns the sentences of s, trimmed, in any script. A newline ends
// a sentence; the full stop of "Dr.", "J. Smith", "3.1" or "am 3. Mai" does
// not. Closing quotes and bracketed references stay with their sentence.
func Sentences(s string) []Span {
	var spans []Span
	start := 0
	cut := func(end int) {
		trimmed := strings.TrimLeftFunc(s[start:end], unicode.IsSpace)
		from := end - len(trimmed)
		if trimmed = strings.TrimRightFunc(trimmed, unicode.IsSpace); trimmed != "" {
			spans = append(spans, Span{from, from + len(trimmed)})
		}
		start = end
	}
	for at := 0; at < len(s); {
		if isASCIIAlphanumeric(s[at]) {
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		end := at + size
		switch {
		case r == '\n':
			cut(end)
		case r == ' ':
			if at-start > thaiSentenceBytes && isThai(lastRune(s[:at])) && isThai(firstRune(s[end:])) {
				cut(end)
			}
		case isTerminator(r):
			end = skipClosers(s, end, r >= 0x3000)
			if endsSentence(s[start:at], s[at:end], s[end:]) {
				cut(end)
			}
		}
		at = end
	}
	cut(len(s))
	return spans
}

// Thai has no full stop: a space parts clauses and sentences alike, so only
// one that follows a sentence's worth of text is taken as an end.
const thaiSentenceBytes = 240

func isThai(r rune) bool { return r >= 0xe00 && r <= 0xeff }

func isTerminator(r rune) bool {
	switch r {
	case '.', '!', '?', '…', '。', '！', '？', '｡', '؟', '۔', '।', '॥', '։', '።', '။', '។':
		return true
	}
	return false
}

// Finished reports whether a sentence ends as a whole one does, unlike a
// heading, a label or the lead-in to a list.
func Finished(sentence string) bool {
	at := strings.LastIndexFunc(sentence, isTerminator)
	return at >= 0 && skipClosers(sentence, at, false) == len(sentence) || isThai(lastRune(sentence))
}

// skipClosers passes further terminators, closing quotes and brackets, and
// references such as "[12]". Where no space follows a sentence, a quote that
// could open the next one is left to it.
func skipClosers(s string, at int, unspaced bool) int {
	const longestReference = 24
	for at < len(s) {
		r, size := utf8.DecodeRuneInString(s[at:])
		switch {
		case isTerminator(r), strings.ContainsRune(`)]”’»」』）》`, r), !unspaced && strings.ContainsRune(`"'“‘«*_`, r):
		case r == '[':
			if size = strings.IndexByte(s[at:min(len(s), at+longestReference)], ']') + 1; size == 0 {
				return at
			}
		default:
			return at
		}
		at += size
	}
	return at
}

// endsSentence judges the punctuation mark that stands between before and after.
func endsSentence(before, mark, after string) bool {
	r := firstRune(mark)
	if r >= utf8.RuneSelf && r != '…' {
		return !strings.HasPrefix(after, "と") && !strings.ContainsRune("，、", firstRune(after))
	}
	if !unicode.IsSpace(firstRune(after)) {
		return r != '…' && isHan(lastRune(before)) && isHan(firstRune(after))
	}
	next := nextWord(after)
	lower := unicode.IsLower(firstRune(next)) && strings.ToLower(next) == next
	if r != '.' || strings.HasPrefix(mark, "..") {
		return !lower && !strings.HasPrefix(after, " .") && (r != '!' || !strings.HasSuffix(before, "Yahoo"))
	}

	rest, word := cutLastWord(before)
	folded, letters := Fold(word), utf8.RuneCountInString(word)
	switch {
	case word == "":
		return !lower && !strings.HasPrefix(after, " .")
	case titles()[folded] && mark == "." && (unicode.IsUpper(firstRune(word)) || !capitalTitles()[folded]):
		return false
	case beforeNumbers()[folded] && unicode.IsDigit(firstRune(next)):
		return false
	case unicode.IsDigit(firstRune(word)):
		return !lower && !isOrdinal(rest, word, next)
	case letters == 1 && !isPaired(firstRune(word)), isDotted(word), abbreviations()[folded]:
		return opensSentence(next, after)
	}
	// Before a lower-case word, a short one is more likely an unknown abbreviation.
	return !lower || letters > 4 && mark == "." && !StopWord(next)
}

// longestAbbreviation bounds how far the rules look either way.
const longestAbbreviation = 40

func nextWord(s string) string {
	s = strings.TrimLeft(s[:min(len(s), longestAbbreviation)], " \t\u00a0\"'“‘«„(*_`")
	return s[:pieceEnd(s, 0)]
}

// cutLastWord splits off the word that ends s, with the dots inside it.
func cutLastWord(s string) (rest, word string) {
	at := len(s)
	for at > 0 && len(s)-at < longestAbbreviation {
		r, size := utf8.DecodeLastRuneInString(s[:at])
		if !isAlphanumeric(r) && !isAttached(r) && r != '.' {
			break
		}
		at -= size
	}
	return s[:at], s[at:]
}

// isDotted matches "U.S" and "Ph.D", but not "example.com".
func isDotted(word string) bool {
	for part := range strings.SplitSeq(word, ".") {
		if utf8.RuneCountInString(part) > 2 || unicode.IsDigit(lastRune(part)) {
			return false
		}
	}
	return strings.Contains(word, ".")
}

// isOrdinal matches the number of a list item or section, and German ordinals.
func isOrdinal(before, number, next string) bool {
	if len(before) < longestAbbreviation && strings.TrimSpace(before) == "" {
		return len(number) < 4 || strings.Contains(number, ".")
	}
	_, previous := cutLastWord(strings.TrimSuffix(before, " "))
	return len(number) <= 3 && !strings.Contains(number, ".") && (ordinalLeads()[Fold(previous)] || ordinalNouns()[Fold(next)])
}

// opensSentence reports whether the word after an abbreviation can only be the
// start of a sentence: "The", but not "Army" or the next initial.
func opensSentence(word, after string) bool {
	if !unicode.IsUpper(firstRune(word)) || utf8.RuneCountInString(word) == 1 && strings.HasPrefix(after, " "+word+".") {
		return false
	}
	folded := Fold(word)
	return StopWord(folded) && !nameParticles()[folded] || openers()[folded]
}

var (
	titles = wordSet(`mr mrs ms dr prof st mt ft gen col lt sgt capt gov sen rep rev hon messrs mme mlle sra
		e.g i.e cf vs viz approx ca incl excl resp bzw vgl ggf sog z.b d.h u.a inkl evtl hr
		проф акад им ул св т.е т.к напр см ок`, Fold)
	// capitalTitles are units or words in lower case: "5 ms."
	capitalTitles = wordSet("ms st mt ft gen col rep rev hr sen gov", asWritten)
	beforeNumbers = wordSet(`no nos nr fig figs eq eqs vol vols pp sec ch chap art para ref refs tab ver op abs abb bd
		est jan feb mar apr jun jul aug sep sept oct nov dec стр рис табл`, Fold)
	abbreviations = wordSet(`etc inc ltd co corp bros jr sr al dept univ assn ave blvd ed eds esp
		usw mio mrd jh chr гг вв тыс млн млрд руб др долл англ лат`, Fold)
	ordinalLeads  = wordSet("am im vom zum zur beim der die das dem den des ab seit ihrem seinem seinen ihren", asWritten)
	ordinalNouns  = wordSet("januar februar marz april mai juni juli august september oktober november dezember jahrhundert jahrhunderts", asWritten)
	nameParticles = wordSet("de la le du von del di al el may will", asWritten)
	openers       = wordSet("however although many since thus therefore today later one see use note die", asWritten)
)
