package desk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"opco/config"
)

func TestTopicsAsPeopleSaveThem(t *testing.T) {
	const both = "Café prices|Revenue, costs and margins"
	dir := t.TempDir()
	d := Open(config.Default(dir))
	defer d.Close()
	for name, test := range map[string]struct{ content, want string }{
		"list.txt":     {"\ufeff# for Monday\r\n1. Café prices\r\n\r\n- Revenue, costs and margins\r\n", both},
		"wide.csv":     {"id;Topic\n1;Café prices\n2;Revenue, costs and margins\n", both},
		"unquoted.csv": {"topic\nCafé prices\nRevenue, costs and margins\n", both},
		"titled.csv":   {"Research plan\n\nTopic\nCafé prices\n\"Revenue, costs and margins\"\n", both},
		"other.csv":    {"id,question\n1,Café prices\n", `no column "topic"`},
		"empty.txt":    {"\n", "empty.txt is empty"},
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		topics, err := d.readTopics(t.Context(), name)
		if got := strings.Join(topics, "|"); err == nil && got != test.want || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
