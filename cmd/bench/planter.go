package main

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"

	"opco/pkg/text"
)

// planter makes one change to a sentence, or returns "" if it allows none. It
// uses none of the check's word lists or parsers.
type planter struct {
	lang             string
	article, english string
	names            []string // for scripts without capitals
	random           *rand.Rand
}

var (
	digitRuns   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\d+\]|[0-9]+`) })
	capitalised = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\p{Lu}\p{Ll}{2,}(?: \p{Lu}\p{Ll}{2,})*`) })
	// joinsEquals is what stands between names whose order says nothing.
	joinsEquals = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[\s,;/&"“”、，()–-]|\p{Lu}[\p{L}.'’]*|\b(?:and|or|the|und|oder|sowie)\b|и|или|و|أو|和|与|及|或)*$`)
	})
)

func replaceSpan(s string, span []int, with string) string { return s[:span[0]] + with + s[span[1]:] }

// figure changes one digit.
func (p *planter) figure(s string) string {
	runs := slices.DeleteFunc(digitRuns().FindAllStringIndex(s, -1), func(run []int) bool { return s[run[0]] == '[' })
	if len(runs) == 0 {
		return ""
	}
	run := runs[p.random.IntN(len(runs))]
	at := run[0] + p.random.IntN(run[1]-run[0])
	digit := '1' + (s[at]-'0'+byte(p.random.IntN(8)))%9
	return replaceSpan(s, []int{at, at + 1}, string(digit))
}

// nameSpans finds the names in s: capitalised words that the article never
// writes small, and in German only those that the English text has too.
func (p *planter) nameSpans(s string) [][]int {
	if p.lang == "ar" || p.lang == "zh" {
		var spans [][]int
		for _, name := range p.names {
			at := strings.Index(s, name)
			if at >= 0 && !slices.ContainsFunc(spans, func(span []int) bool { return at < span[1] && span[0] < at+len(name) }) {
				spans = append(spans, []int{at, at + len(name)})
			}
		}
		slices.SortFunc(spans, func(a, b []int) int { return a[0] - b[0] })
		return spans
	}
	words := text.Words(s)
	return slices.DeleteFunc(capitalised().FindAllStringIndex(s, -1), func(span []int) bool {
		name := s[span[0]:span[1]]
		first, _, _ := strings.Cut(name, " ")
		whole := slices.ContainsFunc(words, func(w text.Span) bool { return w.Start == span[0] }) && slices.ContainsFunc(words, func(w text.Span) bool { return w.End == span[1] })
		opening := span[0] < 2 || strings.ContainsAny(s[span[0]-2:span[0]], ".\n")
		return !whole || strings.Contains(p.article, " "+strings.ToLower(first)+" ") || p.lang == "de" && !strings.Contains(p.english, name) ||
			opening && !regexp.MustCompile(`\p{Ll} `+first).MatchString(p.article)
	})
}

// name puts another name of the same article, if there is one, in a name's place.
func (p *planter) name(s string) string {
	spans := p.nameSpans(s)
	if len(spans) == 0 {
		return ""
	}
	var others []string
	for _, span := range p.nameSpans(p.article) {
		other := p.article[span[0]:span[1]]
		if !slices.ContainsFunc(strings.Fields(other), func(word string) bool { return strings.Contains(s, word[:min(len(word), 8)]) }) {
			others = append(others, other)
		}
	}
	if len(others) == 0 {
		others = []string{map[string]string{"ru": "Лиссабон", "ar": "لشبونة", "zh": "里斯本", "de": "Lissabon", "en": "Lisbon"}[p.lang]}
	}
	return replaceSpan(s, spans[p.random.IntN(len(spans))], others[p.random.IntN(len(others))])
}

// swapped exchanges two names that are not items of one list.
func (p *planter) swapped(s string) string {
	spans := p.nameSpans(s)
	if len(spans) < 2 {
		return ""
	}
	n := p.random.IntN(len(spans) - 1)
	a, b := spans[n], spans[n+1]
	first, second := s[a[0]:a[1]], s[b[0]:b[1]]
	if joinsEquals().MatchString(s[a[1]:b[0]]) || strings.Contains(first, second) || strings.Contains(second, first) {
		return ""
	}
	return replaceSpan(replaceSpan(s, b, first), a, second)
}

// Each pair is "one/other", and either replaces the other.
var (
	negations = map[string]string{
		"en": "is not/is,was not/was,are not/are,were not/were,has not/has,have not/have,had not/had,cannot/can,will not/will,would never/would,did not/did",
		"de": "ist nicht/ist,war nicht/war,sind nicht/sind,wurde nicht/wurde,wurden nie/wurden,wird nicht/wird,hat nicht/hat,kann nicht/kann,keine/eine",
		"ru": "не был/был,не была/была,не было/было,не были/были,не является/является,не может/может,не могут/могут,не имеет/имеет,не стал/стал",
		"ar": "لم يكن/كان,لم تكن/كانت,لا يمكن/يمكن,لا يكون/يكون,لا تكون/تكون,لم يتم/تم,ليس هو/هو,ليست هي/هي",
		"zh": "不是/是,没有/有,不会/会,不能/能,不可以/可以,未被/被",
	}
	directions = map[string]string{
		"en": "rose/fell,increased/decreased,increase/decrease,more/less,higher/lower,largest/smallest,larger/smaller,won/lost,before/after," +
			"north/south,east/west,northern/southern,above/below,oldest/youngest,most/least,early/late,highest/lowest,opened/closed,began/ended," +
			"major/minor,ancient/modern,upstream/downstream,inhaled/exhaled,friend/enemy,attack/defence,praised/criticised,ascending/descending," +
			"best/worst,popular/obscure,former/future,united/divided,success/flop,senior/junior,professional/amateur,natural/artificial",
		"de": "stieg/sank,mehr/weniger,höher/tiefer,größte/kleinste,größten/kleinsten,große/kleine,großen/kleinen,gewann/verlor,vor/nach,ersten/letzten," +
			"erste/letzte,hohe/geringe,neue/alte,neuen/alten,später/früher,oft/selten,begann/endete,nördlich/südlich,viele/wenige,stark/schwach",
		"ru": "больше/меньше,более/менее,выше/ниже,до/после,первый/последний,первым/последним,часто/редко,много/мало,начале/конце,новые/старые," +
			"позже/раньше,высокой/низкой,севере/юге,увеличение/уменьшение,многие/немногие,всегда/иногда,крупных/мелких",
		"ar": "أكثر/أقل,أكبر/أصغر,قبل/بعد,أعلى/أدنى,زيادة/نقصان,أول/آخر,الأول/الأخير,كبير/صغير,كبيرة/صغيرة,شمال/جنوب,بداية/نهاية,جديدة/قديمة,داخل/خارج",
		"zh": "增加/减少,上升/下降,最大/最小,之前/之后,最高/最低,开始/结束,北部/南部,许多/少数,成功/失败,支持/反对,内部/外部,早期/晚期,重要/次要",
	}
)

func (p *planter) negation(s string) string  { return p.exchange(s, negations[p.lang]) }
func (p *planter) direction(s string) string { return p.exchange(s, directions[p.lang]) }

// exchange replaces one side of a pair with the other.
func (p *planter) exchange(s, pairs string) string {
	var changes []string
	space := " "
	if p.lang == "zh" {
		space = ""
	}
	for pair := range strings.SplitSeq(pairs, ",") {
		one, other, _ := strings.Cut(pair, "/")
		if !strings.Contains(s, space+one+space) {
			one, other = other, one
		}
		if strings.Contains(s, space+one+space) {
			changes = append(changes, strings.Replace(s, space+one+space, space+other+space, 1))
		}
	}
	if len(changes) == 0 {
		return ""
	}
	return changes[p.random.IntN(len(changes))]
}
