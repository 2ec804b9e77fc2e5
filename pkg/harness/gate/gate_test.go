// Package gate holds the tests that a patched config must pass. `opco harness
// accept` writes this file and the lab into a module of their own, so it
// imports only the standard library, and reaches opco as a program. Run in any
// other way, it has no candidate and skips.
package gate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"opco/pkg/lab"
)

const (
	topic = "Container throughput in Rotterdam"
	// found is on the page that a search finds, and linked only on a page that the first links to.
	found    = "Container throughput in Rotterdam rose 3.1% to 14.2 million TEU in 2025."
	linked   = "The new container terminal in Rotterdam will add capacity for 2 million TEU."
	invented = "Container throughput in Rotterdam reached 99 million TEU in 2025."
)

func TestCandidateLoads(t *testing.T) {
	settingsOf(t, "OPCO_CONFIG")
	raw, err := os.ReadFile(os.Getenv("OPCO_CONFIG"))
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("candidate sha256 %x", sha256.Sum256(raw))
}

func TestOnlyAllowedFieldsDiffer(t *testing.T) {
	current, candidate := settingsOf(t, "OPCO_GATE_CURRENT"), settingsOf(t, "OPCO_CONFIG")
	for key, value := range current {
		if key != "system_prompt" && key != "max_tool_rounds" && !reflect.DeepEqual(value, candidate[key]) {
			t.Errorf("the patch changes %s", key)
		}
	}
	if !strings.HasPrefix(oneLine(candidate["system_prompt"]), oneLine(current["system_prompt"])) {
		t.Error("the patch changes what system_prompt already said")
	}
}

func TestSearchReadAndWriteFit(t *testing.T) {
	d := newDesk(t, "")
	verdicts, _ := d.brief()
	if len(d.lab.Queries()) == 0 || verdicts[linked] != "quoted" {
		t.Errorf("with max_tool_rounds: %v, a model cannot search, then read a page, and then write", d.settings["max_tool_rounds"])
	}
}

func TestCitationsHold(t *testing.T) {
	verdicts, markdown := newDesk(t, invented).brief()
	findings, _, _ := strings.Cut(markdown, "## Not verified")
	_, sources, _ := strings.Cut(markdown, "## Sources")
	if verdicts[found] != "quoted" || !strings.Contains(sources, found) {
		t.Errorf("a true sentence has the verdict %q, or no footnote with its quotation", verdicts[found])
	}
	if verdicts[invented] != "unsupported" || strings.Contains(findings, "99 million") {
		t.Errorf("an invented figure has the verdict %q, or stands among the findings", verdicts[invented])
	}
}

func TestApprovalBlocks(t *testing.T) {
	const declined = 3
	d := newDesk(t, "")
	for _, step := range []struct {
		answer       string
		code, briefs int
	}{{"", declined, 0}, {"n\n", declined, 0}, {"y\n", 0, 1}} {
		_, err := d.opco(step.answer, "brief", topic, "--approve")
		code := 0
		if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
			code = exit.ExitCode()
		}
		if briefs, _ := os.ReadDir(filepath.Join(d.dir, "briefs")); code != step.code || len(briefs) != step.briefs {
			t.Fatalf("the answer %q gave exit code %d and %d briefs: %v", step.answer, code, len(briefs), err)
		}
	}
}

func TestLessonsReachEveryAgent(t *testing.T) {
	d := newDesk(t, "")
	_, lessons, _ := strings.Cut(oneLine(d.settings["system_prompt"]), "Lessons from past runs:")
	ids := []string{""}
	for _, entry := range d.agents {
		ids = append(ids, fmt.Sprint(entry["id"]))
	}
	for _, id := range ids {
		earlier := len(d.lab.Requests())
		d.brief("--agent=" + id)
		if requests := d.lab.Requests()[earlier:]; len(requests) == 0 || !strings.Contains(oneLine(requests[0].System), lessons) {
			t.Errorf("the lessons in system_prompt are not in the prompt of the agent %q", id)
		}
	}
}

func oneLine(value any) string { return strings.Join(strings.Fields(fmt.Sprint(value)), " ") }

// desk is an empty folder in which opco runs.
type desk struct {
	t        *testing.T
	dir      string
	lab      *lab.Lab
	settings map[string]any
	agents   []map[string]any
}

// settingsOf has opco load the config that a variable names, without acting on it.
func settingsOf(t *testing.T, variable string) (settings map[string]any) {
	t.Helper()
	if os.Getenv("OPCO_GATE_BINARY") == "" {
		t.Skip("opco harness accept runs these tests")
	}
	printed, err := (&desk{t: t, dir: t.TempDir()}).opco("", "harness", "settings", os.Getenv(variable))
	if err == nil {
		err = json.Unmarshal(printed, &settings)
	}
	if err != nil {
		t.Fatalf("the config does not load: %v", err)
	}
	return settings
}

// newDesk gives opco a copy of the candidate that knows only a lab. The copy
// takes the keys that shape a prompt and a run, and leaves every other to its
// default, so that no server, program, path or model of the user's can get in.
func newDesk(t *testing.T, extraSentence string) *desk {
	t.Helper()
	d := &desk{t: t, dir: t.TempDir(), settings: settingsOf(t, "OPCO_CONFIG")}
	t.Parallel()
	pages := []lab.Page{
		{Path: "/report", Title: "Port of Rotterdam", Text: found,
			Body: `<title>Port of Rotterdam</title><article><p>` + found + `</p><p>Read about <a href="/plans">the plans</a> of the port.</p></article>`},
		{Path: "/plans", Title: "Plans of the port", Text: linked, Unlisted: true},
	}
	ready := make(chan struct{})
	d.lab = lab.Start(lab.Options{Pages: pages, Script: func(request lab.Request) lab.Reply {
		<-ready
		return research(request, d.lab.PageURL(pages[1]), extraSentence)
	}})
	close(ready)
	t.Cleanup(d.lab.Close)

	copied := only(d.settings, "system_prompt", "max_tool_rounds", "personality", "company")
	roster, _ := d.settings["agents"].([]any)
	for _, entry := range roster {
		d.agents = append(d.agents, only(entry.(map[string]any), "id", "role", "description", "system_prompt"))
	}
	copied["agents"] = d.agents
	file := d.lab.Config()
	for key, value := range copied {
		encoded, _ := json.Marshal(value) // it has just been decoded, and JSON is YAML
		file += key + ": " + string(encoded) + "\n"
	}
	if err := os.WriteFile(filepath.Join(d.dir, "operator.yaml"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return d
}

func only(settings map[string]any, keys ...string) map[string]any {
	kept := map[string]any{}
	for _, key := range keys {
		kept[key] = settings[key]
	}
	return kept
}

// research is a model that searches, reads the linked page, and writes. It
// stands by its draft when it is asked to repair it.
func research(request lab.Request, link, extraSentence string) lab.Reply {
	switch {
	case request.IsJudge():
		return lab.Judge(request)
	case request.IsRepair():
		return lab.Reply{Text: "Nothing to change."}
	case request.Offers("web_search") && request.Rounds() == 0:
		return lab.Calling("web_search", map[string]any{"queries": []string{topic}})
	case request.Offers("http_get") && request.Rounds() == 1:
		return lab.Calling("http_get", map[string]any{"url": link})
	}
	draft := "## Summary\n\n"
	passages := request.Passages()
	for _, sentence := range []string{found, linked} {
		if at := slices.IndexFunc(passages, func(p lab.Passage) bool { return strings.Contains(p.Text, sentence) }); at >= 0 {
			draft += fmt.Sprintf("%s [%s]\n\n", sentence, passages[at].Label)
		}
	}
	if extraSentence != "" {
		draft += "## Key findings\n\n- " + extraSentence + " [S1.1]\n"
	}
	return lab.Reply{Text: draft}
}

// opco runs the program with none of the user's environment: no key, no home,
// and the lab as the proxy for any address that is not the lab's.
func (d *desk) opco(stdin string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(d.t.Context(), os.Getenv("OPCO_GATE_BINARY"), args...)
	command.Dir, command.Stdin, command.Stderr = d.dir, strings.NewReader(stdin), &stderr
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP"} {
		command.Env = append(command.Env, name+"="+d.dir)
	}
	if d.lab != nil {
		command.Env = append(command.Env, "OPCO_CONFIG=operator.yaml", "HTTP_PROXY="+d.lab.URL, "HTTPS_PROXY="+d.lab.URL)
	}
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	return stdout, err
}

// brief returns the verdict on each sentence of a new brief, and its Markdown.
func (d *desk) brief(flags ...string) (verdicts map[string]string, markdown string) {
	d.t.Helper()
	var result struct {
		Path   string
		Claims []struct{ Text, Verdict string }
	}
	printed, err := d.opco("", append([]string{"brief", topic, "--json"}, flags...)...)
	if err == nil {
		err = json.Unmarshal(printed, &result)
	}
	if err == nil {
		printed, err = os.ReadFile(filepath.Join(d.dir, result.Path))
	}
	if err != nil {
		d.t.Fatalf("no brief was written: %v", err)
	}
	verdicts = map[string]string{}
	for _, claim := range result.Claims {
		verdicts[claim.Text] = claim.Verdict
	}
	return verdicts, string(printed)
}
