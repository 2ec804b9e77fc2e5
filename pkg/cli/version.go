package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"opco/config"
)

func init() { register(newVersionCommand) }

func newVersionCommand(env *Env) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if env.JSON {
				return env.PrintJSON(map[string]string{"version": config.Version(), "go": runtime.Version(), "platform": platform})
			}
			env.Printf("opco %s (%s, %s)\n", config.Version(), runtime.Version(), platform)
			return nil
		},
	}
}
