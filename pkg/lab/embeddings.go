package lab

import (
	"hash/crc32"
	"math"
	"net/http"
)

const (
	embeddingsAPI = "embeddings"
	dimensions    = 256
)

// serveEmbeddings records each text as a user message, and has no delay.
func (l *Lab) serveEmbeddings(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Model string
		Input []string
	}
	request, ok := receive(w, r, embeddingsAPI, &body)
	if !ok {
		return
	}
	request.Model = body.Model
	data := make([]object, len(body.Input))
	for i, text := range body.Input {
		request.add(Message{Role: "user", Text: text})
		data[i] = object{"object": "embedding", "index": i, "embedding": Vector(text)}
	}
	if x := l.answer(w, r, request, func(Request) Reply { return Reply{} }, 0); x != nil && !x.spoiled() {
		x.report()
		writeJSON(w, object{"object": "list", "model": body.Model, "data": data,
			"usage": object{"prompt_tokens": x.usage.Input, "total_tokens": x.usage.Input}})
	}
}

// Vector is the lab's embedding: texts are alike as far as they share words.
func Vector(text string) []float32 {
	vector := make([]float32, dimensions)
	vector[0] = 0.01 // so that no vector is zero
	for _, term := range terms(text) {
		vector[crc32.ChecksumIEEE([]byte(term))%dimensions]++
	}
	var squares float64
	for _, value := range vector {
		squares += float64(value * value)
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(squares))
	}
	return vector
}
