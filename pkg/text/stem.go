package text

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
)

// Stem strips the endings of a folded word. Latin words get English rules,
// which also take off most plurals of its neighbours.
func Stem(foldedWord string) string { return stemCache.get(foldedWord, stem) }

func stem(word string) string {
	if len(word) < 3 || len(word) > maxCachedBytes {
		return word
	}
	switch r := firstRune(word); {
	case r >= 'a' && r <= 'z':
		if base, ok := irregular()[word]; ok {
			word = base
		}
		return snowball(english.Stem, word)
	case r >= 'а' && r <= 'я':
		return snowball(russian.Stem, word)
	case r >= 0x621 && r <= 0x64a:
		return stemArabic(word)
	}
	return word
}

func snowball(rules func(*snowballstem.Env) bool, word string) string {
	env := snowballstem.NewEnv(word)
	rules(env)
	return env.Current()
}

// stemArabic is light stemming: it strips "and", the article and the commonest
// suffixes, and does not look for the root.
func stemArabic(word string) string {
	letters := utf8.RuneCountInString
	if rest, ok := strings.CutPrefix(word, "و"); ok && letters(rest) >= 3 {
		word = rest
	}
	for _, prefix := range [...]string{"ال", "بال", "كال", "فال", "لل"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok && letters(rest) >= 2 {
			word = rest
			break
		}
	}
	for _, suffix := range [...]string{"ها", "هم", "ان", "ات", "ون", "ين", "يه", "ه", "ي", "ا"} {
		if rest, ok := strings.CutSuffix(word, suffix); ok && letters(rest) >= 3 {
			word = rest
		}
	}
	return word
}

// irregular maps English forms that no suffix rule reaches to their base.
// Forms that are also another word ("found", "left", "saw") are left out.
var irregular = sync.OnceValue(func() map[string]string {
	bases := map[string]string{}
	for entry := range strings.FieldsSeq(`
		arise:arose,arisen become:became begin:began,begun break:broke,broken bring:brought
		build:built buy:bought catch:caught choose:chose,chosen come:came deal:dealt draw:drew,drawn
		drive:drove,driven eat:ate,eaten fall:fell,fallen feel:felt fight:fought fly:flew,flown
		forbid:forbade,forbidden forget:forgot,forgotten freeze:froze,frozen get:got,gotten
		give:gave,given grow:grew,grown hear:heard hide:hid,hidden hold:held keep:kept know:knew,known
		lend:lent lose:lost make:made mean:meant meet:met override:overrode,overridden
		overwrite:overwrote,overwritten pay:paid rise:rose,risen run:ran say:said see:seen seek:sought
		sell:sold send:sent show:shown shrink:shrank,shrunk sing:sang,sung sink:sank,sunk sleep:slept
		speak:spoke,spoken spend:spent stand:stood steal:stole,stolen strike:struck take:took,taken
		teach:taught tell:told think:thought throw:threw,thrown understand:understood wear:wore,worn
		win:won withdraw:withdrew,withdrawn write:wrote,written
		child:children man:men woman:women foot:feet tooth:teeth mouse:mice analysis:analyses
		criterion:criteria index:indices phenomenon:phenomena`) {
		base, forms, _ := strings.Cut(entry, ":")
		for form := range strings.SplitSeq(forms, ",") {
			bases[form] = base
		}
	}
	return bases
})
