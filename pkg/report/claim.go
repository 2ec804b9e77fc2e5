package report

import "opco/pkg/evidence"

// Verdict is what the check made of a claim. It is empty until then.
type Verdict string

// The verdicts, strongest first.
const (
	Quoted      Verdict = "quoted"
	Supported   Verdict = "supported"
	Matched     Verdict = "matched"
	Inference   Verdict = "inference"
	Unsupported Verdict = "unsupported"
	Uncited     Verdict = "uncited"
	Unreachable Verdict = "unreachable"
)

// Failed reports whether a claim with this verdict must not stand as verified.
func (v Verdict) Failed() bool {
	return v == Unsupported || v == Uncited || v == Unreachable
}

// Passed reports whether a claim was checked and may stand.
func (v Verdict) Passed() bool {
	return v != "" && !v.Failed()
}

// Verdicts lists them in the order in which counts are shown.
var Verdicts = []Verdict{Quoted, Supported, Matched, Inference, Unsupported, Uncited, Unreachable}

// Claim is a sentence, bullet or table cell that states something.
type Claim struct {
	// Text is plain: no markup and no citation markers.
	Text string
	// Section is the heading that the claim stands under.
	Section string
	// Previous is the sentence before it in its paragraph, which a pronoun may refer to.
	Previous string
	// Row and Column are the headers of a table cell, and empty for prose.
	Row, Column string
	Citations   []Citation
	// Following is set for a sentence that cites nothing: the citations of the
	// next one in its paragraph that does. Shares says that the writer meant them
	// for both, as after a bold lead-in.
	Following []Citation
	Shares    bool
	// Agrees and Disagrees are a brief's footnotes on other sources, as it was read back.
	Agrees, Disagrees []Citation
	// Inferred is set when the writer marks the claim as its own reasoning.
	Inferred bool
	// Code is set when Text is a whole code block.
	Code bool

	// The check fills in the rest.
	Verdict Verdict
	Reason  string
	// Support holds the quotations that the verdict rests on. For a failed
	// claim it holds the nearest one found, if any.
	Support []Quotation
	// Agreeing and Conflicting come from sources that the claim does not cite.
	Agreeing    []Quotation
	Conflicting []Quotation
}

// Citation is a reference as the writer gave it: a label, a URL or path, or
// only a marker that leads nowhere.
type Citation struct {
	Marker string
	Label  string
	URL    string
	// Quote is the wording that the citation says is there, from a footnote
	// or a text fragment. A fragment that gives only its ends has " … " between them.
	Quote string

	// remark is agreesNote or disagreesNote for a footnote that is not the claim's support.
	remark string
}

// Quotation is one or more whole sentences of a passage, word for word.
type Quotation struct {
	Passage evidence.Passage
	Text    string
}
