package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"opco/config"
)

func init() { register(newTrustCommand) }

func newTrustCommand(env *Env) *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Trust this folder's config, database and links",
		Long: "Says yes to what opco would ask about this folder, and lists it. Use it where there is no terminal.\n" +
			"`opco doctor` shows the same list without saying yes.",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			trusted := map[string][]string{}
			_, err := config.Load(config.Options{Name: env.configName, Flags: env.flags, Confirm: func(path string, risks []string) (bool, error) {
				trusted[path] = risks
				env.Notef("Trusting %s. It:\n  - %s\n", path, strings.Join(risks, "\n  - "))
				return true, nil
			}})
			switch {
			case err != nil:
				return err
			case env.JSON:
				return env.PrintJSON(map[string]map[string][]string{"trusted": trusted})
			case len(trusted) == 0:
				env.Notef("Nothing in this folder needs trust.\n")
			}
			return nil
		},
	}
}
