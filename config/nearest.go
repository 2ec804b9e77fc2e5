package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Nearest returns the known name that name most likely misspells, or "" if
// none is close.
func Nearest(name string, known []string) string {
	const longest = 100
	if len(name) > longest {
		return ""
	}
	name = strings.ToLower(name)
	best, bestCost := "", 0
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		cost := editDistance([]rune(name), []rune(lower))
		near := cost <= max(1, max(len(name), len(lower))/3)
		related := min(len(name), len(lower)) >= 4 && (strings.Contains(lower, name) || strings.Contains(name, lower))
		if (near || related) && (best == "" || cost < bestCost) {
			best, bestCost = candidate, cost
		}
	}
	return best
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b []rune) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			if i == 0 || j == 0 {
				cost[i][j] = i + j
				continue
			}
			change := 1
			if a[i-1] == b[j-1] {
				change = 0
			}
			cost[i][j] = min(cost[i-1][j]+1, cost[i][j-1]+1, cost[i-1][j-1]+change)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost[i][j] = min(cost[i][j], cost[i-2][j-2]+1)
			}
		}
	}
	return cost[len(a)][len(b)]
}

// Suggest is the hint for an unknown name: the nearest, or else all of them.
func Suggest(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "use one of: " + strings.Join(known, ", ")
}

// suggestKey also knows a right key at the wrong depth, and an API key.
func suggestKey(name string, section reflect.Type) string {
	if lower := strings.ToLower(name); strings.HasSuffix(lower, "key") {
		return "API keys stay out of the config: set one in the environment, or let `opco init` keep it"
	}
	top := fieldsOf(reflect.TypeFor[Config]())
	if top[name] != nil {
		return name + " belongs at the top level: remove its indentation"
	}
	for _, parent := range slices.Sorted(maps.Keys(top)) {
		if top[parent].Kind() == reflect.Struct && fieldsOf(top[parent])[name] != nil {
			return "did you mean " + name + " indented under " + parent + "?"
		}
	}
	return Suggest(name, slices.Sorted(maps.Keys(fieldsOf(section))))
}
