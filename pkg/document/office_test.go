package document

import (
	"archive/zip"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// zipOf packs names and contents, given in turn.
func zipOf(t testing.TB, files ...string) string {
	var out strings.Builder
	packer := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		if _, err := must(packer.Create(files[i])).Write([]byte(files[i+1])); err != nil {
			t.Fatal(err)
		}
	}
	if err := packer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// zipClaiming is an archive whose one part says that it unpacks to size bytes.
func zipClaiming(t testing.TB, name string, size uint64) string {
	var out strings.Builder
	packer := zip.NewWriter(&out)
	_, err := packer.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size})
	if err := errors.Join(err, packer.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// The office files in testdata are report.md as pandoc saves it, and cargo.fods as LibreOffice does.

func TestDOCX(t *testing.T) {
	source := wantOutline(t, fixture(t, "report.docx"),
		"Harbour report |  | Port Office", "Harbour report |  | 2026-02-20",
		"Traffic |  | Container throughput rose 3.1% to 14.2 million TEU, and the café on the quay served more crews than in any earlier year. The new basin covers 10^6 square metres, as the survey shows.",
		"Traffic |  | Empty containers are counted too.",
		"Traffic |  | Cranes were renewed\nPilots were hired",
		"Terminals |  | Terminal: North; Berths: 12; Growth: 4.5%",
		"Terminals |  | Terminal: South; Berths: 7; Growth: -1.0%",
		"Tariffs |  | The fee for each call follows one rule.",
		"Tariffs |  | fee = tonnage * rate\n  + pilotage")
	if source.Title != "Harbour report" || len(source.Links) != 1 {
		t.Errorf("%+v", source)
	}
}

const trackedChanges = `<document><body>
<p><r><t>The fee is </t></r><del><r><delText>300</delText></r></del><ins><r><t>400</t></r></ins><r><rPr><vanish/></rPr><t> secret</t></r><r><instrText>PAGE</instrText><t>.</t></r></p>
<p><r><lastRenderedPageBreak/><t>Next.</t></r><r><AlternateContent><Choice><txbxContent><p><r><t>Boxed.</t></r></p></txbxContent></Choice>
<Fallback><txbxContent><p><r><t>Boxed.</t></r></p></txbxContent></Fallback></AlternateContent></r></p></body></document>`

func TestDOCXShowsWhatWordShows(t *testing.T) {
	wantOutline(t, file("draft", zipOf(t, "word/document.xml", trackedChanges)), " | page 1 | The fee is 400.", " | page 2 | Next.", " | page 2 | Boxed.")
}

func TestPPTX(t *testing.T) {
	got := strings.Join(outline(mustRead(t, fixture(t, "report.pptx"))), "\n")
	for _, want := range []string{"Traffic | slide 2 | Container throughput rose", "Traffic | slide 2 | Terminal: South; Berths: 7; Growth: -1.0%", "Tariffs | slide 3 | The fee"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestPPTXOrderChartsAndNotes(t *testing.T) {
	wantOutline(t, file("deck", zipOf(t, "[Content_Types].xml", "<Types/>",
		"ppt/presentation.xml", `<presentation xmlns:r="r"><sldIdLst><sldId id="1" r:id="hidden"/><sldId id="2" r:id="shown"/></sldIdLst></presentation>`,
		"ppt/_rels/presentation.xml.rels", `<R><Relationship Id="shown" Target="slides/slide1.xml"/><Relationship Id="hidden" Target="/ppt/slides/slide2.xml"/></R>`,
		"ppt/slides/slide2.xml", `<sld show="0"><sp><p><r><t>Draft</t></r></p></sp></sld>`,
		"ppt/slides/slide1.xml", `<sld><sp><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr><p><r><t>Cargo rose by a tenth</t></r></p></sp></sld>`,
		"ppt/slides/_rels/slide1.xml.rels", `<R><Relationship Type="x/chart" Target="../chart.xml"/><Relationship Type="x/notesSlide" Target="../notes.xml"/></R>`,
		"ppt/chart.xml", `<ser><tx><v>Tonnes</v></tx><cat><pt idx="0"><v>2025</v></pt></cat><val><pt idx="0"><v>4.4000000000000004</v></pt></val></ser>`,
		"ppt/notes.xml", `<notes><sp><p><r><t>Mention coal.</t></r></p></sp></notes>`)),
		"Cargo rose by a tenth | slide 2 | Cargo rose by a tenth", "Cargo rose by a tenth | slide 2 | Series: Tonnes; 2025: 4.4", "Cargo rose by a tenth | slide 2 | Mention coal.")
}

var cargoOutline = []string{
	"Cargo | Cargo!1 | Cargo by terminal",
	"Cargo: Cargo by terminal | Cargo!4 | Terminal: North; Opened: 15 Mar 2023; Tonnes: 1,200; Share: 12.5%",
	"Cargo: Cargo by terminal | Cargo!5 | Terminal: North; Opened: 2 Nov 2024; Tonnes: 8,400; Share: 87.5%",
	"Cargo: Cargo by terminal | Cargo!6 | Terminal: Total; Tonnes: 9,600",
}

func TestXLSXReadsAsDisplayed(t *testing.T) {
	wantOutline(t, fixture(t, "cargo.xlsx"), cargoOutline...)
}

func TestBadOfficeFilesAreNamed(t *testing.T) {
	wantRefusal(t, file("cut.docx", string(fixture(t, "report.docx").Data[:5000])), "damaged office file")
	wantRefusal(t, file("bad.docx", zipOf(t, "word/document.xml", "<p><t>a</p>")), "damaged office file")
	wantRefusal(t, file("locked.xlsx", compoundSignature+"E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00"), "encrypted")
}

// Run with: OPCO_REAL=1 go test ./pkg/document -run TestReal
func TestRealOfficePrograms(t *testing.T) {
	if os.Getenv("OPCO_REAL") != "1" {
		t.Skip("needs pandoc and LibreOffice; set OPCO_REAL=1")
	}
	dir := t.TempDir()
	run := func(name string, args ...string) {
		if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
	}
	convert := func(path, format string) {
		run("soffice", "-env:UserInstallation=file://"+dir+"/profile", "--headless", "--convert-to", format, "--outdir", dir+"/libreoffice", path)
	}
	load := func(name string) Input { return file(name, string(must(os.ReadFile(filepath.Join(dir, name))))) }
	for _, format := range []string{"docx", "pptx", "html", "odt"} {
		run("pandoc", "-s", "testdata/report.md", "-o", dir+"/report."+format)
	}
	convert(dir+"/report.odt", "docx")
	convert(dir+"/report.docx", "pdf")
	convert(dir+"/report.pptx", "pptx")
	convert("testdata/cargo.fods", "xlsx")
	for _, name := range []string{"report.docx", "report.pptx", "report.html", "libreoffice/report.docx", "libreoffice/report.pptx", "libreoffice/report.pdf"} {
		got := strings.Join(outline(mustRead(t, load(name))), "\n")
		for _, want := range []string{"14.2 million TEU, and the café on the quay served more crews than in any earlier year.", "10^6", "Terminal: South; Berths: 7; Growth: -1.0%", "Pilots were hired", "Empty containers"} {
			if !strings.Contains(got, want) || strings.Contains(got, "Dredging") {
				t.Errorf("%s: want %q and no reference list in\n%s", name, want, got)
			}
		}
	}
	wantOutline(t, load("libreoffice/cargo.xlsx"), cargoOutline...)
}
