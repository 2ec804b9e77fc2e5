package text

// Parts returns the things that a comparison or a topic of several parts
// names. It is nil for a topic of one part.
func Parts(topic string) []string {
	if spans := Sentences(topic); len(spans) > 1 {
		var parts []string
		for _, span := range spans {
			parts = append(parts, topic[span.Start:span.End])
		}
		return parts
	}
	return nil
}
