package model

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"opco/pkg/agent"
)

// callMarkers open a tool call in the chat templates of open models. A server
// without the matching parser leaves them in the text.
var callMarkers = []string{"<tool_call>", "<function=", "<function_call>", "<|python_tag|>", "<|tool_call", "[TOOL_CALLS]", "<｜tool▁calls▁begin｜>"}

// startsCall reports whether text opens a call, or is too short to tell. Bare
// JSON is suspected only at the start of a reply.
func startsCall(text string, atStart bool) (starts, undecided bool) {
	openers := callMarkers
	if atStart {
		openers = append([]string{"{", "[{", "```json"}, callMarkers...)
	}
	for _, opener := range openers {
		if strings.HasPrefix(text, opener) {
			return true, false
		}
		undecided = undecided || strings.HasPrefix(opener, text)
	}
	return false, undecided
}

// extractCalls parts a reply into prose and the tool calls written in it.
// A template's marker always ends the prose, even if what follows cannot be
// read. Unmarked text is a call only if it starts a line and names an offered tool.
// In a reply that cites passages, a code block is a quotation, whatever it holds.
func extractCalls(reply string, tools []agent.ToolSpec) (prose string, calls []*draftCall) {
	cites := citation().MatchString(reply)
	if at := markerIn(reply); at >= 0 && (!cites || strings.Count(reply[:at], "```")%2 == 0) {
		return strings.TrimSpace(reply[:at]), markedCalls(reply[at:])
	}
	var kept strings.Builder
	quoted := false
	// Each try may read to the end of the reply, so their number is bounded.
	for tries := 0; reply != ""; {
		line, _, _ := strings.Cut(reply, "\n")
		if cites && strings.HasPrefix(strings.TrimSpace(line), "```") {
			quoted = !quoted
		} else if !quoted && tries < maxCalls && mayBeCall(line, tools) {
			tries++
			if found, rest := unmarkedCalls(reply, tools); len(found) > 0 {
				calls, reply = append(calls, found...), rest
				continue
			}
		}
		end := min(len(line)+1, len(reply))
		kept.WriteString(reply[:end])
		reply = reply[end:]
	}
	return strings.TrimSpace(kept.String()), calls[:min(len(calls), maxCalls)]
}

// markerIn finds the first marker that starts a line, or that a call follows.
// One in mid-sentence may be the subject of the text.
func markerIn(reply string) int {
	first := -1
	for _, marker := range callMarkers {
		at := strings.Index(reply, marker)
		if at < 0 || first >= 0 && at > first {
			continue
		}
		before, after := strings.TrimRight(reply[:at], " \t"), strings.TrimSpace(reply[at+len(marker):])
		if before == "" || strings.HasSuffix(before, "\n") || !strings.HasSuffix(before, "`") && hasAnyPrefix(after, "{", "[{", "<function=") {
			first = at
		}
	}
	return first
}

var (
	citation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[S\d+[.\]]`) })
	keyword  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|,)\s*(\w+)\s*=`) })
	// namedCall matches the templates that put the name outside the JSON.
	namedCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:<function=|\[TOOL_CALLS\]|<｜tool▁sep｜>)([\w.-]+)(?:>|\[ARGS\])?`)
	})
	taggedArgument = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)<parameter=([\w.-]+)>(.*?)</parameter>`)
	})
)

func markedCalls(text string) (calls []*draftCall) {
	names := namedCall().FindAllStringSubmatchIndex(text, maxCalls)
	for i, match := range names {
		end := len(text)
		if i+1 < len(names) {
			end = names[i+1][0]
		}
		calls = append(calls, newDraftCall(text[match[2]:match[3]], argumentsIn(text[match[1]:end])))
	}
	for tries := 0; len(names) == 0 && tries < maxCalls; tries++ {
		at := strings.IndexByte(text, '{')
		if at < 0 {
			break
		}
		value, rest := cutJSON(text[at:])
		if value == nil {
			calls = append(calls, garbledCall(text[at:])...)
			break
		}
		calls, text = append(calls, callsIn(value)...), rest
	}
	return calls[:min(len(calls), maxCalls)]
}

// garbledCall reads the name from broken JSON. The tool's complaint about the
// arguments then tells the model to try again.
func garbledCall(text string) []*draftCall {
	_, after, _ := strings.Cut(text, `"name"`)
	if quoted := strings.SplitN(after, `"`, 3); len(quoted) == 3 {
		return []*draftCall{newDraftCall(quoted[1], text)}
	}
	return nil
}

func argumentsIn(text string) string {
	tagged := taggedArgument().FindAllStringSubmatch(text, -1)
	if at := strings.IndexByte(text, '{'); at >= 0 && len(tagged) == 0 {
		value, _ := cutJSON(text[at:])
		return cmp.Or(string(value), text[at:])
	}
	arguments := map[string]json.RawMessage{}
	for _, match := range tagged {
		value := []byte(strings.TrimSpace(match[2]))
		if !json.Valid(value) {
			value, _ = json.Marshal(string(value)) // a string always encodes
		}
		arguments[match[1]] = value
	}
	encoded, _ := json.Marshal(arguments) // every value is valid
	return string(encoded)
}

func mayBeCall(line string, tools []agent.ToolSpec) bool {
	line = strings.TrimSpace(line)
	_, named := toolNamed(leadingName(line), tools)
	return len(tools) > 0 && (named || hasAnyPrefix(line, "{", "[{", "```") || line == "[")
}

func leadingName(text string) string {
	return strings.TrimPrefix(text[:max(strings.IndexAny(text, "({ \n"), 0)], "[")
}

// unmarkedCalls reads `{"name": ...}` or `NAME(...)`, fenced or not, from the start of text.
func unmarkedCalls(text string, tools []agent.ToolSpec) (calls []*draftCall, rest string) {
	text = strings.TrimSpace(text)
	fenced := strings.HasPrefix(text, "```")
	if fenced {
		_, text, _ = strings.Cut(text, "\n")
		text = strings.TrimSpace(text)
	}
	name := leadingName(text)
	if _, named := toolNamed(name, tools); named {
		_, arguments, _ := strings.Cut(text, name)
		calls, rest = functionCall(name, arguments)
	} else if value, after := cutJSON(text); value != nil {
		calls, rest = callsIn(value), after
	} else if strings.HasPrefix(text, "{") {
		garbled, after, _ := strings.Cut(text, "\n\n")
		calls, rest = garbledCall(garbled), after
	}
	for _, call := range calls {
		if _, offered := toolNamed(call.name, tools); !offered {
			return nil, ""
		}
	}
	if fenced {
		rest = strings.TrimPrefix(strings.TrimSpace(rest), "```")
	}
	return calls, rest
}

// functionCall reads what follows a tool's name: a JSON object, or a line of
// keyword arguments. Those that are not JSON go to the tool as they are.
func functionCall(name, text string) (calls []*draftCall, rest string) {
	if value, rest := cutJSON(strings.TrimLeft(text, "( ")); isObject(string(value)) {
		return []*draftCall{newDraftCall(name, string(value))}, strings.TrimPrefix(rest, ")")
	}
	line, rest, _ := strings.Cut(text, "\n")
	line = strings.TrimRight(line, "] \r")
	if !strings.HasPrefix(line, "(") || !strings.HasSuffix(line, ")") {
		return nil, ""
	}
	if object := "{" + keyword().ReplaceAllString(line[1:len(line)-1], `$1"$2":`) + "}"; isObject(object) {
		line = object
	}
	return []*draftCall{newDraftCall(name, line)}, rest
}

// cutJSON returns the value that text starts with, or nil.
func cutJSON(text string) (value json.RawMessage, rest string) {
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&value) != nil {
		return nil, text
	}
	return value, text[decoder.InputOffset():]
}

// writtenCall covers the shapes that models give a call.
type writtenCall struct {
	Name, Tool            string
	Arguments, Parameters looseText
	Function              *writtenCall
}

func callsIn(value json.RawMessage) (calls []*draftCall) {
	written := make([]writtenCall, 1)
	if value[0] == '[' {
		_ = decodeLoosely(value, &written) // what is not a call has no name
	} else {
		_ = decodeLoosely(value, &written[0])
	}
	for _, call := range written {
		if call.Function != nil && call.Function.Name != "" {
			call = *call.Function
		}
		if name := cmp.Or(call.Name, call.Tool); name != "" {
			calls = append(calls, newDraftCall(name, string(cmp.Or(call.Arguments, call.Parameters))))
		}
	}
	return calls
}

func newDraftCall(name, arguments string) *draftCall {
	call := &draftCall{name: name}
	call.arguments.WriteString(arguments)
	return call
}
