package evidence

import (
	"regexp"
	"strings"
)

// labelLike finds text in a source that could pass for one of our labels.
var labelLike = regexp.MustCompile(`\[(S\d+(?:\.\d+)?)\]`)

// Render shows labelled passages to a model: each on one line, under a line
// that names its source. Outside text cannot start a line or forge a label.
func Render(passages []Passage) string {
	var order []string
	bySource := map[string][]Passage{}
	for _, passage := range passages {
		label := passage.SourceLabel()
		if bySource[label] == nil {
			order = append(order, label)
		}
		bySource[label] = append(bySource[label], passage)
	}
	var out strings.Builder
	for _, label := range order {
		source := bySource[label][0].Source
		out.WriteString(label + ": " + oneLine(source.Title+source.details()) + "\n")
		heading := source.Title
		for _, passage := range bySource[label] {
			if passage.Heading != "" && passage.Heading != heading {
				heading = passage.Heading
				out.WriteString("Section: " + oneLine(heading) + "\n")
			}
			out.WriteString("[" + passage.Label + "] " + oneLine(passage.Text) + "\n")
		}
	}
	return out.String()
}

func (s *Source) details() string {
	var details []string
	for _, detail := range []string{s.Site(), s.Date, s.Gap} {
		if detail != "" {
			details = append(details, detail)
		}
	}
	if s.AbstractOnly {
		details = append(details, "abstract only")
	}
	if s.Retracted {
		details = append(details, "RETRACTED")
	}
	if len(details) == 0 {
		return ""
	}
	return " (" + strings.Join(details, ", ") + ")"
}

func oneLine(text string) string {
	line := strings.Join(strings.Fields(text), " ")
	if strings.Contains(line, "[S") {
		return labelLike.ReplaceAllString(line, "($1)")
	}
	return line
}
