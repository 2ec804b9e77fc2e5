package cli

import (
	"context"
	"crypto/rand"
	"net"
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"opco/config"
	"opco/pkg/fault"
	"opco/pkg/server"
)

func init() { register(newServeCommand) }

const (
	tokenVariable = "OPCO_TOKEN"
	// minExposedToken is for a server that other machines can reach, and guess at.
	minExposedToken = 16
)

func newServeCommand(env *Env) *cobra.Command {
	var options server.Options
	var addr string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the HTTP API and the reading room",
		Long: "Serve the desk over HTTP: an API for programs, and a reading room for browsers.\n" +
			"Every request needs the token: " + tokenVariable + ", or one that is made and shown at start.",
		Example: "  opco serve\n  OPCO_TOKEN=... opco serve --addr 0.0.0.0:8080 --allow-host desk.example.com",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return runServer(command.Context(), env, addr, options)
		},
	}
	command.Flags().StringVar(&addr, "addr", "127.0.0.1:8080", "listen on this `HOST:PORT`; port 0 takes a free one")
	command.Flags().StringSliceVar(&options.Hosts, "allow-host", nil, "also answer to this host `NAME`")
	command.Flags().IntVar(&options.MaxRuns, "max-runs", server.DefaultMaxRuns, "how many turns, briefs and checks may be in flight")
	return command
}

func runServer(ctx context.Context, env *Env, addr string, options server.Options) error {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return fault.New(fault.Usage, "--addr: %w", err).Next("write it as HOST:PORT, such as 127.0.0.1:8080")
	}
	if options.MaxRuns < 1 {
		return fault.New(fault.Usage, "--max-runs is %d", options.MaxRuns).Next("give 1 or more")
	}
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	if err := d.Ready(); err != nil {
		return err
	}
	if host == "" {
		host = "127.0.0.1" // every interface has to be asked for by name
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return fault.New(fault.Usage, "%w", err).Next("choose another --addr; port 0 takes a free one")
	}
	defer listener.Close()
	bound := listener.Addr().(*net.TCPAddr)
	options.Hosts, options.Exposed = append(options.Hosts, host), !bound.IP.IsLoopback()

	var made string
	if options.Token = config.Key(tokenVariable); options.Token == "" {
		made = rand.Text()
		options.Token = made
		// From here on it is blanked in records like any other key.
		if err := os.Setenv(tokenVariable, made); err != nil {
			return err
		}
	}
	if options.Exposed && len(options.Token) < minExposedToken {
		return fault.New(fault.Usage, "%s is too short for a server that other machines can reach", tokenVariable).
			Next("use %d characters or more, or unset it to have one made", minExposedToken)
	}
	if err := announce(env, "http://"+bound.String(), made, options.Exposed); err != nil {
		return err
	}
	options.Log = env.Notef
	return server.New(d, options).Serve(ctx, listener)
}

// announce shows a token only if it was made here: the user's own stays out of logs.
func announce(env *Env, address, token string, exposed bool) error {
	if exposed {
		env.Notef("Other machines can reach this server, and it speaks plain HTTP: put TLS in front of it.\n")
	}
	if env.JSON {
		return env.PrintJSON(struct {
			URL   string `json:"url"`
			Token string `json:"token,omitempty"`
		}{address, token})
	}
	if token == "" {
		env.Printf("Listening on %s\nToken: the value of %s\n", address, tokenVariable)
	} else {
		env.Printf("Listening on %s\nToken: %s\nReading room: %s/?token=%s\n", address, token, address, url.QueryEscape(token))
	}
	return nil
}
