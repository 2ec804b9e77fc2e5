package model

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"opco/config"
	"opco/pkg/text"
)

const (
	// maxBody bounds one response. A stream takes about 250 bytes a token.
	maxBody      = 64 << 20
	maxErrorBody = 64 << 10
)

// sharedHTTP keeps enough idle connections for every stream of a busy server
// to find one. It follows no redirect, so a key stays with its host.
var sharedHTTP = sync.OnceValue(func() *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 20 * time.Second},
			MaxIdleConnsPerHost: 256,
			IdleConnTimeout:     90 * time.Second,
			TLSHandshakeTimeout: 10 * time.Second,
		},
	}
})

// endpoint sends requests to one target.
type endpoint struct {
	*target
	base atomic.Pointer[url.URL]
	// reached is set once the server has taken a request: from then on, a
	// failure to connect is an outage to wait out, not a wrong address.
	reached atomic.Bool
	http    *http.Client
	sleep   func(context.Context, time.Duration) error
}

func newEndpoint(t *target) *endpoint {
	e := &endpoint{target: t, http: sharedHTTP(), sleep: sleep}
	e.base.Store(t.bases[0])
	return e
}

// send posts body, or gets if there is none, and returns the response's body.
// A base_url without a path is tried again under /v1, which people often leave out.
func (e *endpoint) send(ctx context.Context, path string, body any) (io.ReadCloser, error) {
	base := e.base.Load()
	answer, err := e.sendTo(ctx, base, path, body)
	if base.Path != "" || !isUnknownRoute(err) {
		return answer, err
	}
	versioned := *base
	versioned.Path = "/v1"
	if answer, err = e.sendTo(ctx, &versioned, path, body); !isUnknownRoute(err) {
		e.base.Store(&versioned)
	}
	return answer, err
}

func (e *endpoint) sendTo(ctx context.Context, base *url.URL, path string, body any) (io.ReadCloser, error) {
	// openai.NewClient would add OpenAI's key and headers from the environment.
	sdk := openai.Client{Options: []option.RequestOption{
		option.WithHTTPClient(e.http),
		option.WithBaseURL((&url.URL{Scheme: base.Scheme, User: base.User, Host: base.Host, Path: base.Path}).String()),
		option.WithMaxRetries(0),
		option.WithMiddleware(keepRefusal),
	}}
	if e.key != "" {
		sdk.Options = append(sdk.Options, option.WithAPIKey(e.key))
	}
	if base.Hostname() == "api.anthropic.com" && path != chatPath {
		// Only the completions route is sure to take a bearer token.
		sdk.Options = append(sdk.Options, option.WithHeaderDel("Authorization"),
			option.WithHeader("X-Api-Key", e.key), option.WithHeader("Anthropic-Version", "2023-06-01"))
	}
	for name, values := range base.Query() {
		sdk.Options = append(sdk.Options, option.WithQuery(name, values[0]))
	}
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	var response *http.Response
	if err := sdk.Execute(ctx, method, path, body, &response); err != nil {
		// The URL that this error would quote may hold a secret.
		if failed, ok := errors.AsType[*url.Error](err); ok {
			return nil, failed.Err
		}
		return nil, err
	}
	e.reached.Store(true)
	return http.MaxBytesReader(nil, response.Body, maxBody), nil
}

// keepRefusal reads an error response before the SDK does, which loses the
// status and the text of those that are not shaped like OpenAI's.
func keepRefusal(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // the status alone will do
	return nil, parseRefusal(response.StatusCode, response.Header, body)
}

// fetch decodes the JSON answer of a route under base.
func (e *endpoint) fetch(ctx context.Context, base *url.URL, path string, body, into any) error {
	answer, err := e.sendTo(ctx, base, path, body)
	if err != nil {
		return err
	}
	return decodeBody(answer, into)
}

func decodeBody(body io.ReadCloser, into any) error {
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	if json.Unmarshal(data, into) != nil {
		return errNotAModel
	}
	return nil
}

// server names the other end in a message.
func (e *endpoint) server() string {
	switch {
	case e.Name == customName:
		return "the model server at " + e.base.Load().Host
	case e.Local:
		return e.Name + " at " + e.base.Load().Host
	}
	return e.Name
}

// quote makes a server's words fit to show: short, on one line, with no key.
func (e *endpoint) quote(words string) string {
	base := e.base.Load()
	password, _ := base.User.Password()
	for _, secret := range []string{e.key, password, base.RawQuery} {
		// A shorter value is a placeholder, and would match inside ordinary words.
		if len(secret) >= 6 {
			words = strings.ReplaceAll(words, secret, "[redacted]")
		}
	}
	return text.Line(config.Redact(words), 300)
}
