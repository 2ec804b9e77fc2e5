package evidence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Set is the labelled evidence of a run or a thread. A label, once given,
// never changes. The zero value is ready, and safe for concurrent use.
type Set struct {
	mu       sync.RWMutex
	passages []Passage
	byLabel  map[string]int
	sources  map[sourceKey]*numberedSource
	highest  int
}

type sourceKey struct{ url, hash string }

type numberedSource struct {
	number  int
	highest int
	labels  map[[2]int]string
}

// Add labels passages and returns them. A passage that is already in the set
// keeps its label, and so does one restored from a record.
func (s *Set) Add(passages ...Passage) []Passage {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sources == nil {
		s.sources, s.byLabel = map[sourceKey]*numberedSource{}, map[string]int{}
	}
	labelled := make([]Passage, len(passages))
	for i, passage := range passages {
		labelled[i] = s.add(passage)
	}
	return labelled
}

func (s *Set) add(passage Passage) Passage {
	sourceNumber, passageNumber := splitLabel(passage.Label)
	key := sourceKey{passage.Source.URL, passage.Source.Hash}
	source := s.sources[key]
	if source == nil {
		if sourceNumber == 0 {
			sourceNumber = s.highest + 1
		}
		source = &numberedSource{number: sourceNumber, labels: map[[2]int]string{}}
		s.sources[key] = source
		s.highest = max(s.highest, sourceNumber)
	}
	span := [2]int{passage.Start, passage.End}
	if passage.Label == "" {
		if label, known := source.labels[span]; known {
			return s.passages[s.byLabel[label]]
		}
		passageNumber = source.highest + 1
		passage.Label = fmt.Sprintf("S%d.%d", source.number, passageNumber)
	}
	if _, known := s.byLabel[passage.Label]; !known {
		source.highest = max(source.highest, passageNumber)
		source.labels[span] = passage.Label
		s.byLabel[passage.Label] = len(s.passages)
		s.passages = append(s.passages, passage)
	}
	return passage
}

func splitLabel(label string) (source, passage int) {
	before, after, _ := strings.Cut(strings.TrimPrefix(label, "S"), ".")
	source, _ = strconv.Atoi(before)
	passage, _ = strconv.Atoi(after)
	return source, passage
}

// Cited returns the passage labelled "S3.2", or all those of the source "S3".
func (s *Set) Cited(label string) []Passage {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if i, ok := s.byLabel[label]; ok {
		return []Passage{s.passages[i]}
	}
	var found []Passage
	for _, passage := range s.passages {
		if passage.SourceLabel() == label {
			found = append(found, passage)
		}
	}
	return found
}

// All returns every passage in the order of labelling.
func (s *Set) All() []Passage {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clone(s.passages)
}

// SourceLabel is "S3" for the passage "S3.2".
func (p Passage) SourceLabel() string {
	label, _, _ := strings.Cut(p.Label, ".")
	return label
}
