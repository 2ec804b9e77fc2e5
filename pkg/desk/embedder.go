package desk

import (
	"cmp"
	"context"
	"fmt"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/evidence"
	"opco/pkg/model"
	"opco/pkg/text"
)

// embedder returns the config's embedding model, charged to run; nil if there is none.
func (d *Desk) embedder(run *agent.Run) (evidence.Embedder, error) {
	cfg := d.Config
	if cfg.EmbeddingModel == "" {
		return nil, nil
	}
	opened, err := model.OpenEmbedder(model.Options{
		Name: cfg.EmbeddingModel, BaseURL: cmp.Or(cfg.EmbeddingURL, cfg.BaseURL), Prices: cfg.Prices,
	})
	if err != nil {
		return nil, fmt.Errorf("embedding_model: %w", err)
	}
	return meteredEmbedder{opened, run.Child("embed")}, nil
}

type meteredEmbedder struct {
	model *model.Embedder
	run   *agent.Run
}

func (e meteredEmbedder) Name() string { return e.model.Info().Label() }

func (e meteredEmbedder) Embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	tokens := 0
	for _, body := range texts {
		tokens += text.Tokens(body)
	}
	err = e.run.Spend(ctx, e.model.Info(), tokens, func() (usage budget.Usage, err error) {
		vectors, usage, err = e.model.Embed(ctx, texts)
		return usage, err
	})
	return vectors, err
}
