package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"opco/pkg/fault"
)

// ToolNames lists the built-in tools. A tool of an MCP server is SERVER__TOOL.
var ToolNames = []string{
	"web_search", "http_get", "retrieve", "workspace_search", "memory", "calculator", "current_time",
	"request_approval", "todo", "goal_set", "goal_get", "goal_complete", "plan_exit", "use_skill",
	"ask_user_clarification", "resolve_time", "spawn_subagent", "list_subagents", "wait_subagents",
	"message_subagent", "cancel_subagent",
}

// SearchProviders lists what search.provider and search.fallback may name.
var SearchProviders = []string{"auto", "keyless", "searxng", "brave", "tavily", "exa", "serper", "keenable"}

// validate checks the values, once their types are known to be right.
func (c *Config) validate() error {
	c.Model = cmp.Or(strings.TrimSpace(c.Model), "auto")
	c.Check.Judge = cmp.Or(strings.TrimSpace(c.Check.Judge), "auto")
	c.Search.Provider = cmp.Or(strings.ToLower(strings.TrimSpace(c.Search.Provider)), "auto")
	return cmp.Or(c.validateLimits(), c.validateAddresses(), c.validateSearch(), c.validateServers(), c.validateTools(), c.validateAgents())
}

// invalid is an error about the value of key, at its line.
func (c *Config) invalid(key, format string, args ...any) *fault.Error {
	// A key that is missing is reported at the section that lacks it.
	at := key
	for c.lines[at] == 0 && at != "" {
		at = at[:max(0, strings.LastIndexAny(at, ".["))]
	}
	return c.errorAt(c.lines[at], "%s %s", key, fmt.Sprintf(format, args...))
}

func (c *Config) validateLimits() error {
	switch {
	case c.MaxToolRounds < 1 || c.MaxToolRounds > 1000:
		return c.invalid("max_tool_rounds", "must be from 1 to 1000, not %d", c.MaxToolRounds)
	case c.ToolTimeout < time.Millisecond:
		return c.invalid("tool_timeout", "must be at least 1ms, not %s", c.ToolTimeout)
	case c.ContextTokens != 0 && c.ContextTokens < 1024:
		return c.invalid("context_tokens", "must be at least 1024, not %d", c.ContextTokens).Next("write the full number, such as 32768, or 0 to let opco find out")
	case c.Budget.RunTokens < 0:
		return c.invalid("budget.run_tokens", "cannot be negative").Next("write 0 for no cap")
	case strings.TrimSpace(c.SQLitePath) == "":
		return c.invalid("sqlite_path", "is empty").Next("name a file, or leave the key out")
	case slices.Contains([]string{"true", "false", "yes", "no", "on", "none"}, strings.ToLower(c.Check.Judge)):
		return c.invalid("check.judge", "must be auto, off or a model's name, not %q", c.Check.Judge)
	}
	amounts := map[string]float64{"budget.run_usd": c.Budget.RunUSD, "budget.daily_usd": c.Budget.DailyUSD}
	for model, price := range c.Prices {
		amounts["prices."+model+".input"], amounts["prices."+model+".output"] = price.Input, price.Output
		if price.Cached != nil {
			amounts["prices."+model+".cached"] = *price.Cached
		}
	}
	for _, key := range slices.Sorted(maps.Keys(amounts)) {
		// Written so that NaN fails too.
		if amount := amounts[key]; !(amount >= 0 && amount <= 1e6) {
			return c.invalid(key, "must be from 0 to 1000000 US dollars, not %v", amount)
		}
	}
	return c.validatePrices()
}

// validatePrices refuses a price that is left out, which would count as free.
func (c *Config) validatePrices() error {
	for _, model := range slices.Sorted(maps.Keys(c.Prices)) {
		price := c.Prices[model]
		for i, side := range []string{"input", "output"} {
			if key := "prices." + model + "." + side; c.lines[key] == 0 && []float64{price.Input, price.Output}[i] == 0 {
				return c.invalid(key, "is missing").Next("give US dollars per million tokens; write 0 if it is free")
			}
		}
	}
	return nil
}

// servers maps each key that can name a server to its URL.
func (c *Config) servers() map[string]string {
	servers := map[string]string{"base_url": c.BaseURL, "embedding_base_url": c.EmbeddingURL, "search.url": c.Search.URL}
	for name, address := range c.Search.Endpoints {
		servers["search.endpoints."+name] = address
	}
	for i, server := range c.MCPServers {
		servers[fmt.Sprintf("mcp_servers[%d].url", i)] = server.URL
	}
	maps.DeleteFunc(servers, func(_, address string) bool { return address == "" })
	return servers
}

// validURL accepts an http(s) URL, and no URL at all.
func validURL(address string) bool {
	parsed, err := url.Parse(address)
	return address == "" || err == nil && parsed.Hostname() != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

func (c *Config) validateAddresses() error {
	servers := c.servers()
	for _, key := range slices.Sorted(maps.Keys(servers)) {
		if !validURL(servers[key]) {
			return c.invalid(key, "is not an http or https URL").Next("write it in full, as in http://localhost:8080")
		}
	}
	for i, entry := range c.Fetch.AllowPrivate {
		if _, err := netip.ParsePrefix(entry); err != nil && (entry == "" || strings.ContainsAny(entry, "/ ,*")) {
			return c.invalid(fmt.Sprintf("fetch.allow_private[%d]", i), "must be a host or a CIDR range, not %q", entry).
				Next("write it as in wiki.internal or 10.0.0.0/8")
		}
	}
	return nil
}

func (c *Config) validateSearch() error {
	key := "search.provider"
	for i, name := range append([]string{c.Search.Provider}, c.Search.Fallback...) {
		if name = strings.ToLower(name); !slices.Contains(SearchProviders, name) {
			return c.errorAt(c.lines[key], "unknown search provider %.60q", name).Next("%s", Suggest(name, SearchProviders))
		}
		key = fmt.Sprintf("search.fallback[%d]", i)
	}
	return nil
}

func (c *Config) validateServers() error {
	taken := map[string]bool{}
	for i, server := range c.MCPServers {
		key := fmt.Sprintf("mcp_servers[%d]", i)
		ascii := !strings.ContainsFunc(server.Name, func(r rune) bool { return r > unicode.MaxASCII })
		switch {
		case !isName(server.Name) || !ascii || strings.Contains(server.Name, "__"):
			return c.invalid(key+".name", "must be made of a-z, 0-9, - and single _, not %q", server.Name)
		case taken[server.Name]:
			return c.invalid(key+".name", "%q is used twice", server.Name)
		case (server.Command == "") == (server.URL == ""):
			return c.invalid(key, "needs a command or a url, and only one of them")
		}
		taken[server.Name] = true
	}
	return nil
}

func (c *Config) validateTools() error {
	if err := c.knownTools("tools", c.Tools); err != nil {
		return err
	}
	rules := []string{string(Allow), string(Ask), string(Deny)}
	for _, name := range slices.Sorted(maps.Keys(c.ToolRules)) {
		if err := c.knownTool("tool_rules."+name, name); err != nil {
			return err
		}
		rule := strings.ToLower(string(c.ToolRules[name]))
		if !slices.Contains(rules, rule) {
			return c.invalid("tool_rules."+name, "must be allow, ask or deny, not %q", rule).Next("%s", Suggest(rule, rules))
		}
		c.ToolRules[name] = Rule(rule)
	}
	return nil
}

func (c *Config) knownTools(key string, names []string) error {
	for i, name := range names {
		if err := c.knownTool(fmt.Sprintf("%s[%d]", key, i), name); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) knownTool(key, name string) error {
	known := ToolNames
	if _, tool, _ := strings.Cut(name, "__"); tool != "" {
		// Only the server knows its tools, so only its name can be checked.
		known = nil
		for _, server := range c.MCPServers {
			known = append(known, server.Name+"__"+tool)
		}
		if known == nil {
			return c.errorAt(c.lines[key], "unknown tool %.60q", name).Next("add its server under mcp_servers")
		}
	}
	if !slices.Contains(known, name) {
		return c.errorAt(c.lines[key], "unknown tool %.60q", name).Next("%s", Suggest(name, known))
	}
	return nil
}

func (c *Config) validateAgents() error {
	taken := map[string]bool{}
	for i, agent := range c.Agents {
		key := fmt.Sprintf("agents[%d]", i)
		switch {
		case !isName(agent.ID):
			return c.invalid(key+".id", "must be one word of letters, digits, - and _, not %q", agent.ID)
		case taken[strings.ToLower(agent.ID)]:
			return c.invalid(key+".id", "%q is used twice", agent.ID)
		case strings.TrimSpace(agent.Role) == "":
			return c.invalid(key+".role", "is missing").Next("say what %s is, as in `role: Market analyst`", agent.ID)
		}
		taken[strings.ToLower(agent.ID)] = true
		if err := c.knownTools(key+".tools", agent.Tools); err != nil {
			return err
		}
	}
	return nil
}

func isName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && r != '-' && r != '_'
	})
}
