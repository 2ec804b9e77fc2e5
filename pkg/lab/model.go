package lab

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Script is a model: it gives the reply to a request.
type Script func(Request) Reply

// Request is one call to the model, whichever API it came through.
type Request struct {
	// API is "chat", "responses" or "embeddings".
	API      string
	Model    string
	System   string
	Messages []Message
	// Tools names those that may be called: none on a last turn.
	Tools     []string
	MaxTokens int
	Header    http.Header
	Body      string
	Received  time.Time

	// FirstToken and Usage are filled in as the reply goes out. Usage stays
	// zero for a reply that reported none.
	FirstToken time.Time
	Usage      Usage
}

// Message has the role "user", "assistant" or "tool".
type Message struct {
	Role  string
	Text  string
	Calls []Call
}

// Call is a tool call, with its arguments as JSON or as a model might garble them.
type Call struct{ Name, Arguments string }

// Usage counts tokens.
type Usage struct{ Input, Output int }

// Reply is what the model says.
type Reply struct {
	Text      string
	Calls     []Call
	Reasoning string
	Fault     Fault
}

// Fault spoils a reply. The zero value spoils nothing.
type Fault struct {
	// Status refuses the request, with Body or else a plain error in OpenAI's shape.
	Status     int
	Body       string
	RetryAfter string
	// Cut ends the stream halfway, and Stall goes silent there.
	Cut, Stall bool
}

// Calling is a reply that calls one tool; arguments is encoded as JSON.
func Calling(tool string, arguments any) Reply {
	return Reply{Calls: []Call{{Name: tool, Arguments: string(encode(arguments))}}}
}

// Offers reports whether the model may call the tool.
func (r Request) Offers(tool string) bool { return slices.Contains(r.Tools, tool) }

// Prompt is the latest user message.
func (r Request) Prompt() string {
	for _, message := range slices.Backward(r.Messages) {
		if message.Role == "user" {
			return message.Text
		}
	}
	return ""
}

// Rounds counts the replies with tool calls since the latest user message.
func (r Request) Rounds() (rounds int) {
	for _, message := range slices.Backward(r.Messages) {
		if message.Role == "user" {
			break
		}
		if len(message.Calls) > 0 {
			rounds++
		}
	}
	return rounds
}

// Tokens is how the lab counts: four bytes make one.
func Tokens(text string) int { return (len(text) + 3) / 4 }

func (l *Lab) serveModels(w http.ResponseWriter, r *http.Request) {
	if l.admits(w, r) {
		writeJSON(w, object{"object": "list", "data": []object{{"id": ModelName, "object": "model"}}})
	}
}

type object = map[string]any

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic("lab: " + err.Error())
	}
	return data
}

func writeJSON(w http.ResponseWriter, value object) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, "%s", encode(value))
}

// content is a message's text, sent as a string or as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text)
	}
	return nil
}

// add puts a message into the request, with instructions kept apart.
func (r *Request) add(message Message) {
	if message.Role == "system" || message.Role == "developer" {
		r.System = strings.TrimPrefix(r.System+"\n"+message.Text, "\n")
		return
	}
	r.Messages = append(r.Messages, message)
}

// offer notes the tools that may be called, and returns the tokens of them all.
func (r *Request) offer(tools []json.RawMessage, choice any) (tokens int) {
	for _, raw := range tools {
		var tool struct {
			Name     string
			Function struct{ Name string }
		}
		if json.Unmarshal(raw, &tool) == nil && choice != "none" {
			r.Tools = append(r.Tools, tool.Name+tool.Function.Name)
		}
		tokens += Tokens(string(raw))
	}
	return tokens
}
