package report

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"opco/pkg/text"
)

// These patterns decide what needs no verdict. They err towards making a
// sentence a claim: the worst that does is list it as unverified.

const (
	auxiliaries = `is|are|was|were|has|have|had|will|would|can|cannot|could|should|must|may|might|does|do|did|\w+n[’']t`
	askingWords = `what|who|whom|whose|which|when|where|why|how|whether`
	// The things that were searched, and the things that are searched for.
	searched = `(?:sources?|search(?:es)?|search results|results|passages?|pages|documents?|files|material|excerpts|evidence (?:gathered|found|available|provided)|(?:available|gathered|provided|retrieved) \w+)`
	sought   = `(?:information|data|figures?|numbers?|details?|sources?|mention|results?|answers?|dates?|prices?|pricing|estimates?|statistics|breakdown|documentation)`
)

var (
	finiteVerb = pattern(`(?i)\S\s+(?:` + auxiliaries + `|rose|fell|grew|shrank|won|lost|sold|bought|beat|beats|paid|made|took|led|went|became|broke|stole|hid|lied|` +
		`rises|falls|grows|wins|loses|leads|kills|cures|fails|owns|remains|dominates|outperforms|exceeds|doubles|proves)\b|(?i)\S\s+(?:causes|prevents|reduces|improves)\s+[^o\s]`)
	pastTense     = pattern(`(?i)([\pL\d]+) +(\pL{2,}[a-df-z]ed)\b`)
	notASubject   = pattern(`(?i)^(?:and|or|of|the|a|an|in|on|for|to|with|vs|versus|by|from|most|less)$`)
	notAStatement = pattern(`(?i)^(?:learned|used|started|compared|explained|consulted|considered|needed|required|involved|covered|related|based|united|advanced|limited|supported|reviewed|unbuffered|buffered|closed)$`)
	asking        = pattern(`(?i)^(?:\w+ )?(?:` + askingWords + `)\b`)
	question      = pattern(`(?i)(?:^|[,:] )\W*(?:(?:\w+ )?(?:` + askingWords + `)|` + auxiliaries + `)\b`)
	leadInEnding  = pattern(`(?i)\s*(?:\b(?:are|is|were|include|includes|included|as follows|the following|below)\b\s*)*[:：]$`)

	premises = []func() *regexp.Regexp{
		pattern(`(?i)^(?:given|since|because|now that|after|as|with|although|though|while|considering|despite|having|following)\b(.*),`),
		pattern(`(?i)\b(?:given that|now that|the fact that|did you know(?: that)?|considering|because|even though|although|though|despite|whereas|but|however|yet it|except that|other than that)\b(.*)`),
		pattern(`(?i), (?:which|who|whose|where|while|as|since|so|and (?:it|they|the))\b([^,]*)`),
		pattern(`(?i)\bwhy (?:did|has|have|had|was|were)\b(.*)`),
		pattern(`(?:;|—| – | - )(.*)`),
		pattern(`^(.*)(?:;|—| – | - |, (?:so|but|right)\b)`),
	}

	notFound = pattern(`(?i)^(?:however, |unfortunately, )?(?:` +
		`(?:i|we) (?:could not|couldn[’']t|did not|didn[’']t|was unable to|were unable to|cannot) (?:find|locate|confirm|verify|determine)|(?:i|we) found (?:no|nothing)\b` +
		`|(?:the |these |our )?(?:\w+ )?` + searched + `(?: \w+)? (?:(?:do|does|did)(?: not|n[’']t) (?:say|state|give|mention|cover|specify|provide|address|include|contain|explain|discuss|report|show|indicate|describe|list|answer|return|find)|(?:gives?|gave|says?|said|found|contains?|returned|provides?|offers?) (?:no|nothing)\b|(?:are|is) silent)` +
		`|(?:none of the|no|neither) (?:\w+ )?` + searched + ` (?:\w+ )?(?:says?|said|states?|stated|gives?|gave|mention|cover|specif|provide|address|explain|discuss|report|describe|list|answer|found)` +
		`|(?:no|nothing|not enough|little) (?:[\w-]+ ){0,3}` + sought + `\b.*\b(?:found|available|given|provided|located)\b` +
		`|nothing (?:\w+ )?(?:was|could be) found|not found\b` +
		`|(?:it (?:is|remains) (?:still )?(?:unclear|not clear|unknown|not known|uncertain)|there is no information (?:on|about)) (?:from the \w+ )?(?:` + askingWords + `|if)\b` +
		`|.*\b` + sought + `\b.* (?:(?:was|were) not|could not be) (?:found|located)(?:\.|$| in )` +
		`|.* (?:not|n[’']t)(?: be)? (?:found|stated|given|mentioned|covered|specified|addressed|available|reported) (?:in|by|from) (?:the|any|these) (?:\w+ )?` + searched +
		`)|keine[nr]? (?:\pL+ ){0,2}(?:angaben|informationen|daten|zahlen|quelle).*(?:ge)?funden|\b(?:ich|wir)\b.* (?:keine|nicht).* (?:finden|ermitteln)\.?$|\bquellen\b.* (?:nicht vor|nicht hervor|keine (?:\pL+ )?(?:angaben|daten|zahlen|informationen))` +
		`|aucune (?:information|donnée|source).*trouvée|n[’'](?:ai|avons) (?:pas trouvé|trouvé aucun)|les sources ne (?:précisent|mentionnent|donnent|disent)|no se encontr|no (?:he|hemos) encontrado|las fuentes no (?:indican|mencionan|dicen)|не (?:удалось найти|найден[оы])|未找到|没有找到|見つかりませんでした|لم يتم العثور`)
	stillOpen = pattern(`(?i)^(?:` + askingWords + `)\b|\b(?:(?:was|were) not|could not be) (?:found|determined|confirmed)\.?$|\b(?:is|are|remains?) (?:still )?(?:unclear|unknown|uncertain|open|not (?:known|clear|stated|specified))\.?$|^(?:more|further) (?:research|data|information)\b|^none(?: (?:identified|found|at this time|remain|were raised))?\.?$|^(?:there are )?no (?:\w+ )?questions\b[\w ]{0,20}\.?$`)
	emptyCell = pattern(`(?i)^(?:n/?a|unknown|no data|not (?:found|stated|given|available|reported|specified|disclosed|known))?[\s.?–—-]*$`)
	chatter   = pattern(`(?i)^(?:(?:sure|certainly|of course|okay|ok|hello|hi|thanks|thank you)[.!]?$|(?:(?:sure|certainly|okay)[,!] )?(?:here|below) ?(?:is|are|[’']s) (?:the|a|an|your|my) (?:\w+ ){0,2}(?:brief|report|summary|answer|draft)\b|i hope th(?:is|at) helps|(?:please )?let me know if` +
		`|(?:great|good|excellent) question[.!]?$|(?:here|below) ?(?:is|[’']s) (?:an overview|a breakdown|what I found)(?: of what [\w ]{1,20})?[.:]?$` +
		`|(?:now )?I(?: now)? have (?:enough|everything|what I need|all I need)(?: \w+)?(?: to (?:write|answer)[\w ]{0,25})?[.!]?$|(?:now )?(?:let me|I[’']ll|I will)(?: now)? (?:write|draft) (?:the|your|a) (?:\w+ )?(?:brief|report)[.:]?$)`)
	// byline is a line about the report itself.
	byline = pattern(`(?i)^(?:date|last updated|updated|published|generated(?: on| at)?|authors?|prepared (?:by|for)): [^:]{1,40}$`)
	figure = pattern(`(?:^|[^\pL\pN.-]|\p{Han})(\pN(?:[.,]?\pN)*)`)
	year   = pattern(`^(?:1[5-9]|20)\d\d$`)
)

const maxLabelWords = 10

func isQuestion(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, `"”’)`))
	return strings.ContainsRune("?？؟", last)
}

// saysNotFound looks for a negative word first, since the pattern is slow.
func saysNotFound(s string) bool {
	lower := strings.ToLower(s)
	negative := slices.ContainsFunc([]string{"no", "n't", "n’t", "un", "little", "silent", "neither", "keine", "nicht", "trouv", "sources ne", "не", "找到", "見つか", "لم"}, func(word string) bool { return strings.Contains(lower, word) })
	return negative && notFound().MatchString(s)
}

// asserts reports whether a heading or another label is worded as a statement.
func asserts(label string) bool {
	if asking().MatchString(label) {
		return false
	}
	if len(strings.Fields(label)) > maxLabelWords || len([]rune(label)) > 20 && strings.ContainsAny(label, "。，") || finiteVerb().MatchString(label) {
		return true
	}
	return slices.ContainsFunc(pastTense().FindAllStringSubmatch(label, -1), func(match []string) bool {
		return !notASubject().MatchString(match[1]) && !notAStatement().MatchString(match[2])
	})
}

func figuresIn(s string) []string {
	var figures []string
	for _, match := range figure().FindAllStringSubmatch(s, -1) {
		if !year().MatchString(match[1]) {
			figures = append(figures, match[1])
		}
	}
	return figures
}

// vocabulary is the words and figures of a report's claims. A question or a
// heading may repeat them, and may not take anything else for granted.
type vocabulary struct {
	terms, figures func() map[string]bool
}

func newVocabulary(claims []*Claim, more ...string) vocabulary {
	set := func(split func(string) []string) func() map[string]bool {
		return sync.OnceValue(func() map[string]bool {
			texts := slices.Clone(more)
			for _, claim := range claims {
				texts = append(texts, claim.Text, claim.Row, claim.Column)
			}
			known := map[string]bool{}
			for _, word := range split(strings.Join(texts, "\n")) {
				known[word] = true
			}
			return known
		})
	}
	return vocabulary{terms: set(text.Terms), figures: set(figuresIn)}
}

func (v vocabulary) hasFigures(s string) bool {
	return !slices.ContainsFunc(figuresIn(s), func(figure string) bool { return !v.figures()[figure] })
}

func (v vocabulary) newTerms(s string) []string {
	return slices.DeleteFunc(text.Terms(s), func(term string) bool { return v.terms()[term] })
}

// admitsOpen reports whether a question, or a sentence on what was not found, smuggles nothing in.
func (v vocabulary) admitsOpen(s string) bool {
	if !v.hasFigures(s) {
		return false
	}
	if isQuestion(s) && !question().MatchString(s) && asserts(s) {
		return false
	}
	for _, premise := range premises {
		match := premise().FindStringSubmatch(strings.TrimPrefix(s, "However, "))
		if match == nil {
			continue
		}
		part := strings.TrimSpace(match[1])
		if !strings.HasPrefix(strings.ToLower(match[0]), "why") && (saysNotFound(part) || !strings.HasPrefix(match[0], ",") && asking().MatchString(part)) {
			continue
		}
		if len(v.newTerms(part)) > 0 {
			return false
		}
	}
	return true
}

var headingTerms = sync.OnceValue(func() []string {
	return text.Terms("case company industry manufacturer sector segment study analysis approach background behaviour behavior benefits caveats challenges comparison competition conclusion considerations context costs " +
		"current details developments differences drivers economic effects evidence examples factors facts figures financial findings future general history impact " +
		"implications key landscape limitations limits main market methods next notes options other outlook overview performance points policy practical pricing " +
		"reasons recent recommendations regulation regulatory results risks scope state status steps strengths summary technical timeline trade-offs trends weaknesses following")
})

// admitsLabel reports whether a heading only names what the claims say. It
// catches the statements that asserts misses, in any language.
func (v vocabulary) admitsLabel(s string) bool {
	unknown := slices.DeleteFunc(v.newTerms(s), func(term string) bool { return slices.Contains(headingTerms(), term) })
	all := len(text.Terms(s))
	return v.hasFigures(s) && (all < 3 || len(unknown)*2 <= all)
}
