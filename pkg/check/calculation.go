package check

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"opco/pkg/evidence"
)

// constants are the operands that need no source: they convert units, or count
// the terms of a mean.
var constants = []float64{
	0, 1, 2, 3, 4, 7, 10, 12, 24, 32, 52, 60, 100, 365, 365.25, 1000, 1024, 3600, 86400, 1e6, 1e9, 1e12, 1 << 20, 1 << 30,
	0.5, 0.01, 1.8, 2.54, 0.3048, 1.609, 1.60934, 1.609344, 2.2046, 2.20462, 0.4536, 0.453592,
}

// working is a calculation whose operands have all been traced.
type working struct {
	passages []evidence.Passage // the calculation, then those that it builds on
	operands []*line
	// measures are the figures that the operands came from; the result may share their scale.
	measures []*figure
	result   *figure
}

// calculator traces the operands of the calculations that one claim cites.
type calculator struct {
	words *vocabulary
	pages []*page
	user  *sentence
	// others are the calculations that one may build on.
	others []evidence.Passage
}

func (c *calculator) resultOf(passage evidence.Passage) *figure {
	result := passage.Text[strings.LastIndexAny(passage.Text, "=≈")+1:]
	for _, t := range c.words.read(strings.ToValidUTF8(result, "")).tokens {
		if t.figure != nil {
			exact := *t.figure
			exact.date, exact.bound, exact.label = date{}, "", false
			return &exact
		}
	}
	return nil
}

// trace returns the working of a calculation, or the first operand that has no source.
func (c *calculator) trace(passage evidence.Passage, within []string) (*working, string) {
	w := &working{passages: []evidence.Passage{passage}, result: c.resultOf(passage)}
	if w.result == nil {
		return nil, "no result"
	}
	grounded := passage.Source.URL != ""
	for _, operand := range passage.Source.Operands {
		value, _ := strconv.ParseFloat(strings.Trim(strings.ReplaceAll(operand, ",", ""), "+-%"), 64)
		if c.findOperand(w, value, append(within, passage.Text)) {
			grounded = true
		} else if !slices.Contains(constants, value) && !c.counts(passage, value, w) {
			return nil, operand
		}
	}
	if !grounded {
		return nil, strings.Join(passage.Source.Operands, ", ")
	}
	return w, ""
}

// counts reports whether an operand is the number of terms, or the years between two dates.
func (c *calculator) counts(passage evidence.Passage, value float64, w *working) bool {
	var years []float64
	for _, l := range w.operands {
		for _, t := range l.sentence().tokens {
			if t.figure != nil && t.figure.date.year != 0 {
				years = append(years, float64(t.figure.date.year))
			}
		}
	}
	return value == float64(strings.Count(passage.Text, "+")+1) ||
		slices.ContainsFunc(years, func(year float64) bool { return slices.Contains(years, year+value) })
}

// givesOperand reports whether a figure is the operand, with or without its scale or per cent sign.
func givesOperand(f *figure, value float64) bool {
	forms := []float64{f.value, f.value / f.scale}
	if f.scale > 1 {
		forms = append(forms, f.value/1e3, f.value/1e6, f.value/1e9)
	}
	if f.unit.name == "percent" {
		forms = append(forms, f.value/100, 1+f.value/100, 1-f.value/100)
	}
	if f.date.year != 0 {
		forms = append(forms, float64(f.date.year))
	}
	return value != 0 && slices.ContainsFunc(forms, func(form float64) bool { return math.Abs(form-value) <= 1e-9*value })
}

func (c *calculator) findOperand(w *working, value float64, within []string) bool {
	holds := func(s *sentence) bool {
		return s.contains(func(t *token) bool {
			found := t.figure != nil && givesOperand(t.figure, value)
			if found {
				w.measures = append(w.measures, t.figure)
			}
			return found
		})
	}
	for _, p := range c.pages {
		for i := range p.lines {
			if holds(p.lines[i].sentence()) {
				w.operands = append(w.operands, &p.lines[i])
				return true
			}
		}
	}
	if holds(c.user) {
		return true
	}
	const deepest = 6
	operand := c.words.read(strconv.FormatFloat(value, 'f', -1, 64)).at(0).figure
	for _, other := range c.others {
		result := c.resultOf(other)
		if result == nil || operand == nil || len(within) > deepest || slices.Contains(within, other.Text) || !operand.admits(result.value, result) {
			continue
		}
		if earlier, _ := c.trace(other, within); earlier != nil {
			w.passages, w.operands = append(w.passages, earlier.passages...), append(w.operands, earlier.operands...)
			w.measures = append(w.measures, earlier.measures...)
			return true
		}
		break // one try for each operand keeps the work bounded
	}
	return false
}

// yields reports whether a claimed figure is the result, rounded, in the scale of an operand or in per cent.
func (w *working) yields(claimed *figure) bool {
	scales := []float64{1}
	divides := strings.Contains(w.passages[0].Text, "/")
	for _, measure := range w.measures {
		if !divides || claimed.unit.name != "percent" {
			scales = append(scales, measure.scale)
		}
	}
	if claimed.unit.name == "percent" && divides && !strings.Contains(w.passages[0].Text, "100") {
		scales = []float64{100}
	}
	return slices.ContainsFunc(scales, func(scale float64) bool {
		result := *w.result
		result.multiply(scale)
		result.unit = claimed.unit
		return claimed.agrees(&result) && (!claimed.negative || result.negative)
	})
}

// applyCalculations marks the figures that cited calculations yield. It returns
// the workings used, and an objection if a figure rests on one that cannot be traced.
func (m *match) applyCalculations(c *calculator, cited []evidence.Passage) (used []*working, _ *objection) {
	for _, passage := range cited {
		w, untraced := c.trace(passage, nil)
		if w == nil {
			return nil, &objection{reason: fmt.Sprintf("the calculation uses %s, which no cited passage gives; cite where it comes from", untraced), firm: true}
		}
		for i := range m.tokens {
			if f := m.tokens[i].figure; f != nil && f.date.month == 0 && w.yields(f) {
				m.given[i], m.found[i] = true, 1
				if !slices.Contains(used, w) {
					used = append(used, w)
				}
			}
		}
	}
	if len(used) == 0 {
		return nil, m.wrongResult(c, cited)
	}
	// The words of a column's total are its own, and a question's figures and names are the user's.
	for _, w := range used {
		for _, known := range []*sentence{c.user, c.words.read(w.passages[0].Source.Title + "; " + w.passages[0].Text)} {
			for i := range m.tokens {
				t := &m.tokens[i]
				if known.holds(t) > 0 && (t.figure == nil || t.figure.isDate() || known != c.user || slices.ContainsFunc(w.measures, t.figure.agrees)) {
					m.given[i], m.found[i] = t.figure == nil || w.passages[0].Source.URL != "" || known == c.user, 1
				}
			}
		}
		for i := range m.tokens {
			if f := m.tokens[i].figure; f != nil && f.date.month == 0 && w.yields(f) {
				m.given[i] = true
			}
		}
	}
	return used, nil
}

// wrongResult names the result beside a claimed figure that nothing else gives.
func (m *match) wrongResult(c *calculator, cited []evidence.Passage) *objection {
	for i := range m.tokens {
		t := &m.tokens[i]
		if t.figure != nil && !t.figure.weak && !t.figure.isDate() && c.user.holds(t) == 0 && !slices.ContainsFunc(m.links, func(k *link) bool { return k.direct[i] > 0 }) {
			return &objection{reason: fmt.Sprintf("the calculation gives %s, not %s", c.resultOf(cited[0]).digits, m.written(i)), contrary: true, firm: true}
		}
	}
	return nil
}
