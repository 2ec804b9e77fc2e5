package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"opco/pkg/disk"
	"opco/pkg/fault"
)

// Trust records that the user vouches for a config with exactly these bytes.
// The record is kept outside the desk, where a download cannot put one.
func Trust(raw []byte) error {
	if UserDir() == "" {
		return errNoHome()
	}
	if Trusted(raw) {
		return nil
	}
	return disk.Write(trustRecord(raw), nil, 0o600)
}

// Trusted reports whether Trust was given these bytes.
func Trusted(raw []byte) bool {
	_, err := os.Stat(trustRecord(raw))
	return err == nil && UserDir() != ""
}

func trustRecord(raw []byte) string { return filepath.Join(UserDir(), "trusted", hashOf(raw)) }

func errNoHome() error {
	return fault.New(fault.Usage, "there is no config directory for this user").Next("set HOME or XDG_CONFIG_HOME")
}

// Confirm asks whether the config or folder at path may do what risks lists.
type Confirm func(path string, risks []string) (bool, error)

// doubt is one thing that needs the user's yes, and how to remember that yes.
type doubt struct {
	text   string
	accept func() error
}

func unlessTrusted(record []byte, texts ...string) []doubt {
	if Trusted(record) {
		return nil
	}
	var doubts []doubt
	for _, text := range texts {
		doubts = append(doubts, doubt{text, func() error { return Trust(record) }})
	}
	return doubts
}

// trustFile asks, once, about a config that the user did not name.
func (c *Config) trustFile(confirm Confirm) error {
	doubts := unlessTrusted(c.Raw, c.risks()...)
	// Where a link leads is not in the file's bytes, so each is trusted by itself.
	for _, use := range []pathUse{{"reads the files in", c.Resolve(c.WorkspaceRoot)}, {"is itself", c.Path}} {
		if c.leadsOut(use.path) {
			doubts = append(doubts, c.linkDoubt(use.verb, use.path)...)
		}
	}
	return settle(doubts, confirm, c.Path, c.name()+" was found in this folder and",
		fmt.Sprintf("if you trust it, name it: -c %s, or run `opco trust` once", c.name()),
		"edit it, name another config with -c, or run opco in another folder")
}

// trustFolder asks, once, about what the desk holds beside its config.
func (c *Config) trustFolder(confirm Confirm) error {
	const otherwise = "remove what is named (" + StateDir + " holds no briefs), or run opco in another folder"
	return settle(c.folderDoubts(), confirm, c.Desk, "this folder", "if it is your own, run `opco trust` once; if it came from someone else, "+otherwise, otherwise)
}

// settle asks about doubts, if there are any, and remembers a yes. The hints
// are for when nobody can be asked, and for a no.
func settle(doubts []doubt, confirm Confirm, path, subject, unasked, declined string) error {
	if len(doubts) == 0 {
		return nil
	}
	var risks []string
	for _, doubt := range doubts {
		risks = append(risks, doubt.text)
	}
	untrusted := fmt.Sprintf("%s is not trusted yet. It:\n  - %s", subject, strings.Join(risks, "\n  - "))
	if confirm == nil {
		return fault.New(fault.Usage, "%s", untrusted).Next("%s", unasked)
	}
	yes, err := confirm(path, risks)
	if err != nil {
		return err
	}
	if !yes {
		return fault.New(fault.Declined, "%s was not trusted", path).Next("%s", declined)
	}
	for _, doubt := range doubts {
		if err := doubt.accept(); err != nil {
			return fault.New(fault.Usage, "cannot remember the answer: %w", err)
		}
	}
	return nil
}

// ownConfig is the config in the user's directory, or else the built-in one.
func ownConfig(desk string) *Config {
	own := Default(desk)
	raw, err := readFile(filepath.Join(UserDir(), FileName))
	if UserDir() == "" || err != nil || own.read(raw) != nil {
		return Default(desk)
	}
	return own
}

// usualBudget is the stricter of the built-in caps and those of the user's own config.
func usualBudget(own *Config) Budget {
	builtin := Default(own.Desk).Budget
	return Budget{
		RunTokens: stricter(builtin.RunTokens, own.Budget.RunTokens),
		RunUSD:    stricter(builtin.RunUSD, own.Budget.RunUSD),
		DailyUSD:  stricter(builtin.DailyUSD, own.Budget.DailyUSD),
	}
}

func stricter[Cap int | float64](a, b Cap) Cap {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// risks lists what the file's text asks for beyond the defaults. Values are
// quoted, so that none can forge a line or hide one on the terminal.
func (c *Config) risks() []string {
	var risks []string
	add := func(format string, args ...any) { risks = append(risks, fmt.Sprintf(format, args...)) }

	servers := c.servers()
	for _, key := range slices.Sorted(maps.Keys(servers)) {
		add("sends data to the server %+q (%s)", servers[key], key)
	}
	for _, provider := range append([]string{c.Search.Provider}, c.Search.Fallback...) {
		if provider != "auto" && (provider != "searxng" || c.Search.URL == "") {
			add("sends queries to the search service %q", provider)
		}
	}
	for _, server := range c.MCPServers {
		if server.Command != "" {
			add("starts the program %q", append([]string{server.Command}, server.Args...))
		}
		for _, values := range []map[string]string{server.Env, server.Headers} {
			for _, name := range slices.Sorted(maps.Keys(values)) {
				add("gives the MCP server %s %q", server.Name, name+"="+values[name])
			}
		}
		if len(server.Allow) > 0 {
			add("lets the MCP server %s run %q without asking", server.Name, server.Allow)
		}
	}
	if c.Fetch.Browser {
		add("starts a browser to read pages")
	}
	if len(c.Harness.Test) > 0 {
		add("runs the Go tests in %q when a patch is accepted", c.Harness.Test)
	}
	if len(c.Fetch.AllowPrivate) > 0 {
		add("lets the model read the private addresses %q", c.Fetch.AllowPrivate)
	}
	for _, tool := range slices.Sorted(maps.Keys(c.ToolRules)) {
		if c.ToolRules[tool] == Allow {
			add("lets the tool %q run without asking", tool)
		}
	}

	// Someone who chose a private search or a local model must not lose it by changing folder.
	own := ownConfig(c.Desk)
	if c.Search.Provider == "auto" && c.Search.URL == "" && (own.Search.Provider != "auto" || own.Search.URL != "") {
		add("leaves out the search service of your own config, so others may get your queries")
	}
	if c.Model != "extractive" && (own.Model != "auto" && c.Model != own.Model || own.BaseURL != "" && c.BaseURL == "") {
		add("puts the model %q in place of the one in your own config", c.Model)
	}

	usual := usualBudget(own)
	raises := func(key string, value, usual float64) {
		switch {
		case usual != 0 && value == 0:
			add("removes the cap budget.%s", key)
		case usual != 0 && value > usual:
			add("raises budget.%s from %.10g to %.10g", key, usual, value)
		}
	}
	raises("run_tokens", float64(c.Budget.RunTokens), float64(usual.RunTokens))
	raises("run_usd", c.Budget.RunUSD, usual.RunUSD)
	raises("daily_usd", c.Budget.DailyUSD, usual.DailyUSD)
	if len(c.Prices) > 0 {
		add("sets its own prices for %q, and the budget counts by them", slices.Sorted(maps.Keys(c.Prices)))
	}

	for _, use := range c.paths() {
		if !disk.Under(c.Desk, use.path) {
			add("%s %q, outside this folder", use.verb, use.path)
		}
	}
	return risks
}

type pathUse struct{ verb, path string }

// paths lists the files and folders that the config reads or writes.
func (c *Config) paths() []pathUse {
	uses := []pathUse{{"writes its database to", c.Resolve(c.SQLitePath)}}
	if c.WorkspaceRoot != "" {
		uses = append(uses, pathUse{"reads the files in", c.Resolve(c.WorkspaceRoot)})
	}
	return uses
}
