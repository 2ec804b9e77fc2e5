package fetch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"opco/config"
	"opco/pkg/fault"
	"opco/pkg/store"
)

const fact = "Container throughput at the port rose 3.1% to 14.2 million TEU last year."

func article(title string, paragraphs ...string) string {
	return "<!doctype html><html><head><title>" + title + "</title></head><body><main><p>" + strings.Join(paragraphs, "</p><p>") + "</p></main></body></html>"
}

// site is a loopback server that counts its requests by path.
type site struct {
	*httptest.Server
	*http.ServeMux
	mu     sync.Mutex
	visits map[string]int
}

func newSite(t *testing.T) *site {
	s := &site{ServeMux: http.NewServeMux(), visits: map[string]int{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.visits[r.URL.Path]++
		s.mu.Unlock()
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

// serve answers path with a status, a body, and headers as pairs.
func (s *site) serve(path string, status int, body string, header ...string) {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func (s *site) count(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.visits[path]
}

func (s *site) host() string { return strings.TrimPrefix(s.URL, "http://") }

func newFetcher(t *testing.T, cache *store.Store, allowed ...string) *Fetcher {
	t.Helper()
	fetcher, err := New(Options{Config: config.Fetch{AllowPrivate: allowed}, Store: cache})
	if err != nil {
		t.Fatal(err)
	}
	return fetcher
}

func newStore(t *testing.T) *store.Store {
	t.Helper()
	opened, err := store.Open(filepath.Join(t.TempDir(), "operator.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func wantText(t *testing.T, f *Fetcher, request Request, want string) {
	t.Helper()
	source, err := f.Get(t.Context(), request)
	if err != nil {
		t.Fatalf("%s: %v", request.URL, err)
	}
	if !strings.Contains(source.Text, want) {
		t.Fatalf("%s: text %q lacks %q", request.URL, source.Text, want)
	}
}

func wantError(t *testing.T, f *Fetcher, request Request, kind fault.Kind, words string) {
	t.Helper()
	_, err := f.Get(t.Context(), request)
	if fault.KindOf(err) != kind || !strings.Contains(err.Error()+" "+fault.HintOf(err), words) {
		t.Errorf("%s: got %q (%v), want %q with %q", request.URL, fault.KindOf(err), err, kind, words)
	}
}
