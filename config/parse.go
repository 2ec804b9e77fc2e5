package config

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"opco/pkg/disk"
	"opco/pkg/fault"
)

//go:embed operator.yaml
var builtin []byte

const maxBytes = 1 << 20

// Text pasted from a web page often has spaces that YAML does not take for any.
const (
	noBreakSpace = "\u00a0"
	noBreakHint  = "the file has no-break spaces: replace them with plain ones"
)

// Default returns the built-in config.
func Default(desk string) *Config {
	c := &Config{Desk: desk, Raw: bytes.Clone(builtin), Hash: hashOf(builtin)}
	if err := yaml.Unmarshal(builtin, c); err != nil {
		panic(err)
	}
	return c
}

// Parse lays raw over the defaults and validates it. It consults neither the
// environment nor the record of trust.
func Parse(raw []byte, desk string) (*Config, error) {
	c := Default(desk)
	if err := c.read(raw); err != nil {
		return nil, err
	}
	c.hideSecrets()
	return c, nil
}

func hashOf(raw []byte) string {
	sum := sha256.Sum256(raw)
	return hex.EncodeToString(sum[:])
}

func (c *Config) read(raw []byte) error {
	if len(raw) > maxBytes {
		return fault.New(fault.Usage, "%s is larger than 1 MB", c.name()).Next("name a YAML config with -c")
	}
	c.Raw, c.Hash, c.lines = raw, hashOf(raw), map[string]int{}
	root, err := c.document()
	if root == nil {
		return err
	}
	if err := (&shape{config: c, seen: map[visit]bool{}}).check(root, reflect.TypeFor[Config](), ""); err != nil {
		return err
	}
	if err := root.Decode(c); err != nil {
		return c.syntaxError(err)
	}
	return c.validate()
}

// document returns the file's one YAML document, or nil if it has none.
func (c *Config) document() (root *yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(c.Raw)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, c.syntaxError(err)
		case document.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, c.errorAt(document.Line, "a second YAML document starts here").Next("remove the --- line")
		default:
			root = document.Content[0]
		}
	}
}

func (c *Config) syntaxError(err error) error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	hint := "check the indentation, and put quotes around a value that holds a colon, a # or a backslash"
	switch {
	case strings.Contains(cause, "UTF-"), strings.Contains(cause, "control characters"):
		hint = "save the file as plain text in UTF-8"
	case bytes.Contains(c.Raw, []byte("\n\t")):
		hint = "indent with spaces: YAML allows no tabs there"
	case bytes.HasPrefix(bytes.TrimSpace(c.Raw), []byte("```")):
		hint = "remove the ``` lines"
	case bytes.Contains(c.Raw, []byte(noBreakSpace)):
		hint = noBreakHint
	}
	return fault.New(fault.Usage, "%s is not valid YAML: %s", c.name(), cause).Next("%s", hint)
}

// name is the file as a person would write it.
func (c *Config) name() string { return cmp.Or(c.Shorten(c.Path), "config") }

// Shorten writes a path inside the desk relative to it, and leaves anything else alone.
func (c *Config) Shorten(path string) string {
	if relative, err := filepath.Rel(c.Desk, path); err == nil && disk.Under(c.Desk, path) {
		return relative
	}
	return path
}

func (c *Config) errorAt(line int, format string, args ...any) *fault.Error {
	place := c.name()
	if line > 0 {
		place += fmt.Sprintf(", line %d", line)
	}
	return fault.New(fault.Usage, "%s: %s", place, fmt.Sprintf(format, args...))
}

// shape compares a YAML tree with the Config type, so that a mistake is told
// in the file's terms and not in Go's. It also notes the line of every key.
type shape struct {
	config *Config
	// seen keeps aliases from multiplying the work.
	seen map[visit]bool
}

type visit struct {
	node *yaml.Node
	as   reflect.Type
}

func (s *shape) check(node *yaml.Node, want reflect.Type, key string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if s.seen[visit{node, want}] || node.ShortTag() == "!!null" {
		return nil
	}
	s.seen[visit{node, want}] = true
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if kind := want.Kind(); node.Kind == yaml.ScalarNode && (kind == reflect.Int || kind == reflect.Float64) {
		// A number in quotes is still that number.
		if plain := (yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}); plain.ShortTag() != "!!null" {
			node.Tag, node.Style = "", 0
		}
	}
	if fits, expected := fit(node, want); !fits {
		got := ""
		if node.Kind == yaml.ScalarNode && key != "" {
			got = fmt.Sprintf(", not %.40q", node.Value)
		}
		mistake := s.config.errorAt(node.Line, "%s must be %s%s", cmp.Or(key, "the file"), expected, got)
		if strings.Contains(node.Value, noBreakSpace) {
			return mistake.Next(noBreakHint)
		}
		return mistake
	}
	if node.Kind == yaml.MappingNode {
		return s.checkKeys(node, want, key)
	}
	for i, item := range node.Content {
		itemKey := fmt.Sprintf("%s[%d]", key, i)
		s.config.lines[itemKey] = item.Line
		if item.ShortTag() == "!!null" {
			return s.config.errorAt(item.Line, "%s has an empty item", key).Next("fill it in, or remove it")
		}
		if err := s.check(item, want.Elem(), itemKey); err != nil {
			return err
		}
	}
	return nil
}

func (s *shape) checkKeys(node *yaml.Node, want reflect.Type, parent string) error {
	// The decoder compares every key of a mapping with every other.
	const maxKeys = 2000
	if len(node.Content) > 2*maxKeys {
		return s.config.errorAt(node.Line, "more than %d keys in one section", maxKeys)
	}
	first := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		name, value := node.Content[i], node.Content[i+1]
		key, valueType := strings.TrimPrefix(parent+"."+name.Value, "."), want
		switch {
		case first[name.Value] != 0:
			return s.config.errorAt(name.Line, "%q is set twice, first on line %d", key, first[name.Value]).Next("keep one of the two")
		case name.ShortTag() == "!!merge":
			if key = parent; value.Kind == yaml.SequenceNode {
				valueType = reflect.SliceOf(want)
			}
		case want.Kind() == reflect.Map:
			valueType = want.Elem()
		default:
			if valueType = fieldsOf(want)[name.Value]; valueType == nil {
				return s.config.errorAt(name.Line, "unknown key %.60q", key).Next("%s", suggestKey(name.Value, want))
			}
		}
		first[name.Value], s.config.lines[key] = name.Line, name.Line
		if err := s.check(value, valueType, key); err != nil {
			return err
		}
	}
	return nil
}

// fit reports whether node can be read as want, and how want is described.
func fit(node *yaml.Node, want reflect.Type) (bool, string) {
	decodes := func() bool { return node.Kind == yaml.ScalarNode && node.Decode(reflect.New(want).Interface()) == nil }
	if want == reflect.TypeFor[time.Duration]() {
		return decodes(), "a time with its unit, such as 30s or 2m"
	}
	switch want.Kind() {
	case reflect.Struct, reflect.Map:
		return node.Kind == yaml.MappingNode, "a set of `key: value` lines"
	case reflect.Slice:
		return node.Kind == yaml.SequenceNode, "a list, such as [a, b]"
	case reflect.Int:
		// The decoder would read 400.000 as 400, and 010 as 8.
		octal := len(node.Value) > 1 && node.Value[0] == '0'
		return node.ShortTag() == "!!int" && !octal && decodes(), "a whole number, in plain digits"
	case reflect.Float64:
		return decodes(), "a plain number, such as 2.50"
	case reflect.Bool:
		return decodes(), "true or false"
	}
	return decodes(), "text"
}

// fieldsOf maps the keys of a section to their types.
func fieldsOf(section reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range section.Fields() {
		if key := field.Tag.Get("yaml"); key != "" && key != "-" {
			fields[key] = field.Type
		}
	}
	return fields
}
