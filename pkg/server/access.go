package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"opco/pkg/fault"
)

// admit stands before every route. The Host check stops DNS rebinding, and the
// Origin check stops another site, or another port of this machine, from using a browser's cookie.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin") // with no-referrer, a form would send "Origin: null"
	header.Set("Cache-Control", "no-store")
	if r.ContentLength != 0 {
		// It also holds for a body that is refused unread. readBody lifts it.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(clientPatience))
	}
	switch origin := r.Header.Get("Origin"); {
	case !s.answersTo(r.Host):
		s.fail(w, fault.New(fault.Declined, "this server does not answer to the host %.100q", r.Host).Next("start it with --allow-host NAME"))
	case origin != "" && !sameHost(origin, r.Host):
		s.fail(w, fault.New(fault.Declined, "requests from the origin %.100q are refused", origin))
	default:
		s.routes.ServeHTTP(w, r)
	}
}

func hostname(hostport string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostport}).Hostname()), ".")
}

func (s *Server) answersTo(host string) bool {
	name := hostname(host)
	if address, err := netip.ParseAddr(name); err == nil && (address.IsLoopback() || s.options.Exposed) {
		return true
	}
	return name == "localhost" || name != "" && slices.ContainsFunc(s.options.Hosts, func(allowed string) bool { return hostname(allowed) == name })
}

func sameHost(origin, host string) bool {
	parsed, err := url.Parse(origin)
	return err == nil && strings.EqualFold(parsed.Host, host)
}

// sameSecret takes the same time whatever the lengths and the contents.
func sameSecret(given, wanted string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(wanted))
	return hmac.Equal(a[:], b[:]) && wanted != ""
}

func (s *Server) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && sameSecret(strings.TrimSpace(token), s.options.Token)
}

// pass is a browser's cookie. Browsers share cookies between ports, so its name
// has the port, and its value is not the token and does not open the API.
func (s *Server) pass(r *http.Request) *http.Cookie {
	mac := hmac.New(sha256.New, []byte(s.options.Token))
	mac.Write([]byte("reading room"))
	return &http.Cookie{
		Name:     "opco" + (&url.URL{Host: r.Host}).Port(),
		Value:    hex.EncodeToString(mac.Sum(nil)),
		Path:     "/",
		MaxAge:   int(30 * 24 * time.Hour / time.Second),
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   r.Header.Get("X-Forwarded-Proto") == "https",
	}
}

func (s *Server) hasPass(r *http.Request) bool {
	if r.Method == http.MethodPost && r.Header.Get("Origin") == "" {
		return false // a browser names the origin of every POST
	}
	pass := s.pass(r)
	return slices.ContainsFunc(r.CookiesNamed(pass.Name), func(given *http.Cookie) bool { return sameSecret(given.Value, pass.Value) })
}
