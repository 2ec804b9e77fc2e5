package search

import (
	"strings"
	"testing"
	"time"

	"opco/pkg/fault"
)

func TestSince(t *testing.T) {
	now := time.Date(2026, 6, 15, 13, 0, 0, 0, time.UTC)
	for written, want := range map[string]string{
		"2025-03-04": "2025-03-04", "2025-03": "2025-03-01", " 2025 ": "2025-01-01", "10d": "2026-06-05", "2W": "2026-06-01", "6m": "2025-12-15", "1y": "2025-06-15",
		"banana": "", "2025-13-01": "", "03/04/2025": "", "-3d": "", "d": "", "2030": "",
	} {
		since, err := parseSince(written, now)
		if got := (Filters{Since: since}).since(); got != want || (want == "") != (fault.KindOf(err) == fault.Usage) {
			t.Errorf("%q: got %q, %v", written, got, err)
		}
	}
}

func TestSites(t *testing.T) {
	filters, err := ParseFilters("Europe PMC", "", []string{"go.dev/doc/, .gov", "*.Bücher.example"}, nil, "pt_br")
	if err != nil || filters.Source != "europepmc" || filters.Lang != "pt-BR" {
		t.Fatalf("got %+v, %v", filters, err)
	}
	for address, want := range map[string]bool{
		"https://go.dev/doc": true, "https://GO.dev./doc/faq": true, "https://www.nasa.gov/": true, "https://shop.bücher.example": true,
		"https://go.dev/docs": false, "https://nogo.dev/doc": false, "https://nasa.gov.example/": false, "https://go.dev@other.example/doc": false,
	} {
		if got := filters.against(address, ""); (got == "") != want {
			t.Errorf("%s: got %q", address, got)
		}
	}
	for _, bad := range [][3]string{{"pubmed", "", ""}, {"", "two words", ""}, {"", "", "german language"}} {
		if _, err := ParseFilters(bad[0], "", []string{bad[1]}, nil, bad[2]); fault.KindOf(err) != fault.Usage {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}

func TestALongQueryKeepsItsOperators(t *testing.T) {
	for _, word := range []string{"a ", "throughput ", "港"} {
		got := Query{Text: strings.Repeat(word, 500), Filters: Filters{Sites: []string{"a.example", "b.example"}}}.withOperators(400, 50)
		if len([]rune(got)) > 400 || len(strings.Fields(got)) > 50 || !strings.HasSuffix(got, strings.TrimSpace(word)+" site:a.example OR site:b.example") {
			t.Errorf("got %q", got)
		}
	}
}

func TestLanguages(t *testing.T) {
	texts := map[string]string{
		"en": "The port is one of the largest in the world, and the ships that call at it are from every sea.",
		"de": "Der Hafen ist einer der größten der Welt, und die Schiffe kommen von allen Meeren.",
		"es": "El puerto es uno de los mayores del mundo y los barcos llegan por todos los mares con las cargas.",
		"ru": "Порт Rotterdam является одним из крупнейших в мире.",
		"zh": "鹿特丹港 (Port of Rotterdam) 是世界上最大的港口之一，船只来自世界各地的海洋。",
	}
	for lang := range texts {
		for written, content := range texts {
			if inOtherLanguage(content, lang) != (lang != written) {
				t.Errorf("a text in %s, asked for %s", written, lang)
			}
		}
	}
	if inOtherLanguage("Hamnen är en av de största i världen, och den tar emot en stor del av en last.", "sv") || !inOtherLanguage(texts["en"], "sv") {
		t.Error("a language with no word list is misjudged")
	}
}
