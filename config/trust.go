package config

import (
	"errors"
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

// requireTrust asks, once, about a config that the user did not name.
func (c *Config) requireTrust(confirm func(path string, risks []string) (bool, error)) error {
	var risks []string
	var records [][]byte
	if written := c.risks(); len(written) > 0 && !Trusted(c.Raw) {
		risks, records = written, [][]byte{c.Raw}
	}
	// Where a link leads is not in the file's bytes, so each is trusted by itself.
	for _, link := range c.linksOut() {
		if record := []byte("\x00link\x00" + c.Desk + "\x00" + link); !Trusted(record) {
			risks, records = append(risks, link), append(records, record)
		}
	}
	if len(risks) == 0 {
		return nil
	}
	if confirm == nil {
		return fault.New(fault.Usage, "%s was found in this folder and is not trusted yet. It:\n  - %s", c.name(), strings.Join(risks, "\n  - ")).
			Next("if you trust it, name it: -c %s", c.name())
	}
	yes, err := confirm(c.Path, risks)
	if err != nil {
		return err
	}
	if !yes {
		return fault.New(fault.Declined, "%s was not trusted", c.name()).Next("edit it, name another config with -c, or run opco in another folder")
	}
	for _, record := range records {
		err = errors.Join(err, Trust(record))
	}
	if err != nil {
		return fault.New(fault.Usage, "cannot remember the answer: %w", err).Next("name the config instead: -c %s", c.name())
	}
	return nil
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

	usual := Default(c.Desk).Budget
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

// linksOut lists the paths that look as if they were in the desk, and are not.
func (c *Config) linksOut() []string {
	var links []string
	for _, use := range append(c.paths(), pathUse{"is itself", c.Path}) {
		if _, err := disk.Within(c.Desk, use.path); disk.Under(c.Desk, use.path) && fault.KindOf(err) == fault.Declined {
			target, _ := disk.Real(use.path)
			links = append(links, fmt.Sprintf("%s %q, outside this folder, through a symbolic link", use.verb, target))
		}
	}
	return links
}
