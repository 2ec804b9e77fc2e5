package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const searxSettings = `search: {}
server: {port: %d, bind_address: 127.0.0.1, secret_key: test, base_url: false}
ui: {static_path: /usr/share/python3-searx/static, templates_path: /usr/share/python3-searx/templates, default_theme: oscar}
outgoing: {request_timeout: 10}
locales: {en: English}
doi_resolvers: {x: ''}
default_doi_resolver: x
engines:
- {name: lab, engine: json_engine, enable_http: true, search_url: '%s?q={query}', results_query: results, url_query: url, title_query: title, content_query: content}
`

// StartSearx runs Debian's searx until ctx ends, and returns its address. Its
// only engine is the one at engineURL, such as a lab's URL + "/search". Its
// settings go into dir.
func StartSearx(ctx context.Context, dir, engineURL string) (string, error) {
	free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	address := free.Addr().(*net.TCPAddr)
	settings := filepath.Join(dir, "settings.yml")
	if err := errors.Join(free.Close(), os.WriteFile(settings, fmt.Appendf(nil, searxSettings, address.Port, engineURL), 0o600)); err != nil {
		return "", err
	}
	server := exec.CommandContext(ctx, "searx-run")
	server.Env = append(os.Environ(), "SEARX_SETTINGS_PATH="+settings)
	if err := server.Start(); err != nil {
		return "", err
	}
	ctx, ended := context.WithTimeout(ctx, time.Minute)
	go func() {
		_ = server.Wait() // it is killed when ctx ends
		ended()
	}()
	for waitUntil(ctx, time.Now().Add(100*time.Millisecond)) {
		if connection, err := net.Dial("tcp", address.String()); err == nil {
			return "http://" + address.String(), connection.Close()
		}
	}
	return "", errors.New("searx-run did not start to listen")
}
