package config

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// yamlText is a file and its tree. Its edits return the spellings worth trying,
// best first; whether one is right is for the caller to read back.
type yamlText struct {
	text string
	// root is nil for a file with no keys.
	root *yaml.Node
}

// lineBreak matches whatever the parser counts as the end of a line.
var lineBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`) })

// setNumber gives a top-level key a number, inside the quotes that it had.
func (f yamlText) setNumber(key, number string) []string {
	value := f.value(key)
	if value == nil {
		return f.add(key, number, number)
	}
	start, end := f.extent(value)
	if start == end {
		number = " " + number
	}
	return []string{f.splice(start, end, number)}
}

// extend adds lines to the text under a top-level key, which now reads current.
func (f yamlText) extend(key, current, addition string) []string {
	whole := strings.TrimSpace(current + addition)
	block := "\n" + indented(whole, f.margin()+"  ")
	value := f.value(key)
	if value == nil {
		return f.add(key, "|"+block, strconv.Quote(whole))
	}
	start, end := f.extent(value)
	switch style := value.Style &^ yaml.TaggedStyle; style {
	case yaml.LiteralStyle, yaml.FoldedStyle:
		at, indent := f.blockEnd(start, value.Value)
		if style == yaml.FoldedStyle {
			addition = unfolded(addition)
		}
		return []string{f.splice(at, at, indented(addition, indent))}
	case yaml.DoubleQuotedStyle:
		quoted := strconv.Quote(addition)
		return []string{f.splice(end, end, quoted[1:len(quoted)-1])}
	case yaml.SingleQuotedStyle:
		return []string{f.splice(end, end, indented(unfolded(strings.ReplaceAll(addition, "'", "''")), f.margin()+"  "))}
	}
	// Bare text cannot hold a list, so it becomes a block. Its comment stays on the key's line.
	space := ""
	if start == end {
		space = " "
	}
	lineEnd := f.lineEnd(end)
	return []string{
		f.splice(start, lineEnd, space+"|"+f.text[end:lineEnd]+block),
		f.splice(start, end, space+strconv.Quote(whole)),
	}
}

// add writes a key that the file lacks, with its value spelt for a file of
// lines, and for one in braces.
func (f yamlText) add(key, inLines, inBraces string) []string {
	if f.root != nil && f.root.Style&yaml.FlowStyle != 0 {
		at, entry := f.offset(f.root)+1, strconv.Quote(key)+": "+inBraces
		if len(f.root.Content) > 0 {
			entry += ", "
		}
		return []string{f.splice(at, at, entry)}
	}
	entry, end := key+": "+inLines+"\n", len(f.text)
	last := f.margin() + entry
	if strings.TrimRight(f.text, "\r\n") == f.text && f.text != "" {
		last = "\n" + last
	}
	attempts := []string{f.splice(end, end, last)}
	if f.root != nil {
		// A line at the very end may fall after "...", or lengthen a block of text.
		at := f.offset(f.root.Content[0])
		attempts = append(attempts, f.splice(at, at, entry+f.margin()))
	}
	return attempts
}

func (f yamlText) value(key string) *yaml.Node {
	for i := 0; f.root != nil && i < len(f.root.Content); i += 2 {
		if f.root.Content[i].Value == key {
			return f.root.Content[i+1]
		}
	}
	return nil
}

// margin is the indentation of the top-level keys.
func (f yamlText) margin() string {
	if f.root == nil || len(f.root.Content) == 0 {
		return ""
	}
	return strings.Repeat(" ", f.root.Content[0].Column-1)
}

// offset turns a node's line and column, which counts characters, into bytes.
func (f yamlText) offset(node *yaml.Node) int {
	start := 0
	if breaks := lineBreak().FindAllStringIndex(f.text, node.Line-1); len(breaks) > 0 {
		start = breaks[len(breaks)-1][1]
	}
	column := 1
	for at := range f.text[start:] {
		if column == node.Column {
			return start + at
		}
		column++
	}
	return len(f.text)
}

// extent is where a value stands, without its anchor, tag and quotes.
func (f yamlText) extent(value *yaml.Node) (start, end int) {
	words := strings.Fields(value.Value)
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	body := `(\*?` + strings.Join(words, `[\s\p{Z}]+`) + `)`
	switch value.Style &^ yaml.TaggedStyle {
	case yaml.DoubleQuotedStyle:
		body = `"((?s:[^"\\]|\\.)*)"`
	case yaml.SingleQuotedStyle:
		body = `'((?:[^']|'')*)'`
	case yaml.LiteralStyle, yaml.FoldedStyle:
		body = `([|>])`
	}
	at := f.offset(value)
	if pattern, err := regexp.Compile(`^(?:[&!]\S*\s+)*` + body); err == nil {
		if match := pattern.FindStringSubmatchIndex(f.text[at:]); match != nil {
			return at + match[2], at + match[3]
		}
	}
	return at, at
}

// blockEnd returns the end of the last line of the block whose header is at
// start and whose text is content, and the block's indentation.
func (f yamlText) blockEnd(start int, content string) (end int, indent string) {
	end, indent = f.lineEnd(start), f.margin()+"  "
	if strings.TrimSpace(content) == "" {
		return end, indent
	}
	first := true
	for at := end; at < len(f.text); {
		from := at + len(lineBreak().FindString(f.text[at:]))
		at = f.lineEnd(from)
		line := f.text[from:at]
		switch {
		case strings.TrimSpace(line) == "":
			continue
		case first:
			// The text may itself begin with spaces, which are not indentation.
			own := leadingSpaces(strings.TrimLeft(content, "\n"))
			indent, first = strings.Repeat(" ", max(leadingSpaces(line)-own, 1)), false
		case !strings.HasPrefix(line, indent):
			return end, indent
		}
		end = at
	}
	return end, indent
}

func (f yamlText) lineEnd(from int) int {
	if match := lineBreak().FindStringIndex(f.text[from:]); match != nil {
		return from + match[0]
	}
	return len(f.text)
}

// splice replaces a range, with the file's own line ends in what it puts there.
func (f yamlText) splice(start, end int, with string) string {
	if ending := lineBreak().FindString(f.text); strings.HasPrefix(ending, "\r") {
		with = strings.ReplaceAll(with, "\n", ending)
	}
	return f.text[:start] + with + f.text[end:]
}

func leadingSpaces(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func indented(text, indent string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = indent + line
		}
	}
	return strings.Join(lines, "\n")
}

// unfolded spells line breaks for the styles in which a single one reads as a space.
func unfolded(text string) string {
	return strings.NewReplacer("\n\n", "\n\n\n", "\n", "\n\n").Replace(text)
}
