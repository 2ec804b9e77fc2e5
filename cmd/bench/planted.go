package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/text"
)

func init() {
	register(benchmark{name: "planted", about: "real sentences with one planted change; with `misses`, lists those not caught", run: benchPlanted})
}

// trial is a sentence to check, and the article that it cites.
type trial struct {
	sentence, original string
	source             *evidence.Source
}

// leadIns turn a copy into a sentence that is no longer word for word.
var leadIns = map[string]string{"en": "In fact, ", "de": "Kurz gesagt: ", "ru": "По сути, ", "ar": "في الواقع، ", "zh": "其实，"}

func benchPlanted(ctx context.Context, env *environment) error {
	articles, err := readRows[article](env, "qa/articles.jsonl")
	if err != nil {
		return err
	}
	questions, err := readRows[question](env, "qa/questions.jsonl")
	if err != nil {
		return err
	}
	kinds := []string{"untouched", "figure", "name", "negation", "direction", "swapped"}
	fmt.Println("Share of untouched sentences passed (target 99%) and of planted changes caught (target 95%).")
	for _, lang := range []string{"en", "de", "ru", "ar", "zh"} {
		trials := plantAll(lang, articles, knownNames(lang, questions))
		for _, leadIn := range []string{"", leadIns[lang]} {
			fmt.Print(lang, map[bool]string{true: " as written:  ", false: " with lead-in:"}[leadIn == ""])
			var misses []string
			for _, kind := range kinds {
				missed := runTrials(ctx, trials[kind], leadIn, kind == "untouched")
				fmt.Printf("  %s %.1f%% of %d", kind, 100-100*float64(len(missed))/float64(len(trials[kind])), len(trials[kind]))
				for _, miss := range missed {
					misses = append(misses, fmt.Sprintf("  %s %s: %s\n", lang, kind, miss))
				}
			}
			fmt.Println()
			if slices.Contains(env.args, "misses") {
				fmt.Print(strings.Join(misses, ""))
			}
		}
	}
	return nil
}

func runTrials(ctx context.Context, trials []trial, leadIn string, shouldPass bool) (missed []string) {
	var sentences []string
	var sources []*evidence.Source
	for _, t := range trials {
		sentences, sources = append(sentences, leadIn+t.sentence), append(sources, t.source)
	}
	for i, claim := range byRules(ctx, sentences, sources, 0) {
		if claim.Verdict.Failed() == shouldPass {
			missed = append(missed, fmt.Sprintf("%s <= %s %s", claim.Text, trials[i].original, claim.Reason))
		}
	}
	return missed
}

// plantAll makes every kind of change that each sentence of a language allows.
func plantAll(lang string, articles []article, names []string) map[string][]trial {
	trials := map[string][]trial{}
	p := &planter{lang: lang, names: names, random: rand.New(rand.NewPCG(1, 2))}
	for _, a := range articles {
		if a.Lang != lang {
			continue
		}
		p.article = strings.Join(a.Paragraphs, "\n\n")
		p.english = englishTwin(a, articles)
		source := document.FromText(evidence.Source{Origin: evidence.Web, Title: a.Title}, p.article)
		for _, passage := range source.Passages() {
			for _, span := range text.Sentences(passage.Text) {
				sentence := passage.Text[span.Start:span.End]
				if len(text.Words(sentence)) < 6 || strings.HasSuffix(sentence, "?") {
					continue
				}
				trials["untouched"] = append(trials["untouched"], trial{sentence, "", source})
				for _, plant := range []struct {
					kind   string
					change func(string) string
				}{{"figure", p.figure}, {"name", p.name}, {"negation", p.negation}, {"direction", p.direction}, {"swapped", p.swapped}} {
					if changed := plant.change(sentence); changed != "" && !strings.Contains(p.article, changed) {
						trials[plant.kind] = append(trials[plant.kind], trial{changed, sentence, source})
					}
				}
			}
		}
	}
	return trials
}

// englishTwin returns the English text of an XQuAD article.
func englishTwin(a article, articles []article) string {
	id := strings.Replace(a.ID, "-"+a.Lang+"-", "-en-", 1)
	if at := slices.IndexFunc(articles, func(other article) bool { return other.ID == id }); at >= 0 {
		return strings.Join(articles[at].Paragraphs, " ")
	}
	return ""
}

// knownNames returns, for a script without capitals, the translations of the
// answers that are names in English.
func knownNames(lang string, questions []question) []string {
	english := map[string]string{}
	for _, q := range questions {
		if q.Lang == "en" {
			english[q.ID] = q.Answers[0]
		}
	}
	var names []string
	for _, q := range questions {
		answer := english[strings.Replace(q.ID, "-"+lang+"-", "-en-", 1)]
		if q.Lang == lang && answer != "" && capitalised().FindString(answer) == answer && len(q.Answers[0]) > 5 {
			names = append(names, strings.TrimSpace(q.Answers[0]))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
