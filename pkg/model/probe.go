package model

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/fault"
)

// LocalServer is a model server that is running on this machine.
type LocalServer struct {
	Provider string
	URL      string
	// Models are those that can chat. Provider + "/" + one of them names a model.
	Models []string
}

// FindLocal looks for each kind of local server at its usual address.
func FindLocal(ctx context.Context) []LocalServer {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	providers := slices.DeleteFunc(Providers(), func(p Provider) bool { return !p.Local })
	return findAmong(ctx, providers)
}

func findAmong(ctx context.Context, providers []Provider) []LocalServer {
	found := make([]LocalServer, len(providers))
	var asked sync.WaitGroup
	for i, provider := range providers {
		asked.Go(func() {
			target, err := newTarget(provider, autoName)
			if err != nil {
				return
			}
			server := newEndpoint(target)
			if facts := server.identify(ctx); facts.provider == provider.Name {
				found[i] = LocalServer{Provider: provider.Name, URL: server.base.Load().Redacted(), Models: facts.models}
			}
		})
	}
	asked.Wait()
	return slices.DeleteFunc(found, func(server LocalServer) bool { return server.Provider == "" })
}

// Probe checks, at no cost, that the server is up, takes the key and has the model.
func Probe(ctx context.Context, options Options) (agent.ModelInfo, error) {
	opened, err := Open(options)
	if err != nil {
		return agent.ModelInfo{}, err
	}
	info := opened.Info(ctx)
	if remote, ok := opened.(*client); ok {
		err = remote.probe(ctx, info)
	}
	return info, err
}

func (c *client) probe(ctx context.Context, info agent.ModelInfo) error {
	ctx, _, stop := watch(ctx, 2*surveyTimeout)
	defer stop()
	list, err := c.listModels(ctx, c.base.Load())
	if err == nil && c.Name == "openrouter" {
		// Its list is public, and proves nothing about the key.
		err = c.fetch(ctx, c.base.Load(), "key", nil, &struct{}{})
	}
	if r, ok := errors.AsType[*refusal](err); ok && info.Name != autoName && !r.badKey() &&
		(r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed || r.status == http.StatusForbidden) {
		// A gateway, or a restricted key, may complete and not list.
		return nil
	}
	if err != nil {
		problem, _ := c.explain(stalledOr(ctx, err))
		return problem
	}
	// llama.cpp ignores the name, Azure lists no deployments, and Anthropic's list comes in pages.
	unlisted := info.Provider == llamaCppName || c.Name == "azure" || c.Name == "anthropic" || list.Data == nil && info.Provider != ollamaName
	if unlisted && info.Name != autoName || slices.ContainsFunc(list.Data, func(m listedModel) bool { return sameModel(m.ID, info.Name) }) {
		return nil
	}
	names := list.chatModels()
	problem := fault.New(fault.Usage, "%s does not list the model %s", c.server(), c.quote(info.Name))
	if len(names) == 0 || c.retirement() != "" {
		return problem.Next("%s", c.modelHint())
	}
	return problem.Next("it lists %s", c.quote(strings.Join(names, ", ")))
}

func sameModel(listed, wanted string) bool {
	variant, _, _ := strings.Cut(wanted, ":")
	return listed == variant || budget.ModelFamily(strings.TrimSuffix(listed, ":latest")) == budget.ModelFamily(strings.TrimSuffix(wanted, ":latest"))
}

// isDown reports a server that is not listening yet, or is still loading its model.
func isDown(err error) bool {
	r, refused := errors.AsType[*refusal](err)
	network, failed := errors.AsType[*net.OpError](err)
	return refused && r.status == http.StatusServiceUnavailable || failed && network.Op == "dial"
}
