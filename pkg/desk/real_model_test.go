package desk

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"opco/pkg/lab"
	"opco/pkg/report"
)

// TestRealModelAndSearxWriteABrief needs a running model server; docs/models.md
// has the commands. However badly the model writes, what is published as
// verified must rest on the pages.
func TestRealModelAndSearxWriteABrief(t *testing.T) {
	if os.Getenv("OPCO_REAL") != "1" {
		t.Skip("set OPCO_REAL=1 to use a real model and searx")
	}
	d, world := labDesk(t, lab.Options{}, "")
	searx, err := lab.StartSearx(t.Context(), t.TempDir(), world.URL+"/search")
	if err != nil {
		t.Fatal(err)
	}
	d.Config.Search.URL = searx
	d.Config.Model, d.Config.BaseURL = cmp.Or(os.Getenv("OPCO_MODEL"), "ollama/smollm2"), os.Getenv("OPCO_BASE_URL")
	request := about(portTopic)
	request.Words = 60
	result, markdown := mustBrief(t, d, request, Door{})
	t.Logf("usage %+v\n%s", result.Usage, markdown)
	if result.Usage.Output == 0 || len(world.Requests()) > 0 || len(world.Queries()) == 0 {
		t.Error("the real model and searx were not the ones at work")
	}

	body, _, _ := strings.Cut(markdown, "## Not verified")
	body, _, _ = strings.Cut(body, "## Sources")
	if !strings.Contains(body, "14.2 million TEU") {
		t.Error("the brief lacks the answer")
	}
	published, err := report.Parse(body)
	if err != nil {
		t.Fatal(err)
	}
	passed := 0
	for _, claim := range result.Claims {
		if !claim.Verdict.Passed() {
			continue
		}
		passed++
		if len(claim.Quotes) == 0 {
			t.Errorf("%q passed with no quotation", claim.Text)
		}
		for _, quote := range claim.Quotes {
			if !slices.ContainsFunc(lab.Ports(), func(page lab.Page) bool { return strings.Contains(page.Text, quote.Text) }) {
				t.Errorf("no page says %q", quote.Text)
			}
		}
	}
	if len(published.Claims) > passed {
		t.Errorf("%d statements are published, and %d passed", len(published.Claims), passed)
	}
}
