package config

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// keysOf lists the keys below prefix, with * for a name or a place in a list.
func keysOf(prefix string, section reflect.Type) (keys []string) {
	for name, field := range fieldsOf(section) {
		switch {
		case field.Kind() == reflect.Struct:
			keys = append(keys, keysOf(prefix+name+".", field)...)
		case (field.Kind() == reflect.Map || field.Kind() == reflect.Slice) && field.Elem().Kind() == reflect.Struct:
			keys = append(keys, keysOf(prefix+name+".*.", field.Elem())...)
		default:
			keys = append(keys, prefix+name)
		}
	}
	return keys
}

func TestTheManualListsEveryKeyAndTool(t *testing.T) {
	page, err := os.ReadFile("../docs/config.md")
	must(t, err)
	var documented []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z_.*]+)` \\|").FindAllStringSubmatch(string(page), -1) {
		documented = append(documented, row[1])
	}
	keys := keysOf("", reflect.TypeFor[Config]())
	for _, key := range slices.Concat(keys, documented) {
		if known, listed := slices.Contains(keys, key), slices.Contains(documented, key); known != listed {
			t.Errorf("%s: in Config %v, in docs/config.md %v", key, known, listed)
		}
	}
	for _, tool := range ToolNames {
		if !strings.Contains(string(page), "`"+tool+"`") {
			t.Errorf("docs/config.md lacks the tool %s", tool)
		}
	}
}
