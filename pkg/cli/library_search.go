package cli

import (
	"context"
	"fmt"
	"strings"

	"opco/pkg/desk"
	"opco/pkg/library"
	"opco/pkg/text"
)

func searchLibrary(ctx context.Context, env *Env, d *desk.Desk, query string, n int) error {
	results, err := d.SearchLibrary(ctx, query, n, newLibraryBar(env, d).watch())
	if err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(map[string][]desk.LibraryResult{"results": results})
	}
	if len(results) == 0 {
		env.Notef("Nothing found for %q.\n", text.Line(query, 80))
	}
	for i, result := range results {
		if i > 0 {
			fmt.Fprintln(env.Out)
		}
		where := strings.TrimSuffix(d.Shorten(result.Path)+", "+library.Where(result.Place), ", ")
		line := paint(env.Out, bold, text.Line(where, 0))
		if result.Heading != "" {
			line += "  " + paint(env.Out, dim, text.Line(result.Heading, 80))
		}
		fmt.Fprintln(env.Out, line)
		fmt.Fprintln(env.Out, highlightTerms(env, wrap(env.Out, result.Text), query))
	}
	return nil
}

// highlightTerms colours the words of a passage that the query found.
func highlightTerms(env *Env, passage, query string) string {
	asked := map[string]bool{}
	for _, term := range text.Terms(query) {
		asked[term] = true
	}
	var out strings.Builder
	done := 0
	for _, span := range text.Words(passage) {
		word := passage[span.Start:span.End]
		if terms := text.Terms(word); len(terms) > 0 && asked[terms[0]] {
			out.WriteString(passage[done:span.Start] + paint(env.Out, yellow, word))
			done = span.End
		}
	}
	return out.String() + passage[done:]
}
