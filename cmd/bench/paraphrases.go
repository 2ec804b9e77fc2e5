package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"opco/pkg/document"
	"opco/pkg/evidence"
)

func init() {
	register(benchmark{name: "paraphrases", about: "faithful and unfaithful rewordings, rules only; with `misses`, lists those of the first set", run: benchParaphrases})
}

func benchParaphrases(ctx context.Context, env *environment) error {
	for n, name := range []string{"rewordings.txt", "rewordings-held-out.txt"} {
		data, err := os.ReadFile("pkg/check/testdata/" + name)
		if err != nil {
			return fmt.Errorf("%w (run this from the top of the repository)", err)
		}
		var sentences []string
		var sources []*evidence.Source
		var truths []bool
		var source *evidence.Source
		for line := range strings.Lines(string(data)) {
			switch mark, rest, _ := strings.Cut(strings.TrimSpace(line), " "); mark {
			case ">":
				title, body, _ := strings.Cut(rest, " :: ")
				source = document.FromText(evidence.Source{Origin: evidence.Web, Title: title}, body)
			case "+", "-":
				sentences, sources, truths = append(sentences, rest), append(sources, source), append(truths, mark == "+")
			}
		}
		claims := byRules(ctx, sentences, sources, 0)
		c := tally(claims, truths, everyRow)
		faithful, unfaithful := c.truePassed+c.trueFailed, c.falsePassed+c.falseFailed
		fmt.Printf("%s: %d of %d faithful pass (%.1f%%, aim 90%%); %d of %d unfaithful caught (%.1f%%)\n", name,
			c.truePassed, faithful, 100*float64(c.truePassed)/float64(faithful), c.falseFailed, unfaithful, 100*float64(c.falseFailed)/float64(unfaithful))
		for i, claim := range claims {
			if n == 0 && slices.Contains(env.args, "misses") && claim.Verdict.Failed() == truths[i] {
				fmt.Printf("  %s: %s %s\n", claim.Verdict, claim.Text, claim.Reason)
			}
		}
	}
	return nil
}
