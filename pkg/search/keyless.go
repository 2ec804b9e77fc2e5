package search

import (
	"bytes"
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
)

// The free tiers, which are asked only when the user has set no service.
var (
	keenableKeyless = provider{name: "keenable", title: "Keenable (keyless)", base: "https://api.keenable.ai", perSecond: 10, ask: askKeenable}
	tavilyKeyless   = provider{name: "tavily", title: "Tavily (keyless)", base: "https://api.tavily.com", ask: askTavily}
	exaMCP          = provider{name: "exa_mcp", title: "Exa (keyless)", base: "https://mcp.exa.ai", perSecond: 2, ask: askExaMCP}
	parallelMCP     = provider{name: "parallel", title: "Parallel (keyless)", base: "https://search.parallel.ai", ask: askParallel}
)

func askExaMCP(ctx context.Context, s *service, query Query) (Hits, error) {
	answer, err := callTool(ctx, s, "web_search_exa", map[string]any{"query": query.withOperators(1000, 200), "numResults": hitsPerPage})
	if err != nil || strings.HasPrefix(answer, "No search results found") {
		return Hits{}, err
	}
	hits := Hits{Results: parseExaBlocks(answer)}
	if len(hits.Results) == 0 {
		return Hits{}, errReported(answer)
	}
	return hits, nil
}

func parseExaBlocks(answer string) []Hit {
	var hits []Hit
	for block := range strings.SplitSeq(answer, "\n\n---\n\n") {
		head, highlights, _ := strings.Cut(block, "\nHighlights:")
		fields := map[string]string{}
		for line := range strings.Lines(head) {
			if name, value, ok := strings.Cut(strings.TrimSpace(line), ": "); ok && value != "N/A" && fields[name] == "" {
				fields[name] = value
			}
		}
		if strings.HasPrefix(strings.TrimSpace(head), "Title:") && fields["URL"] != "" {
			hits = append(hits, newHit(fields["URL"], fields["Title"], highlights, fields["Published"]))
		}
	}
	return hits
}

var parallelSession = sync.OnceValue(rand.Text)

func askParallel(ctx context.Context, s *service, query Query) (Hits, error) {
	answer, err := callTool(ctx, s, "web_search", map[string]any{
		"objective": query.Text, "search_queries": []string{query.withOperators(200, 40)}, "session_id": parallelSession(),
	})
	if err != nil {
		return Hits{}, err
	}
	var reply struct {
		errorInside
		Results []struct {
			URL, Title string
			Excerpts   []string
		}
	}
	if decodeJSON([]byte(answer), &reply) != nil {
		return Hits{}, errReported(answer)
	}
	var hits Hits
	for _, result := range reply.Results {
		hits.Results = append(hits.Results, newHit(result.URL, result.Title, strings.Join(result.Excerpts, " "), ""))
	}
	return hits, reply.err()
}

// callTool makes one MCP call. Both servers take it with no handshake, which
// saves the two round trips that a full client would make first.
func callTool(ctx context.Context, s *service, name string, arguments map[string]any) (string, error) {
	body, err := s.call(ctx, exchange{
		address: "/mcp",
		header:  http.Header{"Accept": {"application/json, text/event-stream"}},
		body: map[string]any{
			"jsonrpc": "2.0", "id": 1, "method": "tools/call",
			"params": map[string]any{"name": name, "arguments": arguments},
		},
	})
	if err != nil {
		return "", err
	}
	return toolText(body)
}

// toolText finds the result in a JSON reply, or among the events of a stream.
func toolText(body []byte) (string, error) {
	messages := [][]byte{body}
	for line := range bytes.Lines(body) {
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			messages = append(messages, data)
		}
	}
	for _, message := range messages {
		var reply struct {
			errorInside
			Result struct {
				IsError bool
				Content []struct{ Text string }
			}
		}
		if decodeJSON(message, &reply) != nil {
			continue
		}
		switch result := reply.Result; {
		case reply.err() != nil:
			return "", reply.err()
		case result.IsError:
			return "", errReported(string(message))
		case len(result.Content) > 0:
			return result.Content[0].Text, nil
		}
	}
	return "", errMalformed()
}
