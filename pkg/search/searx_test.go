package search

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"opco/config"
	"opco/pkg/fetch"
)

const searxSettings = `search: {}
server: {port: %d, bind_address: 127.0.0.1, secret_key: test, base_url: false}
ui: {static_path: /usr/share/python3-searx/static, templates_path: /usr/share/python3-searx/templates, default_theme: oscar}
outgoing: {request_timeout: 10}
locales: {en: English}
doi_resolvers: {x: ''}
default_doi_resolver: x
engines:
- {name: mock, engine: json_engine, enable_http: true, search_url: '%s/engine?q={query}', results_query: results, url_query: url, title_query: title, content_query: content}
`

// startSearx runs Debian's searx with the mock as its only engine.
func startSearx(t *testing.T, m *mock) string {
	free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().(*net.TCPAddr)
	_ = free.Close()
	settings := filepath.Join(t.TempDir(), "settings.yml")
	if err := os.WriteFile(settings, fmt.Appendf(nil, searxSettings, address.Port, m.URL), 0o600); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), "searx-run")
	server.Env = append(os.Environ(), "SEARX_SETTINGS_PATH="+settings)
	server.Stderr = t.Output()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for range 600 {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			_ = conn.Close()
			return "http://" + address.String()
		}
		fetch.Pause(t.Context(), 100*time.Millisecond)
	}
	t.Fatal("searx did not start")
	return ""
}

func TestRealSearx(t *testing.T) {
	if os.Getenv("OPCO_REAL") != "1" {
		t.Skip("set OPCO_REAL=1 to run searx")
	}
	m := newMock(t)
	m.serve("/engine", 200, `{"results":[
		{"url":"MOCK/report","title":"Annual report","content":"A snippet says 99 million."},
		{"url":"MOCK/private/plan","title":"Plan","content":"Rotterdam"},
		{"url":"MOCK/wall","title":"News","content":"Rotterdam"}]}`)
	m.serve("/robots.txt", 200, "User-agent: *\nDisallow: /private\n")
	m.serve("/report", 200, "<html><title>Annual report</title><body><p>"+answer+"</p>")
	m.serve("/wall", 403, "")
	// The guard allows only the mock's port, so this also shows that the search server is exempt.
	tr := newTrial(t, Options{Engine: newEngine(t, config.Search{URL: startSearx(t, m)}), Reader: m.resolver(t), Filters: Filters{Lang: "en"}})
	got, _ := tr.find(t, question+" !!g & Zürich")
	expect(t, got, answer, "!99 million")
	expect(t, tr.traces, "SearXNG at 127.0.0.1", "read "+m.URL+"/report", "refused "+m.URL+"/private/plan", "unreadable "+m.URL+"/wall")
	expect(t, m.asked("/"), "q:["+question+" g & Zürich]", "!/private")
}
