package check

import "opco/pkg/report"

// borrow tries a sentence that cites nothing against the citations that follow
// it in its paragraph. If those do not bear it out, it stays uncited.
func (c *checker) borrow(st *statement) finding {
	claim := st.claim
	uncited := finding{statement: st, verdict: report.Uncited, objection: &objection{reason: "it cites no source", firm: true}}
	sources := c.resolve(claim.Following)
	if sources.empty() {
		return uncited
	}
	f := c.examine(st, sources, max(c.Cover, closeCover))
	switch {
	case f.objection == nil && claim.Shares:
		claim.Citations = claim.Following
		return f
	case f.objection == nil:
		uncited.objection.reason, uncited.support = "it cites no source, though the next one cited in its paragraph matches it", f.support
	case f.objection.contrary:
		uncited.objection.reason, uncited.support = "it cites no source; in the next one cited, "+f.objection.reason, f.support
	case claim.Shares:
		// A lead-in is in the writer's own words, which only the judge can weigh.
		f.verdict, f.objection.reason, f.support = report.Uncited, uncited.objection.reason, nil
		return f
	}
	return uncited
}
