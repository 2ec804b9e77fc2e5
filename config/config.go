// Package config finds, reads and validates operator.yaml. The embedded copy of
// that file holds the defaults, and a user's file is laid over it. A file that
// merely lies in the working directory may have come with a download, so it
// must be trusted before it may do anything risky, and so must a database or a
// link that is already there. API keys live apart from the settings, and this
// package alone hands them out and blanks them in text.
package config

import "time"

// Config is a desk's settings, with defaults, environment and flags applied.
// Tools, here and in an Agent, is nil when the key was left out.
type Config struct {
	Model          string           `yaml:"model"`
	BaseURL        string           `yaml:"base_url"`
	ContextTokens  int              `yaml:"context_tokens"`
	SystemPrompt   string           `yaml:"system_prompt"`
	MaxToolRounds  int              `yaml:"max_tool_rounds"`
	ToolTimeout    time.Duration    `yaml:"tool_timeout"`
	Personality    Personality      `yaml:"personality"`
	Greeting       string           `yaml:"greeting"`
	WorkspaceRoot  string           `yaml:"workspace_root"`
	SQLitePath     string           `yaml:"sqlite_path"`
	ChromaPath     string           `yaml:"chroma_path"`
	EmbeddingModel string           `yaml:"embedding_model"`
	EmbeddingURL   string           `yaml:"embedding_base_url"`
	Tools          []string         `yaml:"tools"`
	ToolRules      map[string]Rule  `yaml:"tool_rules"`
	Search         Search           `yaml:"search"`
	Fetch          Fetch            `yaml:"fetch"`
	Check          Check            `yaml:"check"`
	Budget         Budget           `yaml:"budget"`
	Prices         map[string]Price `yaml:"prices"`
	Company        Company          `yaml:"company"`
	Agents         []Agent          `yaml:"agents"`
	MCPServers     []MCPServer      `yaml:"mcp_servers"`
	Harness        Harness          `yaml:"harness"`

	// Desk is the absolute working directory, against which paths resolve.
	Desk string `yaml:"-"`
	// Path is the file that was read, and empty for the built-in config.
	Path string `yaml:"-"`
	// Raw is that file's bytes, and Hash their SHA-256 in hex.
	Raw  []byte `yaml:"-"`
	Hash string `yaml:"-"`
	// ModelForced is set when Model came from --model or OPCO_MODEL, and so
	// overrides the model of every agent.
	ModelForced bool `yaml:"-"`

	// lines maps a key such as "agents[0].id" to its line in Raw.
	lines map[string]int
	// loaded is set by Load. Only such a config adds to the user's trust records.
	loaded bool
}

// Personality sets the voice of replies.
type Personality struct {
	Tone  string `yaml:"tone"`
	Style string `yaml:"style"`
}

// Rule says whether a tool may run.
type Rule string

// The rules for a tool.
const (
	Allow Rule = "allow"
	Ask   Rule = "ask"
	Deny  Rule = "deny"
)

// Search names who receives web queries.
type Search struct {
	Provider string `yaml:"provider"`
	URL      string `yaml:"url"`
	// Fallback lists further providers, tried in order.
	Fallback []string `yaml:"fallback"`
	// Endpoints replaces the base URL of a service, by name: a mirror or a gateway.
	Endpoints map[string]string `yaml:"endpoints"`
	// Contact is an e-mail address for the services that ask for one.
	Contact string `yaml:"contact"`
}

// Fetch controls how pages are read.
type Fetch struct {
	AllowPrivate []string `yaml:"allow_private"`
	Browser      bool     `yaml:"browser"`
}

// Check controls the check of each sentence.
type Check struct {
	Judge string `yaml:"judge"`
}

// Budget caps spending; zero is no cap.
type Budget struct {
	RunTokens int     `yaml:"run_tokens"`
	RunUSD    float64 `yaml:"run_usd"`
	DailyUSD  float64 `yaml:"daily_usd"`
}

// Price is in US dollars per million tokens. Cached defaults to Input.
type Price struct {
	Input  float64  `yaml:"input"`
	Cached *float64 `yaml:"cached"`
	Output float64  `yaml:"output"`
}

// Company is who the agents work for.
type Company struct {
	Name string `yaml:"name"`
}

// Agent is one specialist on the roster.
type Agent struct {
	ID           string   `yaml:"id"`
	Role         string   `yaml:"role"`
	Description  string   `yaml:"description"`
	Model        string   `yaml:"model"`
	Tools        []string `yaml:"tools"`
	SystemPrompt string   `yaml:"system_prompt"`
}

// MCPServer is a program (Command) or an endpoint (URL) that offers tools.
type MCPServer struct {
	Name    string   `yaml:"name"`
	Command string   `yaml:"command"`
	Args    []string `yaml:"args"`
	// Env is the child's whole environment, and Headers go to URL. In their
	// values, ${NAME} stands for that variable of opco's own environment.
	Env     map[string]string `yaml:"env"`
	URL     string            `yaml:"url"`
	Headers map[string]string `yaml:"headers"`
	// Allow names the server's tools that run without asking.
	Allow []string `yaml:"allow"`
}

// Harness configures the gate on patches.
type Harness struct {
	// Test names Go packages of the desk that must pass too.
	Test []string `yaml:"test"`
}
