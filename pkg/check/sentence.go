package check

import (
	"slices"
	"strings"
	"unicode"
)

// token is a word of a sentence, or a whole figure.
type token struct {
	*word              // of a figure, its first
	figure     *figure // nil for a word
	start, end int32
	clause     int16
	// role is the word's, less what its place rules out: "not only" negates nothing.
	role role
	name bool
	// opening is set for a capital that may only be there to begin the sentence.
	opening bool
}

// sentence is a claim or a sentence of a source, read into tokens.
type sentence struct {
	text   string
	tokens []token
	// nounsCapital is set for German, where a capital does not mark a name.
	nounsCapital bool
}

func (t *token) has(r role) bool { return t.role&r != 0 }

// content reports whether the token carries meaning of its own.
func (t *token) content() bool { return t.figure != nil || !t.has(stop|negator) }

// same reports whether two tokens are one word or one figure.
func (t *token) same(other *token) bool {
	if t.figure != nil || other.figure != nil {
		return t.figure != nil && other.figure != nil && t.figure.agrees(other.figure)
	}
	return t.stem == other.stem
}

// likeness is how far other, from a source, can stand for t, from 0 to 1.
func (t *token) likeness(other *token) float64 {
	switch {
	case t.same(other):
		return 1
	case t.figure != nil || other.figure != nil:
		if t.figure != nil && t.figure.weak && t.synonymOf(other.word) {
			return 0.9 // "first" and "initial"
		}
		return 0
	case t.synonymOf(other.word) && other.content():
		return 0.9
	case t.name && other.name:
		if namesAlike(t.fold, other.fold) {
			return 0.9
		}
	case t.root == other.root && !t.oppositeOf(other.word):
		return 0.8
	}
	return 0
}

// namesAlike knows "Brazil" and "Brazilian", and German cases, but keeps "Niger" from "Nigeria".
func namesAlike(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	ending, ok := strings.CutPrefix(b, a)
	return ok && len(a) > 3 && slices.Contains([]string{"n", "an", "ian", "ese", "i", "e", "en", "er", "es"}, ending)
}

func (s *sentence) written(i int) string { return s.text[s.tokens[i].start:s.tokens[i].end] }

func (s *sentence) writtenRange(from, to int) string {
	return s.text[s.tokens[from].start:s.tokens[to-1].end]
}

// at returns the token at i, or an empty one beyond either end.
func (s *sentence) at(i int) *token {
	if i < 0 || i >= len(s.tokens) {
		return &noToken
	}
	return &s.tokens[i]
}

var noToken = token{word: &word{stem: -1, root: -1}, clause: -1, role: stop}

func (s *sentence) any(test func(*token) bool) bool {
	for i := range s.tokens {
		if test(&s.tokens[i]) {
			return true
		}
	}
	return false
}

// holds returns how well the sentence's best token can stand for t.
func (s *sentence) holds(t *token) float64 {
	best := 0.0
	for i := 0; i < len(s.tokens) && best < 1; i++ {
		best = max(best, t.likeness(&s.tokens[i]))
	}
	return best
}

// nameRange returns the tokens of the whole name that the token i is part of.
func (s *sentence) nameRange(i int) (from, to int) {
	joined := func(i int) bool {
		a, b := s.at(i-1), s.at(i)
		return a.name && b.name && a.clause == b.clause && !strings.HasSuffix(s.written(i-1), "'s")
	}
	for from = i; joined(from); {
		from--
	}
	for to = i + 1; joined(to); {
		to++
	}
	return from, to
}

// read turns text into a sentence.
func (v *vocabulary) read(text string) *sentence {
	v.scratch = v.atoms(v.scratch[:0], text)
	reader := figureReader{text: text, atoms: v.scratch}
	s := &sentence{text: text, tokens: make([]token, 0, len(reader.atoms))}
	reader.commaLanguage, s.nounsCapital = language(reader.atoms)
	var clause int16
	clauseStart := 0
	for i := 0; i < len(reader.atoms); {
		a, gap := reader.atoms[i], reader.gap(i)
		if i > 0 && (partsClauses(gap) || a.is(joint) && !reader.continuesRange(i+1)) && !reader.withinRange(i) {
			clause, clauseStart = clause+1, i
		}
		t := token{word: a.word, start: int32(a.start), end: int32(a.end), clause: clause}
		f, next := reader.read(i)
		if f != nil {
			t.figure, t.end = f, int32(reader.atoms[next-1].end)
			if strings.Contains(gap, ":") {
				reader.applyHeader(f, clauseStart, i)
			}
			if f.negative && (strings.HasSuffix(gap, "-") || strings.HasSuffix(gap, "−")) {
				t.start = int32(a.start - len(gap) + strings.LastIndexAny(gap, "-−"))
			}
		} else {
			next = i + 1
			t.opening = i == 0 || strings.ContainsAny(gap, ":\"“«„.!?|") && !reader.atoms[i-1].capital
			t.role = reader.roleAt(i, t.opening)
			t.name = a.coded || a.capital && t.content() && (!t.opening || !a.common && !looksInflected(a.fold))
		}
		if f != nil || isLetters(a.fold) {
			s.tokens = append(s.tokens, t)
		}
		i = next
	}
	for i := range s.tokens {
		// "New York" is one name, though "new" is an everyday word.
		if t, next := &s.tokens[i], s.at(i+1); t.opening && t.capital && t.content() && t.figure == nil && next.name && next.clause == t.clause && !looksInflected(t.fold) {
			t.name = true
		}
	}
	return s
}

// language tells from a sentence's small words how it writes numbers and nouns.
func language(atoms []atom) (commaLanguage, nounsCapital bool) {
	votes := 0
	for _, a := range atoms {
		switch {
		case a.fold == "the" || a.fold == "of" || a.fold == "and" || a.fold == "to" || a.fold == "is" || a.fold == "by":
			votes--
		case a.is(decimalComma) && !a.capital, a.fold == "der", a.fold == "das", a.fold == "die" && a.capital:
			votes++
			nounsCapital = nounsCapital || slices.Contains(germanWords, a.fold)
		case len(a.fold) > 1 && (a.fold[0] == 0xd0 || a.fold[0] == 0xd1): // Cyrillic
			votes++
		}
	}
	return votes > 0, votes > 0 && nounsCapital
}

var germanWords = strings.Fields("der die das und ist von wurde wurden nicht fur auf eine einer eines im dem den zu zum zur bei sind betrug")

func partsClauses(gap string) bool {
	return gap != " " && (strings.ContainsAny(gap, ",;()—|،؛，；、（）") || strings.Contains(gap, " – ") || strings.Contains(gap, " - "))
}

// withinRange keeps "between 3 and 5" in one clause.
func (r *figureReader) withinRange(i int) bool {
	return r.continuesRange(i) && r.atoms[i].numeral
}

// looksInflected tells an opening "Launched" or "Notably" from a name.
func looksInflected(fold string) bool {
	for _, ending := range []string{"ed", "ing", "ly", "tion", "tions", "ment", "ments", "ers", "ists", "ity"} {
		if len(fold) > len(ending)+3 && strings.HasSuffix(fold, ending) {
			return true
		}
	}
	return false
}

// roleAt returns the roles that the word at i has in this place.
func (r *figureReader) roleAt(i int, opening bool) role {
	a := r.atoms[i]
	roles := a.roles
	if a.capital && !opening && !a.coded {
		roles &^= negator | denial | falsehood | hedge | caution // part of a name or a title
	}
	switch next := r.fold(i + 1); {
	case !a.is(negator):
	case slices.Contains([]string{"only", "just", "merely", "nur", "только", "仅", "但"}, next),
		a.fold == "no" && i+1 < len(r.atoms) && r.atoms[i+1].numeral && strings.Contains(r.gap(i+1), "."),
		a.fold == "not" && r.fold(i-1) == "or":
		roles = stop
	}
	if a.fold == "s" || len(a.fold) == 1 && unicode.IsLetter(rune(a.fold[0])) && !a.capital {
		roles |= stop
	}
	return roles
}

// applyHeader lets the 391 of "Sales ($bn): 391" be read as dollars and billions.
func (r *figureReader) applyHeader(f *figure, clauseStart, i int) {
	// A bracket parts clauses, so the header begins after the last semicolon.
	from := i
	for from > 0 && !strings.Contains(r.gap(from), ";") && i-from < 12 {
		from--
	}
	scale, unit := r.headerMeasure(min(from, clauseStart), i)
	f.measureAs(scale, unit)
}

// measureAs adds the reading of a bare figure under a header's scale and unit.
func (f *figure) measureAs(scale float64, unit phrase) {
	if f.scale != 1 || f.ordinal || f.date.month != 0 || scale == 1 && (unit.name == "" || f.unit.name != "") {
		return
	}
	bare := *f
	f.date, f.label, f.other = date{}, false, &bare
	f.multiply(scale)
	if f.unit.name == "" {
		f.unit = unit
	}
	if scale != 1 && bare.unit.name == "" {
		bare.unit = f.unit
	}
}
