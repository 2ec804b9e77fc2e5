package text

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A list in a topic is found from its separators. The items between two of
// them are plain; the work is to see where the first begins and the last ends.

type token struct {
	Span
	word string // as written
	role role
}

type role int

const (
	content role = iota
	filler       // a stop word or a framing word
	comma
	conjunction
	barrier // other punctuation
)

var (
	listToken = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:(?:compare[ds]?|different|differs?) (?:to|with|from|against)\b|as well as\b|vs\.)|[^\s,;:?!()"“”，、]+(?: ?\([^(),]*\))?|\S`)
	})
	hanBreak = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`比较|对比|比較|以及|之间|[和与與或的在有とやの]`)
	})
	conjunctions = wordSet("and or vs vs. versus und oder sowie et ou y и или أو و 和 与 與 或 以及 と や", Fold)
	comparing    = wordSet(`compare comparing comparison vs vs. versus difference differences differ contrast
		vergleich vergleiche unterschied unterschiede сравни сравните сравнение разница comparer compara قارن مقارنة الفرق 比较 对比 比較`, Fold)
	hanFillers = wordSet("比较 对比 比較 之间 的 在 有 の", asWritten)
	particles  = wordSet("to from in on with into", asWritten)
)

const maxItemWords = 5

// listFacets returns a facet for each item of the topic's main list, or nil.
func listFacets(topic string) []Facet {
	tokens, comparison := tokenize(topic)
	var best []Span
	bestRank, bestNamed := 0, false
	for at := range tokens {
		items, named := listAt(tokens, at, comparison)
		rank := len(items)
		if named {
			rank *= maxFacets
		}
		if rank > bestRank {
			best, bestRank, bestNamed = items, rank, named
		}
	}
	var facets []Facet
	for _, item := range best {
		query := topic[:best[0].Start] + topic[item.Start:item.End] + topic[best[len(best)-1].End:]
		name := topic[item.Start:item.End]
		if len(Keywords(name)) > 0 {
			facets = append(facets, Facet{Name: name, Query: query, Thing: bestNamed || comparison})
		}
	}
	return facets
}

func tokenize(topic string) (tokens []token, comparison bool) {
	hanList := strings.ContainsAny(topic, "、较較区區違") || strings.Contains(topic, "对比")
	add := func(start, end int) {
		word := topic[start:end]
		folded := Fold(word)
		if !conjunctions()[folded] {
			word, folded = strings.TrimRight(word, ".。？"), strings.TrimRight(folded, ".。?")
		}
		t := token{Span{start, start + len(word)}, word, content}
		phrase := strings.Contains(word, " ") && !strings.HasSuffix(word, ")")
		switch {
		case word == "," || word == "，" || word == "、":
			t.role = comma
		case conjunctions()[folded], phrase:
			t.role = conjunction
		case folded == "with" && len(tokens) > 0 && Fold(tokens[0].word) == "compare":
			t.role = conjunction
		case word != "&" && !strings.ContainsFunc(word, isAlphanumeric):
			t.role = barrier
		case len(tokens) > 0 && tokens[len(tokens)-1].role != barrier && startsName(word) && word != "I":
		case hanFillers()[word], comparing()[folded], StopWord(folded) && !acronyms()[word], frames(folded):
			t.role = filler
		}
		comparison = comparison || hanList || comparing()[folded] || phrase && folded != "as well as"
		if start < end {
			tokens = append(tokens, t)
		}
	}
	for _, match := range listToken().FindAllStringIndex(topic, -1) {
		start := match[0]
		if hanList {
			for _, cut := range hanBreak().FindAllStringIndex(topic[match[0]:match[1]], -1) {
				add(start, match[0]+cut[0])
				start = match[0] + cut[1]
				add(match[0]+cut[0], start)
			}
		}
		add(start, match[1])
	}
	return tokens, comparison
}

func (t token) separates() bool { return t.role == comma || t.role == conjunction }

// listAt returns the list whose first separator is tokens[at], if there is
// one, and whether its items are all names.
func listAt(tokens []token, at int, comparison bool) (spans []Span, named bool) {
	if !tokens[at].separates() {
		return nil, false
	}
	first := itemBefore(tokens[:at])
	if len(first) == 0 {
		return nil, false
	}
	items, joined := [][]token{first}, false
	for at < len(tokens) && tokens[at].separates() {
		conjoined := false
		for ; at < len(tokens) && tokens[at].separates(); at++ {
			conjoined = conjoined || tokens[at].role == conjunction
		}
		item, used := itemAfter(tokens[at:], first)
		if !conjoined {
			if inner := innerItem(tokens[at:]); inner != nil {
				item, used = inner, len(inner)
			} else if joined {
				break
			}
		}
		if len(item) == 0 {
			break
		}
		items, joined, at = append(items, item), joined || conjoined, at+used
	}
	named = !slices.ContainsFunc(items, func(item []token) bool { return !startsName(item[0].word) })
	if len(items) < 2 || !joined && (len(items) < 3 || !named && !comparison) {
		return nil, false
	}
	if !named {
		evenEnds(items)
	}
	for _, item := range items {
		spans = append(spans, Span{item[0].Start, item[len(item)-1].End})
	}
	return spans, named
}

// itemBefore returns the item that ends tokens: a name, or a run of content
// words, perhaps with the particle of a verb such as "sent to".
func itemBefore(tokens []token) []token {
	last := len(tokens) - 1
	if last > 0 && particles()[tokens[last].word] {
		last--
	}
	start := last + 1
	for start > 0 && last-start+1 < maxItemWords && tokens[start-1].role == content &&
		(!startsName(tokens[last].word) || startsName(tokens[start-1].word)) {
		start--
	}
	if start > last {
		return nil
	}
	// "Bank of America" is one name; "GDP of France" is not.
	if start > 2 && tokens[start-1].word == "of" {
		if head := tokens[start-2].word; startsName(head) && head != strings.ToUpper(head) {
			start -= 1 + len(itemBefore(tokens[:start-1]))
		}
	}
	return tokens[start:]
}

// innerItem returns the name that starts tokens and runs to the next
// separator, whatever words it has: "Museum of Modern Art".
func innerItem(tokens []token) []token {
	end := slices.IndexFunc(tokens, func(t token) bool { return t.separates() || t.word == "?" })
	if end < 1 || end > 2*maxItemWords || !tokens[end].separates() || !startsName(tokens[0].word) {
		return nil
	}
	return tokens[:end]
}

// itemAfter returns the item that starts tokens, in the manner of the list's
// first, and how many tokens it takes with its article.
func itemAfter(tokens, first []token) (item []token, used int) {
	start := 0
	if len(tokens) > 0 && slices.Contains([]string{"the", "a", "an"}, tokens[0].word) {
		start++
	}
	end, names := start, start
	for ; end < len(tokens) && end-start < maxItemWords; end++ {
		linksNames := names == end && end > start && tokens[end].word == "of" && end+1 < len(tokens) && startsName(tokens[end+1].word)
		if tokens[end].role != content && !linksNames {
			break
		}
		if linksNames || names == end && startsName(tokens[end].word) {
			names++
		}
	}
	switch {
	case end == start:
	case names > start && (end == len(tokens) || !tokens[end].separates() || tokens[end].role == conjunction && end-names > 1):
		end = names
	case end < len(tokens) && particles()[tokens[end].word] && particles()[first[len(first)-1].word]:
		end++
	}
	return tokens[start:end], end
}

// evenEnds trims the outer items of a list of plain words to the length of the
// others, since "power costs" in "solar and wind power costs" belongs to both.
func evenEnds(items [][]token) {
	first, last := items[0], items[len(items)-1]
	length := min(len(first), len(last))
	for _, item := range items[1 : len(items)-1] {
		length = max(length, len(item))
	}
	items[0], items[len(items)-1] = first[max(0, len(first)-length):], last[:min(len(last), length)]
}
