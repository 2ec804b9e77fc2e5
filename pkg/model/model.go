// Package model talks to language and embedding models.
//
// One client serves every provider. It speaks OpenAI's Responses API to OpenAI
// and Chat Completions to the rest. What is known to differ between providers
// is a field of their dialect; what a server reveals by refusing a request is
// learned once and kept. A reply is returned only when the server has said that
// it is whole, and never holds reasoning or a tool call written as text.
//
// Requests go through openai-go, but with small wire types of our own: the
// SDK's types drop the vendor fields that must be echoed back, and cost many
// times more to decode.
package model

import (
	"net/url"
	"strings"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/fault"
)

const (
	autoName       = "auto"
	extractiveName = "extractive"
)

// Options names a model.
type Options struct {
	// Name is "auto", "extractive" or PROVIDER/NAME. With a BaseURL it is the
	// server's own name for the model.
	Name    string
	BaseURL string
	// ContextTokens, if set, is the size of the window.
	ContextTokens int
	Prices        map[string]config.Price
}

// Choice is what a set of options comes to.
type Choice struct {
	Provider string
	// Name is "auto" where the server's first model will be used.
	Name string
	// Host receives the prompts; it is empty for the extractive model.
	Host string
	// KeyVariable names the key that is sent, if there is one.
	KeyVariable string
	// Notice warns of a model that is retired or about to be.
	Notice string
}

// Open returns the model that options name. It does not touch the network.
func Open(options Options) (agent.Model, error) {
	target, err := resolve(options)
	if err != nil {
		return nil, err
	}
	if target == nil {
		return Extractive{}, nil
	}
	return newClient(target, options), nil
}

// Resolve says what Open would use.
func Resolve(options Options) (Choice, error) {
	target, err := resolve(options)
	if err != nil {
		return Choice{}, err
	}
	if target == nil {
		return Choice{Provider: extractiveName, Name: extractiveName}, nil
	}
	choice := Choice{Provider: target.Name, Name: target.model, Host: target.bases[0].Host, Notice: target.retirement()}
	if target.key != "" {
		choice.KeyVariable = target.KeyVariable
	}
	return choice, nil
}

// target is one model on one server, with the only key that may go there.
type target struct {
	Provider
	model string
	key   string
	// bases are the places where the server may be, likeliest first.
	bases []*url.URL
	// patience is how long the server may stay silent; zero is the default.
	patience timeout
}

// resolve returns nil for the extractive model.
func resolve(options Options) (*target, error) {
	name := strings.TrimSpace(options.Name)
	if name == "" || strings.EqualFold(name, autoName) {
		name = autoName
	}
	switch {
	case strings.EqualFold(name, extractiveName):
		return nil, nil
	case options.BaseURL != "":
		return customTarget(options.BaseURL, name)
	case name == autoName:
		for _, provider := range Providers() {
			if provider.DefaultModel != "" && config.Key(provider.KeyVariable) != "" {
				return newTarget(provider, provider.DefaultModel)
			}
		}
		return nil, nil
	}
	provider, model, err := splitName(name)
	if err != nil {
		return nil, err
	}
	return newTarget(provider, model)
}

// splitName takes only the first prefix as the provider, because on Groq,
// OpenRouter and LM Studio "openai/" is part of a model's own name.
func splitName(name string) (Provider, string, error) {
	prefix, model, _ := strings.Cut(name, "/")
	var names []string
	for _, provider := range Providers() {
		names = append(names, provider.Name)
		switch {
		case !strings.EqualFold(strings.NewReplacer(".", "", "-", "", "_", "").Replace(prefix), provider.Name):
			if !strings.Contains(name, "/") && provider.makes(name) {
				return provider, name, nil
			}
		case model != "":
			return provider, model, nil
		case provider.Local:
			return provider, autoName, nil
		case provider.DefaultModel != "":
			return provider, provider.DefaultModel, nil
		}
	}
	problem := fault.New(fault.Usage, "model %q is not PROVIDER/NAME with a known provider", name)
	if model != "" {
		return Provider{}, "", problem.Next("through OpenRouter it is openrouter/%s; the providers are %s, and any other server needs base_url",
			name, strings.Join(names, ", "))
	}
	return Provider{}, "", problem.Next("write auto, extractive, or a name such as ollama/%s; the providers are %s, and any other server needs base_url",
		name, strings.Join(names, ", "))
}

// customTarget keeps the dialect of a provider whose host it recognises, but
// never that provider's key.
func customTarget(baseURL, model string) (*target, error) {
	base, err := parseBase("base_url", baseURL)
	if err != nil {
		return nil, err
	}
	custom := Provider{Name: customName, KeyVariable: "OPCO_API_KEY", addresses: []string{baseURL}, dialect: dialect{toolChoice: true}}
	for _, provider := range Providers() {
		if provider.hosts(base) {
			custom.dialect = provider.dialect
			custom.responses = false
		}
	}
	return newTarget(custom, model)
}

func newTarget(provider Provider, model string) (*target, error) {
	t := &target{Provider: provider, model: model}
	if provider.KeyVariable != "" {
		t.key = strings.TrimSpace(config.Key(provider.KeyVariable))
	}
	if t.key == "" && !provider.Local && provider.Name != customName {
		return nil, t.missingKey()
	}
	if strings.ContainsFunc(t.key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fault.New(fault.Usage, "%s holds a line break or another character that no key has", provider.KeyVariable).
			Next("copy the key again")
	}
	var err error
	if t.bases, err = provider.locate(); err != nil {
		return nil, err
	}
	if t.patience, err = configuredTimeout(); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *target) missingKey() error {
	problem := fault.New(fault.Usage, "model %s/%s needs a key, and %s is not set", t.Name, t.model, t.KeyVariable)
	if (t.Name == "openai" || t.Name == "anthropic") && config.Key("OPENROUTER_API_KEY") != "" {
		return problem.Next("set %s, or use the OpenRouter key that you have with model: openrouter/%s/%s", t.KeyVariable, t.Name, t.model)
	}
	return problem.Next("set %s or run `opco init`; --model extractive needs no key", t.KeyVariable)
}

// parseBase also takes the address of the completions route itself, which is
// what many servers print.
func parseBase(setting, address string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Hostname() == "" || (base.Scheme != "http" && base.Scheme != "https") {
		// The value is not shown: it may hold a password.
		return nil, fault.New(fault.Usage, "%s is not an http or https address", setting).
			Next("write it in full, such as http://localhost:8000/v1")
	}
	base.Path = strings.TrimRight(base.Path, "/")
	base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"+chatPath), "/"+embeddingsPath)
	return base, nil
}
