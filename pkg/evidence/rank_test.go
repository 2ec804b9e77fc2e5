package evidence

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"opco/pkg/text"
)

// page makes a source with one passage for each paragraph.
func page(title string, paragraphs ...string) []Passage {
	source := &Source{Origin: Web, URL: "https://" + text.Slug(title) + ".example/", Title: title}
	for _, paragraph := range paragraphs {
		source.Blocks = append(source.Blocks, Block{Start: len(source.Text), End: len(source.Text) + len(paragraph)})
		source.Text += paragraph + "\n"
	}
	source.Hash = HashOf(source.Text)
	return source.Passages()
}

func titles(passages []Passage) []string {
	var found []string
	for _, passage := range passages {
		if !slices.Contains(found, passage.Source.Title) {
			found = append(found, passage.Source.Title)
		}
	}
	slices.Sort(found)
	return found
}

var ports = slices.Concat(
	page("Rotterdam", "The harbour dates from the fourteenth century.", "Container throughput rose 3.1% in 2025.", "Wind farms supply the cranes."),
	page("Nigeria", "Lagos handles most container traffic.", "The price of fuel doubled."),
	page("港口", "上海港的集装箱吞吐量位居世界第一。", "宁波的历史很悠久。"),
)

func TestRankFindsTheAnswer(t *testing.T) {
	for query, want := range map[string]string{
		"How did container throughput change in Rotterdam?": "Container throughput",
		"Rotterdam wind": "Wind farms",
		"哪个港口的吞吐量最大？":    "上海港",
	} {
		if got := Rank([]string{query}, ports)[0].Passages; len(got) == 0 || !strings.HasPrefix(got[0].Text, want) {
			t.Errorf("%q: got %v", query, got)
		}
	}
}

func TestRankFindsNothingOffTheSubject(t *testing.T) {
	for _, query := range []string{"", "what is it?", "best chocolate cake recipe", "the price of a good education", "container throughput in Hamburg"} {
		picked, notFound := Pick(Rank([]string{query}, ports), 1000)
		if len(picked) > 0 || !slices.Equal(notFound, []string{query}) {
			t.Errorf("%q: picked %v, not found %q", query, titles(picked), notFound)
		}
	}
	if got := Rank([]string{"port"}, nil); len(got) != 1 || got[0].Passages != nil {
		t.Errorf("no candidates gave %v", got)
	}
}

func TestRankDoesNotAnswerForAnotherName(t *testing.T) {
	_, notFound := Pick(Rank([]string{"Rotterdam container throughput", "Rotterdam Antwerp container throughput"}, ports), 1000)
	if !slices.Equal(notFound, []string{"Rotterdam Antwerp container throughput"}) {
		t.Errorf("not found: %q", notFound)
	}
	if _, notFound = Pick(Rank([]string{"Compare Rotterdam and Niger"}, ports), 1000); !slices.Equal(notFound, []string{"Niger"}) {
		t.Errorf("not found: %q", notFound)
	}
}

func TestEachPartOfAComparisonGetsItsShare(t *testing.T) {
	var loud []string
	for i := range 50 {
		loud = append(loud, fmt.Sprintf("Acme pricing: Acme plan %d has pricing of %d dollars, as Acme pricing goes.", i, 100+i))
	}
	candidates := page("Acme", loud...)
	for _, name := range []string{"Globex", "Initech", "Hooli"} {
		candidates = append(candidates, page(name, "Founded long ago.", name+" charges by the seat.")...)
	}
	picked, notFound := Pick(Rank([]string{"Compare Acme, Globex, Initech, Hooli and Vandelay on pricing"}, candidates), 300)
	if got := titles(picked); !slices.Equal(got, []string{"Acme", "Globex", "Hooli", "Initech"}) || !slices.Equal(notFound, []string{"Vandelay"}) {
		t.Errorf("picked %q, not found %q", got, notFound)
	}
}

func TestPickTakesMirrorsOnceAndKeepsDisagreement(t *testing.T) {
	const story = "Container throughput rose 3.1% last year on strong imports."
	candidates := slices.Concat(page("A", story), page("B", strings.ToUpper(story)), page("C", strings.Replace(story, "3.1", "4.2", 1)))
	picked, _ := Pick(Rank([]string{"container throughput", "imports"}, candidates), 1000)
	if got := titles(picked); !slices.Equal(got, []string{"A", "C"}) || len(picked) != 2 {
		t.Errorf("picked %d from %q", len(picked), got)
	}
}

func TestPickStaysWithinItsRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	vocabulary := strings.Fields("port ship crane cargo berth 港口 судно 14.2 [S1.1] tide dock")
	words := func(n int) string {
		chosen := make([]string, n)
		for i := range chosen {
			chosen[i] = vocabulary[random.IntN(len(vocabulary))]
		}
		return strings.Join(chosen, " ")
	}
	filled := 0
	for range 200 {
		var candidates []Passage
		for range 1 + random.IntN(6) {
			candidates = append(candidates, page(words(3), words(1+random.IntN(80)), words(1+random.IntN(80)))...)
			candidates[len(candidates)-1].Heading = words(random.IntN(4))
		}
		room := random.IntN(600)
		picked, _ := Pick(Rank([]string{words(2), words(1)}, candidates), room)
		if used := text.Tokens(Render(new(Set).Add(picked...))); used > room {
			t.Fatalf("%d tokens in a room of %d", used, room)
		}
		filled += min(len(picked), 1)
	}
	if filled < 150 {
		t.Errorf("only %d of 200 picked anything", filled)
	}
}

func TestFuse(t *testing.T) {
	p := page("Port", "by words only", "by both", "by meaning only", "by neither")
	fused := Fuse(Ranking{Query: "q", Passages: p[:2], Missing: []string{"x"}}, p, []float64{0, 0.9, 0.8, 0.1})
	if want := []Passage{p[1], p[0], p[2]}; !slices.Equal(fused.Passages, want) || fused.Query != "q" || len(fused.Missing) != 1 {
		t.Errorf("got %v", fused)
	}
}

func TestSimilarity(t *testing.T) {
	if same, apart, unlike := Similarity([]float32{1, 0}, []float32{2, 0}), Similarity([]float32{1, 0}, []float32{0, 0}), Similarity([]float32{1}, nil); same != 1 || apart != 0 || unlike != 0 {
		t.Errorf("got %v, %v, %v", same, apart, unlike)
	}
}

func TestPickBringsTheRestOfAList(t *testing.T) {
	source := page("Rules", "The yard is large.", "Pilots must carry:", "a radio", "a chart", "Cranes are blue.")[0].Source
	source.Blocks[2].Item, source.Blocks[3].Item = true, true
	for _, query := range []string{"What must pilots carry?", "chart"} {
		rankings := Rank([]string{query}, source.Passages())
		picked, _ := Pick(rankings, 1000)
		slices.SortFunc(picked, func(a, b Passage) int { return a.Start - b.Start })
		if !slices.Equal(picked, source.Passages()[1:4]) {
			t.Errorf("%q: picked %v", query, picked)
		}
		rankings[0].Exact = true
		if picked, _ := Pick(rankings, 1000); len(picked) != 1 {
			t.Errorf("%q, exactly: picked %v", query, picked)
		}
	}
}

func TestRankGivesATurnToATitleThatHoldsASeparator(t *testing.T) {
	var passages []Passage
	for _, title := range []string{"Trinidad", "Tobago", "Malta"} {
		passages = append(passages, page(title, title+" is an island.", "Ships call at "+title+".", title+" has a port.")...)
	}
	passages = append(passages, page("Trinidad and Tobago", "The republic lies off the coast of the mainland, and sells gas and oil.")...)
	if got := titles(Rank([]string{"Compare Malta, Trinidad and Tobago"}, passages)[0].Passages[:5]); !slices.Contains(got, "Trinidad and Tobago") {
		t.Errorf("the first passages are of %q", got)
	}
}

func TestALongClauseIsListedToItsEnd(t *testing.T) {
	source := &Source{Text: "(a) Pay. Then wait.\nLeave.", Blocks: []Block{{End: 8}, {Start: 9, End: 19}, {Start: 20, End: 26}}}
	for i, passage := range source.Passages() {
		if passage.Listed() != (i < 2) {
			t.Errorf("%q: Listed is %v", passage.Text, passage.Listed())
		}
	}
}
