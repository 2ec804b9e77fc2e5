package report

import (
	"slices"
	"strings"
)

// findClaims gives every sentence its role, and makes the claims.
func (r *Report) findClaims() {
	section := otherPart
	var cited []*Claim
	for i := range r.blocks {
		b := &r.blocks[i]
		if b.kind == headingBlock {
			section = partOf(plainText(b.sentences))
		}
		if b.kind == tableBlock {
			b.assignCells()
		}
		for j := range b.sentences {
			if b.sentences[j].role == claimRole {
				b.sentences[j].role = r.roleOf(i, j, section)
			}
		}
		for _, group := range b.groups() {
			for _, s := range group {
				if s.role == claimRole && len(s.citations) > 0 {
					cited = append(cited, &Claim{Text: s.text()})
				}
			}
		}
	}
	known := newVocabulary(cited, r.Front.Topic)
	heading := ""
	for _, b := range r.blocks {
		r.addClaims(b.sentences, known, Claim{Section: heading, Code: b.kind == codeBlock})
		if b.kind == headingBlock {
			heading = plainText(b.sentences)
		}
		for i, row := range b.rows {
			for j, c := range row {
				place := Claim{Section: heading}
				if i > 0 && j < len(b.rows[0]) {
					place.Column = plainText(b.rows[0][j])
				}
				if i > 0 && j > 0 {
					place.Row = plainText(row[0])
				}
				r.addClaims(c, known, place)
			}
		}
	}
}

func (r *Report) addClaims(sentences []sentence, known vocabulary, place Claim) {
	inTable := place.Column != ""
	following := followingCitations(sentences)
	for i := range sentences {
		s := &sentences[i]
		words := s.text()
		if s.role == openRole && !known.admitsOpen(words) || s.role == labelRole && !inTable && !place.Code && !known.hasFigures(words) && carriesAmount(words) {
			s.role = claimRole
		}
		if s.role == claimRole {
			claim := place
			claim.Text, claim.Citations, claim.Inferred = words, preferLabels(s.citations), s.inferred
			if len(s.citations) == 0 && !s.inferred && !r.Own {
				claim.Following = following[i]
				claim.Shares = len(claim.Following) > 0 && (claim.Following[0].Label != "" || i == 0 && s.isBold())
			}
			for _, aside := range s.asides {
				if aside.remark == agreesNote {
					claim.Agrees = append(claim.Agrees, aside)
				} else {
					claim.Disagrees = append(claim.Disagrees, aside)
				}
			}
			s.claim = &claim
			r.Claims = append(r.Claims, s.claim)
		}
		place.Previous = words
	}
}

// followingCitations returns, for each sentence, the first citations after it.
func followingCitations(sentences []sentence) [][]Citation {
	following := make([][]Citation, len(sentences))
	for i := len(sentences) - 2; i >= 0; i-- {
		if following[i] = preferLabels(sentences[i+1].citations); len(following[i]) == 0 {
			following[i] = following[i+1]
		}
	}
	return following
}

func (s sentence) isBold() bool {
	return len(s.spans) > 0 && s.spans[0].style == strongStyle && !hasWords(s.dropPrefix(len(s.spans[0].text)).text())
}

var smallCount = pattern(`^\d$`)

// carriesAmount tells "Losses of 40%" from "Step 2" and "Top 5 risks".
func carriesAmount(label string) bool {
	return strings.ContainsAny(label, "%$€£¥") || slices.ContainsFunc(figuresIn(label), func(figure string) bool { return !smallCount().MatchString(figure) })
}

// preferLabels drops the links that a model writes beside its labels.
func preferLabels(citations []Citation) []Citation {
	labels := slices.DeleteFunc(slices.Clone(citations), func(c Citation) bool { return c.Label == "" })
	if len(labels) > 0 {
		return labels
	}
	return citations
}

func (r *Report) roleOf(i, j int, section part) role {
	b := r.blocks[i]
	s := &b.sentences[j]
	words := s.text()
	if b.kind == codeBlock {
		return r.codeRole(i)
	}
	var next block
	if i+1 < len(r.blocks) {
		next = r.blocks[i+1]
	}
	last := j == len(b.sentences)-1
	bold := j == 0 && s.isBold()
	parent := b.kind == itemBlock && last && j == 0 && next.kind == itemBlock && next.level > b.level
	leadIn := last && (strings.HasSuffix(words, ":") || strings.HasSuffix(words, "：")) && next.kind != headingBlock && i+1 < len(r.blocks)
	switch {
	case isQuestion(words) && b.kind != headingBlock && (!r.Own || len(s.citations) == 0):
		return openRole
	case len(s.citations) > 0 && (section != questionsPart || r.Own || !saysNotFound(words)) || s.inferred:
		return claimRole
	case !r.Own && (chatter().MatchString(words) && len(figuresIn(words)) == 0 || b.kind == paragraphBlock && i < 3 && byline().MatchString(words)):
		return chatterRole
	case b.kind == headingBlock || bold || parent || leadIn:
		if asserts(leadInEnding().ReplaceAllString(words, "")) && !isQuestion(words) {
			return claimRole
		}
		return labelRole
	case saysNotFound(words) || section == questionsPart && stillOpen().MatchString(words):
		return openRole
	}
	return claimRole
}

// codeRole lets a listing rest on the citations of the sentence that introduces
// it. Without any, it is an illustration, which no brief publishes.
func (r *Report) codeRole(i int) role {
	code := &r.blocks[i].sentences[0]
	if i > 0 && len(code.citations) == 0 {
		if before := r.blocks[i-1].sentences; len(before) > 0 {
			if citations := preferLabels(before[len(before)-1].citations); len(citations) > 0 && citations[0].Label != "" {
				code.cite(citations...)
			}
		}
	}
	if len(code.citations) > 0 || r.Own || readsAsProse(code.text()) {
		return claimRole
	}
	return labelRole
}

func readsAsProse(code string) bool {
	return !strings.ContainsAny(code, "{}=;|<>") && strings.HasSuffix(code, ".") && asserts(code)
}

// assignCells finds the cells that state something. The header and the first
// column only name things, unless they are worded as statements.
func (b *block) assignCells() {
	for i, row := range b.rows {
		var shared sentence
		hasValues := false
		for j, c := range row {
			for _, s := range c {
				shared.cite(s.citations...)
				hasValues = hasValues || j > 0 && (len(s.spans) > 0 || s.role == gapRole)
			}
		}
		for j, c := range row {
			for k := range c {
				s := &c[k]
				switch words := s.text(); {
				case s.role == gapRole:
				case emptyCell().MatchString(words), (i == 0 || j == 0 && hasValues) && !asserts(words):
					s.role = labelRole
				case len(s.citations) == 0 && (isQuestion(words) || saysNotFound(words)):
					s.role = openRole
				case len(s.citations) == 0:
					s.cite(shared.citations...)
					if len(s.citations) == 0 && j < len(b.rows[0]) {
						for _, header := range b.rows[0][j] {
							s.cite(header.citations...)
						}
					}
				}
			}
		}
	}
}
