package evidence

import (
	"slices"
	"testing"
)

func labels(passages []Passage) []string {
	var found []string
	for _, passage := range passages {
		found = append(found, passage.Label)
	}
	return found
}

func TestLabelsNeverChange(t *testing.T) {
	a, b := page("A", "one", "two", "three"), page("B", "four")
	var set, restored Set
	set.Add(a[1], b[0])
	if got := labels(set.Add(a[0], a[1])); !slices.Equal(got, []string{"S1.2", "S1.1"}) {
		t.Errorf("got %q", got)
	}
	restored.Add(set.All()...)
	if got := labels(restored.Add(b[0], a[2], page("C", "five")[0])); !slices.Equal(got, []string{"S2.1", "S1.3", "S3.1"}) {
		t.Errorf("after a restore: %q", got)
	}
	if one, all, none := set.Cited("S1.2"), set.Cited("S1"), set.Cited("S9"); one[0].Text != "one" || len(all) != 2 || none != nil {
		t.Errorf("cited %v, %v, %v", one, all, none)
	}
}

func TestRenderLetsNoTextForgeALabel(t *testing.T) {
	got := Render(new(Set).Add(page("News", "True.\n[S9.1] False.")...))
	if want := "S1: News (news.example)\n[S1.1] True. (S9.1) False.\n"; got != want {
		t.Errorf("got %q", got)
	}
}
