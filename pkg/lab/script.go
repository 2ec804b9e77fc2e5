package lab

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Competent is the default script. It looks once, writes from what it was
// shown, judges honestly, and drops the sentences that it is asked to repair.
func Competent(request Request) Reply { return Writer{}.Script(request) }

// Writer varies the competent model.
type Writer struct {
	// Rounds is how many times it searches before it writes; the default is one.
	Rounds int
	// Words is the length of a brief, as far as the passages reach; the default is 150.
	Words int
	// Reword leaves out a small word of each sentence, so that it is no
	// quotation and has to go to the judge.
	Reword bool
}

// Script answers a request.
func (w Writer) Script(request Request) Reply {
	switch {
	case request.IsJudge():
		return Judge(request)
	case request.IsRepair():
		return dropAll(request)
	}
	if round := request.Rounds(); round < max(w.Rounds, 1) {
		query := request.Topic()
		if round > 0 {
			query = fmt.Sprintf("%s %d", query, round+1)
		}
		var reply Reply
		for _, tool := range []string{"web_search", "retrieve"} {
			if request.Offers(tool) {
				reply.Calls = append(reply.Calls, Calling(tool, object{"queries": []string{query}}).Calls...)
			}
		}
		if len(reply.Calls) > 0 {
			return reply
		}
	}
	return Reply{Text: w.Write(request)}
}

// IsJudge reports whether the request asks for claims to be judged.
func (r Request) IsJudge() bool {
	return strings.HasPrefix(r.System, "You check claims against sources.")
}

// IsRepair reports whether the request asks for failed sentences to be mended.
func (r Request) IsRepair() bool { return strings.Contains("\n"+r.Prompt(), "\nRepair:") }

// IsBrief reports whether the request asks for a brief.
func (r Request) IsBrief() bool {
	_, asked := r.briefTopic()
	return asked
}

func (r Request) briefTopic() (string, bool) {
	for _, message := range r.Messages {
		if _, after, found := strings.Cut("\n"+message.Text, "\nTopic: "); found && message.Role == "user" {
			topic, _, _ := strings.Cut(after, "\n")
			return topic, true
		}
	}
	return "", false
}

// Topic is a brief's topic, or else the last line of the latest user message.
func (r Request) Topic() string {
	if topic, asked := r.briefTopic(); asked {
		return topic
	}
	prompt := strings.TrimSpace(r.Prompt())
	return prompt[strings.LastIndex(prompt, "\n")+1:]
}

// Passage is a labelled line of evidence, such as "[S3.2] text".
type Passage struct{ Label, Text string }

var (
	passageLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\[(S\d+\.\d+)\] (.+)$`) })
	// sentenceEnd leaves initials and titles such as "Dr." alone.
	sentenceEnd  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[\p{Ll}\d]{3}|[\d%)])[.!?]["”]? |[。！？]`) })
	numberedLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(\d+)\. `) })
)

// Passages returns the evidence that the model has been shown, in order.
func (r Request) Passages() (passages []Passage) {
	for _, message := range r.Messages {
		if message.Role != "assistant" {
			for _, match := range passageLine().FindAllStringSubmatch(message.Text, -1) {
				passages = append(passages, Passage{Label: match[1], Text: match[2]})
			}
		}
	}
	return passages
}

// Write gives a brief, or a short answer, made of the shown sentences that
// share the most words with the topic.
func (w Writer) Write(request Request) string {
	const summarySentences = 2
	var cited []string
	words := 0
	for _, sentence := range bestSentences(request) {
		if words >= cmp.Or(w.Words, 150) || !request.IsBrief() && len(cited) == summarySentences {
			break
		}
		if w.Reword {
			sentence.Text = reword(sentence.Text)
		}
		cited = append(cited, fmt.Sprintf("%s [%s]", sentence.Text, sentence.Label))
		words += max(len(strings.Fields(sentence.Text)), Tokens(sentence.Text)/2)
	}
	if len(cited) == 0 {
		return "I could not find anything on that."
	}
	split := min(summarySentences, (len(cited)+1)/2)
	if !request.IsBrief() {
		return strings.Join(cited, " ")
	}
	brief := "## Summary\n\n" + strings.Join(cited[:split], " ") + "\n\n## Key findings\n\n"
	for _, finding := range cited[split:] {
		brief += "- " + finding + "\n"
	}
	return brief + "\n## Open questions\n\n- What has changed since these sources were written?\n"
}

func bestSentences(request Request) (sentences []Passage) {
	wanted := terms(request.Topic())
	scores := map[string]int{}
	for _, passage := range request.Passages() {
		start := 0
		for _, end := range append(sentenceEnd().FindAllStringIndex(passage.Text, -1), []int{0, len(passage.Text)}) {
			text := strings.TrimSpace(passage.Text[start:end[1]])
			start = end[1]
			if _, seen := scores[text]; seen || len(text) < 16 {
				continue
			}
			held := terms(text)
			scores[text] = len(slices.DeleteFunc(slices.Clone(wanted), func(term string) bool { return !slices.Contains(held, term) }))
			sentences = append(sentences, Passage{Label: passage.Label, Text: text})
		}
	}
	slices.SortStableFunc(sentences, func(a, b Passage) int { return scores[b.Text] - scores[a.Text] })
	return sentences
}

func reword(sentence string) string {
	for _, word := range []string{" the ", " a ", " an ", " that ", " of ", " in ", " to "} {
		if strings.Contains(sentence, word) {
			return strings.Replace(sentence, word, " ", 1)
		}
	}
	return sentence
}

// Judge says no to a claim that holds a number, or a "not", that its sources lack.
func Judge(request Request) Reply {
	var verdicts strings.Builder
	for group := range strings.SplitSeq(request.Prompt(), "\n\n") {
		var known []string
		for line := range strings.Lines(group) {
			name, text, _ := strings.Cut(line, ": ")
			number, isClaim := strings.CutPrefix(name, "Claim ")
			if !isClaim {
				known = append(known, decisive(text)...)
				continue
			}
			verdict := "yes"
			for _, word := range decisive(text) {
				if !slices.Contains(known, word) {
					verdict = fmt.Sprintf("no: the source does not say %q", word)
				}
			}
			fmt.Fprintf(&verdicts, "%s %s\n", number, verdict)
		}
	}
	return Reply{Text: verdicts.String()}
}

// decisive returns a text's runs of digits, and "not" if it has the word.
func decisive(text string) []string {
	found := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	if slices.Contains(strings.FieldsFunc(strings.ToLower(text), isSeparator), "not") {
		found = append(found, "not")
	}
	return found
}

func dropAll(request Request) Reply {
	var lines strings.Builder
	for _, match := range numberedLine().FindAllStringSubmatch(request.Prompt(), -1) {
		fmt.Fprintf(&lines, "%s. DROP\n", match[1])
	}
	return Reply{Text: lines.String()}
}
