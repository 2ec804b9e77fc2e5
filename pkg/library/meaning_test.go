package library

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"opco/pkg/agent"
	"opco/pkg/document"
	"opco/pkg/evidence"
)

// topics embeds a text by the groups of synonyms that it mentions.
type topics struct {
	name     string
	reversed bool
	down     bool
	embedded []string
}

func (e *topics) Name() string { return e.name }

func (e *topics) Embed(_ context.Context, texts []string) (vectors [][]float32, err error) {
	if e.down {
		return nil, errors.New("connection refused")
	}
	for _, content := range texts {
		vector := []float32{0.01, 0.01, 0.01, 0.01}
		for i, synonyms := range []string{"harbour port", "doctor physician", "car automobile", "rain"} {
			for word := range strings.FieldsSeq(synonyms) {
				vector[i] += float32(strings.Count(content, word))
			}
		}
		if e.reversed {
			slices.Reverse(vector)
		}
		if vectors = append(vectors, vector); strings.Contains(content, "\n") {
			e.embedded = append(e.embedded, content)
		}
	}
	return vectors, nil
}

func TestVectorsAreStoredAndFollowTheModel(t *testing.T) {
	f := newFixture(t, map[string]string{"d/a.md": "The physician came.", "d/b.md": "An automobile left.", "e/c.md": "A physician again."})
	f.synced("d", "e")
	for _, step := range []struct {
		model    *topics
		embedded int
		changed  bool
	}{
		{&topics{name: "one"}, 2, false},
		{&topics{name: "one"}, 0, false},
		{&topics{name: "two"}, 2, true},
		{&topics{name: "two", reversed: true}, 2, true},
	} {
		f.traces = nil
		f.finds(f.View([]string{"d"}, nil, step.model), "doctor", "d/a.md")
		if len(step.model.embedded) != step.embedded || f.traced(agent.Notice, "has changed") != step.changed {
			t.Errorf("%+v: traces %+v", step.model, f.traces)
		}
	}

	model := &topics{name: "two", reversed: true}
	f.write("d/a.md", "Then rain fell.")
	f.finds(f.View([]string{"d"}, nil, model), "doctor")
	if len(model.embedded) != 1 {
		t.Errorf("after one edit, embedded %q", model.embedded)
	}
}

func TestVectorsOfALongFile(t *testing.T) {
	f := newFixture(t, map[string]string{"d/a.md": strings.Repeat("## Day\n\nMore rain fell.\n\n## Night\n\nLess rain.\n\n", embedBatch) + "## End\n\nThe physician came."})
	f.synced("d")
	view := f.View([]string{"d"}, nil, &topics{})
	var done, total int
	f.must(view.Embed(t.Context(), f.trace, func(d, t int) { done, total = d, t }))
	if hits := f.search(view, "doctor"); done != total || total <= embedBatch || len(hits) != 1 || hits[0].Text != "The physician came." {
		t.Errorf("embedded %d of %d; hits = %+v", done, total, hits)
	}
}

func TestNamedPagesAreRankedByMeaning(t *testing.T) {
	f := newFixture(t, nil)
	page := document.FromText(evidence.Source{Origin: evidence.Web, URL: "https://example.com/", Title: "News"}, "The physician came.")
	result, err := f.View(nil, []*evidence.Source{page}, &topics{}).Retrieve(t.Context(), f.call(1000), []string{"doctor"})
	if err != nil || len(result.Passages) != 1 {
		t.Errorf("result = %+v, %v", result, err)
	}
}

func TestSearchGoesOnWithoutTheServer(t *testing.T) {
	f := newFixture(t, map[string]string{"d/a.md": "The physician came."})
	f.synced("d")
	f.finds(f.View([]string{"d"}, nil, &topics{down: true}), "physician", "d/a.md")
	if !f.traced(agent.Notice, "connection refused") {
		t.Errorf("traces = %+v", f.traces)
	}
}

func TestEmbeddingLeavesTheBudgetForTheAnswer(t *testing.T) {
	f := newFixture(t, map[string]string{"d/a.md": strings.Repeat("## Day\n\nMore rain fell.\n\n## Night\n\nLess rain.\n\n", 500)})
	f.synced("d")
	model, call := &topics{}, f.call(1000)
	call.Run.Limits.RunTokens = 4000
	result, err := f.View([]string{"d"}, nil, model).Retrieve(t.Context(), call, []string{"rain"})
	f.must(err)
	if len(model.embedded) == 0 || len(model.embedded) > 250 || len(result.Passages) == 0 || !f.traced(agent.Notice, "no vector yet") {
		t.Errorf("embedded %d passages, found %d; traces %+v", len(model.embedded), len(result.Passages), f.traces)
	}
}
