package text

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// Terms returns what s is searched and compared by, in order: its words folded
// and stemmed, without stop words. Chinese, Japanese, Korean and Thai give
// overlapping pairs of characters. A term holds no punctuation or space.
func Terms(s string) []string {
	terms := make([]string, 0, len(s)/8+1)
	scan(s, func(word string) {
		if term := cachedTerm(word); term != "" {
			terms = append(terms, term)
		}
	})
	return terms
}

// scan yields the pieces of s that may become terms, as they are written.
func scan(s string, yield func(word string)) {
	for at := 0; at < len(s); {
		if c := s[at]; c < utf8.RuneSelf {
			if !isASCIIAlphanumeric(c) {
				at++
				continue
			}
		} else if r, size := utf8.DecodeRuneInString(s[at:]); !isAlphanumeric(r) {
			at += size
			continue
		} else if isPaired(r) {
			at += scanPairs(s[at:], yield)
			continue
		}
		end := pieceEnd(s, at)
		word := s[at:end]
		if end < len(s) && s[end] != ' ' {
			word, end = withSuffix(s, word, end)
		}
		yield(word)
		at = end
	}
}

func pieceEnd(s string, at int) int {
	for at < len(s) {
		if c := s[at]; c < utf8.RuneSelf {
			if !isASCIIAlphanumeric(c) {
				break
			}
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		if isPaired(r) || !isAlphanumeric(r) && !isAttached(r) {
			break
		}
		at += size
	}
	return at
}

// withSuffix deals with what clings to the word that ends at end: it drops the
// "'s" of "Tesla's", and keeps C, C++ and C# apart.
func withSuffix(s, word string, end int) (string, int) {
	switch r, size := utf8.DecodeRuneInString(s[end:]); {
	case r == '\'' || r == '’':
		after := pieceEnd(s, end+size)
		switch s[end+size : after] {
		case "t", "T":
			return "not", after
		case "s", "S", "d", "m", "ll", "re", "ve":
			return word, after
		}
		if len(word) == 1 && after > end+size && strings.Contains("lLdjmnstc", word) {
			return "the", end // an elided article or pronoun, as in "l'eau"
		}
	case word != "C" && word != "c":
	case strings.HasPrefix(s[end:], "++"):
		return "cpp", end
	case r == '#':
		return "csharp", end
	}
	return word, end
}

// scanPairs yields the overlapping pairs of the run that starts s, or its one
// character, and returns how much it read. A particle or question word ends a run.
func scanPairs(s string, yield func(string)) int {
	if skip := particleLength(s); skip > 0 {
		return skip
	}
	previous, at := 0, clusterLength(s)
	for at < len(s) {
		if r := firstRune(s[at:]); !isPaired(r) || !isAlphanumeric(r) || particleLength(s[at:]) > 0 {
			break
		}
		end := at + clusterLength(s[at:])
		yield(s[previous:end])
		previous, at = at, end
	}
	if previous == 0 {
		yield(s[:at])
	}
	return at
}

// clusterLength is the length of the first character of s with its marks.
func clusterLength(s string) int {
	_, at := utf8.DecodeRuneInString(s)
	for {
		r, size := utf8.DecodeRuneInString(s[at:])
		if isHan(r) || !isAttached(r) {
			return at
		}
		at += size
	}
}

func particleLength(s string) int {
	switch r, size := utf8.DecodeRuneInString(s); r {
	case '的', '了', '是', '吗', '嗎', '呢', '谁', '誰', 'の', 'は', 'を':
		return size
	case '什', '为', '為', '哪', '如', '怎', '多', 'で', 'ま', 'อ':
		for _, word := range [...]string{"什么", "什麼", "为什么", "為什麼", "哪些", "哪个", "哪里", "哪种", "哪", "如何", "怎么", "怎样", "多少", "ですか", "です", "ますか", "ます", "อะไร", "อย่างไร"} {
			if strings.HasPrefix(s, word) {
				return len(word)
			}
		}
	}
	return 0
}

// termOf returns the term for one piece of text, or "" for a stop word.
func termOf(word string) string {
	folded := Fold(word)
	if stopWords()[folded] && !acronyms()[word] {
		return ""
	}
	if !isASCII(word) {
		// Folding can spell a letter with punctuation, as in "ŀ".
		folded = strings.Map(func(r rune) rune {
			if isAlphanumeric(r) || isAttached(r) {
				return r
			}
			return -1
		}, folded)
	}
	return stem(folded)
}

func cachedTerm(word string) string { return termCache.get(word, termOf) }

var termCache, stemCache wordCache

// wordCache remembers a function of recent words in fixed space, without locks.
type wordCache [1 << 16]atomic.Pointer[cachedWord]

type cachedWord struct{ word, result string }

var seed = maphash.MakeSeed()

// maxCachedBytes keeps blobs out of the cache, so that its size is bounded.
const maxCachedBytes = 48

func (c *wordCache) get(word string, compute func(string) string) string {
	if len(word) > maxCachedBytes {
		return compute(word)
	}
	// A word has two slots, so that two frequent words seldom evict each other.
	at := maphash.String(seed, word) % uint64(len(c))
	first := c[at].Load()
	if first != nil && first.word == word {
		return first.result
	}
	if second := c[at^1].Load(); second != nil && second.word == word {
		return second.result
	}
	word = strings.Clone(word) // or the cache would keep a whole document alive
	entry := &cachedWord{word, compute(word)}
	if first != nil {
		c[at^1].Store(first)
	}
	c[at].Store(entry)
	return entry.result
}
