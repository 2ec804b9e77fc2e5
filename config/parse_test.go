package config

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"opco/pkg/fault"
)

const pythonEra = `model: openai/gpt-4o-mini
base_url: null
system_prompt: |
  You are a research operator.
  Cite your sources.
max_tool_rounds: 6
personality:
  tone: friendly
greeting: "Héllo"
workspace_root: .
sqlite_path: data/operator.db
chroma_path: data/chroma
tools:
  - web_search
  - request_approval
`

func mustParse(t *testing.T, raw string) *Config {
	t.Helper()
	c, err := Parse([]byte(raw), "/desk")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// settings is a config without what depends on the file's bytes.
func settings(c *Config) Config {
	bare := *c
	bare.Raw, bare.Hash, bare.lines = nil, "", nil
	return bare
}

func TestAFileIsLaidOverTheDefaults(t *testing.T) {
	c := mustParse(t, pythonEra)
	if c.Model != "openai/gpt-4o-mini" || c.MaxToolRounds != 6 || c.Personality != (Personality{"friendly", "concise"}) || len(c.Tools) != 2 ||
		c.ToolTimeout != 30*time.Second || c.Budget != (Budget{RunTokens: 400000, RunUSD: 1}) || c.Hash != hashOf([]byte(pythonEra)) {
		t.Errorf("got %+v", settings(c))
	}
	for _, raw := range []string{"", "# nothing\n", "---\n", "tools:\nbudget:\nmodel: ''\n", string(builtin)} {
		if got := mustParse(t, raw); !reflect.DeepEqual(settings(got), settings(Default("/desk"))) || got.Tools != nil {
			t.Errorf("%.30q: got %+v", raw, settings(got))
		}
	}
	if mustParse(t, "tools: []").Tools == nil {
		t.Error("an empty list of tools reads as all of them")
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(pythonEra)
	for name, raw := range map[string]string{
		"BOM": "\ufeff" + pythonEra, "CRLF": strings.ReplaceAll(pythonEra, "\n", "\r\n"), "UTF-16": utf16,
		"quoted number": strings.Replace(pythonEra, ": 6", `: "6"`, 1), "markers": "---\n" + pythonEra + "---\n",
	} {
		if got := mustParse(t, raw); !reflect.DeepEqual(settings(got), settings(mustParse(t, pythonEra))) {
			t.Errorf("%s: got %+v", name, settings(got))
		}
	}
}

func TestNamesKeepTheirCaseAndDots(t *testing.T) {
	c := mustParse(t, `
prices: {Vendor/Model-4.1: {input: 0, output: 2.5}}
mcp_servers: [{name: files, command: serve, args: [8080], env: {HOME: /x}}]
tool_rules: {files__read: Allow}
check: {judge: off}
agents:
  - &first {id: a, role: Analyst, tools: [files__read]}
  - {<<: *first, id: b}`)
	if c.Prices["Vendor/Model-4.1"].Output != 2.5 || c.MCPServers[0].Env["HOME"] != "/x" || c.ToolRules["files__read"] != Allow ||
		c.Check.Judge != "off" || c.Agents[1].Role != "Analyst" {
		t.Errorf("got %+v", settings(c))
	}
}

var mistakes = map[string]string{
	"model: x\nmax_tool_round: 3":                     `line 2: unknown key "max_tool_round" | did you mean max_tool_rounds?`,
	"Model: x":                                        "did you mean model?",
	"budget:\n  run_uds: 1":                           `line 2: unknown key "budget.run_uds" | did you mean run_usd?`,
	"run_usd: 1":                                      "indented under budget",
	"search:\n  tools: []":                            "belongs at the top level",
	"api_key: sk-1":                                   "API keys stay out of the config",
	"tools:\n- memory\n- websearch":                   `line 3: unknown tool "websearch" | did you mean web_search?`,
	"tools: [shell]":                                  "use one of: web_search",
	"tools: [files__read]":                            "add its server",
	"tools: memory":                                   "tools must be a list",
	"tools:\n-\n- memory":                             "line 2: tools has an empty item",
	"tool_rules:\n  memory: alow":                     `line 2: tool_rules.memory must be allow, ask or deny, not "alow" | did you mean allow?`,
	"tool_rules: {memroy: deny}":                      "did you mean memory?",
	"tool_timeout: 30":                                "such as 30s",
	"\nmax_tool_rounds: 0":                            "line 2: max_tool_rounds must be from 1",
	"max_tool_rounds: 010":                            "whole number",
	"budget: {run_tokens: 400.000}":                   "whole number",
	"budget:\n  run_usd: 1,50":                        "line 2: budget.run_usd must be a plain number",
	"budget: {run_usd: .nan}":                         "must be from 0",
	"budget: {daily_usd: -1}":                         "must be from 0",
	"prices:\n  a/b-1.5: {input: 1}":                  "line 2: prices.a/b-1.5.output is missing",
	"base_url: localhost:8080":                        "not an http or https URL",
	"fetch: {allow_private: [10.0.0.0/33]}":           "host or a CIDR range",
	"check: {judge: false}":                           "must be auto, off",
	"agents:\n- {id: a, role: r}\n- {id: A, role: r}": `line 3: agents[1].id "A" is used twice`,
	"agents:\n- id: a":                                "line 2: agents[0].role is missing",
	"agents: [{id: a, role: r, tools: [calc]}]":       "did you mean calculator?",
	"mcp_servers: [{name: a}]":                        "needs a command or a url",
	"model: a\nmodel: b":                              `line 2: "model" is set twice`,
	"model: a\n---\nmodel: b":                         "second YAML document",
	"search:\n\tprovider: x":                          "indent with spaces",
	"greeting: caf\xe9":                               "UTF-8",
	"```yaml\nmodel: a\n```":                          "remove the ``` lines",
	"model:\u00a0a\ntools: []":                        "no-break spaces",
	"company:\n  name:\u00a0A":                        "no-break spaces",
	`max_tool_rounds: ""`:                             "whole number",
	"model: [":                                        "not valid YAML",
	"- model":                                         "the file must be",
	"&a {<<: *a}":                                     "not valid YAML",
}

func TestMistakesAreNamedWithTheirLineAndFix(t *testing.T) {
	for raw, want := range mistakes {
		_, err := Parse([]byte(raw), "/desk")
		if got := fmt.Sprint(err, " | ", fault.HintOf(err)); fault.KindOf(err) != fault.Usage || !strings.Contains(got, want) {
			t.Errorf("%q:\n got %s\nwant %s", raw, got, want)
		}
	}
}

func TestHostileSizesAreRefused(t *testing.T) {
	aliases := "agents:\n- &a0 {id: a, role: r}\n"
	for i := range 40 {
		aliases += fmt.Sprintf("- &a%d {<<: [*a%d, *a%d]}\n", i+1, i, i)
	}
	for _, raw := range []string{aliases, strings.Repeat("#", maxBytes+1), "model: " + strings.Repeat("[", 100000)} {
		if _, err := Parse([]byte(raw), "/desk"); fault.KindOf(err) != fault.Usage {
			t.Errorf("%.30q: got %v", raw, err)
		}
	}
}

func TestShippedConfigsAskNothing(t *testing.T) {
	for name, agents := range map[string]int{"operator.yaml": 0, "company.yaml": 4} {
		raw, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if c := mustParse(t, string(raw)); len(c.risks()) > 0 || len(c.Agents) != agents {
			t.Errorf("%s: risks %q, %d agents", name, c.risks(), len(c.Agents))
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(pythonEra)
	for raw := range mistakes {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		c, err := Parse([]byte(raw), "/desk")
		if err != nil && fault.KindOf(err) != fault.Usage {
			t.Fatalf("not a usage error: %v", err)
		}
		if err == nil && strings.ContainsAny(strings.Join(c.risks(), " "), "\n\r\x1b") {
			t.Fatalf("a risk can forge a line: %q", c.risks())
		}
	})
}

func TestStarterKeepsValuesAsText(t *testing.T) {
	for _, value := range []string{`C:\My "docs" #1`, "null", "a\nfetch: {browser: true}", "文档: [x]"} {
		raw := string(Starter(map[string]string{"workspace_root": value, "search.provider": "brave", "model": ""}))
		c := mustParse(t, raw)
		if c.WorkspaceRoot != value || c.Search.Provider != "brave" || c.Model != "auto" || strings.Count(raw, "\n") != strings.Count(string(builtin), "\n") {
			t.Errorf("%q: got %+v", value, settings(c))
		}
	}
}
