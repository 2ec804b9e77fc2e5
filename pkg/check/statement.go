package check

import (
	"strings"

	"opco/pkg/report"
	"opco/pkg/text"
)

// statement is a claim as the rules see it.
type statement struct {
	*sentence
	claim *report.Claim
	// weights say how much each token matters. Small words weigh nothing.
	weights []float64
	// optional marks everyday words that are the writer's own: those of a
	// column's header or a lead-in.
	optional []bool
	// previous is the sentence that an opening pronoun refers to, or nil.
	previous *sentence
}

// maxTokens bounds the work on one claim. A long sentence has some sixty.
const maxTokens = 250

func newStatement(words *vocabulary, claim *report.Claim, document string) *statement {
	prefix, body := cellText(claim)
	st := &statement{sentence: words.readIn(prefix+body, document), claim: claim}
	st.weights, st.optional = make([]float64, len(st.tokens)), make([]bool, len(st.tokens))
	lead := st.leadIn()
	for i := range st.tokens {
		t := &st.tokens[i]
		if prefix != "" {
			t.clause = max(0, t.clause-st.clauseAt(len(prefix)))
		}
		st.weights[i] = st.weigh(t)
		inColumn := int(t.start) >= len(claim.Row) && int(t.start) < len(prefix)
		if (inColumn || prefix == "" && lead.has(i)) && t.figure == nil && (t.common || !t.name) {
			st.optional[i], st.weights[i], t.name = true, st.weights[i]/3, false
		}
	}
	if claim.Previous != "" && st.at(0).has(pronoun) {
		st.previous = words.read(claim.Previous)
	}
	return st
}

// leadIn returns an opening label, as in "Market growth: ...", or an opening
// "According to the report,".
func (st *statement) leadIn() span {
	for i := 1; i < len(st.tokens) && i <= 6; i++ {
		if st.breakBefore(i) {
			if st.at(0).fold == "according" || i <= 4 && strings.Contains(st.text[st.tokens[i-1].end:st.tokens[i].start], ":") && st.clauseOf(i).size() > 2 {
				return span{0, i}
			}
			break
		}
	}
	return span{}
}

// clauseAt returns the clause of the first token from a byte on.
func (st *statement) clauseAt(offset int) int16 {
	for _, t := range st.tokens {
		if int(t.start) >= offset {
			return t.clause
		}
	}
	return 0
}

// cellText turns a table cell into "Row, Column: value". A bare yes or no
// affirms or denies its column.
func cellText(claim *report.Claim) (prefix, body string) {
	if claim.Row == "" && claim.Column == "" {
		return "", claim.Text
	}
	switch strings.Trim(text.Fold(claim.Text), ". ") {
	case "yes", "✓", "✔", "✅":
		return claim.Row + ": ", claim.Column
	case "no", "✗", "✘", "❌":
		return claim.Row + ": ", "no " + strings.ToLower(claim.Column)
	}
	if claim.Row == claim.Text {
		return "", claim.Text
	}
	return claim.Row + " | " + claim.Column + ": ", claim.Text
}

func (st *statement) weigh(t *token) float64 {
	switch {
	case !t.content():
		return 0
	case t.figure != nil && t.figure.weak, t.has(hedge | caution):
		return 0.5
	case t.figure != nil:
		return 1.5
	case t.han:
		return 0.5
	case t.common && !t.name:
		return 0.7 // an everyday word is the likeliest to be reworded
	}
	return 1
}

// isName reports whether the token at i is a name that the source must have.
func (st *statement) isName(i int) bool {
	t := &st.tokens[i]
	return t.name && (t.coded || !st.nounsCapital)
}

func (st *statement) wholeName(i int) string {
	return st.writtenSpan(st.nameAt(i))
}
