package model

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"opco/pkg/agent"
	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/text"
)

const (
	embeddingsPath = "embeddings"

	// A batch stays well under OpenAI's 300,000 tokens, and a text under its 8,192.
	defaultBatch   = 64
	maxBatchTokens = 100_000
	maxTextBytes   = 8_000
	// shortestCut is where shortening a refused text stops.
	shortestCut      = 128
	batchesAtOneTime = 4
)

// Embedder turns texts into vectors. It is safe for concurrent use.
type Embedder struct {
	*endpoint
	price *budget.Price
}

// OpenEmbedder returns the embedding model that options name. It does not touch the network.
func OpenEmbedder(options Options) (*Embedder, error) {
	const example = "name one, such as openai/text-embedding-3-small or ollama/nomic-embed-text"
	target, err := resolve(options)
	switch {
	case err != nil:
		return nil, err
	case target == nil || target.model == autoName || target.model == target.DefaultModel:
		return nil, fault.New(fault.Usage, "%q is not an embedding model", options.Name).Next(example)
	case target.noEmbeddings:
		return nil, fault.New(fault.Usage, "%s offers no embeddings", target.bases[0].Host).Next(example)
	}
	return &Embedder{endpoint: newEndpoint(target), price: budget.PriceOf(target.Name, target.model, options.Prices)}, nil
}

// Info describes the model.
func (e *Embedder) Info() agent.ModelInfo {
	return agent.ModelInfo{Provider: e.Name, Name: e.model, Price: e.price}
}

// Embed returns one vector for each text, in order. A text too long for the
// model is embedded by its start. With an error, the usage is what was spent.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, budget.Usage, error) {
	if len(texts) == 0 {
		return nil, budget.Usage{}, nil
	}
	if len(e.bases) > 1 && e.base.Load() == e.bases[0] {
		e.identify(ctx)
	}
	job := &embedding{Embedder: e, texts: make([]string, len(texts)), vectors: make([][]float32, len(texts))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batchesAtOneTime)
	start, tokens := 0, 0
	for i, original := range texts {
		// An empty string fails the whole batch.
		job.texts[i] = cmp.Or(strings.TrimSpace(clip(original, maxTextBytes)), ".")
		tokens += text.Tokens(job.texts[i])
		if end := i + 1; end == len(texts) || end-start == cmp.Or(e.embeddingBatch, defaultBatch) || tokens >= maxBatchTokens {
			first := start
			group.Go(func() error { return job.embed(ctx, first, end) })
			start, tokens = end, 0
		}
	}
	if err := group.Wait(); err != nil {
		return nil, job.usage, err
	}
	if slices.ContainsFunc(job.vectors, func(v []float32) bool { return len(v) == 0 || len(v) != len(job.vectors[0]) }) {
		return nil, job.usage, e.misfit()
	}
	return job.vectors, job.usage, nil
}

func (e *Embedder) misfit() error {
	return fault.New(fault.Failed, "%s did not return one vector of one size for each text", e.server()).
		Next("check that embedding_model names an embedding model")
}

func clip(s string, bytes int) string { return strings.ToValidUTF8(s[:min(len(s), bytes)], "") }

// embedding is one call of Embed. Each batch owns its range of the slices.
type embedding struct {
	*Embedder
	texts   []string
	vectors [][]float32

	mu    sync.Mutex
	usage budget.Usage
}

// embed halves a batch that is refused as too large, and then a single text.
func (j *embedding) embed(ctx context.Context, start, end int) error {
	err := j.retry(ctx, func() error { return j.attempt(ctx, start, end) }, func(string) {})
	switch middle := (start + end) / 2; {
	case fault.KindOf(err) != fault.Overflow:
		return err
	case end-start > 1:
		if err := j.embed(ctx, start, middle); err != nil {
			return err
		}
		return j.embed(ctx, middle, end)
	case len(j.texts[start]) > shortestCut:
		j.texts[start] = clip(j.texts[start], len(j.texts[start])*2/3)
		return j.embed(ctx, start, end)
	}
	return err
}

type embeddingsRequest struct {
	Model  string   `json:"model"`
	Input  []string `json:"input"`
	Format string   `json:"encoding_format,omitempty"`
}

type embeddingsReply struct {
	Data []struct {
		// Gemini leaves out an index of 0.
		Index     int    `json:"index"`
		Embedding vector `json:"embedding"`
	} `json:"data"`
	Usage chatUsage       `json:"usage"`
	Error json.RawMessage `json:"error"`
}

func (j *embedding) attempt(ctx context.Context, start, end int) error {
	request := embeddingsRequest{Model: j.model, Input: j.texts[start:end]}
	if j.responses {
		// A quarter of the bytes, and no numbers to parse; only OpenAI is sure to take it.
		request.Format = "base64"
	}
	ctx, _, stop := watch(ctx, j.timeoutFor(j.mayBeLocal()).first)
	defer stop()
	var reply embeddingsReply
	answer, err := j.send(ctx, embeddingsPath, request)
	if err == nil {
		err = decodeBody(answer, &reply)
	}
	switch {
	case err != nil:
		return stalledOr(ctx, err)
	case present(reply.Error):
		return parseRefusal(0, nil, reply.Error)
	}
	usage := reply.Usage.usage()
	usage.Input, usage.Output = usage.Tokens(), 0
	if usage.Input == 0 {
		usage.Input, usage.Estimated = text.Tokens(strings.Join(request.Input, " ")), true
	}
	j.mu.Lock()
	j.usage = j.usage.Add(usage)
	j.mu.Unlock()

	if len(reply.Data) != end-start {
		return j.misfit()
	}
	numbered := false
	for _, item := range reply.Data {
		numbered = numbered || item.Index != 0
	}
	for position, item := range reply.Data {
		if numbered {
			position = item.Index
		}
		if position < 0 || position >= end-start {
			return j.misfit()
		}
		j.vectors[start+position] = item.Embedding
	}
	return nil
}

// vector is a list of numbers, or their little-endian bytes in base64.
type vector []float32

func (v *vector) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]float32)(v))
	}
	var packed []byte
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	*v = make(vector, len(packed)/4)
	for i := range *v {
		(*v)[i] = math.Float32frombits(binary.LittleEndian.Uint32(packed[4*i:]))
	}
	return nil
}
