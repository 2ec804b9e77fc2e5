package desk

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"opco/pkg/fault"
	"opco/pkg/lab"
	"opco/pkg/report"
)

const unquotedSecret = "Our lawyer expects a lawsuit."

// mixedBrief quotes a page and a private file.
func mixedBrief(t *testing.T) (*Desk, *lab.Lab, string) {
	page := lab.Page{Title: "Port", Text: throughput + " Pilots enjoyed calm weather."}
	world := reportLab(t, lab.Options{Pages: []lab.Page{page}})
	d := reportDesk(t, world, false)
	putFile(t, d.Config.Resolve("clients/merger/deal.md"), "# Site visit\n\n"+dredging+" "+unquotedSecret+"\n")
	putFile(t, d.Config.Resolve("clients/merger/scan.md"), "\x00\x01")
	path := writeTestBrief(t, d, "clients", world.PageURL(page))
	// A person takes out the sentences that stray, and leaves their footnotes.
	content, _ := os.ReadFile(path)
	putFile(t, path, regexp.MustCompile(`(Our lawyer|Pilots)[\w ]+\.\[\^\d\]`).ReplaceAllString(string(content), ""))
	return d, world, path
}

// unpacked returns the files of a zip, or data itself as one file.
func unpacked(t *testing.T, data []byte) []report.File {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return []report.File{{Content: string(data)}}
	}
	var files []report.File
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, report.File{Name: file.Name, Content: string(content)})
	}
	return files
}

func exported(t *testing.T, d *Desk, request ExportRequest) (*ExportResult, string) {
	t.Helper()
	result, err := d.Export(t.Context(), request, Door{})
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, file := range unpacked(t, result.Data) {
		all.WriteString(file.Name + "\n" + file.Content)
	}
	return result, all.String()
}

func TestExportsKeepPrivateFilesPrivate(t *testing.T) {
	d, _, path := mixedBrief(t)
	for _, format := range slices.DeleteFunc(ExportFormats(), func(name string) bool { return name == "pdf" }) {
		result, content := exported(t, d, ExportRequest{Brief: path, Format: format})
		if !slices.Equal(result.Private, []string{"clients/merger/deal.md"}) || !strings.Contains(content, "Site visit") {
			t.Errorf("%s: names %q in\n%s", format, result.Private, content)
		}
		for _, secret := range []string{"lawsuit", "merger", "deal.md", "scan.md", d.Config.Desk} {
			if strings.Contains(content, secret) {
				t.Errorf("%s holds %q:\n%s", format, secret, content)
			}
		}
	}
	if _, page := exported(t, d, ExportRequest{Brief: path}); !strings.Contains(page, "</mark> Pilots enjoyed") {
		t.Error("a public quotation has no context")
	}
	if _, whole := exported(t, d, ExportRequest{Brief: path, Format: "bundle", IncludePrivate: true}); !strings.Contains(whole, unquotedSecret) || strings.Contains(whole, "merger") {
		t.Errorf("asked for the whole text, got\n%s", whole)
	}
}

func TestExportFollowsEdits(t *testing.T) {
	d, _, path := mixedBrief(t)
	first, _ := exported(t, d, ExportRequest{Brief: path})
	editFile(t, path, "rose 3.1% to 14.2 million TEU in 2025.[", "rose 3.1% in 2025.[")
	editFile(t, path, "cost 40 million euros last year.[", "cost 90 million euros last year.[")
	second, page := exported(t, d, ExportRequest{Brief: path})
	body, unverified, _ := strings.Cut(page, "<h2>Not verified")
	if !strings.Contains(body, `class="claim matched" tabindex="0"><span class="words">Container throughput in Rotterdam rose 3.1% in 2025.`) ||
		strings.Contains(body, "90 million") || !strings.Contains(unverified, "90 million") || len(second.Notices) != 1 {
		t.Errorf("%q\n%s", second.Notices, page)
	}
	if kept, _ := os.ReadFile(d.Config.Resolve(first.Path)); !bytes.Equal(kept, first.Data) {
		t.Error("the earlier export was replaced")
	}
	for _, format := range []string{"html", "docx", "bundle"} {
		_, clean := exported(t, d, ExportRequest{Brief: path, Format: format, Clean: true})
		if _, afterStyle, ok := strings.Cut(clean, "</style>"); ok {
			clean = afterStyle
		}
		for _, word := range []string{"90 million", "Matched", "Not verified", "Tool traces", "$0.00"} {
			if strings.Contains(clean, word) {
				t.Errorf("a clean %s holds %q", format, word)
			}
		}
	}
}

func TestBundleVerifiesOfflineAndNoticesEdits(t *testing.T) {
	d, world, path := mixedBrief(t)
	other := reportDesk(t, world, true)
	visits := len(world.Visits())
	for _, clean := range []bool{true, false} {
		bundle, _ := exported(t, d, ExportRequest{Brief: path, Format: "bundle", Clean: clean})
		result, err := other.Verify(t.Context(), VerifyRequest{Markdown: string(bundle.Data)}, Door{})
		if err != nil || result.Counts[report.Quoted] != 2 {
			t.Fatalf("%v: %+v", err, result)
		}
		for i, file := range unpacked(t, bundle.Data) {
			if file.Name == "manifest.json" {
				continue
			}
			files := unpacked(t, bundle.Data)
			files[i].Content = strings.NewReplacer("14.2", "19.2", "40 million", "90 million").Replace(file.Content)
			edited, _ := report.Zip(files)
			result, err := other.Verify(t.Context(), VerifyRequest{Markdown: string(edited)}, Door{})
			if fault.KindOf(err) != fault.Rejected || !slices.Equal(result.Edited, []string{file.Name}) || result.Counts[report.Quoted] == 2 {
				t.Errorf("%s edited: %v, %+v", file.Name, err, result)
			}
		}
	}
	if len(world.Visits()) != visits || len(world.Requests()) > 0 {
		t.Error("a site or the model was called")
	}
}

func TestAnExportedWordFileCanBeVerified(t *testing.T) {
	d, _, path := mixedBrief(t)
	word, _ := exported(t, d, ExportRequest{Brief: path, Format: "docx", Clean: true})
	result, _ := d.Verify(t.Context(), VerifyRequest{Report: word.Path}, Door{})
	if result == nil || !slices.Contains(outcomes(result), "quoted read") {
		t.Errorf("%+v", result)
	}
}

func TestEveryKindOfClaimSurvives(t *testing.T) {
	pages := []lab.Page{{Site: "a", Title: "Rotterdam", Text: throughput + "\n\n" + dredging}, {Site: "b", Title: "Rotterdam news", Text: "In 2025, container throughput in Rotterdam rose 3.1% to 14.2 million TEU, the port said."}}
	script := func(r lab.Request) lab.Reply {
		switch {
		case r.Rounds() == 0:
			return lab.Calling("web_search", map[string][]string{"queries": {"Rotterdam throughput dredging"}})
		case r.Rounds() == 1:
			return lab.Calling("calculator", map[string]string{"expression": "40 / 14.2"})
		}
		label := func(words string) string {
			for _, passage := range r.Passages() {
				if strings.Contains(passage.Text, words) {
					return " [" + passage.Label + "]"
				}
			}
			return ""
		}
		return lab.Reply{Text: "## Summary\n" + throughput + label(throughput) + "\n\n## Key findings\n" +
			"- Dredging the harbour cost 2.82 euros per TEU." + label(dredging) + label(throughput) + label("40 / 14.2") + "\n" +
			"- So the harbour is likely to need more dredging." + label(dredging) + " [inference]\n\n" +
			"| Port | Throughput |\n|---|---|\n| Rotterdam | 14.2 million TEU" + label(throughput) + " |\n"}
	}
	world := reportLab(t, lab.Options{Pages: pages, Script: script})
	d := reportDesk(t, world, true)
	d.Config.Check.Judge = "off"
	path := writeTestBrief(t, d)
	written, _ := os.ReadFile(path)
	calls := len(world.Requests())
	bundle, content := exported(t, d, ExportRequest{Brief: path, Format: "bundle"})
	body, _, _ := strings.Cut(string(written), "## Tool traces")
	if !strings.Contains(content, body) || !strings.Contains(body, "**Calculation**") || !strings.Contains(body, "*Agrees.*") || strings.Contains(body, "Not verified") {
		t.Errorf("the brief is\n%s\nand its bundle\n%s", written, content)
	}
	if result, err := reportDesk(t, world, false).Verify(t.Context(), VerifyRequest{Markdown: string(bundle.Data)}, Door{}); err != nil || len(result.Claims) != 4 {
		t.Errorf("%v: %+v", err, result)
	}
	if _, err := d.Refresh(t.Context(), RefreshRequest{Brief: path}, Door{}); err != nil || len(world.Requests()) != calls {
		t.Errorf("%v, or a model was called", err)
	}

	// A cell's verdict does not follow it into another row.
	editFile(t, path, "| Rotterdam |", "| Hamburg |")
	if _, err := d.Verify(t.Context(), VerifyRequest{Report: path}, Door{}); fault.KindOf(err) != fault.Rejected {
		t.Errorf("got %v", err)
	}
}
