package report

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"opco/pkg/evidence"
)

const hostile = `"><img src=x onerror=alert(1)></title></w:t> } \input{/etc/passwd} 50% & more`

func hostileBrief(t *testing.T) Brief {
	b := sampleBrief(t)
	b.Topic, b.Model, b.Notices = hostile, hostile, []string{hostile}
	b.Draft.Claims[0].Support = slices.Concat(
		quoting(&evidence.Source{Origin: evidence.Web, URL: "https://port.example/" + hostile, Title: hostile, Authors: []string{hostile}, Date: hostile}, hostile),
		quoting(&evidence.Source{Origin: evidence.Web, URL: "javascript:alert(1)", Title: "Script"}, "A quotation."),
	)
	return b
}

func TestHTMLLoadsAndRunsNothing(t *testing.T) {
	root, err := html.Parse(bytes.NewReader(hostileBrief(t).HTML()))
	if err != nil {
		t.Fatal(err)
	}
	tags := strings.Fields("html head meta title style body main header h1 h2 h3 p div span ul ol li b i strong sup a mark cite bdi table tbody tr th td")
	attributes := strings.Fields("charset http-equiv content name class dir style aria-hidden aria-label tabindex role href rel id")
	quoted := false
	for n := range root.Descendants() {
		quoted = quoted || n.Data == hostile && n.Parent.Data == "mark"
		if n.Type == html.ElementNode && !slices.Contains(tags, n.Data) {
			t.Errorf("<%s>", n.Data)
		}
		for _, a := range n.Attr {
			if !slices.Contains(attributes, a.Key) || a.Key == "href" && !strings.HasPrefix(a.Val, "#note-") && !strings.HasPrefix(a.Val, "https://") {
				t.Errorf("<%s %s=%q>", n.Data, a.Key, a.Val)
			}
		}
	}
	if !quoted {
		t.Error("the quotation is not shown as it is")
	}
}

func TestDOCXIsWellFormed(t *testing.T) {
	data, err := hostileBrief(t).DOCX()
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, file := range archive.File {
		content, _ := fs.ReadFile(archive, file.Name)
		for decoder := xml.NewDecoder(bytes.NewReader(content)); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("%s: %v", file.Name, err)
			}
			if start, ok := token.(xml.StartElement); ok {
				counts[start.Name.Local]++
			}
		}
	}
	if counts["footnoteReference"] != 9 || counts["footnoteRef"] != 9 || counts["img"] > 0 {
		t.Errorf("%v", counts)
	}
}

func TestBibTeX(t *testing.T) {
	got := string(hostileBrief(t).BibTeX())
	for _, want := range []string{
		"@article{li2019,\n  author = {Li, A. and Roy, B. and Diaz, C. and Ito, D.},", "journal = {Port Studies},", "doi = {10.1234/ps.5},", "RETRACTED",
		`\textbraceright{} \textbackslash{}input\textbraceleft{}/etc/passwd\textbraceright{} 50\% \& more`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if strings.Contains(got, `\input`) || strings.Count(got, "{") != strings.Count(got, "}") {
		t.Errorf("outside text is live in\n%s", got)
	}
}

// TestRealReadersOpenTheExports needs pandoc and LibreOffice.
func TestRealReadersOpenTheExports(t *testing.T) {
	if os.Getenv("OPCO_REAL") != "1" {
		t.Skip("set OPCO_REAL=1")
	}
	b, dir := hostileBrief(t), t.TempDir()
	word, wordErr := b.DOCX()
	csl, cslErr := b.CSL()
	if err := errors.Join(wordErr, cslErr); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		file    string
		data    []byte
		command string
		want    string
	}{
		{"a.bib", b.BibTeX(), "pandoc -f bibtex -t csljson", `"DOI": "10.1234/ps.5"`},
		{"a.json", csl, "pandoc -f csljson -t bibtex", "author = {Li, A. and Roy, B."},
		{"a.docx", word, "pandoc -t markdown --wrap none", "[^9]: “14.2 million”"},
		{"a.docx", word, "soffice -env:UserInstallation=file://" + dir + " --headless --cat", "onerror=alert(1)"},
	} {
		path := filepath.Join(dir, c.file)
		if err := os.WriteFile(path, c.data, 0o600); err != nil {
			t.Fatal(err)
		}
		args := append(strings.Fields(c.command), path)
		out, err := exec.CommandContext(t.Context(), args[0], args[1:]...).CombinedOutput()
		if err != nil || !strings.Contains(strings.ReplaceAll(string(out), `"14.2 million"`, "“14.2 million”"), c.want) {
			t.Errorf("%s: %v\n%s", c.command, err, out)
		}
	}
}
