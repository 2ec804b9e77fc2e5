package model

import (
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"opco/pkg/fault"
)

// Names of the providers that the client treats specially.
const (
	customName   = "custom" // whatever is behind a base_url
	ollamaName   = "ollama"
	llamaCppName = "llamacpp"
	lmStudioName = "lmstudio"
	vllmName     = "vllm"
)

// Provider is a service, or a kind of local server, that runs models.
type Provider struct {
	Name        string
	KeyVariable string
	// DefaultModel is what "auto" picks. It is empty where the user names the models.
	DefaultModel string
	// Local servers need no key.
	Local bool

	addresses []string
	// addressVariable names the environment variable that replaces addresses.
	addressVariable string
	// prefixes start the names of the provider's own models.
	prefixes []string
	// start tells the user how to start a local server.
	start string
	dialect
}

// dialect is how a provider departs from plain Chat Completions.
type dialect struct {
	responses bool // speaks the Responses API
	// completionCap sends max_completion_tokens, which others silently ignore.
	completionCap bool
	// toolChoice is set where tool_choice "none" is neither ignored nor refused.
	toolChoice bool
	// thinks is set where models reason unasked, out of the same output cap.
	thinks       bool
	plainSchemas bool // drops or refuses most JSON Schema keywords
	signsCalls   bool // refuses a tool call in the history without a thought signature
	// echoesReasoning wants reasoning_content on every assistant message.
	echoesReasoning bool
	cacheControl    bool // caches Claude prompts only when asked
	noEmbeddings    bool
	embeddingBatch  int
}

// Providers lists the hosted services, in the order in which "auto" tries
// their keys, and then the local servers.
func Providers() []Provider {
	return []Provider{
		{
			Name: "openai", KeyVariable: "OPENAI_API_KEY", DefaultModel: "gpt-6-luna",
			addresses: []string{"https://api.openai.com/v1"},
			prefixes:  []string{"gpt-3", "gpt-4", "gpt-5", "gpt-6", "o3", "o4", "text-embedding-3", "text-embedding-ada"},
			dialect:   dialect{responses: true, completionCap: true, toolChoice: true, thinks: true, embeddingBatch: 2048},
		},
		{
			Name: "anthropic", KeyVariable: "ANTHROPIC_API_KEY", DefaultModel: "claude-haiku-5-5",
			addresses: []string{"https://api.anthropic.com/v1"}, prefixes: []string{"claude-"},
			dialect: dialect{toolChoice: true, thinks: true, noEmbeddings: true},
		},
		{
			Name: "gemini", KeyVariable: "GEMINI_API_KEY", DefaultModel: "gemini-3.8-flash",
			addresses: []string{"https://generativelanguage.googleapis.com/v1beta/openai"}, prefixes: []string{"gemini-"},
			dialect: dialect{toolChoice: true, thinks: true, plainSchemas: true, signsCalls: true, embeddingBatch: 100},
		},
		{
			Name: "openrouter", KeyVariable: "OPENROUTER_API_KEY", DefaultModel: "openai/gpt-6-luna",
			addresses: []string{"https://openrouter.ai/api/v1"},
			dialect:   dialect{toolChoice: true, thinks: true, cacheControl: true},
		},
		{
			Name: "deepseek", KeyVariable: "DEEPSEEK_API_KEY", DefaultModel: "deepseek-flash",
			addresses: []string{"https://api.deepseek.com"}, prefixes: []string{"deepseek-flash", "deepseek-v4"},
			dialect: dialect{thinks: true, echoesReasoning: true, noEmbeddings: true},
		},
		{
			// Groq's models think too, but it counts the whole cap against a small rate limit.
			Name: "groq", KeyVariable: "GROQ_API_KEY", DefaultModel: "openai/gpt-oss-120b",
			addresses: []string{"https://api.groq.com/openai/v1"},
			dialect:   dialect{noEmbeddings: true},
		},
		{
			Name: "azure", KeyVariable: "AZURE_OPENAI_API_KEY", addressVariable: "AZURE_OPENAI_ENDPOINT",
			dialect: dialect{completionCap: true, toolChoice: true, thinks: true, embeddingBatch: 2048},
		},
		{
			Name: ollamaName, Local: true, addressVariable: "OLLAMA_HOST", start: "start it with `ollama serve`",
			addresses: []string{"http://127.0.0.1:11434/v1"},
			dialect:   dialect{plainSchemas: true},
		},
		{
			Name: llamaCppName, KeyVariable: "LLAMA_API_KEY", Local: true, start: "start it with `llama-server --jinja -m MODEL.gguf`",
			addresses: []string{"http://127.0.0.1:9931/v1", "http://127.0.0.1:8080/v1"},
			dialect:   dialect{toolChoice: true},
		},
		{
			Name: lmStudioName, KeyVariable: "LMSTUDIO_API_KEY", Local: true, start: "start it with `lms server start`",
			addresses: []string{"http://127.0.0.1:1234/v1"},
			dialect:   dialect{toolChoice: true},
		},
		{
			Name: vllmName, KeyVariable: "VLLM_API_KEY", Local: true, start: "start it with `vllm serve MODEL`",
			addresses: []string{"http://127.0.0.1:8000/v1"},
			dialect:   dialect{toolChoice: true},
		},
	}
}

func providerNamed(name string) Provider {
	providers := Providers()
	return providers[slices.IndexFunc(providers, func(p Provider) bool { return p.Name == name })]
}

// makes reports whether a bare name is one of the provider's own. A colon
// marks an Ollama tag.
func (p Provider) makes(model string) bool {
	return !strings.Contains(model, ":") && hasAnyPrefix(model, p.prefixes...)
}

// hosts reports whether base is this hosted provider's own server.
func (p Provider) hosts(base *url.URL) bool {
	if p.Name == "azure" {
		return strings.HasSuffix(base.Hostname(), ".azure.com")
	}
	return !p.Local && strings.HasPrefix(p.addresses[0]+"/", "https://"+base.Hostname()+"/")
}

// locate returns the base URLs at which the provider may be found.
func (p Provider) locate() ([]*url.URL, error) {
	if address := strings.TrimSpace(os.Getenv(p.addressVariable)); address != "" {
		base, err := p.parseAddress(address)
		return []*url.URL{base}, err
	}
	if len(p.addresses) == 0 {
		return nil, fault.New(fault.Usage, "%s is not set", p.addressVariable).Next("set it to https://RESOURCE.openai.azure.com")
	}
	var bases []*url.URL
	for _, address := range p.addresses {
		base, err := parseBase("base_url", address)
		if err != nil {
			return nil, err
		}
		bases = append(bases, base)
	}
	return bases, nil
}

// parseAddress reads the variable as the provider's own tools do.
func (p Provider) parseAddress(address string) (*url.URL, error) {
	if p.Name != ollamaName {
		base, err := parseBase(p.addressVariable, address)
		if err != nil {
			return nil, err
		}
		return &url.URL{Scheme: base.Scheme, Host: base.Host, Path: "/openai/v1"}, nil
	}
	if !strings.Contains(address, "://") {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host, port = strings.Trim(address, "[]"), "11434"
		}
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "127.0.0.1"
		}
		address = "http://" + net.JoinHostPort(host, port)
	}
	return parseBase(p.addressVariable, strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1")+"/v1")
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
