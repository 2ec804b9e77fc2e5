package report

import (
	"encoding/json"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"opco/pkg/text"
)

// Front is a brief's front matter.
type Front struct {
	Topic string `yaml:"topic"`
	// Date is YYYY-MM-DD.
	Date     string          `yaml:"date"`
	Model    string          `yaml:"model"`
	Run      string          `yaml:"run"`
	Cost     string          `yaml:"cost"`
	Verdicts map[Verdict]int `yaml:"verdicts"`
}

const maxFrontBytes = 64 << 10

var frontKey = pattern(`^[A-Za-z_][\w-]*:(\s|$)`)

var frontFences = pattern(`(?s)^---[ \t]*\n(.*?)\n---[ \t]*\n`)

// cutFront parts the front matter from the body. Text between two rules that
// is not a YAML mapping stays in the body.
func cutFront(markdown string) (Front, string) {
	at := frontFences().FindStringSubmatchIndex(markdown[:min(len(markdown), maxFrontBytes)] + "\n")
	if at == nil {
		return Front{}, markdown
	}
	head, body := markdown[at[2]:at[3]], markdown[min(at[1], len(markdown)):]+"\n"
	if !frontKey().MatchString(head) || draftLabel().MatchString(head) {
		return Front{}, markdown
	}
	// An edit can break one line, as a colon in the topic does. The others still count.
	var front Front
	if yaml.Unmarshal([]byte(head), &front) != nil {
		for line := range strings.Lines(head) {
			if topic, ok := strings.CutPrefix(line, "topic:"); yaml.Unmarshal([]byte(line), &front) != nil && ok {
				front.Topic = topic
			}
		}
	}
	for _, field := range []*string{&front.Topic, &front.Date, &front.Model, &front.Run, &front.Cost} {
		*field = text.Line(*field, 0)
	}
	return front, body
}

func (f Front) markdown() string {
	var out strings.Builder
	out.WriteString("---\n")
	out.WriteString("topic: " + yamlString(f.Topic) + "\n")
	out.WriteString("date: " + f.Date + "\n")
	for _, field := range [][2]string{{"model", f.Model}, {"run", f.Run}, {"cost", f.Cost}} {
		if field[1] != "" {
			out.WriteString(field[0] + ": " + yamlString(field[1]) + "\n")
		}
	}
	var counts []string
	for _, verdict := range Verdicts {
		if count := f.Verdicts[verdict]; count > 0 {
			counts = append(counts, fmt.Sprintf("%s: %d", verdict, count))
		}
	}
	if f.Verdicts != nil {
		out.WriteString("verdicts: {" + strings.Join(counts, ", ") + "}\n")
	}
	return out.String() + "---\n"
}

// yamlString also keeps tags and links inert in a viewer that takes front matter for text.
func yamlString(value string) string {
	value = text.Line(value, 0)
	plain, err := yaml.Marshal(value)
	if line := strings.TrimSuffix(string(plain), "\n"); err == nil && !strings.ContainsAny(line, "<[\n") {
		return line
	}
	quoted, _ := json.Marshal(value) // a string always marshals
	return strings.ReplaceAll(string(quoted), "](", `]\u0028`)
}
