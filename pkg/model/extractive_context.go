package model

import (
	"regexp"
	"slices"
	"sync"

	"opco/pkg/text"
)

// leansBack reports whether a sentence needs the one before it.
func (s *sourceSentence) leansBack() bool {
	if s.leans == nil {
		folded := standsAlone().ReplaceAllString(text.Fold(s.text), "something")
		s.leans = new(backReference().MatchString(folded) || !s.opens && laterReference().MatchString(folded))
	}
	return *s.leans
}

var (
	standsAlone = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\bsuch as|\bthis (?:license|agreement|document|paper|report|study|article|package|library|module|project|repository|specification|guide|manual|year)\b` +
			`|^it(?: is|'s| was) (?:not |also |often )?(?:an error|a good idea|(?:im)?possible|important|necessary|(?:il)?legal|safe|best|easy|common|recommended|` +
			`estimated|thought|believed|(?:un)?likely|(?:un)?clear|useful|worth) (?:to|that|if|for|whether|noting)\b|^es (?:gibt|gab)\b|\b(?:makes?|made) it (?:easy|easier|hard|harder|(?:im)?possible|difficult|clear)\b)`)
	})
	// laterReference may point inside its own sentence, so it counts only after another in the paragraph.
	laterReference = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[^,;]{0,60}\b(?:this|these|such) \w|^(?:in|on|at|by|after|as) (?:\w+ ){0,4}(?:his|her|their)\b`)
	})
	backReference = sync.OnceValue(func() *regexp.Regexp {
		const pronoun = `this|these|those|that|it|its|they|their|them|he|his|she|her|such`
		return regexp.MustCompile(`^\W*(?:(?:` + pronoun + `|both|neither|either|another|others?|the (?:other|rest|same|second|third|result|reason)|` +
			`however|but|and|or|so|yet|also|then|thus|hence|therefore|otherwise|instead|rather|still|nevertheless|nonetheless|moreover|furthermore|` +
			`additionally|besides|similarly|likewise|conversely|consequently|accordingly|alternatively|meanwhile|finally|afterwards?|later|next|again|here|indeed|` +
			`in (?:addition|contrast|particular|fact|turn|other words|short),|by contrast|on the (?:other hand|contrary)|as a (?:result|consequence),|for (?:example|instance)|` +
			`even so|as (?:noted|mentioned|above|before)|more (?:generally|precisely|specifically)|the first|(?:for )?the remaining|doing so|to do so|if (?:so|not),|first,|second,|third,|specifically|each of|one of (?:them|these|those)|` +
			`dies\w*|er|sie|es|ihr\w*|sein\w*|dabei|dadurch|daher|damit|danach|dann|dazu|deshalb|dort|jedoch|aber|auch|ausserdem|zudem|allerdings|` +
			`il|elle|ils|elles|ce|cela|cette|ces|cependant|mais|esto|este|esta|estos|pero|sin embargo|ademas)\b` +
			// A pronoun or a connective early in the sentence, before any noun that it could stand for.
			`|(?:\w+ ){1,2}(?:this|these|those|such|dies\w*)\b` +
			`|(?:in|on|at|by|for|with|under|after|before|during|when|if|since|because|all|many|most|some|one|now|today|\w+ly) (?:of )?(?:he|she|they|his|her|their|its)\b` +
			`|(?:\S+ ){1,2}(?:it|them|they)\b|(?:in|on|at|by|for|with|without|under|after|before|during) (?:an? |the )?(?:\S+ ){1,2}(?:it|they)\b` +
			// A quantifier with a verb where its noun would be: "Each starts", but not "Each process".
			`|(?:each|one|some|all|many|most|several|none) (?:is|are|was|were|has|have|had|can|may|must|will|that|also|then)\b|(?:each|one) [a-z]+[^siu\W]s\b` +
			`|(?:if|when|once|because|since|as|although|while|after|before|note that) it\b` +
			`|(?:in|on|by|after|during|at|from|since|today|now)\b[^,]{0,30}, (?:` + pronoun + `)\b)` +
			`|^\(|^[^,]{0,25}, (?:this|these)\b|^[^,;]{0,50}\b(?:is|are|was|were|will|can) (?:then|therefore|thus|instead)\b|\bof (?:these|those) \w+s\b|\bin that \w+\.` +
			`|, however,|\bthe (?:former|latter)\b|\b(?:in|for) (?:this|that|either|both|these) (?:cases?|reason|way)\b` +
			`|^(?:эт[аоиу]\S*|он|она|оно|они|его|ее|их|однако|но|также|поэтому|затем|кроме того|при этом|таким образом|тем не менее|например|` +
			`و?(?:هذا|هذه|هو|هي|ذلك|تلك|لكن|لذلك|مع ذلك|كما))[ ,،]` +
			`|^(?:这|這|那|它|他|她|其|该|此|但|然而|因此|所以|而|同时|另外|例如|相反|これ|それ|この|その|しかし|また|그|이는|하지만|또한)`)
	})
)

// mostLeanedOn is how many earlier sentences a quotation may bring with it.
const mostLeanedOn = 3

// withContext returns the sentence after those that it leans on, or nil if
// it cannot be made to read alone.
func (s *sourceSentence) withContext() []*sourceSentence {
	run := []*sourceSentence{s}
	for run[0].leansBack() {
		previous := run[0].previous
		if previous == nil || previous.shape < pointer || previous.leadsList() && s.list != previous.list || len(run) > mostLeanedOn {
			return nil
		}
		run = slices.Insert(run, 0, previous)
	}
	return run
}
