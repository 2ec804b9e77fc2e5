package check

import (
	"testing"

	"opco/pkg/report"
)

func TestTalkIsToldFromClaims(t *testing.T) {
	const clock = "2027-01-02T14:05:09+09:00 (Saturday, 2 January 2027, 14:05 JST)"
	for _, test := range []struct {
		exchange     Exchange
		talk, claims []string
	}{
		{
			Exchange{Said: "hello", Persona: "You are the market analyst at Example Research."},
			[]string{"Good morning!", "You're welcome.", "I’m the market analyst at Example Research.", "Happy to help with that.", "Wie kann ich helfen?", "我可以帮你查找资料。", "That sounds good."},
			[]string{"Acme went bankrupt.", "Water boils when heated.", "I think the company went bankrupt.", "I work for Globex.", "The results were good."},
		},
		{
			Exchange{Said: "Did Acme go bankrupt in 2024?"},
			[]string{"I can look into Acme for you.", "Do you mean Acme in 2024?"},
			[]string{"Yes, Acme went bankrupt in 2024.", "It went bankrupt.", "$9 billion.", "I can confirm it did.", "Did you know it owed 40 million?", "Bankrupt, yes."},
		},
		{
			Exchange{Said: "What time is it in Tokyo?", Notes: clock},
			[]string{"It is 14:05 in Tokyo.", "In Tokyo it is 2:05 PM on Saturday, January 2nd."},
			[]string{"It is 16:45 in Tokyo.", "Tokyo has 37 million people."},
		},
		{
			Exchange{Said: "Tell me about Acme", Researched: true},
			[]string{"Let me know what else you need.", "I can also compare it with its rivals."},
			[]string{"Acme is good.", "Very profitable.", "We found that it is profitable.", "You should sell before Globex does.", "Acme is a fraud and it will cost you."},
		},
	} {
		for want, sentences := range map[bool][]string{true: test.talk, false: test.claims} {
			for _, sentence := range sentences {
				if test.exchange.IsTalk(&report.Claim{Text: sentence}) != want {
					t.Errorf("after %q, %q: talk should be %v", test.exchange.Said, sentence, want)
				}
			}
		}
	}
}
