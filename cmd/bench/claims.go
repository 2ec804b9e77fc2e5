package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/brief"
	"opco/pkg/check"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/model"
	"opco/pkg/report"
	"opco/pkg/store"
)

func init() {
	register(benchmark{name: "claims", about: "verdicts against people's labels; with `judge [CONFIG]`, the configured judge's too", run: benchClaims})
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

// citingEach makes claims of sentences that each cite the source of the same index.
func citingEach(sentences []string, sources []*evidence.Source) check.Input {
	var in check.Input
	byURL, urls := map[string]*evidence.Source{}, map[*evidence.Source]string{}
	for i, sentence := range sentences {
		if urls[sources[i]] == "" {
			urls[sources[i]] = fmt.Sprintf("https://example.org/%d", i)
			byURL[urls[sources[i]]] = sources[i]
		}
		in.Claims = append(in.Claims, &report.Claim{Text: strings.TrimSpace(sentence), Citations: []report.Citation{{URL: urls[sources[i]]}}})
	}
	in.Cited = func(c report.Citation) ([]evidence.Passage, error) { return byURL[c.URL].Passages(), nil }
	return in
}

// byRules checks such claims without a judge. A cover of 0 is the shipped one.
func byRules(ctx context.Context, sentences []string, sources []*evidence.Source, cover float64) []*report.Claim {
	in := citingEach(sentences, sources)
	in.Cover = cover
	check.Claims(ctx, in)
	return in.Claims
}

// configuredJudge opens the model that check.judge names, as a brief would.
func configuredJudge(configName string) (agent.Model, error) {
	cfg, err := config.Load(config.Options{Name: configName})
	if err != nil {
		return nil, err
	}
	name := cfg.Check.Judge
	if name == "auto" {
		name = cfg.Model
	}
	if name != "off" {
		judge, err := model.Open(model.Options{Name: name, BaseURL: cfg.BaseURL, ContextTokens: cfg.ContextTokens, Prices: cfg.Prices})
		if _, extractive := judge.(model.Extractive); !extractive {
			return judge, err
		}
	}
	return nil, errors.New("no judge is configured: set OPCO_MODEL, or name a config after `judge`")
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
	return 50 * (float64(c.truePassed)/float64(max(1, c.truePassed+c.trueFailed)) + float64(c.falseFailed)/float64(max(1, c.falsePassed+c.falseFailed)))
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
	var checker brief.Checker
	var db *store.Store
	if len(env.args) > 0 && env.args[0] == "judge" {
		if checker.Judge, err = configuredJudge(strings.Join(env.args[1:], " ")); err != nil {
			return err
		}
		if db, err = store.Open(filepath.Join(env.scratch, "claims.db")); err != nil {
			return err
		}
		defer db.Close()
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
		fmt.Printf("%s, rules as shipped: %v\n", set, tally(byRules(ctx, sentences, sources, 0), truths, everyRow))
		if set == "wice" {
			var byCover [][]*report.Claim
			for percent := 40; percent <= 90; percent += 5 {
				byCover = append(byCover, byRules(ctx, sentences, sources, float64(percent)/100))
			}
			fmt.Printf("%s, cover chosen by 5-fold cross-validation, 20 times: %.1f (target 72)\n", set, crossValidate(byCover, truths))
			// The rules were adjusted by their errors on the even rows only.
			fmt.Printf("%s, odd rows alone: %v\n", set, tally(byRules(ctx, sentences, sources, 0), truths, func(row int) bool { return row%2 == 1 }))
		}
		if checker.Judge != nil {
			in, run := citingEach(sentences, sources), store.Run{ID: set, Kind: "verify", Started: time.Now()}
			if err := db.StartRun(ctx, run); err != nil {
				return err
			}
			outcome, err := checker.Claims(ctx, agent.NewRun(agent.RunOptions{ID: run.ID, Log: db.Log(run)}), "judge", in)
			if err != nil {
				return err
			}
			fmt.Printf("%s, judged by %s: %v\n", set, checker.Judge.Info(ctx).Label(), tally(in.Claims, truths, everyRow))
			if outcome.JudgeNote != "" {
				fmt.Printf("  in at least one batch %s, and the rules' verdicts stood\n", outcome.JudgeNote)
			}
		}
	}
	return nil
}

func everyRow(int) bool { return true }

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
