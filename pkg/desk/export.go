package desk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"opco/pkg/brief"
	"opco/pkg/disk"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/fetch"
	"opco/pkg/report"
)

type exportFormat struct {
	name, extension string
	render          func(context.Context, report.Brief) ([]byte, error)
}

const bundleFormat = "bundle"

// exportFormats starts with the default.
var exportFormats = []exportFormat{
	{"html", ".html", func(_ context.Context, b report.Brief) ([]byte, error) { return b.HTML(), nil }},
	{"pdf", ".pdf", func(ctx context.Context, b report.Brief) ([]byte, error) { return fetch.PrintPDF(ctx, b.HTML()) }},
	{"docx", ".docx", func(_ context.Context, b report.Brief) ([]byte, error) { return b.DOCX() }},
	{"bibtex", ".bib", func(_ context.Context, b report.Brief) ([]byte, error) { return b.BibTeX(), nil }},
	{"csl-json", ".json", func(_ context.Context, b report.Brief) ([]byte, error) { return b.CSL() }},
	{bundleFormat, ".zip", func(_ context.Context, b report.Brief) ([]byte, error) { return brief.PackBundle(b) }},
}

// ExportFormats lists the names that ExportRequest.Format takes.
func ExportFormats() []string {
	var names []string
	for _, format := range exportFormats {
		names = append(names, format.name)
	}
	return names
}

// ExportRequest asks for a brief in another format. Its paths are the user's own, and are not confined.
type ExportRequest struct {
	Brief string
	// Format defaults to what Out's extension says, and then to HTML.
	Format string
	// Out is a file or a folder. The default is beside the brief; with "-" nothing is written.
	Out   string
	Clean bool
	// IncludePrivate puts the whole text of private sources into a bundle.
	IncludePrivate bool
}

// ExportResult is an exported brief.
type ExportResult struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	// Private are the files and tools whose words are in it.
	Private []string `json:"private"`
	Notices []string `json:"notices,omitempty"`
	Data    []byte   `json:"-"`
}

// Export writes a brief as it now stands. What a person has edited is checked again first.
func (d *Desk) Export(ctx context.Context, request ExportRequest, door Door) (*ExportResult, error) {
	format, err := formatOf(request)
	if err != nil {
		return nil, err
	}
	opened, err := d.openReport(ctx, request.Brief, true)
	if err != nil {
		return nil, err
	}
	out := d.Config.Resolve(request.Out)
	if sameFile(out, opened.path) {
		return nil, fault.New(fault.Usage, "--out is the brief itself").Next("choose another name")
	}
	b, notices, err := d.exportable(ctx, opened, door, true)
	if err != nil {
		return nil, err
	}
	b.Clean = request.Clean
	sharing := report.Sharing{}
	if format.name == bundleFormat {
		sharing = brief.BundleSharing(request.IncludePrivate)
	}
	result := &ExportResult{Format: format.name, Private: []string{}, Notices: notices}
	for _, source := range b.Share(sharing) {
		result.Private = append(result.Private, d.Shorten(source.URL))
	}
	if result.Data, err = format.render(ctx, b); err != nil {
		return nil, err
	}
	if format.name == bundleFormat {
		result.Notices = append(result.Notices, digestNotice(evidence.HashOf(string(result.Data))))
	}
	name := strings.TrimSuffix(filepath.Base(opened.path), filepath.Ext(opened.path))
	switch {
	case request.Out == "-":
		return result, nil
	case request.Out == "":
		out, err = createBeside(filepath.Join(filepath.Dir(opened.path), name), format.extension, result.Data)
	case d.isFolder(request.Out):
		out, err = createBeside(filepath.Join(out, name), format.extension, result.Data)
	default:
		err = disk.Write(out, result.Data, 0o644)
	}
	if err != nil {
		return nil, err
	}
	result.Path = d.Shorten(out)
	return result, nil
}

// BriefHTML returns a brief of this desk as the page that Export writes. It calls no model.
func (d *Desk) BriefHTML(ctx context.Context, path string) ([]byte, error) {
	opened, err := d.openReport(ctx, path, false)
	if err != nil {
		return nil, err
	}
	b, _, err := d.exportable(ctx, opened, Door{}, false)
	if err != nil {
		return nil, err
	}
	b.Share(report.Sharing{})
	return b.HTML(), nil
}

func formatOf(request ExportRequest) (exportFormat, error) {
	at := slices.IndexFunc(exportFormats, func(format exportFormat) bool {
		return strings.EqualFold(format.name, request.Format) || request.Format == "" && strings.EqualFold(format.extension, filepath.Ext(request.Out))
	})
	if at < 0 && request.Format != "" {
		return exportFormat{}, fault.New(fault.Usage, "there is no format %q", request.Format).Next("choose one of: %s", strings.Join(ExportFormats(), ", "))
	}
	format := exportFormats[max(at, 0)]
	if request.IncludePrivate && format.name != bundleFormat {
		return exportFormat{}, fault.New(fault.Usage, "--include-private is for a bundle").Next("add --format bundle")
	}
	return format, nil
}

// exportable checks a report, and makes a brief of it again.
func (d *Desk) exportable(ctx context.Context, opened *openedReport, door Door, judged bool) (report.Brief, []string, error) {
	if opened.bundle != nil && len(opened.bundle.Edited) > 0 {
		return report.Brief{}, nil, fault.New(fault.Rejected, "the bundle was edited after it was made").Next("opco verify shows where")
	}
	if !opened.Own && !opened.Cites() {
		return report.Brief{}, nil, fault.New(fault.Usage, "%s is not a brief, and cites nothing", d.Shorten(opened.path)).Next("name a file in %s/", BriefsDir)
	}
	notices, err := d.checkReport(ctx, opened, door, judged)
	if err != nil {
		return report.Brief{}, nil, err
	}
	opened.FailDependents()
	opened.Weigh()
	for _, claim := range opened.Claims {
		if claim.Verdict.Failed() {
			notices = append(notices, fmt.Sprintf("Taken out of the text: “%s” (%s: %s)", claim.Statement(), claim.Verdict, claim.Reason))
		}
	}
	front := opened.Front
	date, err := time.Parse(time.DateOnly, front.Date)
	if err != nil {
		date = time.Now()
	}
	return report.Brief{
		Topic: cmp.Or(front.Topic, filepath.Base(opened.path)), Model: front.Model, Run: front.Run, Cost: front.Cost, Date: date,
		Draft: opened.Report, Notices: opened.Notices, Changes: opened.Changes,
	}, notices, nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// createBeside never replaces an earlier export, which someone may have worked on.
func createBeside(stem, extension string, data []byte) (string, error) {
	for n := 1; ; n++ {
		path := stem + extension
		if n > 1 {
			path = fmt.Sprintf("%s-%d%s", stem, n, extension)
		}
		if existing, err := os.ReadFile(path); err == nil && bytes.Equal(existing, data) {
			return path, nil
		}
		if err := disk.Create(path, data, 0o644); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}
