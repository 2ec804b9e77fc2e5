package library

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/store"
	"opco/pkg/text"
)

const (
	embedBatch = 32
	// embedTokens is within what the smallest embedding models accept.
	embedTokens = 480
	// probe is embedded with every query. Its vector shows a change of model
	// that the name does not, as a local server answers to any name.
	probe     = "The harbour handled 14 million containers last year."
	sameModel = 0.98
)

var errAllowance = errors.New("the tokens allowed for embedding are spent")

// Embed gives a vector to each passage of the view's files that lacks one.
// Without an embedder it does nothing.
func (v *View) Embed(ctx context.Context, trace func(agent.Trace), progress func(done, total int)) error {
	if v.meaning == nil {
		return nil
	}
	v.meaning.mu.Lock()
	defer v.meaning.mu.Unlock()
	model, _, err := v.meaning.begin(ctx, trace, nil)
	if err != nil {
		return err
	}
	roots, _ := splitMissing(v.roots)
	return v.meaning.embedMissing(ctx, roots, model, 0, progress)
}

// begin embeds queries, and drops the stored vectors if another model made them.
func (m *meaning) begin(ctx context.Context, trace func(agent.Trace), queries []string) (model int64, asked [][]float32, err error) {
	vectors, err := m.embed(ctx, append([]string{probe}, queries...))
	if err != nil {
		return 0, nil, err
	}
	for range 2 {
		stored, err := m.store.IndexEmbedder(ctx)
		if err != nil {
			return 0, nil, err
		}
		if stored.Name == m.embedder.Name() && cosine(vectors[0], stored.Probe) >= sameModel {
			return stored.ID, vectors[1:], nil
		}
		if stored.ID != 0 {
			trace(notice("The embedding model has changed, so passages are embedded again with %s.", m.embedder.Name()))
		}
		m.extra = nil
		if err := m.store.ReplaceIndexEmbedder(ctx, stored.ID, m.embedder.Name(), pack(vectors[0])); err != nil {
			return 0, nil, err
		}
	}
	return 0, nil, errors.New("another process is using another embedding model")
}

// embedMissing stores each batch as it comes, so that no work is done twice.
func (m *meaning) embedMissing(ctx context.Context, roots []string, model int64, allowance int, progress func(done, total int)) error {
	missing, err := m.store.MissingVectors(ctx, roots)
	if err != nil {
		return err
	}
	var done, total int
	for _, gap := range missing {
		total += gap.Count
	}
	var rows []store.Vectors
	var passages []evidence.Passage
	flush := func() error {
		if len(passages) == 0 {
			return nil
		}
		progress(done, total)
		packed, err := m.embedPassages(ctx, passages, allowance)
		if err != nil {
			return err
		}
		for i, row := range rows {
			rows[i].Data, packed = slices.Concat(packed[:row.Count]...), packed[row.Count:]
		}
		err = m.store.PutVectors(context.WithoutCancel(ctx), model, rows)
		done, rows, passages = done+len(passages), nil, nil
		progress(done, total)
		return err
	}
	for _, gap := range missing {
		source, file, err := m.store.IndexedSource(ctx, gap.File)
		if err != nil {
			return err
		}
		if source == nil || !unchanged(file) {
			continue
		}
		for next := gap.First; next < len(source.Blocks); {
			count := min(len(source.Blocks)-next, embedBatch-len(passages))
			rows = append(rows, store.Vectors{File: gap.File, First: next, Count: count})
			for _, block := range source.Blocks[next : next+count] {
				passages = append(passages, source.Passage(block))
			}
			if next += count; len(passages) == embedBatch {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	return flush()
}

// embedPassages returns packed vectors. A passage goes with its title and
// heading, which often hold its subject.
func (m *meaning) embedPassages(ctx context.Context, passages []evidence.Passage, allowance int) ([][]byte, error) {
	texts := make([]string, len(passages))
	for i, passage := range passages {
		texts[i] = text.Line(passage.Source.Title, 200) + "\n"
		if passage.Heading != passage.Source.Title && passage.Heading != "" {
			texts[i] += text.Line(passage.Heading, 200) + "\n"
		}
		texts[i] += passage.Text
		m.spent += text.Tokens(texts[i])
	}
	if allowance > 0 && m.spent > allowance {
		return nil, errAllowance
	}
	vectors, err := m.embed(ctx, texts)
	packed := make([][]byte, len(vectors))
	for i, vector := range vectors {
		packed[i] = pack(vector)
	}
	return packed, err
}

// embed returns vectors of length one. It may shorten texts in place.
func (m *meaning) embed(ctx context.Context, texts []string) ([][]float32, error) {
	for i := range texts {
		for text.Tokens(texts[i]) > embedTokens {
			runes := []rune(texts[i])
			texts[i] = string(runes[:len(runes)*4/5])
		}
	}
	vectors, err := m.embedder.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("the server returned %d vectors for %d texts", len(vectors), len(texts))
	}
	units := make([][]float32, len(vectors))
	for i, vector := range vectors {
		var square float64
		for _, x := range vector {
			square += float64(x) * float64(x)
		}
		if len(vector) != len(vectors[0]) || !(square > 0) {
			return nil, errors.New("the server returned empty or uneven vectors")
		}
		for _, x := range vector {
			units[i] = append(units[i], x/float32(math.Sqrt(square)))
		}
	}
	return units, nil
}

// pack stores a unit vector in a quarter of the room: a scale, then a signed
// byte for each dimension.
func pack(vector []float32) []byte {
	scale := max(slices.Max(vector), -slices.Min(vector)) / math.MaxInt8
	packed := binary.LittleEndian.AppendUint32(make([]byte, 0, 4+len(vector)), math.Float32bits(scale))
	for _, x := range vector {
		packed = append(packed, byte(int8(math.Round(float64(x/scale)))))
	}
	return packed
}

// cosine compares a unit vector with a packed one, and is zero if their sizes differ.
func cosine(vector []float32, packed []byte) float64 {
	if len(packed) != 4+len(vector) {
		return 0
	}
	var dot float32
	for i, x := range packed[4:] {
		dot += vector[i] * float32(int8(x))
	}
	return float64(dot * math.Float32frombits(binary.LittleEndian.Uint32(packed)))
}
