package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/text"
)

const (
	maxTraced     = 12
	maxTraceRunes = 140
)

// traceLines sums up a run in one line for each kind of step. Files have lines
// of their own, which an export leaves out.
func traceLines(traces []agent.Trace) []string {
	entries := map[string][]string{}
	var services []string
	for _, trace := range traces {
		subject, detail := text.Line(trace.Subject, maxTraceRunes), text.Line(trace.Detail, maxTraceRunes)
		if detail != "" {
			detail = " (" + detail + ")"
		}
		isFile := filepath.IsAbs(trace.Subject) || !urlScheme().MatchString(trace.Subject)
		name, entry := "", ""
		switch {
		case trace.Kind == agent.Searched:
			name, entry = "Searched", "“"+withoutLinks(subject, nil)+"”"
			services = append(services, trace.Detail)
		case trace.Kind == agent.Refused:
			// What was refused may be an address that a model made up.
			name, entry = "Refused", hostsOnly(subject+detail)
		case trace.Kind == agent.ReadSource && isFile:
			name, entry = "Files read", filepath.Base(trace.Subject)
		case trace.Kind == agent.ReadSource:
			name, entry = "Read", subject
		case trace.Kind == agent.Unread && isFile:
			name, entry = "Files unreadable", filepath.Base(trace.Subject)+detail
		case trace.Kind == agent.Unread:
			name, entry = "Unreadable", subject+detail
		}
		entries[name] = append(entries[name], entry)
	}
	var lines []string
	for _, name := range []string{"Searched", "Read", "Files read", "Unreadable", "Files unreadable", "Refused"} {
		list := distinct(entries[name])
		if len(list) == 0 {
			continue
		}
		line := name + ": " + strings.Join(list[:min(len(list), maxTraced)], "; ")
		if len(list) > maxTraced {
			line += fmt.Sprintf("; and %d more", len(list)-maxTraced)
		}
		if services = distinct(services); name == "Searched" && len(services) > 0 {
			line += " (" + strings.Join(services, "; ") + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func hostsOnly(line string) string {
	return plainURL().ReplaceAllStringFunc(line, func(address string) string {
		return "a page on " + (&evidence.Source{Origin: evidence.Web, URL: trimURL(address)}).Site()
	})
}
