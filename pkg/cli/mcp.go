package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"opco/pkg/fault"
	"opco/pkg/server"
)

func init() { register(newMCPCommand) }

func newMCPCommand(env *Env) *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Offer brief, verify, read and library search to an MCP client, over stdio",
		Long: "Offer brief, verify, read and library search to an MCP client, over stdio.\n" +
			"The client can read the files of the desk, its workspace and its library, and no others.",
		Example: `  {"mcpServers": {"opco": {"command": "opco", "args": ["mcp", "--desk", "/home/me/research"]}}}`,
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return runMCPServer(command.Context(), env, dir) },
	}
	command.Flags().StringVar(&dir, "desk", "", "work in this `FOLDER` (default: the working directory)")
	return command
}

func runMCPServer(ctx context.Context, env *Env, dir string) error {
	if dir == "" && startedAnywhere() {
		return fault.New(fault.Usage, "the client started opco in the root or home folder, and could read every file under it").
			Next("name the desk with --desk FOLDER")
	}
	if dir != "" {
		if err := os.Chdir(dir); err != nil {
			return fault.New(fault.Usage, "--desk: %w", err).Next("name a folder that exists")
		}
	}
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	if env.Interactive() {
		env.Notef("Waiting for an MCP client on stdin. Ctrl-D stops.\n")
	}
	return server.ServeMCP(ctx, d, env.In, env.Out)
}

// startedAnywhere reports whether the working directory is one that clients use when they are given none.
func startedAnywhere() bool {
	dir, err := os.Getwd()
	home, _ := os.UserHomeDir()
	return err == nil && (filepath.Dir(dir) == dir || dir == filepath.Clean(home))
}
