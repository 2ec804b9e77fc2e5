package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"opco/pkg/check"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/report"
)

func init() {
	register(benchmark{name: "claims", about: "verdicts against people's labels; with a model's name, the judge's too", run: benchClaims})
}

// labelledClaim is a row of claims.jsonl.
type labelledClaim struct {
	ID, Set, Claim, Label string
	SourceText            string `json:"source_text"`
}

// source turns a row's page into what opco would have read. WiCE writes a
// page's title, author and date as lines of its text.
func (row labelledClaim) source() *evidence.Source {
	meta := evidence.Source{Origin: evidence.Web}
	var body strings.Builder
	for line := range strings.Lines(row.SourceText) {
		field, isMeta := strings.CutPrefix(strings.TrimSpace(line), "(meta data) ")
		switch name, value, _ := strings.Cut(field, ": "); {
		case !isMeta:
			body.WriteString(line + "\n")
		case name == "TITLE":
			meta.Title = value
		case name == "AUTHOR":
			meta.Authors = []string{value}
		case name == "PUBLISHER":
			meta.Venue = value
		case name == "PUBLISHED DATETIME":
			meta.Date, _, _ = strings.Cut(value, "T")
		}
	}
	return document.FromText(meta, body.String())
}

// checkAgainst checks sentences that each cite the source of the same index.
func checkAgainst(ctx context.Context, in check.Input, sentences []string, sources []*evidence.Source) ([]*report.Claim, check.Outcome) {
	byURL, urls := map[string]*evidence.Source{}, map[*evidence.Source]string{}
	for i, sentence := range sentences {
		if urls[sources[i]] == "" {
			urls[sources[i]] = fmt.Sprintf("https://example.org/%d", i)
			byURL[urls[sources[i]]] = sources[i]
		}
		in.Claims = append(in.Claims, &report.Claim{Text: strings.TrimSpace(sentence), Citations: []report.Citation{{URL: urls[sources[i]]}}})
	}
	in.Cited = func(c report.Citation) ([]evidence.Passage, error) { return byURL[c.URL].Passages(), nil }
	return in.Claims, check.Claims(ctx, in)
}

// confusion counts verdicts against labels.
type confusion struct{ truePassed, trueFailed, falsePassed, falseFailed int }

func (c *confusion) add(truth, passed bool) {
	switch {
	case truth && passed:
		c.truePassed++
	case truth:
		c.trueFailed++
	case passed:
		c.falsePassed++
	default:
		c.falseFailed++
	}
}

func (c confusion) balanced() float64 {
	return 50 * (float64(c.truePassed)/float64(c.truePassed+c.trueFailed) + float64(c.falseFailed)/float64(c.falsePassed+c.falseFailed))
}

func (c confusion) String() string {
	return fmt.Sprintf("balanced accuracy %.1f; %d of %d false claims pass, %d of %d true ones fail",
		c.balanced(), c.falsePassed, c.falsePassed+c.falseFailed, c.trueFailed, c.truePassed+c.trueFailed)
}

func benchClaims(ctx context.Context, env *environment) error {
	all, err := readRows[labelledClaim](env, "claims.jsonl")
	if err != nil {
		return err
	}
	for _, set := range []string{"wice", "expertqa"} {
		var sentences []string
		var sources []*evidence.Source
		var truths []bool
		for _, row := range all {
			if row.Set == set {
				sentences, sources, truths = append(sentences, row.Claim), append(sources, row.source()), append(truths, row.Label == "supported")
			}
		}
		verdicts := func(in check.Input) ([]*report.Claim, check.Outcome) {
			return checkAgainst(ctx, in, sentences, sources)
		}
		claims, _ := verdicts(check.Input{})
		fmt.Printf("%s, rules as shipped: %v\n", set, tally(claims, truths, func(int) bool { return true }))
		if set == "wice" {
			var byCover [][]*report.Claim
			for percent := 40; percent <= 90; percent += 5 {
				claims, _ := verdicts(check.Input{Cover: float64(percent) / 100})
				byCover = append(byCover, claims)
			}
			fmt.Printf("%s, cover chosen by 5-fold cross-validation, 20 times: %.1f (target 72)\n", set, crossValidate(byCover, truths))
		}
	}
	return nil
}

func tally(claims []*report.Claim, truths []bool, counts func(row int) bool) confusion {
	var c confusion
	for i, claim := range claims {
		if counts(i) {
			c.add(truths[i], !claim.Verdict.Failed())
		}
	}
	return c
}

// crossValidate scores each fold with the setting that does best on the others.
func crossValidate(bySetting [][]*report.Claim, truths []bool) float64 {
	const folds, rounds = 5, 20
	var total confusion
	for round := range rounds {
		order := rand.New(rand.NewPCG(uint64(round), 0)).Perm(len(truths))
		for fold := range folds {
			training := func(row int) bool { return order[row]%folds != fold }
			var scores []float64
			for _, claims := range bySetting {
				scores = append(scores, tally(claims, truths, training).balanced())
			}
			for row, claim := range bySetting[slices.Index(scores, slices.Max(scores))] {
				if !training(row) {
					total.add(truths[row], !claim.Verdict.Failed())
				}
			}
		}
	}
	return total.balanced()
}
