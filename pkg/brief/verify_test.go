package brief

import (
	"context"
	"strings"
	"testing"

	"opco/pkg/check"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/report"
)

func TestADeadLinkIsNamedEvenIfItsClaimPasses(t *testing.T) {
	const fact, snapshot = "The port opened two berths in March.", "https://web.archive.org/web/20200101/https://a.example/"
	parsed, err := report.Parse(fact + " [1](https://a.example/#top)\n\n" + fact + " [2](https://b.example/) [3](https://c.example/)")
	if err != nil {
		t.Fatal(err)
	}
	d := &Document{Report: parsed}
	input, err := d.Prepare(t.Context(), func(_ context.Context, address string) Reading {
		switch address {
		case "https://a.example/":
			return Reading{Source: document.FromText(evidence.Source{Origin: evidence.Web, URL: snapshot}, fact), ArchivedOn: "2020-01-01"}
		case "https://c.example/":
			return Reading{Source: document.FromText(evidence.Source{Origin: evidence.Web, URL: address}, fact)}
		}
		return Reading{Err: fault.New(fault.NotFound, "HTTP 404")}
	})
	if err != nil {
		t.Fatal(err)
	}
	check.Claims(t.Context(), input)
	got := d.Verdicts()
	if v := got[0]; v.Verdict != report.Quoted || v.Link != LinkArchived || v.URL != "https://a.example/#top" || v.Archived != snapshot || !strings.Contains(v.Warnings[0], "2020-01-01") {
		t.Errorf("%+v", v)
	}
	if v := got[1]; v.Verdict != report.Quoted || v.URL != "https://c.example/" || v.Warnings[0] != "dead link: https://b.example/" {
		t.Errorf("%+v", v)
	}
}
