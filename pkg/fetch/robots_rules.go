package fetch

import (
	"net/url"
	"strings"
)

// robotRules holds the rules of a robots.txt that apply to opco, one a line:
// "+" to allow or "-" to forbid, then the pattern. They are matched here because
// the usual library rejects a file for one stray line, and lets a short pattern
// such as "Allow: /$" open pages that RFC 9309 forbids.
type robotRules string

// parseRobots keeps the groups that name opco or, if none does, those for all.
func parseRobots(file string) robotRules {
	var own, general strings.Builder
	var named, forUs, forAll, inRules bool
	isBreak := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(file, "\ufeff"), isBreak) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		switch key = strings.ToLower(strings.TrimSpace(key)); key {
		case "user-agent":
			if inRules {
				forUs, forAll, inRules = false, false, false
			}
			agent, _, _ := strings.Cut(value, "/")
			forUs, forAll = forUs || strings.EqualFold(agent, agentName), forAll || agent == "*"
			named = named || forUs
		case "allow", "disallow":
			inRules = true
			rule := "-" + canonicalPath(value) + "\n"
			if key == "allow" {
				rule = "+" + rule[1:]
			}
			if value != "" && forUs {
				own.WriteString(rule)
			} else if value != "" && forAll {
				general.WriteString(rule)
			}
		}
	}
	if named {
		return robotRules(own.String())
	}
	return robotRules(general.String())
}

// allow applies the longest pattern that matches; of two as long, the one that allows.
func (r robotRules) allow(path string) bool {
	path = canonicalPath(path)
	allowed, longest := true, 0
	for rule := range strings.FieldsSeq(string(r)) {
		if allows := rule[0] == '+'; (len(rule) > longest || len(rule) == longest && allows) && matches(rule[1:], path) {
			allowed, longest = allows, len(rule)
		}
	}
	return allowed
}

// matches reads * as any text, and a final $ as the end of the path.
func matches(pattern, path string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	pieces := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(path, pieces[0])
	for i := 1; ok && i < len(pieces); i++ {
		if anchored && i == len(pieces)-1 {
			return strings.HasSuffix(rest, pieces[i])
		}
		_, rest, ok = strings.Cut(rest, pieces[i])
	}
	return ok && (!anchored || rest == "")
}

// canonicalPath gives a path one spelling, however it was escaped.
func canonicalPath(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	var escaped strings.Builder
	for i := range len(path) {
		if path[i] > ' ' && path[i] < 0x7f {
			escaped.WriteByte(path[i])
		} else {
			escaped.WriteString(url.PathEscape(path[i : i+1]))
		}
	}
	return escaped.String()
}
