package text

import (
	"slices"
	"strings"
	"testing"
)

func TestFacetNames(t *testing.T) {
	for topic, want := range map[string]string{
		"Compare Acme, Globex, Initech, Umbrella and Stark Industries on pricing": "Acme|Globex|Initech|Umbrella|Stark Industries",
		"Compare the 2025 revenue and margins of Acme, Globex, and Initech.":      "Acme|Globex|Initech",
		"PostgreSQL vs. MySQL vs SQLite for analytics":                            "PostgreSQL|MySQL|SQLite",
		"Compare Node.js with Deno":                                               "Node.js|Deno",
		"How does C++ compare to Rust?":                                           "C++|Rust",
		"Acme, Globex, Initech: who grew fastest?":                                "Acme|Globex|Initech",
		"compare redis, memcached and valkey":                                     "redis|memcached|valkey",
		"What is the difference between arrays and slices?":                       "arrays|slices",
		"solar versus wind power costs":                                           "solar|wind",
		"Johnson & Johnson and Pfizer vaccine sales":                              "Johnson & Johnson|Pfizer",
		"Compare Bank of America, Dune (film) and Museum of Art":                  "Bank of America|Dune (film)|Museum of Art",
		"cloud providers (AWS, Azure, GCP)":                                       "AWS|Azure|GCP",
		"Vergleiche Berlin, Hamburg und München":                                  "Berlin|Hamburg|München",
		"Сравните Москву и Казань":                                                "Москву|Казань",
		"比较北京、上海和广州的人口":                                                           "北京|上海|广州",
		"What if a full queue is written to or read from?":                        "What if a full queue is written to|What if a full queue is read from",
		"What is a quasar, and how was it discovered?":                            "What is a quasar|how was it discovered",
		"Who founded Acme? Where is Globex based? Keep it short.":                 "Who founded Acme|Where is Globex based",

		"":                                    "",
		"How do heat pumps work?":             "",
		"pros and cons of remote work":        "",
		"When and where did the fair open?":   "",
		"In 2020, what did Acme earn?":        "",
		"Summarise https://example.com/a?b=c": "",
		"中华人民共和国的人口":                          "",
	} {
		var parts []string
		for _, facet := range Facets(topic) {
			parts = append(parts, facet.String())
		}
		if got := strings.Join(parts, "|"); got != want {
			t.Errorf("Facets(%q) = %q, want %q", topic, got, want)
		}
	}
}

func TestFacetsKeepTheRestOfTheTopic(t *testing.T) {
	want := []Facet{{"Acme", "revenue of Acme in 2025", true}, {"Globex", "revenue of Globex in 2025", true}}
	if got := Facets("revenue of Acme and Globex in 2025"); !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestFollowUp(t *testing.T) {
	const previous = "Who designed the Eiffel Tower?"
	for question, want := range map[string]string{
		"When was it built?":      "When was it built? Eiffel Tower",
		"And the height?":         "And the height? Eiffel Tower",
		"Who painted the Louvre?": "Who painted the Louvre?",
	} {
		if got := FollowUp(previous, question); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASubjectIsNotTakenForAFramingWord(t *testing.T) {
	for question, want := range map[string]bool{"What is comparable?": true, "Explain sorting": true, "Which goods?": true, "Compare them, briefly": false} {
		if HasSubject(question) != want {
			t.Errorf("HasSubject(%q) is not %v", question, want)
		}
	}
}
