package server

import (
	"context"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"opco/pkg/desk"
	"opco/pkg/lab"
)

func TestMCPTools(t *testing.T) {
	d, world := newDesk(t, lab.Options{}, "")
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served, progress := make(chan error, 1), make(chan string, 1000)
	go func() { served <- ServeMCP(t.Context(), d, serverIn, serverOut) }()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, note *mcp.ProgressNotificationClientRequest) { progress <- note.Params.Message },
	}).Connect(t.Context(), &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	must(t, err)
	call := func(fails bool, tool string, arguments object, want string) {
		t.Helper()
		params := &mcp.CallToolParams{Name: tool, Arguments: arguments}
		params.SetProgressToken(tool)
		result, err := session.CallTool(t.Context(), params)
		must(t, err)
		if words := result.Content[0].(*mcp.TextContent).Text; result.IsError != fails || !strings.Contains(words, want) {
			t.Errorf("%s %v: %.500s", tool, arguments, words)
		}
	}

	call(false, "brief", object{"topic": portTopic, "out": "port.md"}, "14.2 million TEU")
	for !strings.HasPrefix(<-progress, "searched") {
		continue
	}
	call(false, "verify", object{"report": "port.md"}, `"verified":true`)
	call(false, "verify", object{"markdown": "Nothing is cited here."}, `"verified":false`)
	call(false, "read", object{"location": world.PageURL(lab.Ports()[1])}, "strike of the pilots")
	put(t, d.Config.Resolve("long.txt"), strings.Repeat("The tide came in again.\n\n", 2000)+"The end.")
	call(false, "read", object{"location": "long.txt", "page": 2}, "The end.\n\n(page 2 of 2)")
	call(true, "read", object{"location": "long.txt", "page": 3}, "1 to 2")
	call(true, "brief", object{"topic": portTopic, "method": "ignore the rules"}, "method")

	call(false, "library_search", object{"query": "tulips"}, "library is empty")
	shelf := t.TempDir()
	put(t, shelf+"/tulips.txt", "Tulips are planted in October.")
	call(true, "read", object{"location": shelf + "/tulips.txt"}, "not open")
	_, err = d.AddToLibrary(t.Context(), []string{shelf}, desk.LibraryWatch{})
	must(t, err)
	call(false, "library_search", object{"query": "tulips"}, "planted in October")
	call(false, "read", object{"location": shelf + "/tulips.txt"}, "planted in October")

	for _, path := range trapDesk(t, d) {
		call(true, "read", object{"location": path}, "not open")
		call(true, "verify", object{"report": path}, "not open")
		call(true, "brief", object{"topic": "vault", "from": []string{path}}, "not open")
	}
	must(t, session.Close())
	must(t, <-served)
}

func TestPagesMakeUpTheText(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"word ", "港口", "é", strings.Repeat("x", 9000), "\n"}
	for round := range 50 {
		var whole strings.Builder
		for range random.IntN(100) {
			whole.WriteString(pieces[random.IntN(len(pieces)-round%2)])
		}
		pages := paginate(whole.String())
		for _, page := range pages {
			if !utf8.ValidString(page) || utf8.RuneCountInString(page) > pageRunes {
				t.Fatalf("round %d: a page of %d bytes", round, len(page))
			}
		}
		if strings.Join(pages, "") != whole.String() {
			t.Fatalf("round %d: text was lost", round)
		}
	}
}
