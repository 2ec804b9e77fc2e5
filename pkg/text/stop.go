package text

import (
	"strings"
	"sync"
)

// wordSet returns a set of the space-separated words, built on first use.
func wordSet(words string, normal func(string) string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := make(map[string]bool, len(words)/6)
		for word := range strings.FieldsSeq(words) {
			set[normal(word)] = true
		}
		return set
	})
}

func asWritten(word string) string { return word }

// stopWords serves every language at once, so it leaves out a function word
// that has a meaning in another: German "war", French "son", Spanish "era".
var stopWords = wordSet(`
	a about after again against all also am an and any are as at be because been before being between
	both but by can could did do does doing during each either for from had has have having he her here
	hers him his how i if in into is it its itself just may me might more most much must my no nor not
	of on onto or other our ours shall she should so some such than that the their theirs them
	themselves then there these they this those through to too until upon us very via vs was we were
	what when where whether which while who whom whose why will with within would you your yours

	aber als auch auf aus bei beim bis das dass dem den denn der deren des dessen diese diesem diesen
	dieser dieses doch durch ein eine einem einen einer eines er es für gibt haben hatte hatten ich ihr
	ihre ihrem ihren ihrer im ist kann können mit nach nicht noch nur oder sein seine seinem seinen
	seiner sich sie sind über um und vom von vor wann waren warum welche welchem welchen welcher welches
	wem wen wenn wer werden weshalb wie wieso wir wird wo wodurch wofür womit worden wurde wurden zu zum zur

	au aux avec ce ces cette dans de du elle en est et été être il ils la le les leur mais ne nous ou
	pas pourquoi qu que quel quelle quelles quels qui quoi sont sur un une vous
	al como con cual cuales cuando cuanto cuantos del donde el esta este fue las lo los para pero por
	quien se su sus una che della delle di gli sono uma nao het een zijn voor

	а без бы был была были было быть в во вы где да для до его ее если есть же за зачем и из или им их
	к как какая какие каким каких какого какое какой каком какую каков какова каковы кем ко когда кого
	которая которое которые который которых кто ли мы на над не него нет ни но о об он она они оно от по
	под почему при с сколько со так также то того только у уже чего чем что чтобы эта эти это этого этой
	этом этот я

	في من إلى على عن مع أن إن أو و ثم ما ماذا لماذا متى أين كيف كم هل أي هو هي هم هذا هذه ذلك تلك الذي
	التي الذين كان كانت يكون تكون قد لقد لا لم لن كل بعد قبل بين عند حتى كما تم يتم به بها له لها فيه فيها

	का की के को में से है हैं और पर ने यह क्या कौन था थी`, Fold)

// acronyms are spelt like stop words, and count when written in capitals.
var acronyms = wordSet("WHO IT US MIT DES LA UN SE ES AU ER", asWritten)

// StopWord reports whether a folded word is one that Terms leaves out.
func StopWord(foldedWord string) bool { return stopWords()[foldedWord] }
