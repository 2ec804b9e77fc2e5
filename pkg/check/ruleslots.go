package check

import "slices"

// slots parts a range into runs of names and figures, and the words between them.
func (s *sentence) slots(part span) (slots []span, frame []int32) {
	for i := part.from; i < part.to; i++ {
		switch last := len(slots) - 1; {
		case !isSpecific(&s.tokens[i]):
			frame = append(frame, s.tokens[i].stem)
		case last >= 0 && slots[last].to == i && !s.breakBefore(i):
			slots[last].to++
		default:
			slots, frame = append(slots, span{i, i + 1}), append(frame, -1)
		}
	}
	return slots, frame
}

// checkSlots fails a claim that keeps all the other words of a sentence, and
// fills the places of its names differently.
func (m *match) checkSlots(k *link) *objection {
	claimed, frame := m.slots(m.core(k))
	given, sourceFrame := k.slots(k.whole())
	if !slices.Equal(frame, sourceFrame) {
		return nil
	}
	var changed []int
	inPart := false
	for n := range claimed {
		kept, shared := m.kept(k, claimed[n], given[n])
		if kept < claimed[n].size() && shared < given[n].size() && m.anyIn(claimed[n], func(t *token) bool { return t.name }) && !k.at(given[n].from).has(speaker) {
			changed, inPart = append(changed, n), inPart || kept > 0 && m.anyIn(claimed[n], isDated)
		}
	}
	if len(changed) == 0 || m.nounsCapital && len(changed) == 1 {
		return nil
	}
	first, last := changed[0], changed[len(changed)-1]
	between := span{claimed[first].to, claimed[last].from}
	if first != last && !inPart && (k.listed(given[first].to-1, given[last].from) || between.size() <= 3 && m.mutual(between)) {
		return nil
	}
	return saysOtherwise(k, quote(k.writtenSpan(given[first])), quote(m.writtenSpan(claimed[first])))
}

// kept counts the tokens of a claim's slot that the source's has, and the reverse.
func (m *match) kept(k *link, claimed, given span) (kept, shared int) {
	for i := claimed.from; i < claimed.to; i++ {
		if m.given[i] || slices.ContainsFunc(k.places[i], given.has) {
			kept++
		}
	}
	for j := given.from; j < given.to; j++ {
		for i := claimed.from; i < claimed.to; i++ {
			if slices.Contains(k.places[i], j) && (k.tokens[j].figure == nil || identical(&m.tokens[i], &k.tokens[j])) {
				shared++
				break
			}
		}
	}
	return kept, shared
}
