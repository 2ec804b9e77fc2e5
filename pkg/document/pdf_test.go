package document

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"opco/pkg/fault"
)

// pdfOf makes a PDF from the drawing commands of its pages.
func pdfOf(resources string, pages ...string) string {
	var out, kids strings.Builder
	out.WriteString("%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n")
	for i, drawing := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", 3+2*i)
		fmt.Fprintf(&out, "%d 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>%s>>>>endobj\n", 3+2*i, 4+2*i, resources)
		fmt.Fprintf(&out, "%d 0 obj<</Length %d>>stream\n%s\nendstream endobj\n", 4+2*i, len(drawing), drawing)
	}
	return out.String() + fmt.Sprintf("2 0 obj<</Type/Pages/Count %d/Kids[%s]>>endobj\ntrailer<</Root 1 0 R>>\n%%%%EOF", len(pages), kids.String())
}

// drawn writes lines of 10-point text downwards from a point.
func drawn(x, y int, lines ...string) (drawing string) {
	for i, line := range lines {
		drawing += fmt.Sprintf("BT /F 10 Tf %d %d Td (%s) Tj ET\n", x, y-12*i, line)
	}
	return drawing
}

func TestPDFFromLibreOffice(t *testing.T) {
	source := mustRead(t, fixture(t, "report.pdf"))
	got := strings.Join(outline(source), "\n")
	for _, want := range []string{
		"Traffic | page 1 | Container throughput rose 3.1% to 14.2 million TEU, and the café on the quay served more crews than in any earlier year.^1 The new basin covers 10^6 square",
		"Terminals | page 1 | Terminal: South; Berths: 7; Growth: -1.0%",
	} {
		if !strings.Contains(got, want) || strings.Contains(got, "Dredging") || source.Title != "Harbour report" {
			t.Errorf("want %q and no reference list in %q:\n%s", want, source.Title, got)
		}
	}
}

func TestPDFColumnsHyphensAndRunningHeads(t *testing.T) {
	left := []string{"The harbour board met in March to dis-", "cuss a long-term plan for the old north", "quay, and agreed that a stable and long-"}
	right := []string{"term lease would suit all of the tenants", "far better than a sale of the land, which", "nobody at the meeting was willing to"}
	var byRow string
	for i := range left {
		byRow += drawn(72, 700-12*i, left[i]) + drawn(320, 700-12*i, right[i])
	}
	for _, columns := range []string{drawn(72, 700, left...) + drawn(320, 700, right...), byRow} {
		pages := []string{columns, drawn(72, 700, "support. The vote came later."), drawn(72, 700, "Tenants number 3.")}
		for i := range pages {
			pages[i] = drawn(72, 760, fmt.Sprintf("Minutes of 2025, sheet %d", i+7)) + pages[i] + drawn(300, 40, fmt.Sprint(i+1))
		}
		wantOutline(t, file("minutes", pdfOf("", pages...)),
			" | page 1 | The harbour board met in March to discuss a long-term plan for the old north quay, and agreed that a stable and long-term lease "+
				"would suit all of the tenants far better than a sale of the land, which nobody at the meeting was willing to support.",
			" | page 2 | The vote came later.", " | page 3 | Tenants number 3.")
	}
}

func TestPDFTableWithAWrappedCell(t *testing.T) {
	wantOutline(t, file("fees.pdf", pdfOf("", drawn(72, 700, "Quay")+drawn(200, 700, "Fee")+drawn(300, 700, "Use")+
		drawn(72, 684, "North")+drawn(200, 684, "400")+drawn(300, 684, "Coal and", "iron ore")+drawn(72, 656, "South")+drawn(300, 656, "Grain"))),
		" | page 1 | Quay: North; Fee: 400; Use: Coal and iron ore", " | page 1 | Quay: South; Use: Grain")
}

func TestBadPDFsAreNamed(t *testing.T) {
	good := pdfOf("", drawn(72, 700, "Words."))
	locked := strings.Replace(good, "/Root 1 0 R", "/Root 1 0 R/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O("+strings.Repeat("o", 32)+")/U("+strings.Repeat("u", 32)+")>>", 1)
	wantRefusal(t, file("scan.pdf", pdfOf("", "0 0 100 100 re f")), "scanned")
	wantRefusal(t, file("cut.pdf", good[:40]), "damaged PDF")
	wantRefusal(t, file("locked.pdf", locked), "encrypted")
	wantRefusal(t, file("long.pdf", pdfOf("", make([]string, maxPDFPages+1)...)), "past a limit")
}

func TestScannedPagesAreNamed(t *testing.T) {
	image := func(size int) string {
		return fmt.Sprintf("q %d 0 0 %[1]d 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q\n", size)
	}
	words, scan := drawn(72, 700, "Words."), image(600)
	for want, pages := range map[string][]string{
		"":                                    {words, "", image(100) + words, scan + drawn(72, 700, strings.Repeat("A scan with a text layer. ", 4))},
		"page 2 is an image and was not read": {words, scan + drawn(500, 20, "ACME-0002")},
		"pages 1, 3-4 are images and were not read":  {scan, words, scan, scan},
		"7 of 14 pages are images and were not read": slices.Repeat([]string{words, scan}, 7),
	} {
		if got := mustRead(t, file("minutes.pdf", pdfOf("", pages...))).Gap; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRightToLeftWordsFollowTheirGlyphs(t *testing.T) {
	for name, c := range map[string]struct {
		given, want string
		lefts       []float64
	}{
		"in order":           {"علم 12", "علم 12", []float64{9, 8, 7, 6, 4, 5}},
		"as drawn":           {"ملع ab", "علم ab", []float64{7, 8, 9, 6, 4, 5}},
		"a ligature":         {"سالم", "سلام", []float64{9, 8, 8, 7}},
		"a word in a glyph":  {"םולש", "שלום", []float64{9, 9, 9, 9}},
		"drawn, in ligature": {"ملاس", "سلام", []float64{7, 8, 8, 9}},
	} {
		line := []rune(c.given)
		mendRightToLeft(line, func(at int) (left, right float64) { return c.lefts[at], c.lefts[at] + 1 })
		if string(line) != c.want {
			t.Errorf("%s: got %q, want %q", name, string(line), c.want)
		}
	}
}

func TestPDFsAreReadSideBySide(t *testing.T) {
	var readers sync.WaitGroup
	for i := range 12 {
		readers.Go(func() {
			want := fmt.Sprintf("This is file %d.", i)
			if source, err := Read(context.Background(), file("a.pdf", pdfOf("", drawn(72, 700, want)))); err != nil || source.Text != want {
				t.Errorf("got %+v, %v; want %q", source, err, want)
			}
		})
	}
	readers.Wait()
}

func TestPDFThatNeverEndsIsStopped(t *testing.T) {
	// Each form draws the next one ten times, so the last is drawn 10^20 times.
	forms := ""
	for i := 100; i < 120; i++ {
		drawing := strings.Repeat("/X Do ", 10)
		forms += fmt.Sprintf("%d 0 obj<</Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>/Length %d>>stream\n%s\nendstream endobj\n", i, i+1, len(drawing), drawing)
	}
	endless := strings.Replace(pdfOf("/XObject<</X 100 0 R>>", "/X Do"), "trailer", forms+"trailer", 1)
	if _, err := engines().extract(context.Background(), []byte(endless), 20*time.Millisecond); fault.KindOf(err) != fault.Unreadable || !strings.Contains(err.Error(), "takes more than") {
		t.Errorf("got %v, want the time limit", err)
	}
	cancelled, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := Read(cancelled, file("endless.pdf", endless)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
	wantOutline(t, file("next.pdf", pdfOf("", drawn(72, 700, "Still here."))), " | page 1 | Still here.")
}
