package document

import (
	"context"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"opco/pkg/evidence"
)

// fuzzRead fails on a panic, which Read would report as a damaged file.
func fuzzRead(t *testing.T, in Input) {
	b := &builder{source: evidence.Source{Origin: in.Origin, URL: in.URL}}
	defer func() {
		if cause := recover(); cause != nil {
			if _, limited := cause.(overLimit); !limited {
				t.Fatalf("%s %q: %v\n%s", in.URL, in.Data, cause, debug.Stack())
			}
		}
	}()
	if !isPDF(in.Data) && readFormat(context.Background(), b, in) == nil {
		checkSource(t, b.finish())
	}
}

func textSeeds(t testing.TB) []string {
	return []string{
		string(fixture(t, "report.md").Data), sampleMail, sampleJATS, `{"a": [1, {"b": "c"}]}`, "Title\n\nQuay;Fee\n;EUR\nA;1,5\nB;(2)\nTotal;-0,5\n\nX;Y\nZ;1",
		`<style>.a{display:none}</style><script></script><h1 id=a>T</h1><p>a<br>b<sup>2</sup><table><caption>c</caption><tr><th colspan=2>x<tr><td rowspan=2>1<td><ul><li>y</table><pre>c</pre>`,
	}
}

var officeSeeds = []string{
	trackedChanges,
	`<tbl><tblPr firstRow="1"/><tr><trPr><gridBefore val="1"/></trPr><tc vMerge="1"><tcPr><gridSpan val="2"/><vMerge/></tcPr><p><r><t>a</t></r></p></tc></tr><tr><tc/></tr></tbl>`,
}

func fuzzText(t *testing.T, content string) {
	for _, name := range []string{"a", "a.html", "a.md", "a.csv", "a.go"} {
		fuzzRead(t, file(name, content))
	}
	if _, err := Column(context.Background(), file("a.csv", content), "", "B"); err != nil && strings.Contains(err.Error(), "damaged file") {
		t.Fatalf("%q: %v", content, err)
	}
}

func fuzzOfficeXML(t *testing.T, part string) {
	fuzzRead(t, file("a.docx", zipOf(t, "word/document.xml", part)))
	fuzzRead(t, file("a.pptx", zipOf(t, "[Content_Types].xml", "", "ppt/s.xml", part,
		"ppt/presentation.xml", `<presentation><sldIdLst><sldId r:id="a"/></sldIdLst></presentation>`,
		"ppt/_rels/presentation.xml.rels", `<Relationship Id="a" Target="s.xml"/>`)))
}

func FuzzText(f *testing.F) {
	for _, seed := range textSeeds(f) {
		f.Add(seed)
	}
	f.Fuzz(fuzzText)
}

func FuzzOfficeXML(f *testing.F) {
	for _, seed := range officeSeeds {
		f.Add(seed)
	}
	f.Fuzz(fuzzOfficeXML)
}

// TestSplicedDocuments moves whole tags, lines and cells about, which changing single bytes seldom does.
func TestSplicedDocuments(t *testing.T) {
	const rounds = 300
	random := rand.New(rand.NewPCG(5, 6))
	token := regexp.MustCompile(`(?s)<[^<>]*/>|<\w+>[^<]*</\w+>|<[^<>]*>|\pL+|.`)
	splice := func(seeds []string) string {
		tokens := token.FindAllString(seeds[random.IntN(len(seeds))], -1)
		for range 1 + random.IntN(6) {
			at, moved := random.IntN(len(tokens)), tokens[random.IntN(len(tokens))]
			tokens[at] = []string{"", moved, moved + tokens[at]}[random.IntN(3)]
		}
		return strings.Join(tokens, "")
	}
	seeds := textSeeds(t)
	for range rounds {
		fuzzText(t, splice(seeds))
		fuzzOfficeXML(t, splice(officeSeeds))
	}
}

// FuzzPDFLayout places the words of a text by the bytes of a plan.
func FuzzPDFLayout(f *testing.F) {
	f.Add("Title|one two\x02|three.|• a|1|2|x|3|References|A 2020|9", []byte{0, 1, 2, 3, 4, 9, 9, 4, 1, 16, 0, 200})
	f.Fuzz(func(t *testing.T, words string, plan []byte) {
		pages, y := []pdfPage{{Height: 792}}, 780.0
		for i, word := range strings.Split(words, "|") {
			step := append(plan, 1)[i%(len(plan)+1)]
			if y -= float64(step%4) * 9; step%16 == 0 {
				pages, y = append(pages, pdfPage{Height: 792}), 780
			}
			page, left := &pages[len(pages)-1], float64(step>>2&3)*150
			page.Lines = append(page.Lines, pdfLine{Baseline: y, Start: y, Size: float64(8 + step>>5), Bold: step&16 > 0, Cells: []pdfCell{{word, left, left + 5*float64(len(word))}}})
		}
		b := &builder{}
		dropRunningHeads(pages)
		newPDFLayout(pages).writeTo(b)
		checkSource(t, b.finish())
	})
}
