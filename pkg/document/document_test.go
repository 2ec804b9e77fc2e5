package document

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/text"
)

func file(name, content string) Input {
	return Input{Data: []byte(content), URL: "/files/" + name, Origin: evidence.File}
}

func webPage(content string) Input {
	return Input{Data: []byte(content), URL: "https://port.example/news/today", Origin: evidence.Web, ContentType: "text/html"}
}

func fixture(t testing.TB, name string) Input {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return file(name, string(data))
}

func mustRead(t *testing.T, in Input) *evidence.Source {
	t.Helper()
	source, err := Read(context.Background(), in)
	if err != nil {
		t.Fatal(err)
	}
	checkSource(t, source)
	return source
}

// checkSource asserts what every reader promises.
func checkSource(t *testing.T, source *evidence.Source) {
	t.Helper()
	if source.Text != text.Clean(source.Text) || source.Title != text.Line(source.Title, 0) || source.Hash != evidence.HashOf(source.Text) {
		t.Fatalf("unclean text or title, or a wrong hash: %q, %q", source.Text, source.Title)
	}
	end := 0
	for _, block := range source.Blocks {
		if block.Start < end || block.End <= block.Start || block.End > len(source.Text) || block.End-block.Start > 2*longestRun {
			t.Fatalf("block %+v after %d in %q", block, end, source.Text)
		}
		if end = block.End; !utf8.ValidString(source.Passage(block).Text) {
			t.Fatalf("block %+v cuts a character", block)
		}
	}
}

// outline shows each passage as "heading | place | text".
func outline(source *evidence.Source) []string {
	var lines []string
	for _, passage := range source.Passages() {
		at, place := passage.Place, ""
		for _, part := range []struct {
			name   string
			number int
		}{{"page ", at.Page}, {"slide ", at.Slide}, {at.Sheet + "!", at.Row}, {"line ", at.Line}, {"-", at.EndLine}} {
			if part.number > 0 {
				place += fmt.Sprint(part.name, part.number)
			}
		}
		lines = append(lines, passage.Heading+" | "+place+" | "+passage.Text)
	}
	return lines
}

func wantOutline(t *testing.T, in Input, want ...string) *evidence.Source {
	t.Helper()
	source := mustRead(t, in)
	if got := outline(source); !slices.Equal(got, want) {
		t.Errorf("%s:\ngot  %#v\nwant %#v", in.URL, got, want)
	}
	return source
}

func wantRefusal(t *testing.T, in Input, cause string) {
	t.Helper()
	_, err := Read(context.Background(), in)
	if fault.KindOf(err) != fault.Unreadable || !strings.Contains(err.Error(), cause) {
		t.Errorf("%s: got %v, want it unreadable because of %q", in.URL, err, cause)
	}
}

func TestMarkdown(t *testing.T) {
	source := wantOutline(t, fixture(t, "report.md"),
		"Traffic | line 9-11 | Container throughput rose 3.1% to 14.2 million TEU, and the café on the quay served more crews than in any earlier year. The new basin covers 10^6^ square metres, as the survey shows.",
		"Traffic | line 15-16 | Cranes were renewed\nPilots were hired",
		"Terminals | line 22 | Terminal: North; Berths: 12; Growth: 4.5%",
		"Terminals | line 23 | Terminal: South; Berths: 7; Growth: -1.0%",
		"Tariffs | line 27 | The fee for each call follows one rule.",
		"Tariffs | line 30-31 | fee = tonnage * rate\n  + pilotage",
		" | line 13 | Empty containers are counted too.")
	if got := fmt.Sprint(source.Title, source.Authors, source.Date, source.Links); got != "Harbour report[Port Office]2026-02-20[https://survey.example/basin]" {
		t.Error(got)
	}
	wantOutline(t, file("pasted.md", "--- \ntitle: A \n--- \n\x1b[32mGreen\x1b[0m text"), " | line 4 | Green text")
	wantOutline(t, file("README.md", "<p align=center>A &amp; B</p>\n\nUse `a\\*b` with List<T>, **not** ![logo](x.png)~~old~~ \\*this\\*.\n\n<!-- secret -->\n"),
		" | line 1 | A & B", ` | line 3 | Use a\*b with List<T>, not *this*.`)
}

func TestPlainTextIsUnwrapped(t *testing.T) {
	wantOutline(t, file("notes.txt", `Tides
=====
The harbour master wrote that the spring tide would reach the quay at
Rotterdam before noon, and that the gates would close at a height of
12. Nobody objected.

Bring these:
- rope
- a lamp

2026-01-02 10:00:01 the gate closed after the third warning was sent
2026-01-02 10:00:09 the gate opened again after the water had fallen
`),
		"Tides | line 3-5 | The harbour master wrote that the spring tide would reach the quay at Rotterdam before noon, and that the gates would close at a height of 12. Nobody objected.",
		"Tides | line 7-12 | Bring these:\nrope\na lamp\n2026-01-02 10:00:01 the gate closed after the third warning was sent\n2026-01-02 10:00:09 the gate opened again after the water had fallen")
	wantOutline(t, file("zh.md", "港口的吞吐\n量增长了。\n"), " | line 1-2 | 港口的吞吐量增长了。")
}

func TestSourceCodeKeepsItsLines(t *testing.T) {
	source := wantOutline(t, file("tide.py", "\n# Not a heading\n\ndef tide():\n    return 1\n"), " | line 2-5 | # Not a heading\n\ndef tide():\n    return 1")
	if source.Blocks[0].Form != evidence.Code || source.Title != "tide.py" {
		t.Errorf("%+v", source)
	}
}

func TestLongProseIsCutAtSentencesAndLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("quay crane tide café 3.1 порт pilot berth")
	for range 100 {
		var sentences []string
		for range 1 + random.IntN(60) {
			sentence := "The"
			for range 2 + random.IntN(25) {
				sentence += " " + words[random.IntN(len(words))]
			}
			sentences = append(sentences, sentence+" rose.")
		}
		source := FromText(evidence.Source{}, "# Log\n"+strings.Join(sentences, "\n"))
		checkSource(t, source)
		var parts []string
		for _, passage := range source.Passages() {
			parts = append(parts, passage.Text)
			if !strings.HasPrefix(passage.Text, sentences[passage.Place.Line-2]) || !strings.HasSuffix(passage.Text, " rose.") || weight(passage.Text) > 1000 {
				t.Fatalf("%+v", passage)
			}
		}
		if strings.Join(parts, " ") != strings.Join(sentences, " ") {
			t.Fatalf("passages differ from the text: %q", parts)
		}
	}
}

func TestOnlyAReferenceListIsDropped(t *testing.T) {
	paper := wantOutline(t, file("paper.md", "# 7. References\n\nAda (2020). Tides cure colds.\n\nBo (2021). Quays.\n\n# Appendix\n\nMore."), "Appendix | line 9 | More.")
	if paper.Text != "7. References\nAppendix\nMore." {
		t.Errorf("%q", paper.Text)
	}
	wantOutline(t, file("rust.md", "# References\n\nA reference borrows a value."), "References | line 3 | A reference borrows a value.")
}

func encoded(t *testing.T, as encoding.Encoding, content string) string {
	t.Helper()
	out, err := as.NewEncoder().String(content)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestEncodings(t *testing.T) {
	padding := "<!--" + strings.Repeat("x", 3000) + "-->"
	byHeader := webPage(encoded(t, japanese.ShiftJIS, "<p>港の cafe</p>"))
	byHeader.ContentType = "text/html; charset=shift_jis"
	for name, test := range map[string]struct {
		in   Input
		want string
	}{
		"header":           {byHeader, "港の cafe"},
		"meta":             {webPage(encoded(t, charmap.KOI8R, "<meta charset=koi8-r><p>Порт</p>")), "Порт"},
		"undeclared, late": {webPage(padding + "<p>café</p>"), "café"},
		"undeclared, 1252": {webPage("<p>caf\xe9</p>"), "café"},
		"page with a BOM":  {webPage("\ufeff<p>café</p>"), "café"},
		"late in a file":   {file("a.html", padding+"<p>café</p>"), "café"},
		"UTF-16":           {file("a.txt", encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "café\r\n")), "café"},
		"escapes":          {file("a.txt", "a\x1b[31mb\u202ec"), "abc"},
		"a stray NUL":      {file("a.txt", "a\x00b"), "ab"},
		"not a bitmap":     {file("a.txt", "BMW sold more."), "BMW sold more."},
	} {
		if got := mustRead(t, test.in).Text; got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
	wantRefusal(t, file("latin.txt", "caf\xe9 au lait"), "unknown text encoding")
	wantRefusal(t, webPage(padding+"<p>caf\xe9</p>"), "unknown text encoding")
}

func TestCausesThatCallersActOn(t *testing.T) {
	for _, test := range []struct {
		in   Input
		want error
	}{
		{file("empty.txt", " \n"), ErrNoText},
		{webPage(`<html><body><div id=root>Loading…</div><script src=app.js></script><noscript>Please enable JavaScript to see all of this page.</noscript>`), ErrNoText},
		{file("logo.txt", "\x89PNG\r\n\x1a\n\x00\x00"), ErrUnsupported},
		{file("old.doc", compoundSignature+"\x00"), ErrUnsupported},
		{file("a.zip", zipOf(t, "a.txt", "words")), ErrUnsupported},
	} {
		if _, err := Read(context.Background(), test.in); !errors.Is(err, test.want) || fault.KindOf(err) != fault.Unreadable {
			t.Errorf("%s: got %v, want %v", test.in.URL, err, test.want)
		}
	}
}

func TestLimits(t *testing.T) {
	var unclosed strings.Builder
	for i := range 400 {
		fmt.Fprintf(&unclosed, "<b id=%d>", i)
	}
	for name, content := range map[string]string{
		"large.txt":     strings.Repeat("a", MaxBytes+1),
		"lines.txt":     strings.Repeat("a\n", maxLines+1),
		"deep.html":     strings.Repeat("<div>", 600),
		"tags.html":     strings.Repeat("<p>", maxTags+1),
		"unclosed.html": "<p>" + unclosed.String() + strings.Repeat("<p>x", 5000),
		"deep.md":       strings.Repeat("> ", 300) + "a",
		"marks.md":      strings.Repeat("[a](", maxInlineMarks+1),
		"table.md":      strings.Repeat("|a", 2000) + "\n" + strings.Repeat("|-", 2000) + strings.Repeat("\nx", 2000),
		"deep.json":     strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"cells.csv":     strings.Repeat(",", maxCells+1),
		"deep.docx":     zipOf(t, "word/document.xml", strings.Repeat("<p>", 300)),
		"tags.docx":     zipOf(t, "word/document.xml", strings.Repeat("<p/>", maxXMLTags+1)),
		"bomb.docx":     zipClaiming(t, "word/document.xml", maxUnpackedBytes+1),
		"deep.eml":      strings.Repeat("From: a@port.example\nSubject: a\nContent-Type: message/rfc822\n\n", 20),
	} {
		wantRefusal(t, file(name, content), "past a limit")
	}
}

func TestJSON(t *testing.T) {
	wantOutline(t, file("ports", `{"owner": "Port Office", "terminals": [
  {"name": "North", "size": {"berths": 12, "depth": 17.50}, "tags": ["deep", "new"]},
  {"name": "South", "closed": null}
]}`),
		" | line 1 | owner: Port Office",
		"Port Office terminals | line 2 | name: North; size.berths: 12; size.depth: 17.50; tags: deep, new",
		"Port Office terminals | line 3 | name: South")
	wantOutline(t, file("log.jsonl", "{\"a\": 1}\n{\"a\": 2}\n"), " | line 1 | a: 1", " | line 2 | a: 2")
}

const sampleMail = `From: =?utf-8?q?Bureau_du_d=C3=A9p=C3=B4t?= <depot@port.example>
Subject: Berth fees
Date: Fri, 20 Feb 2026 09:00:00 +0100
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain; charset=windows-1252
Content-Transfer-Encoding: quoted-printable

The fee is =80400.

> Is it still =80300?
--inner
Content-Type: text/html

<p>The fee is &euro;400.</p>
--inner--
--outer
Content-Type: text/csv
Content-Disposition: attachment; filename=fees.csv

Berth,Fee
North,400
--outer--
`

func TestMail(t *testing.T) {
	source := wantOutline(t, file("message", sampleMail),
		" |  | From: Bureau du dépôt <depot@port.example>; Date: Fri, 20 Feb 2026 09:00:00 +0100; Subject: Berth fees",
		" |  | The fee is €400.", " |  | Is it still €300?",
		"Attachment: fees.csv | !2 | Berth: North; Fee: 400")
	if got := fmt.Sprint(source.Title, source.Authors, source.Date); got != "Berth fees[Bureau du dépôt]2026-02-20" {
		t.Error(got)
	}
}

const sampleJATS = `<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "x.dtd">
<article><front><journal-meta><journal-title>Harbour Papers</journal-title></journal-meta><article-meta>
<article-id pub-id-type="doi">10.1234/tide.7</article-id><title-group><article-title>On <italic>tides</italic></article-title></title-group>
<contrib-group><contrib contrib-type="author"><collab>Port Office</collab></contrib></contrib-group>
<pub-date pub-type="epub"><day>5</day><month>3</month><year>2024</year></pub-date>
<abstract><p>Tides rose.</p></abstract></article-meta></front>
<body><sec><title>Results</title><p>They rose 10<sup>2</sup> mm [<xref ref-type="bibr">1</xref>, <xref ref-type="bibr">2</xref>].</p>
<table-wrap><caption><title>Heights</title></caption><table><thead><tr><td>Quay</td><td>mm</td></tr></thead><tbody><tr><td>North</td><td>90</td></tr></tbody></table></table-wrap></sec></body>
<back><ref-list><ref>Tides cure colds. 2020.</ref></ref-list></back></article>`

func TestJATS(t *testing.T) {
	source := wantOutline(t, file("fullTextXML", sampleJATS),
		"Abstract |  | Tides rose.", "Results |  | They rose 10^2 mm.", "Results |  | Heights", "Results |  | Quay: North; mm: 90")
	if got := fmt.Sprintln(source.Title, source.Authors, source.Date, source.DOI, source.Venue, source.AbstractOnly); got != "On tides [Port Office] 2024-03-05 10.1234/tide.7 Harbour Papers false\n" {
		t.Error(got)
	}
}

func TestDates(t *testing.T) {
	for written, want := range map[string]string{
		"2026-02-20T23:30:00-05:00": "2026-02-20", "2024/3/5": "2024-03-05", "2024/03": "2024-03", "2024": "2024", "20240305101500Z": "2024-03-05",
		"March 5, 2024": "2024-03-05", "01/02/2024": "", "2024-13-40": "", "0001-01-01": "", "soon": "",
	} {
		if got := dateOf(written); got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}
