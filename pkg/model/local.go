package model

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// surveyTimeout bounds the questions that identify a server.
	surveyTimeout = 5 * time.Second
	// surveyGrace is how long a call waits to learn what is behind a base_url.
	// The local servers answer in a few milliseconds.
	surveyGrace = 250 * time.Millisecond
	// ollamaDefaultWindow is what Ollama gives a model on all but large GPUs.
	ollamaDefaultWindow = 4096
)

// serverFacts is what a server says of itself and of one model.
type serverFacts struct {
	// provider is empty for a server that is none of the local kinds.
	provider string
	model    string
	models   []string
	window   int
	noTools  bool
	// answered is unset where asking again later may tell more.
	answered bool
}

// survey is the one round of questions that concurrent calls share.
type survey struct {
	// enough is closed when a call need wait no longer.
	enough chan struct{}
	// deadline is when an unidentified server stops holding calls up.
	deadline time.Time
	// needed is set once the answer is worth any wait.
	needed bool
}

// awaitSurvey asks a server that may be local about itself, once it is up.
func (c *client) awaitSurvey(ctx context.Context) {
	if !c.mayBeLocal() && c.model != autoName {
		return
	}
	c.mu.Lock()
	if c.asking == nil {
		c.asking = &survey{enough: make(chan struct{}), deadline: time.Now().Add(surveyGrace), needed: c.Local || c.model == autoName}
		go c.runSurvey(context.WithoutCancel(ctx), c.asking)
	}
	asking := c.asking
	c.mu.Unlock()
	select {
	case <-asking.enough:
		return
	case <-ctx.Done():
	case <-time.After(time.Until(asking.deadline)):
	}
	c.mu.Lock()
	needed := asking.needed
	c.mu.Unlock()
	if needed {
		select {
		case <-asking.enough:
		case <-ctx.Done():
		}
	}
}

func (c *client) runSurvey(ctx context.Context, asking *survey) {
	defer close(asking.enough)
	facts := c.identify(ctx)
	if facts.provider == ollamaName {
		c.mu.Lock()
		asking.needed = true
		c.mu.Unlock()
		c.askOllama(ctx, &facts)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.local = facts
	if !facts.answered {
		c.asking = nil
	}
}

// mayBeLocal leaves out hosted services, which have none of the routes that
// identify asks.
func (t *target) mayBeLocal() bool {
	base := t.bases[0]
	address := net.ParseIP(base.Hostname())
	return t.Local || t.Name == customName && (base.Scheme == "http" || base.Hostname() == "localhost" || address.IsLoopback() || address.IsPrivate())
}

// identify finds the first base at which a server of the expected kind answers.
func (e *endpoint) identify(ctx context.Context) (facts serverFacts) {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	for _, base := range e.bases {
		facts = e.identifyAt(ctx, base)
		if facts.provider == e.Name {
			e.base.Store(base)
			break
		}
	}
	return facts
}

type modelList struct {
	Data []listedModel `json:"data"`
}

type listedModel struct {
	ID string `json:"id"`
	// MaxModelLen is vLLM's.
	MaxModelLen int `json:"max_model_len"`
}

// chatModels leaves out those that only embed or rank.
func (l modelList) chatModels() (names []string) {
	for _, model := range l.Data {
		if model.ID != "" && !containsAny(strings.ToLower(model.ID), "embed", "minilm", "bge-", "rerank") {
			names = append(names, model.ID)
		}
	}
	return names
}

type ollamaRunning struct {
	Models *[]struct {
		Name    string `json:"name"`
		Context int    `json:"context_length"`
	} `json:"models"`
}

type llamaProperties struct {
	Settings struct {
		Context int `json:"n_ctx"`
	} `json:"default_generation_settings"`
	Template struct {
		Tools *bool `json:"supports_tool_calls"`
	} `json:"chat_template_caps"`
}

type lmStudioModels struct {
	Models []struct {
		Key       string `json:"key"`
		Instances []struct {
			ID     string `json:"id"`
			Config struct {
				Context int `json:"context_length"`
			} `json:"config"`
		} `json:"loaded_instances"`
	} `json:"models"`
}

// identifyAt asks, side by side, the route that each kind of server alone has.
func (e *endpoint) identifyAt(ctx context.Context, base *url.URL) serverFacts {
	var (
		list     modelList
		listErr  error
		ollama   ollamaRunning
		llama    llamaProperties
		lmStudio lmStudioModels
		asked    sync.WaitGroup
	)
	asked.Go(func() { list, listErr = e.listModels(ctx, base) })
	for _, route := range []struct {
		provider, path string
		into           any
	}{{ollamaName, "api/ps", &ollama}, {llamaCppName, "props", &llama}, {lmStudioName, "api/v1/models", &lmStudio}} {
		if e.mayBeLocal() && (e.Name == route.provider || e.Name == customName) {
			// A failure means that the server is of another kind.
			asked.Go(func() { _ = e.fetch(ctx, rootOf(base), route.path, nil, route.into) })
		}
	}
	asked.Wait()

	facts := serverFacts{model: e.model, models: list.chatModels(), answered: !isDown(listErr)}
	if e.model == autoName && len(facts.models) > 0 {
		facts.model = facts.models[0]
	}
	if facts.model == autoName && (e.Local || errors.Is(listErr, context.DeadlineExceeded)) {
		facts.answered = false
	}
	listed := slices.IndexFunc(list.Data, func(m listedModel) bool { return m.ID == facts.model })
	switch {
	case llama.Settings.Context > 0:
		facts.provider, facts.window = llamaCppName, llama.Settings.Context
		facts.noTools = llama.Template.Tools != nil && !*llama.Template.Tools
	case len(lmStudio.Models) > 0 && lmStudio.Models[0].Key != "":
		facts.provider, facts.window = lmStudioName, lmStudio.window(facts.model)
	case ollama.Models != nil:
		facts.provider, facts.window = ollamaName, ollama.window(facts.model)
	case e.mayBeLocal() && len(list.Data) > 0 && list.Data[max(listed, 0)].MaxModelLen > 0:
		facts.provider, facts.window = vllmName, list.Data[max(listed, 0)].MaxModelLen
	}
	return facts
}

func (e *endpoint) listModels(ctx context.Context, base *url.URL) (list modelList, err error) {
	err = e.fetch(ctx, base, "models", nil, &list)
	if base.Path == "" && (isUnknownRoute(err) || err == nil && list.Data == nil) {
		err = e.fetch(ctx, base, "v1/models", nil, &list)
	}
	return list, err
}

// rootOf is where a server keeps its own routes, beside /v1.
func rootOf(base *url.URL) *url.URL {
	root := *base
	root.Path = strings.TrimSuffix(root.Path, "/v1")
	return &root
}

func (m lmStudioModels) window(name string) int {
	for _, model := range m.Models {
		for _, instance := range model.Instances {
			if model.Key == name || instance.ID == name {
				return instance.Config.Context
			}
		}
	}
	return 0
}

func (r ollamaRunning) window(name string) int {
	if r.Models == nil {
		return 0
	}
	for _, model := range *r.Models {
		if strings.EqualFold(model.Name, name) || strings.EqualFold(model.Name, name+":latest") {
			return model.Context
		}
	}
	return 0
}

// askOllama loads the model if it must, since Ollama chooses the window only
// then. The first call would have waited for the same load.
func (c *client) askOllama(ctx context.Context, facts *serverFacts) {
	ctx, cancel := context.WithTimeout(ctx, c.timeoutFor(true).first)
	defer cancel()
	root, model := rootOf(c.base.Load()), map[string]string{"model": facts.model}
	var shown struct {
		Capabilities []string `json:"capabilities"`
		RemoteHost   string   `json:"remote_host"`
	}
	if c.fetch(ctx, root, "api/show", model, &shown) == nil && len(shown.Capabilities) > 0 {
		facts.noTools = !slices.Contains(shown.Capabilities, "tools")
	}
	if shown.RemoteHost != "" {
		facts.window = cmp.Or(c.options.ContextTokens, assumedWindow)
	}
	if facts.window > 0 {
		return
	}
	var running ollamaRunning
	// A model that is not there yet may be pulled later: then ask again.
	facts.answered = c.fetch(ctx, root, "api/generate", model, &struct{}{}) == nil && c.fetch(ctx, root, "api/ps", nil, &running) == nil
	facts.window = cmp.Or(running.window(facts.model), c.options.ContextTokens, ollamaDefaultWindow)
}
