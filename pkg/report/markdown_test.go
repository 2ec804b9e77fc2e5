package report

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"opco/pkg/agent"
	"opco/pkg/evidence"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var (
	port  = &evidence.Source{Origin: evidence.Web, URL: "https://port.example/report_(2025)", Title: "Annual report", Date: "2026-02-20"}
	paper = &evidence.Source{Origin: evidence.Web, URL: "https://journal.example/a", Title: "Dredging <b>and</b> [trade](https://evil.example)", Date: "2019",
		Authors: []string{"A. Li", "B. Roy", "C. Diaz", "D. Ito"}, Venue: "Port Studies", DOI: "10.1234/ps.5", Retracted: true, AbstractOnly: true}
	notes = &evidence.Source{Origin: evidence.File, URL: "/desk/my notes/visit #2.md", Title: "Site visit"}
	sum   = &evidence.Source{Origin: evidence.Calculation, Title: "calculator", Hash: "sum"}
	tool  = &evidence.Source{Origin: evidence.MCP, URL: "mcp:crm/find", Title: "CRM *record*"}
)

func quoting(source *evidence.Source, words string) []Quotation {
	passage := evidence.Passage{Source: source, Text: words}
	if source == notes {
		passage.Place = evidence.Place{Line: 4, EndLine: 6}
	}
	return []Quotation{{Passage: passage, Text: words}}
}

func pass(claim *Claim) {
	claim.Verdict, claim.Support = Matched, quoting(port, claim.Text)
	if claim.Inferred {
		claim.Verdict = Inference
	}
}

// checked passes the claims that cite something, other than S9.
func checked(t testing.TB, draft string) *Report {
	r := mustParse(t, draft)
	for _, claim := range r.Claims {
		switch {
		case len(claim.Citations) == 0:
			claim.Verdict = Uncited
		case strings.HasPrefix(claim.Citations[0].Label, "S9"):
			claim.Verdict, claim.Reason = Unsupported, "the source says otherwise"
		default:
			pass(claim)
		}
	}
	return r
}

// assertInert fails if a viewer would show a tag, an image or a link that is not a source's.
func assertInert(t testing.TB, markdown string) {
	t.Helper()
	var page bytes.Buffer
	_, body := cutFront(markdown)
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Convert([]byte(body), &page); err != nil {
		t.Fatal(err)
	}
	html := page.String()
	for _, own := range []string{"#fn", "https://port.example/", "https://journal.example/", "../my%20notes/"} {
		html = strings.ReplaceAll(html, `<a href="`+own, "")
	}
	for _, live := range []string{"<a ", "<img", "raw HTML omitted"} {
		if strings.Contains(html, live) {
			t.Fatalf("%q is live in\n%s\n%s", live, markdown, html)
		}
	}
}

func sampleBrief(t testing.TB) Brief {
	r := checked(t, `# Rotterdam

## Summary
Container throughput rose 3.1% to 14.2 million TEU in 2025 [S1.1]. Profit tripled [S9.1]. It funded a new quay [S1.2]. However, dredging costs rose [S2.1].

## Key findings
- **Staff:** the port employs 1,200 people [S3.1].
- That is 11,833 TEU a head [S4.1].
- Growth is likely to slow [S1.1] [inference].
- See ![x](https://evil.example/x.png) https://evil.example/y for the <b>truth</b> [S9.1].

| Port | TEU | Berths |
|---|---|---|
| Rotterdam | 14.2 million [S1.1] | 90 [S9.1] |

## Open questions
- Will growth last?
`)
	r.Claims[0].Verdict, r.Claims[0].Agreeing = Quoted, quoting(notes, "Throughput reached 14.2 million TEU.")
	r.Claims[3].Support = quoting(paper, "However, dredging costs rose <script>alert(1)</script> at www.evil.example.")
	r.Claims[4].Verdict, r.Claims[4].Support, r.Claims[4].Conflicting = Supported, quoting(notes, "We employ 1,200 people."), quoting(port, "The port employs 1,400 people.")
	r.Claims[5].Support = quoting(sum, "14200000 / 1200 = 11833.33")
	return Brief{
		Topic: "Rotterdam: how is the port doing?", Model: "openai/gpt-4o-mini", Run: "r1", Cost: "$0.0021", Dir: "/desk/briefs",
		Date: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), Draft: r, Notices: []string{"The judge was off."}, NotFound: []string{"rail share"},
		Traces: []agent.Trace{
			{Kind: agent.Searched, Subject: "rotterdam throughput", Detail: "SearXNG"},
			{Kind: agent.ReadSource, Subject: port.URL}, {Kind: agent.ReadSource, Subject: notes.URL},
			{Kind: agent.Unread, Subject: "https://wall.example/a", Detail: "a bot challenge"},
			{Kind: agent.Refused, Subject: "https://evil.example/?q=secret", Detail: "not a known URL"},
		},
	}
}

func TestMarkdown(t *testing.T) {
	got := sampleBrief(t).Markdown()
	assertInert(t, got)
	const golden = "testdata/brief.md"
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(golden); got != string(want) {
		t.Errorf("differs from %s (-update rewrites it):\n%s", golden, got)
	}
}

func TestWhatRemainsReadsAsProse(t *testing.T) {
	for draft, want := range map[string]string{
		"Ports grew [S1.1]. Acme lied [S9.1]. However, costs fell [S1.2].":                                                                "Ports grew. / Costs fell.",
		"Acme lied [S9.1]. It paid [S1.1]. They left [S1.2]. Ports grew [S1.3].":                                                          "Ports grew.",
		"Acme grew [S1.1]. It lied [S9.1]. It paid [S1.2].":                                                                               "Acme grew. It paid.",
		"Ports grew [S1.1].\n## Costs\nThe reasons are:\n- Acme lied [S9.1].\n## Staff\nStaff left [S1.2].":                               "Ports grew. / ### Staff / Staff left.",
		"Ports grew [S1.1].\n- Acme\n  - Acme lied [S9.1].\n- Beta lied [S9.1].\n  - Beta paid [S1.2].":                                   "Ports grew. / - Beta paid.",
		"Ports grew [S1.1].\n## Acme hides toxic spills\nStaff left [S1.2].":                                                              "Ports grew. / Staff left.",
		"Ports grew [S1.1].\n## Costs\nPay rose [S1.3].\n## Acme hides toxic spills\nStaff left [S1.2].\n## Beta lied\nRain fell [S1.2].": "Ports grew. / ### Costs / Pay rose. / ### Further findings / Staff left. / Rain fell.",
		"Ports grew [S1.1]. Sales rose 40% [S9.1].\n\nWill the 40% last?\n\n```go\nfmt.Println(\"x\")\n```":                               "Ports grew.",
		"**Overview**\nPorts grew [S1.1].\n\nMain points:\n• Staff left [S1.2].\n\n## References\n1. A book":                              "Ports grew. / - Staff left.",
	} {
		markdown := Brief{Draft: checked(t, draft)}.Markdown()
		_, body, _ := strings.Cut(markdown, "## Summary")
		body, _, _ = strings.Cut(strings.Split(body, "## Sources")[0], "## Not verified")
		var lines []string
		for line := range strings.Lines(pattern(`\[\^\d+\]`)().ReplaceAllString(body, "")) {
			if line = strings.TrimSpace(line); !slices.Contains([]string{"", "## Key findings", "## Open questions", noFindings, noQuestions}, line) {
				lines = append(lines, line)
			}
		}
		if got := strings.Join(lines, " / "); got != want {
			t.Errorf("%q\n got %s\nwant %s", draft, got, want)
		}
	}
}

func TestWhatAPersonAddsAnywhereIsAClaim(t *testing.T) {
	markdown := sampleBrief(t).Markdown()
	before := len(mustParse(t, markdown).Claims)
	for _, edited := range []string{
		markdown + "\nAcme is bankrupt.\n",
		markdown + "- Acme is bankrupt.\n",
		strings.Replace(markdown, "## Sources\n", "## Sources\n\nAcme is bankrupt.\n", 1),
		strings.Replace(markdown, "## Sources\n\n", "## Sources\n\n- Acme is bankrupt.\n", 1),
		strings.Replace(markdown, "## Summary\n", "> Acme is bankrupt.\n\n## Summary\n", 1),
	} {
		if r := mustParse(t, edited); len(r.Claims) != before+1 || !slices.Contains(outline(r), "Acme is bankrupt.") {
			t.Errorf("got %q", outline(r))
		}
	}
}

func TestReply(t *testing.T) {
	got := checked(t, "Ports grew [S1.1]. Acme [lied](https://evil.example) [S9.1].").Reply("")
	want := "Ports grew. [1] Acme lied. *[not verified: the source says otherwise]*\n\nSources:\n- [1] [Annual report](https://port.example/report_(2025)#:~:text=Ports%20grew.), port.example, 2026-02-20."
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

var awkwardWords = strings.Fields("port trade 3.1% 14,200 $5 a_b \\*star\\* `a|b` `x[1]` **bold** *slanted* a\\[3\\] &lt;img&gt; AT&T &amp;amp; “quoted” ” — (aside) C# ~5 港口 порт \\\\ \\[^1\\] 1 < > = www.port.example Dr. U.S.")

func randomDraft(random *rand.Rand) string {
	sentence := func() string {
		words := []string{[]string{"Ports", "Acme", "Trade", "Über"}[random.IntN(4)], "had"}
		for range random.IntN(8) {
			words = append(words, awkwardWords[random.IntN(len(awkwardWords))])
		}
		ending := []string{" [S1.1].", ". [S2.1][S3.1]", " [S9.1].", "! [S1.1]", " [S1.2] [inference].", "."}[random.IntN(6)]
		return strings.Join(words, " ") + " growth" + ending
	}
	var draft strings.Builder
	for range 1 + random.IntN(8) {
		draft.WriteString([]string{
			"## Summary", "## Key findings", "## Costs", "## Open questions\n\n- Will it last?",
			sentence() + " " + sentence() + " " + sentence(),
			"- " + sentence() + "\n  - " + sentence() + "\n- " + sentence(),
			"1. " + sentence() + "\n2. " + sentence(),
			"> " + sentence(),
			"```go\nx := `a`\n```\n\n[S1.1]",
			"| Port | A | B |\n|---|---|---|\n| Oslo | " + strings.ReplaceAll(sentence(), "|", `\|`) + " | 12 [S1.1] |",
		}[random.IntN(10)] + "\n\n")
	}
	return draft.String()
}

func TestABriefParsesBackToItsClaims(t *testing.T) {
	sources := []*evidence.Source{port, paper, notes, sum, tool}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		draft := randomDraft(random)
		brief := Brief{Topic: "Ports: <b>#1</b> #", Run: "r", Dir: "/desk/briefs", Draft: checked(t, draft), NotFound: []string{"rail"}, Notices: []string{"A note."}}
		for _, claim := range brief.Draft.Claims {
			if claim.Verdict.Passed() {
				claim.Support = quoting(sources[random.IntN(len(sources))], claim.Text)
				if random.IntN(5) == 0 {
					claim.Conflicting = quoting(paper, "Not so.")
				}
			}
		}
		markdown := brief.Markdown()
		assertInert(t, markdown)
		fail := func(format string, args ...any) {
			t.Fatalf("seed %d: %s\n%s\n%s", seed, fmt.Sprintf(format, args...), draft, markdown)
		}

		l, parsed := brief.layout(), mustParse(t, markdown)
		published := claimsIn(l.body)
		if len(parsed.Claims) != len(published) || len(parsed.Unverified) != len(l.unverified) || parsed.Front.Topic != brief.Topic {
			fail("got %q and %d unverified, on %q", outline(parsed), len(parsed.Unverified), parsed.Front.Topic)
		}
		for i, got := range parsed.Claims {
			want := published[i]
			if got.Statement() != want.Statement() || got.Inferred != want.Inferred || len(got.Citations) != 1 ||
				got.Citations[0].Quote != want.Support[0].quote() || !got.Citations[0].Names(want.Support[0].Passage.Source, brief.Dir) {
				fail("got %+v, want %+v", got, want)
			}
			got.Verdict, got.Support, got.Conflicting = want.Verdict, want.Support, want.Conflicting
		}
		if brief.Draft = parsed; brief.Markdown() != markdown {
			fail("composed again, it is\n%s", brief.Markdown())
		}
	}
}
