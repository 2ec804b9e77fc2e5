package check

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"opco/pkg/evidence"
	"opco/pkg/report"
	"opco/pkg/text"
)

// closeCover is asked of a passage that the writer did not cite: with many to
// choose from, a loose match would be found by chance.
const closeCover = 0.8

// nearby returns the passages of the pool that share much with a claim, best first.
func (c *checker) nearby(st *statement, eachWord bool) []*target {
	type scored struct {
		passage int32
		share   float64
	}
	var ranked []scored
	words := st.countIn(st.whole(), isWord)
	for _, l := range c.pool.page.candidates(st.sentence, eachWord) {
		if !eachWord && !l.page.short() && 4*l.holdsWordsOf(st.sentence) < words {
			continue
		}
		if share := st.share(st.link(l).direct, everyToken); share >= 0.3 {
			ranked = append(ranked, scored{l.passage, share})
		}
	}
	slices.SortStableFunc(ranked, func(a, b scored) int { return cmp.Compare(b.share, a.share) })
	var targets []*target
	for _, r := range ranked {
		if t := c.targetOf(c.pool.page.passages[r.passage : r.passage+1]); !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	return targets
}

// move looks for the passage that a failed claim should have cited, instead of
// its own or beside them, and rewrites its citations.
func (c *checker) move(st *statement, sources cited) (finding, bool) {
	claim := st.claim
	if c.pool.page == nil || len(st.tokens) > maxTokens || !slices.ContainsFunc(claim.Citations, func(c report.Citation) bool { return c.Label != "" }) {
		return finding{}, false
	}
	nearby := slices.DeleteFunc(c.nearby(st, true), func(t *target) bool {
		// A label of a source that was never read is an invention, and no slip.
		source := t.page.passages[0].SourceLabel()
		return source == "" || sources.empty() && !slices.ContainsFunc(claim.Citations, func(c report.Citation) bool { return strings.HasPrefix(c.Label, source+".") })
	})
	for _, kept := range []cited{{}, sources} {
		for _, t := range nearby[:min(len(nearby), 3)] {
			tried := cited{pages: append(slices.Clone(kept.pages), t.page), calculations: kept.calculations}
			if claim.Inferred && kept.empty() {
				continue
			}
			if f := c.examine(st, tried, max(c.Cover, closeCover)); f.objection == nil {
				claim.Citations = nil
				for _, q := range f.support {
					cite(claim, q.Passage.Label)
				}
				return f, true
			}
		}
	}
	return finding{}, false
}

func cite(claim *report.Claim, label string) {
	if !slices.ContainsFunc(claim.Citations, func(c report.Citation) bool { return c.Label == label }) {
		claim.Citations = append(claim.Citations, report.Citation{Marker: "[" + label + "]", Label: label})
	}
}

// citeOperands adds the passage that gives an operand, where the writer cited
// only the calculation. The operand must have three digits or more, and its
// sentence a word of the claim, so that it is not found by chance.
func (c *checker) citeOperands(st *statement, sources cited) (added bool) {
	for _, calculation := range sources.calculations {
		for _, operand := range calculation.Source.Operands {
			value, _ := strconv.ParseFloat(operand, 64)
			gives := func(l line) bool {
				return l.sentence().contains(func(t *token) bool { return t.figure != nil && givesOperand(t.figure, math.Abs(value)) })
			}
			if c.pool.page == nil || len(strings.Trim(strings.ReplaceAll(operand, ".", ""), "-0")) < 3 || slices.Contains(constants, value) ||
				slices.ContainsFunc(sources.pages, func(p *page) bool { return slices.ContainsFunc(p.lines, gives) }) {
				continue
			}
			label, best := "", 0.0
			for i, l := range c.pool.page.lines {
				if !gives(l) {
					continue
				}
				if share := st.share(st.heldBy(st.link(&c.pool.page.lines[i])), everyToken); share > best {
					label, best = c.pool.page.passages[l.passage].Label, share
				}
			}
			if label != "" {
				cite(st.claim, label)
				added = true
			}
		}
	}
	return added
}

// weigh finds the other sites that say what a claim says, or give another figure for it.
func (c *checker) weigh(st *statement) {
	claim := st.claim
	if len(st.tokens) > maxTokens || st.countIn(st.whole(), (*token).content) < 3 {
		return
	}
	for _, t := range c.nearby(st, false) {
		source := t.page.passages[0].Source
		counted := slices.Concat(claim.Support, claim.Agreeing, claim.Conflicting)
		if source.Retracted || slices.ContainsFunc(counted, func(q report.Quotation) bool { return sameSite(q.Passage.Source, source) }) {
			continue
		}
		m := newMatch(st, t.page.candidates(st.sentence, true))
		switch o := m.object(c.Cover); {
		case o == nil && source.Origin == evidence.Web && m.saysTheSame():
			agreeing := m.support[0].line.quotation()
			if !slices.ContainsFunc(counted, func(q report.Quotation) bool { return mirrors(q, agreeing) }) {
				claim.Agreeing = append(claim.Agreeing, agreeing)
			}
		case o != nil && o.figure != nil && m.disagrees(o):
			claim.Conflicting = append(claim.Conflicting, o.near.line.quotation())
		}
	}
}

// saysTheSame reports whether the main sentence alone would carry the claim.
// Without a figure to agree on, it needs nearly all the words.
func (m *match) saysTheSame() bool {
	k := m.support[0]
	if m.previous != nil && !m.previous.contains(func(t *token) bool { return t.name && k.holds(t)+k.line.about().holds(t) > 0 }) {
		return false
	}
	for i := range m.tokens {
		if isQuantity(&m.tokens[i]) && k.direct[i] == 0 {
			return false
		}
	}
	share := m.share(m.heldBy(k), everyToken)
	return share >= 0.9 || share >= 0.7 && m.contains(isQuantity)
}

// heldBy says how well one sentence and its surroundings hold each token.
func (st *statement) heldBy(k *link) []float64 {
	held := slices.Clone(st.surroundings(k))
	for i := range held {
		held[i] = max(held[i], k.direct[i])
	}
	return held
}

// disagrees reports whether a sentence whose figure differs is about the very
// same thing: the same names, the same dates, and nearly the same words.
func (m *match) disagrees(o *objection) bool {
	k, claimed, given := o.near, o.figure.figure, o.rival.figure
	if m.previous != nil || !claimed.sameKind(given) || given.agrees(claimed) || claimed.weak || claimed.label || boundSide(claimed.bound)+boundSide(given.bound) != 0 {
		return false
	}
	credits := m.heldBy(k)
	for i := range m.tokens {
		t := &m.tokens[i]
		if t != o.figure && (t.figure != nil && (k.direct[i] == 0 || claimed.isDate()) || m.isName(i) && credits[i] == 0) {
			return false
		}
	}
	for j := range k.tokens {
		// A date or a name of its own would make it a statement about something else.
		if t := &k.tokens[j]; t != o.rival && !k.claimed[j] && (t.figure != nil && t.figure.isDate() || t.name && t.clause == o.rival.clause && k.at(j).clause == k.at(j+1).clause && !k.opensWithSpeech(j)) {
			return false
		}
	}
	// Two years of a series differ without disagreeing.
	if claimed.isDate() && m.contains(isTrend) {
		return false
	}
	return m.share(credits, func(i int) bool { return &m.tokens[i] != o.figure }) >= closeCover
}

// opensWithSpeech reports whether the name at j is only who reports the figure, or part of a claimed name.
func (k *link) opensWithSpeech(j int) bool {
	name := k.nameAt(j)
	return slices.Contains(k.claimed[name.from:name.to], true) || k.at(name.from-2).fold == "according" ||
		slices.Contains([]string{"said", "says", "reported", "reports", "estimates", "estimated", "puts"}, k.at(name.to).fold)
}

// mirrors reports whether two quotations are copies of one text.
func mirrors(a, b report.Quotation) bool {
	if a.Passage.Source.Hash == b.Passage.Source.Hash && a.Passage.Source.Hash != "" || strings.Contains(wording(a.Text), wording(b.Text)) {
		return true
	}
	return text.NewFingerprint(b.Passage.Text).Repeats(text.NewFingerprint(a.Passage.Text))
}

func sameSite(a, b *evidence.Source) bool {
	if a.Origin != evidence.Web || b.Origin != evidence.Web {
		return a.URL == b.URL
	}
	return a.DOI != "" && a.DOI == b.DOI || owner(a.URL) == owner(b.URL)
}

// owner is the part of a host that one publisher holds: bbc.co.uk for news.bbc.co.uk.
func owner(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	labels := strings.Split(strings.ToLower(parsed.Hostname()), ".")
	n, kept := len(labels), 2
	if n < 2 || endsInDigit(labels[n-1]) {
		return parsed.Host
	}
	if len(labels[n-1]) == 2 && slices.Contains([]string{"co", "com", "org", "net", "ac", "edu", "gov", "go", "or", "ne"}, labels[n-2]) {
		kept = 3
	}
	return strings.Join(labels[max(0, n-kept):], ".")
}
