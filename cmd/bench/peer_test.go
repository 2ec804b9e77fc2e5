package main

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestAnAnswerCountsOnlyInItsOwnWords(t *testing.T) {
	port := article{Paragraphs: []string{"The harbour of Rotterdam opened its new basin in 2013, after five years of dredging."}}
	bakery := article{Paragraphs: []string{"The bakery sells rye bread on weekday mornings."}}
	question, comparison := topic{articles: []article{port}, answers: []string{"2013"}}, topic{articles: []article{port, bakery}}
	for _, c := range []struct {
		topic    topic
		evidence string
		want     bool
	}{
		{question, "Rotterdam opened its\nnew basin in 2013", true},
		{question, "The film came out in 2013, to good reviews.", false},
		{comparison, port.Paragraphs[0] + bakery.Paragraphs[0], true},
		{comparison, port.Paragraphs[0] + " The bakery", false},
	} {
		if got := c.topic.answeredIn(c.evidence); got != c.want {
			t.Errorf("%q: got %v", c.evidence, got)
		}
	}
}

func TestQueriesAreNotTheTopicAgain(t *testing.T) {
	got := topic{text: "When did Rotterdam open the basin?", answers: []string{"2013"}}.queries()
	if want := []string{"Rotterdam open overview", "open basin history", "Rotterdam basin facts and figures"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFurnitureKeepsAllButTheArticle(t *testing.T) {
	const old = "The old article had this one paragraph."
	root, err := html.Parse(strings.NewReader(`<title>Old</title><nav>Menu</nav><h1>Old</h1><div><p>` + old + `</p></div><p>Subscribe to our letter.</p>`))
	if err != nil || markArticle(root, "Some other text altogether.") || !markArticle(root, old) {
		t.Fatal("the article was not told from another text", err)
	}
	markHeadline(root)
	var frame strings.Builder
	if err := html.Render(&frame, root); err != nil {
		t.Fatal(err)
	}
	const want = "<title>A &amp; B</title></head><body><nav>Menu</nav><h1>A &amp; B</h1><div><p>New.</p>\n</div><p>Subscribe"
	if got := furniture(frame.String()).around("A & B", []string{"New."}); !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}
