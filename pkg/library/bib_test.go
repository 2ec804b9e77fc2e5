package library

import (
	"fmt"
	"strings"
	"testing"

	"opco/pkg/agent"
)

const sampleBib = `% Exported by someone@example.com
@string{jot = "Journal of Tides"}
@comment{jabref-meta: @article{other, year = 1900}}
@article{broken, title = {Never closed,
@ARTICLE{mueller2021,
  Author  = {M{\"u}ller, Jana and Fran\c{c}ois de la Tour AND
             {Ports and Harbours Board} and Garc\'{\i}a, Jr., Jos\'e and others},
  title   = "Dredging {\&} the {Elbe} -- a \emph{review}",
  journal = jot # { Letters},
  % year = 1999,
  year    = 2021,
  doi     = {https://doi.org/10.1234/tide\_7},
}
@book(lock, author = {Ø. Berg}, title = {Locks of the low countries}, date = {2019-04-02},
  file = {Full Text:files/12/Berg - 2019 - Locks.txt:text/plain})
@misc{twin1, title = {Annual report of the port}, year = 2001, file = {:twin.txt:}}
@misc{twin2, title = {Another report}, year = 2002, file = {:twin.txt:}}
`

func TestPapersTakeTheirDetailsFromABibFile(t *testing.T) {
	const mueller = `Dredging & the Elbe – a review|["Jana Müller" "François de la Tour" "Ports and Harbours Board" "José García Jr."]|2021|10.1234/tide_7|Journal of Tides Letters`
	const berg = `Locks of the low countries|["Ø. Berg"]|2019||`
	utf16 := "\xff\xfe"
	for _, r := range sampleBib {
		utf16 += string([]byte{byte(r), byte(r >> 8)})
	}
	f := newFixture(t, map[string]string{
		"d/Mueller2021.txt": "Alpha.", "d/Berg - 2019 - Locks.txt": "Bravo.", "d/x.md": "# Locks of the Low Countries\n\nCharlie.",
		"d/twin.txt": "Delta.", "d/mine.txt": "Echo. I read Locks of the low countries.", "d/sub/lock.txt": "Foxtrot.",
		"d/solo.txt": "Golf.", "d/solo.bib": "@misc{k, year = {2005}}",
	})
	view := f.view("d")
	for _, bib := range []string{sampleBib, "\ufeff" + strings.ReplaceAll(sampleBib, "\n", "\r\n"), strings.ReplaceAll(sampleBib, "\n", "\r"), utf16} {
		f.write("d/refs.BIB", bib)
		for query, want := range map[string]string{
			"alpha": mueller, "bravo": berg, "charlie": berg,
			"delta": "|[]|||", "echo": "|[]|||", "foxtrot": "|[]|||", "golf": "|[]|2005||",
		} {
			s := f.search(view, query)[0].Source
			if got := fmt.Sprintf("%s|%q|%s|%s|%s", s.Title, s.Authors, s.Date, s.DOI, s.Venue); !strings.HasSuffix(got, want) {
				t.Errorf("%s: got %s, want %s", query, got, want)
			}
		}
	}

	if !f.traced(agent.Notice, `refs.BIB: the entry "broken"`) || f.traced(agent.Notice, "solo.bib") {
		t.Errorf("traces = %+v", f.traces)
	}

	f.write("d/refs.BIB", "@misc{mueller2021, author = {M\xfcller}}")
	if source := f.search(view, "alpha")[0].Source; source.Authors != nil || !f.traced(agent.Unread, "refs.BIB") {
		t.Errorf("a Latin-1 file gave %q, and traces %+v", source.Authors, f.traces)
	}
}

func FuzzBib(f *testing.F) {
	f.Add(sampleBib)
	f.Fuzz(func(t *testing.T, content string) {
		entries := parseBib(content)
		if len(entries) > strings.Count(content, "@") {
			t.Errorf("%d entries", len(entries))
		}
		for _, entry := range entries {
			for _, author := range bibAuthors(entry.fields["author"]) {
				if author == "" || strings.Contains(author, "\n") {
					t.Errorf("author %q", author)
				}
			}
		}
	})
}
