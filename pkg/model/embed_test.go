package model

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"opco/pkg/fault"
	"opco/pkg/lab"
)

func embedderWith(t *testing.T, name string, replies ...canned) (*Embedder, *standIn) {
	t.Helper()
	withKeys(t)
	embedder, err := OpenEmbedder(Options{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	server := &standIn{replies: replies}
	server.attach(t, embedder.endpoint)
	return embedder, server
}

func vectorsOf(items string) canned { return canned{status: 200, body: `{"data":[` + items + `]}`} }

func TestEmbeddingInBatchesKeepsTheOrder(t *testing.T) {
	isolate(t)
	world := lab.Start(lab.Options{})
	defer world.Close()
	world.Inject(lab.Fault{Status: 429, RetryAfter: "0"})
	embedder, err := OpenEmbedder(Options{Name: "vectors", BaseURL: world.ModelURL()})
	same(t, "error", err, nil)
	texts := []string{"", strings.Repeat("é", 50_000)}
	for i := range 200 {
		texts = append(texts, fmt.Sprint("text ", i))
	}
	vectors, usage, err := embedder.Embed(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for i := 2; i < len(texts); i++ {
		same(t, texts[i], slices.Equal(vectors[i], lab.Vector(texts[i])), true)
	}
	same(t, "tokens", usage.Input, world.Usage().Input)
	same(t, "four batches and a retry", len(world.Requests()), 5)
	for _, request := range world.Requests() {
		for _, input := range request.Messages {
			same(t, "an input is empty or too long", input.Text == "" || len(input.Text) > maxTextBytes, false)
		}
	}
}

func TestVectorsAsProvidersSendThem(t *testing.T) {
	for why, items := range map[string]string{
		"out of order":    `{"index":1,"embedding":[2]},{"index":0,"embedding":[1]}`,
		"no index when 0": `{"embedding":[1]},{"index":1,"embedding":[2]}`,
		"no index at all": `{"embedding":[1]},{"embedding":[2]}`,
		"base64":          `{"index":0,"embedding":"AACAPw=="},{"index":1,"embedding":"AAAAQA=="}`,
	} {
		embedder, _ := embedderWith(t, "text-embedding-3-small", vectorsOf(items))
		vectors, usage, err := embedder.Embed(t.Context(), []string{"a", "b"})
		same(t, why, fmt.Sprint(vectors, usage.Estimated, err), "[[1] [2]] true <nil>")
	}
}

func TestVectorsThatDoNotFitAreRefused(t *testing.T) {
	for _, items := range []string{
		`{"embedding":[1]}`, `{"embedding":[1]},{"embedding":[1,2]}`,
		`{"index":1,"embedding":[1]},{"index":1,"embedding":[1]}`, `{"embedding":[1]},{"index":7,"embedding":[1]}`,
	} {
		embedder, _ := embedderWith(t, "ollama/m", vectorsOf(items))
		_, _, err := embedder.Embed(t.Context(), []string{"a", "b"})
		wantFault(t, err, fault.Failed, "one vector")
	}
}

func TestATextThatIsTooLongIsShortened(t *testing.T) {
	tooLong := canned{status: 500, body: `{"error":{"message":"input is too large to process. increase the physical batch size"}}`}
	embedder, server := embedderWith(t, "vllm/m", tooLong, vectorsOf(`{"embedding":[1]}`), tooLong, vectorsOf(`{"embedding":[2]}`))
	vectors, _, err := embedder.Embed(t.Context(), []string{"a", strings.Repeat("b", 900)})
	same(t, "vectors", fmt.Sprint(vectors, err), "[[1] [2]] <nil>")
	same(t, "last input", server.sent[3].field("input", 0), `"`+strings.Repeat("b", 600)+`"`)
}

func TestGeminiGetsAHundredTextsAtMost(t *testing.T) {
	embedder, server := embedderWith(t, "gemini/gemini-embedding-001", vectorsOf(strings.Repeat(`{"embedding":[1]},`, 99)+`{"embedding":[1]}`))
	_, _, err := embedder.Embed(t.Context(), slices.Repeat([]string{"a"}, 300))
	same(t, "error", err, nil)
	same(t, "requests", len(server.sent), 3)
}

func TestWhatCannotEmbedIsRefusedAtOnce(t *testing.T) {
	withKeys(t)
	for _, name := range []string{"auto", "extractive", "ollama", "anthropic/voyage", "groq/m", "deepseek/m"} {
		_, err := OpenEmbedder(Options{Name: name})
		wantFault(t, err, fault.Usage, "text-embedding-3-small")
	}
}
