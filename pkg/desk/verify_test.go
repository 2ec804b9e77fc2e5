package desk

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"opco/config"
	"opco/pkg/brief"
	"opco/pkg/fault"
	"opco/pkg/lab"
	"opco/pkg/report"
)

const (
	throughput = "Container throughput in Rotterdam rose 3.1% to 14.2 million TEU in 2025."
	dredging   = "Dredging the Rotterdam harbour cost 40 million euros last year."
	berths     = "The Rotterdam port authority opened two deep berths in March."
)

// reportDesk is an empty desk on a lab. Without judged, it has no model.
func reportDesk(t *testing.T, world *lab.Lab, judged bool) *Desk {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Parse([]byte(world.Config()), dir)
	if err != nil {
		t.Fatal(err)
	}
	if !judged {
		cfg.Model, cfg.BaseURL = "extractive", ""
	}
	d := Open(cfg)
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func reportLab(t *testing.T, options lab.Options) *lab.Lab {
	world := lab.Start(options)
	t.Cleanup(world.Close)
	return world
}

func putFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func editFile(t *testing.T, path, old, edited string) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(content), old) {
		t.Fatalf("no %q in %s: %v\n%s", old, path, err, content)
	}
	putFile(t, path, strings.Replace(string(content), old, edited, 1))
}

func outcomes(result *VerifyResult) []string {
	var list []string
	for _, claim := range result.Claims {
		list = append(list, strings.TrimSpace(fmt.Sprint(claim.Verdict, " ", claim.Link)))
	}
	return list
}

// livePage is a page whose text a test can change. A number is served as a status.
func livePage(site, content string) (lab.Page, *atomic.Value) {
	var now atomic.Value
	now.Store(content)
	return lab.Page{Site: site, Title: "Rotterdam " + site, Text: content, Handler: func(w http.ResponseWriter, _ *http.Request) {
		var status int
		if n, _ := fmt.Sscan(now.Load().(string), &status); n == 1 {
			w.WriteHeader(status)
			return
		}
		w.Header().Set("Cache-Control", "max-age=3600")
		fmt.Fprintf(w, "<html><title>Rotterdam %s</title><main><p>%s</p></main></html>", site, strings.ReplaceAll(now.Load().(string), "\n\n", "</p><p>"))
	}}, &now
}

func writeTestBrief(t *testing.T, d *Desk, from ...string) string {
	t.Helper()
	result, err := d.Brief(t.Context(), BriefRequest{Request: brief.Request{Topic: "Rotterdam throughput, dredging and berths"}, Scope: Scope{From: from}}, Door{})
	if err != nil {
		t.Fatal(err)
	}
	return d.Config.Resolve(result.Path)
}

func TestVerifyTellsTheOutcomesApart(t *testing.T) {
	pages := []lab.Page{{Title: "Port", Text: throughput + "\n\n" + dredging}, {Site: "w", Path: "/wall", Status: 403}, {Site: "o", Path: "/down", Status: 503}}
	world := reportLab(t, lab.Options{Pages: pages})
	page := world.PageURL(pages[0])
	markdown := fmt.Sprintf("%s [1] Dredging the Rotterdam harbour cost 70 million euros last year ([Port](%s#:~:text=Dredging the)).\n\n"+
		"Ships are big [2]. Ships are old [3]. Ships are new [4]. Ships are red. Ships are slow【4†source】.\n\n## Sources\n[1] %[2]s\n[2] %s/gone\n[3] %s\n[4] %s\n",
		throughput, page, world.URL, world.PageURL(pages[1]), world.PageURL(pages[2]))
	result, err := reportDesk(t, world, false).Verify(t.Context(), VerifyRequest{Markdown: markdown}, Door{})
	want := []string{"quoted read", "unsupported read", "unreachable dead", "unreachable wall", "unreachable outage", "uncited", "uncited"}
	if fault.KindOf(err) != fault.Rejected || result.Verified || !slices.Equal(outcomes(result), want) {
		t.Fatalf("%v: %+v", err, result)
	}
	if wrong := result.Claims[1]; wrong.URL != page+"#:~:text=Dredging the" || wrong.Quote != dredging || !strings.Contains(wrong.Reason, "40") {
		t.Errorf("%+v", wrong)
	}
	if visits := slices.DeleteFunc(world.Visits(), func(visit string) bool { return visit != page }); len(visits) != 1 {
		t.Errorf("the page was fetched %d times", len(visits))
	}
}

func TestVerifyKeepsPathsUnderTheRoot(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside.md")
	putFile(t, outside, throughput)
	page := lab.Page{Path: "/report", ContentType: "text/html", Body: `<html><body><nav>Home</nav><p>` + throughput + ` <a href="/port">[1]</a> ` + dredging + ` <a href="file://` + outside + `">[2]</a></p></body></html>`}
	world := reportLab(t, lab.Options{Pages: []lab.Page{page, {Title: "Port", Text: throughput}}})
	d := reportDesk(t, world, false)
	for _, name := range []string{"notes/a b.md", ".env", "build/c.md"} {
		putFile(t, d.Config.Resolve(name), throughput)
	}
	putFile(t, d.Config.Resolve(".gitignore"), "build/\n")
	if err := os.Symlink(outside, d.Config.Resolve("link.md")); err != nil {
		t.Fatal(err)
	}
	up, _ := filepath.Rel(d.Config.Resolve("docs"), outside)
	markdown := ""
	for _, path := range []string{"../notes/a%20b.md#L1", outside, "file://" + outside, up, "../link.md", "../.env", "../build/c.md"} {
		markdown += throughput + " [1](" + path + ")\n\n"
	}
	putFile(t, d.Config.Resolve("docs/report.md"), markdown)
	result, _ := d.Verify(t.Context(), VerifyRequest{Report: "docs/report.md"}, Door{})
	if want := append([]string{"quoted read"}, slices.Repeat([]string{"unreachable refused"}, 6)...); !slices.Equal(outcomes(result), want) {
		t.Errorf("got %q", outcomes(result))
	}
	for _, path := range []string{outside, "link.md", ".env"} {
		if result, err := d.Verify(t.Context(), VerifyRequest{Report: path}, Door{}); result != nil || fault.KindOf(err) != fault.Declined {
			t.Errorf("%s was read as a report: %v", path, err)
		}
	}
	result, err := d.Verify(t.Context(), VerifyRequest{Report: world.PageURL(page)}, Door{})
	if want := []string{"quoted read", "unreachable refused"}; result == nil || !slices.Equal(outcomes(result), want) {
		t.Errorf("a report on the web: %v, %+v", err, result)
	}
}

func TestOwnBriefVerifiesOffline(t *testing.T) {
	world := reportLab(t, lab.Options{Script: lab.Writer{Reword: true}.Script, Pages: []lab.Page{{Title: "Rotterdam", Text: throughput + "\n\n" + dredging + "\n\n" + berths}}})
	d := reportDesk(t, world, true)
	path := writeTestBrief(t, d)
	before := len(world.Visits()) + len(world.Requests())
	result, err := d.Verify(t.Context(), VerifyRequest{Report: path}, Door{})
	if err != nil || !result.Verified || result.Counts[report.Supported] == 0 || len(world.Visits())+len(world.Requests()) != before {
		t.Fatalf("%v: %+v", err, result)
	}

	// Another desk has no stored text, and fetches.
	content, _ := os.ReadFile(path)
	elsewhere, err := reportDesk(t, world, false).Verify(t.Context(), VerifyRequest{Markdown: string(content)}, Door{})
	if err != nil || elsewhere.Claims[0].Link != brief.LinkRead {
		t.Errorf("%v: %+v", err, elsewhere)
	}

	// The first edit changes the sentence, and the second its footnote to match.
	for range 2 {
		editFile(t, path, "14.2 million", "19.2 million")
		if result, err = d.Verify(t.Context(), VerifyRequest{Report: path}, Door{}); fault.KindOf(err) != fault.Rejected || result.Counts[report.Unsupported] == 0 {
			t.Errorf("%v: %+v", err, result)
		}
	}
}
