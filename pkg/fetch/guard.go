package fetch

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
	"golang.org/x/net/http/httpproxy"

	"opco/pkg/fault"
)

// guard is the transport of every page request. A direct connection is checked
// on the very address that it is about to use, so no DNS answer can change
// after the check. A proxy dials for us, so there the name is checked first.
type guard struct {
	names  []string // allowed, as "host" or "host:port"
	ranges []netip.Prefix
	public *ssrf.Guardian

	lookup          func(ctx context.Context, network, host string) ([]netip.Addr, error)
	proxyFor        func(*url.URL) (*url.URL, error)
	direct, proxied *http.Transport
}

func newGuard(allowed []string) (*guard, error) {
	g := &guard{
		public:   ssrf.New(),
		lookup:   net.DefaultResolver.LookupNetIP,
		proxyFor: httpproxy.FromEnvironment().ProxyFunc(),
		direct:   NewTransport(),
		proxied:  NewTransport(),
	}
	g.direct.Proxy, g.direct.DialContext = nil, g.dial
	for _, entry := range allowed {
		entry = strings.TrimSpace(entry)
		if prefix, err := netip.ParsePrefix(entry); err == nil {
			g.ranges = append(g.ranges, prefix)
		} else if addr, err := netip.ParseAddr(strings.Trim(entry, "[]")); err == nil {
			g.ranges = append(g.ranges, netip.PrefixFrom(addr, addr.BitLen()))
		} else if entry != "" && !strings.ContainsAny(entry, "/* ") {
			g.names = append(g.names, HostName(entry))
		} else {
			return nil, fault.New(fault.Usage, "fetch.allow_private: %q is neither a host nor a range", entry).
				Next("write it as wiki.internal, 10.1.2.3 or 10.0.0.0/8")
		}
	}
	return g, nil
}

// NewTransport returns a transport with no guard, which uses the proxies of
// the environment. It is for servers that the user has chosen.
func NewTransport() *http.Transport {
	proxyFor := httpproxy.FromEnvironment().ProxyFunc()
	return &http.Transport{
		Proxy:                  func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) },
		DialContext:            (&net.Dialer{Timeout: pageTimeout}).DialContext,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    pageTimeout,
		MaxIdleConns:           64,
		MaxIdleConnsPerHost:    maxPerHost,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: 256 << 10,
	}
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	proxy, err := g.proxyFor(request.URL)
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return g.direct.RoundTrip(request)
	}
	if !g.allowsName(request.URL.Hostname(), portOf(request.URL)) {
		if err := g.checkName(request.Context(), request.URL.Hostname(), g.ranges); err != nil {
			return nil, err
		}
	}
	return g.proxied.RoundTrip(request)
}

func (g *guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: pageTimeout}
	if !g.allowsName(host, port) {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			peer, err := netip.ParseAddrPort(resolved)
			if err != nil {
				return err
			}
			return g.checkAddr(host, peer.Addr(), g.ranges)
		}
	}
	return dialer.DialContext(ctx, network, address)
}

func (g *guard) allowsName(host, port string) bool {
	host = HostName(host)
	return slices.Contains(g.names, host) || slices.Contains(g.names, net.JoinHostPort(host, port))
}

func (g *guard) checkAddr(host string, addr netip.Addr, allowed []netip.Prefix) error {
	addr = addr.Unmap().WithZone("")
	// An IPv6-only network reaches IPv4 sites through this prefix.
	if raw := addr.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(addr) {
		addr = netip.AddrFrom4([4]byte(raw[12:]))
	}
	if slices.ContainsFunc(allowed, func(p netip.Prefix) bool { return p.Contains(addr) }) || g.public.SafeAddr(addr) == nil {
		return nil
	}
	return refusal(host)
}

// checkName judges a host that we will not dial ourselves. Behind a proxy,
// public names often do not resolve at all; those are judged by their form.
func (g *guard) checkName(ctx context.Context, host string, allowed []netip.Prefix) error {
	if addr, err := netip.ParseAddr(host); err == nil {
		return g.checkAddr(host, addr, allowed)
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	addrs, _ := g.lookup(ctx, "ip", host)
	for _, addr := range addrs {
		if err := g.checkAddr(host, addr, allowed); err != nil {
			return err
		}
	}
	if len(addrs) == 0 && !looksPublic(host) {
		return refusal(host)
	}
	return nil
}

// looksPublic rejects bare names, endings kept for private use, and numbers
// such as 0x7f.1 that some resolvers read as an address.
func looksPublic(host string) bool {
	labels := strings.Split(HostName(host), ".")
	last := labels[len(labels)-1]
	private := []string{"localhost", "localdomain", "local", "internal", "intranet", "private", "corp", "home", "lan", "svc", "arpa", "onion"}
	return len(labels) > 1 && last != "" && last[0] >= 'a' && last[0] <= 'z' && !slices.Contains(private, last)
}

// Public reports whether a URL's host may be mentioned to an outside service.
// A host that fetch.allow_private opens is still private.
func (f *Fetcher) Public(ctx context.Context, target *url.URL) bool {
	host := target.Hostname()
	if _, err := netip.ParseAddr(host); err != nil && !looksPublic(host) {
		return false
	}
	return !f.guard.allowsName(host, portOf(target)) && f.guard.checkName(ctx, host, nil) == nil
}

func refusal(host string) error {
	return fault.New(fault.Declined, "%s is a private or special address", host).
		Next("to read it, add the host or its range to fetch.allow_private")
}

func portOf(target *url.URL) string {
	switch {
	case target.Port() != "":
		return target.Port()
	case target.Scheme == "https":
		return "443"
	}
	return "80"
}
