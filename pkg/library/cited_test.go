package library

import (
	"path/filepath"
	"testing"

	"opco/pkg/fault"
)

func TestCitable(t *testing.T) {
	root := t.TempDir()
	for path, want := range map[string]fault.Kind{
		"notes/a.md": "", "notes/../a.md": "", "../a.md": fault.Declined, ".git/config": fault.Declined, "keys/id_rsa": fault.Declined,
	} {
		if err := Citable(root, filepath.Join(root, path)); fault.KindOf(err) != want {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
