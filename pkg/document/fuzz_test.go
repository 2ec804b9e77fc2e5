package document

import (
	"context"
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
				panic(cause)
			}
		}
	}()
	if !isPDF(in.Data) && readFormat(context.Background(), b, in) == nil {
		checkSource(t, b.finish())
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{
		string(fixture(f, "report.md").Data), sampleMail, sampleJATS, `{"a": [1, {"b": "c"}]}`, "Title\n\nQuay;Fee\nA;1,5\nB;(2)\nTotal;-0,5\n\nX;Y\nZ;1",
		`<style>.a{display:none}</style><script></script><h1 id=a>T</h1><p>a<br>b<sup>2</sup><table><tr><th colspan=2>x<tr><td rowspan=2>1<td><ul><li>y</table><pre>c</pre>`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"a", "a.html", "a.md", "a.csv", "a.go"} {
			fuzzRead(t, file(name, content))
		}
		if _, err := Column(context.Background(), file("a.csv", content), "", "B"); err != nil && strings.Contains(err.Error(), "damaged file") {
			t.Fatal(err)
		}
	})
}

func FuzzOfficeXML(f *testing.F) {
	f.Add(trackedChanges)
	f.Add(`<tbl><tblPr firstRow="1"/><tr><trPr><gridBefore val="1"/></trPr><tc vMerge="1"><tcPr><gridSpan val="2"/><vMerge/></tcPr><p><r><t>a</t></r></p></tc></tr><tr><tc/></tr></tbl>`)
	f.Fuzz(func(t *testing.T, part string) {
		fuzzRead(t, file("a.docx", zipOf(t, "word/document.xml", part)))
		fuzzRead(t, file("a.pptx", zipOf(t, "[Content_Types].xml", "", "ppt/s.xml", part,
			"ppt/presentation.xml", `<presentation><sldIdLst><sldId r:id="a"/></sldIdLst></presentation>`,
			"ppt/_rels/presentation.xml.rels", `<Relationship Id="a" Target="s.xml"/>`)))
	})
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
