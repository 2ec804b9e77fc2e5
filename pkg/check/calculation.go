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

// working is a calculation with its operands traced.
type working struct {
	passages []evidence.Passage // the calculation, then those that it builds on
	operands []*line
	// measures are the figures that the operands came from; the result may share their scale.
	measures []*figure
	result   *figure
	fromUser bool
	// untraced names an operand that has no source, and is otherwise empty.
	untraced string
}

// calculator traces the operands of the calculations that one claim cites.
type calculator struct {
	words *vocabulary
	pages []*page
	user  *sentence
	// others are the calculations that one may build on.
	others []evidence.Passage
	traced map[string]*working
}

// resultOf reads the end of "EXPRESSION = RESULT".
func (c *calculator) resultOf(passage evidence.Passage) *figure {
	result := c.words.read(passage.Text[strings.LastIndex(passage.Text, "=")+1:]).at(0).figure
	if result == nil {
		return &figure{scale: 1}
	}
	result.date = date{}
	return result
}

func (c *calculator) trace(passage evidence.Passage) *working {
	if w := c.traced[passage.Text]; w != nil {
		return w
	}
	// Until it is traced it counts as untraced, so that two cannot vouch for each other.
	w := &working{passages: []evidence.Passage{passage}, result: c.resultOf(passage), untraced: strings.Join(passage.Source.Operands, ", ")}
	c.traced[passage.Text] = w
	grounded := false
	var sourceless []float64
	for _, operand := range passage.Source.Operands {
		value, err := strconv.ParseFloat(operand, 64)
		if err != nil {
			return w
		}
		if c.findOperand(w, math.Abs(value)) {
			grounded = true
		} else {
			sourceless = append(sourceless, math.Abs(value))
		}
	}
	if at := slices.IndexFunc(sourceless, func(value float64) bool { return !slices.Contains(constants, value) && !w.counts(value) }); at >= 0 {
		w.untraced = strconv.FormatFloat(sourceless[at], 'f', -1, 64)
	} else if grounded {
		w.untraced = ""
	}
	return w
}

// counts reports whether an operand is the number of terms, or the years between two dates.
func (w *working) counts(value float64) bool {
	var years []float64
	for _, l := range w.operands {
		for _, t := range l.sentence().tokens {
			if t.figure != nil && t.figure.date.year != 0 {
				years = append(years, float64(t.figure.date.year))
			}
		}
	}
	return value == float64(strings.Count(w.passages[0].Text, "+")+1) ||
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

func (c *calculator) findOperand(w *working, value float64) bool {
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
		w.fromUser = true
		return true
	}
	operand := c.words.read(strconv.FormatFloat(value, 'f', -1, 64)).at(0).figure
	for _, other := range c.others {
		if result := c.resultOf(other); operand == nil || !operand.admits(result.value, result) {
			continue
		}
		if earlier := c.trace(other); earlier.untraced == "" {
			w.passages, w.operands = append(w.passages, earlier.passages[0]), append(w.operands, earlier.operands[:min(len(earlier.operands), 8)]...)
			w.measures, w.fromUser = append(w.measures, earlier.measures[:min(len(earlier.measures), 8)]...), w.fromUser || earlier.fromUser
			return true
		}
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
	if claimed.unit.name == "percent" && w.result.unit.name == "" && divides && !strings.Contains(w.passages[0].Text, "100") {
		scales = []float64{100}
	}
	return slices.ContainsFunc(scales, func(scale float64) bool {
		result := *w.result
		result.multiply(scale)
		if result.unit.name == "" {
			result.unit = claimed.unit
		}
		return claimed.agrees(&result) && (!claimed.negative || result.negative)
	})
}

// applyCalculations marks the figures that cited calculations yield. It returns
// the workings used, and an objection if a figure rests on one that cannot be traced.
func (m *match) applyCalculations(c *calculator, cited []evidence.Passage) (used []*working, _ *objection) {
	for _, passage := range cited {
		w := c.trace(passage)
		if w.untraced != "" {
			return nil, &objection{reason: fmt.Sprintf("the calculation uses %s, which no cited passage gives; cite where it comes from", w.untraced), firm: true}
		}
		yielded := false
		for i := range m.tokens {
			if f := m.tokens[i].figure; f != nil && f.date.month == 0 && w.yields(f) {
				m.given[i], m.found[i], yielded = true, 1, true
			}
		}
		if !yielded {
			continue
		}
		used = append(used, w)
		if slices.ContainsFunc(passage.Source.Operands, func(operand string) bool {
			return slices.Contains([]string{"4", "7", "12", "24", "52", "365"}, operand)
		}) {
			m.takeAsGiven(c.words.readOnce("hour day week month quarter year")) // it converts one period to another
		}
		if w.fromUser {
			m.takeAsGiven(c.user)
		}
		if passage.Source.URL != "" {
			// A column's total names its column, file and rows.
			m.takeAsGiven(c.words.read(strings.NewReplacer("_", " ", "-", " ").Replace(passage.Text)))
		}
	}
	if len(used) == 0 {
		return nil, m.wrongResult(c, cited)
	}
	return used, nil
}

func (m *match) takeAsGiven(known *sentence) {
	for i := range m.tokens {
		if known.holds(&m.tokens[i]) > 0 {
			m.given[i], m.found[i] = true, 1
		}
	}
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

// objectToBareCalculation checks a claim that shares no word with any cited sentence.
func (m *match) objectToBareCalculation(needed float64) *objection {
	for i := range m.tokens {
		if t := &m.tokens[i]; !m.given[i] && (t.figure != nil && !t.figure.weak || m.isName(i) && !t.opening) {
			return &objection{reason: "the calculation does not give " + m.written(i), firm: t.figure != nil}
		}
	}
	return m.checkCover(needed)
}
