package check

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"opco/pkg/report"
	"opco/pkg/text"
)

// Exchange is the setting of a chat's answer, by which its small talk is told
// from its claims. What is in doubt is a claim.
type Exchange struct {
	// Said is the person's message, and Earlier those just before it.
	Said, Earlier string
	Persona       string
	// Notes is what the desk itself reported: the time, a note in memory, the todo list.
	Notes string
	// Researched is set when the turn read any evidence.
	Researched bool
}

const (
	speakers = " i i'm i'll i've i'd me my you you're you'll you've you'd your let let's please thanks thank sorry glad happy welcome" +
		" ich mir mich dir dich ihnen gern gerne danke je j'ai vous tu merci yo te usted gracias puedo posso eu grazie ik я мне вам вас "
	// After one of these, "I" only introduces a statement about the world.
	reporting = " think believe found know recall confirm learned heard see tell say suspect guess understand expect estimate note because although "
	// A short sentence with a courtesy is one, unless it points at something else.
	courtesies = " hello hi hey good great fine nice sure ok okay course problem worries done noted ready help understood pleasure anytime goodbye bye hallo bonjour hola "
	pointing   = " the he she they its their "
	// Scripts without spaces are searched for their pronouns.
	unspacedSpeakers = "我你您私"
	pleasantryWords  = 6
)

// IsTalk reports whether a sentence is conversation, which needs no source: it
// cites nothing, brings in no name or figure, and is about the speakers, a
// pleasantry, or a repeat of what the person or the desk has just said.
func (e Exchange) IsTalk(claim *report.Claim) bool {
	if len(claim.Citations) > 0 || claim.Inferred || claim.Code || claim.Column != "" {
		return false
	}
	sentence := claim.Text
	words := foldedWords(sentence)
	has := func(list string) bool { return anyListed(words, list) }
	asks := strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？")
	asked := strings.ContainsAny(e.Said, "?？")
	switch {
	case !e.Researched && len(words) <= 2 && (!asked || len(text.Terms(e.Said)) == 0):
		return true
	case !e.Researched && e.Notes != "" && novelTerms(sentence, e.Notes) < len(text.Terms(sentence)):
		return !e.bringsIn(sentence)
	case asks, isPersonal(sentence, words):
		return !e.bringsIn(sentence)
	case e.Researched:
		return false
	case len(words) <= pleasantryWords && has(courtesies) && !has(pointing):
		return !e.bringsIn(sentence)
	}
	return !asked && novelTerms(sentence, e.Said+"\n"+e.Persona) <= 1 && !e.bringsIn(sentence)
}

// isPersonal reports whether a sentence opens on one of the speakers, and goes on to report nothing.
func isPersonal(sentence string, words []string) bool {
	const opening = 4
	words = strings.Fields(strings.Replace(strings.Join(words, " "), "let me know", "let me", 1))
	if len(words) == 0 || anyListed(words, reporting) {
		return false
	}
	head := words[:min(len(words), opening)]
	namesFirst := !text.Common(head[0]) && !text.StopWord(head[0]) && !anyListed(head[:1], speakers+courtesies)
	return anyListed(head, speakers) && !namesFirst || strings.ContainsAny(sentence, unspacedSpeakers)
}

func anyListed(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(list, " "+word+" ") })
}

func foldedWords(s string) []string {
	var words []string
	for _, span := range text.Words(s) {
		words = append(words, text.Fold(s[span.Start:span.End]))
	}
	return words
}

func novelTerms(sentence, known string) int {
	held := text.Terms(known)
	return len(slices.DeleteFunc(text.Terms(sentence), func(term string) bool { return slices.Contains(held, term) }))
}

// bringsIn reports whether a sentence has a figure or a name that nobody has said.
func (e Exchange) bringsIn(sentence string) bool {
	var known string
	for i, span := range text.Words(sentence) {
		word := sentence[span.Start:span.End]
		first, _ := utf8.DecodeRuneInString(word)
		folded := text.Fold(word)
		isName := i > 0 && unicode.IsUpper(first) && !text.StopWord(folded) && !strings.Contains(speakers+everydayCapitals, " "+folded+" ")
		if !isName && !strings.ContainsFunc(word, unicode.IsDigit) {
			continue
		}
		if known == "" {
			known = " " + strings.Join(pieces(e.Said+"\n"+e.Earlier+"\n"+e.Persona+"\n"+e.Notes), " ") + " "
		}
		for _, piece := range pieces(word) {
			if !strings.Contains(known, " "+piece+" ") && (e.Notes == "" || !strings.Contains(clockWords, " "+piece+" ")) {
				return true
			}
		}
	}
	return false
}

const (
	everydayCapitals = "ai ok sie "
	// clockWords turn the desk's 14:05 into 2:05 PM.
	clockWords = " am pm st nd rd th 1 2 3 4 5 6 7 8 9 10 11 12 "
)

// pieces splits text into runs of letters and of digits, so that "2027-01-02T09:30" holds 2, 9 and 30.
func pieces(s string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range strings.ReplaceAll(text.Fold(s), "'s", "") {
		if unicode.IsDigit(r) != unicode.IsDigit(previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		spaced.WriteRune(r)
	}
	found := strings.Fields(spaced.String())
	for i, piece := range found {
		if len(piece) == 2 && piece[0] == '0' {
			found[i] = piece[1:]
		}
	}
	return found
}
