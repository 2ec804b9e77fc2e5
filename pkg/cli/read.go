package cli

import (
	"context"

	"github.com/spf13/cobra"

	"opco/pkg/evidence"
)

func init() { register(newReadCommand) }

func newReadCommand(env *Env) *cobra.Command {
	var passages bool
	command := &cobra.Command{
		Use:   "read URL|FILE",
		Short: "Show the text that a model would get from a page, paper or file",
		Example: `  opco read report.pdf
  opco read https://go.dev/ref/mem --passages
  opco read arXiv:1706.03762 --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return showSource(command.Context(), env, args[0], passages)
		},
	}
	command.Flags().BoolVar(&passages, "passages", false, "show the labelled passages; with --json, their headings and places too")
	return command
}

type shownPassage struct {
	Text    string         `json:"text"`
	Heading string         `json:"heading,omitempty"`
	Form    evidence.Form  `json:"form,omitempty"`
	Place   evidence.Place `json:"place,omitzero"`
}

func showSource(ctx context.Context, env *Env, location string, passages bool) error {
	d, err := env.Desk(ctx)
	if err != nil {
		return err
	}
	source, err := d.Read(ctx, location)
	if err != nil {
		return err
	}
	if source.Gap != "" && !env.JSON {
		env.Notef("Note: %s. To read it all, add a text layer, for example with ocrmypdf.\n", source.Gap)
	}
	switch {
	case env.JSON:
		var shown []shownPassage
		if passages {
			for _, passage := range source.Passages() {
				shown = append(shown, shownPassage{passage.Text, passage.Heading, passage.Form, passage.Place})
			}
		}
		return env.PrintJSON(struct {
			*evidence.Source
			Text     string         `json:"text"`
			Passages []shownPassage `json:"passages,omitempty"`
		}{source, source.Text, shown})
	case passages:
		env.Printf("%s", evidence.Render(new(evidence.Set).Add(source.Passages()...)))
	default:
		env.Printf("%s\n\n%s\n", source.Title, source.Text)
	}
	return nil
}
