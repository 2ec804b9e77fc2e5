package config

import (
	"strconv"
	"strings"
)

// Starter returns the built-in file, comments and all, with new values for
// some of its one-line keys, such as "search.url". An empty value changes nothing.
func Starter(values map[string]string) []byte {
	c := &Config{}
	if err := c.read(builtin); err != nil {
		panic(err)
	}
	lines := strings.Split(string(builtin), "\n")
	for key, value := range values {
		if value != "" {
			line := &lines[c.lines[key]-1]
			name, _, _ := strings.Cut(*line, ":")
			*line = name + ": " + strconv.Quote(value)
		}
	}
	return []byte(strings.Join(lines, "\n"))
}
