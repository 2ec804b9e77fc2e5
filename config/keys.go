package config

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"opco/pkg/disk"
	"opco/pkg/fault"
)

// secrets is what this process knows beyond its environment.
var secrets struct {
	sync.Mutex
	file   string            // the key file that saved came from
	saved  map[string]string // by variable
	hidden []string          // every spelling of every key, longest first
}

// Key returns the value of an environment variable, or else the key that
// SaveKey kept under that name.
func Key(variable string) string {
	secrets.Lock()
	defer secrets.Unlock()
	value := cmp.Or(strings.TrimSpace(os.Getenv(variable)), savedKeys()[variable])
	if secretName(variable) {
		hide(value)
	}
	return value
}

// KeyFile is where SaveKey keeps keys, or "" if the user has no home.
func KeyFile() string {
	if UserDir() == "" {
		return ""
	}
	return filepath.Join(UserDir(), "keys.yaml")
}

// SaveKey keeps a key in a file that only the user may read.
func SaveKey(ctx context.Context, variable, value string) error {
	path := KeyFile()
	if path == "" {
		return errNoHome()
	}
	unlock, err := disk.Lock(ctx, path+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	keys, err := readKeys(path)
	if err != nil {
		return err
	}
	keys[variable] = strings.TrimSpace(value)
	data, err := yaml.Marshal(keys)
	if err != nil {
		return err
	}
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return disk.Explain(path, err)
	}
	err = disk.Write(path, data, 0o600)
	secrets.Lock()
	defer secrets.Unlock()
	secrets.file = ""
	return err
}

// CheckKeyFile says what is wrong with the key file, if there is one.
func CheckKeyFile() error {
	path := KeyFile()
	if _, err := readKeys(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && filepath.Separator == '/' && info.Mode()&0o077 != 0 {
		return fault.New(fault.Usage, "other users can read the keys in %s", path).Next("chmod 600 %s", path)
	}
	return nil
}

func readKeys(path string) (map[string]string, error) {
	keys := map[string]string{}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Usage, "cannot read the key file: %w", err)
	}
	// The parser's own message could quote a key.
	var read map[string]string
	if yaml.Unmarshal(data, &read) != nil {
		return nil, fault.New(fault.Usage, "the key file %s is not valid YAML", path).Next("write one `VARIABLE: key` a line, or delete the file")
	}
	maps.Copy(keys, read)
	return keys, nil
}

// savedKeys reads the key file once. The caller holds the lock.
func savedKeys() map[string]string {
	if path := KeyFile(); path != secrets.file {
		secrets.file = path
		secrets.saved, _ = readKeys(path) // CheckKeyFile tells the user
		for _, value := range secrets.saved {
			hide(value)
		}
	}
	return secrets.saved
}

// Redact blanks every key that this process knows. The text keeps its length,
// so that ranges of it stay right, and JSON stays JSON.
func Redact(s string) string {
	secrets.Lock()
	savedKeys()
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasSuffix(name, "_API_KEY") || name == "OPCO_TOKEN" {
			hide(strings.TrimSpace(value))
		}
	}
	hidden := secrets.hidden
	secrets.Unlock()
	for _, key := range hidden {
		if strings.Contains(s, key) {
			s = strings.ReplaceAll(s, key, "[hidden"+strings.Repeat("-", len(key)-shortestKey)+"]")
		}
	}
	return s
}

// Local servers take any word as a key. Blanking such a word would damage the
// evidence and protect nothing.
const shortestKey = len("[hidden]")

var placeholders = []string{"anything", "whatever", "required", "password", "placeholder", "lm-studio", "lmstudio", "llama.cpp", "not-needed"}

// hide adds a key to those that Redact blanks. The caller holds the lock.
func hide(key string) {
	if len(key) < shortestKey || slices.Contains(secrets.hidden, key) || slices.Contains(placeholders, key) {
		return
	}
	quoted, _ := json.Marshal(key)
	hidden := slices.Concat(secrets.hidden, []string{key, url.QueryEscape(key), string(quoted[1 : len(quoted)-1])})
	slices.SortFunc(hidden, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	secrets.hidden = slices.Compact(hidden)
}

// secretName tells GITHUB_TOKEN and X-Api-Key from PATH and SSH_AUTH_SOCK.
func secretName(name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSWORD", "AUTHORIZATION", "_PAT"}, func(ending string) bool {
		return strings.HasSuffix(name, ending)
	})
}

// hideSecrets makes Redact know the keys that the config holds or refers to.
func (c *Config) hideSecrets() {
	var found []string
	for _, address := range c.servers() {
		if parsed, err := url.Parse(address); err == nil {
			password, _ := parsed.User.Password()
			found = append(found, password)
			for name, values := range parsed.Query() {
				if secretName(name) {
					found = append(found, values...)
				}
			}
		}
	}
	for _, server := range c.MCPServers {
		for _, values := range []map[string]string{server.Env, server.Headers} {
			for name, value := range values {
				// The last word leaves out a scheme such as "Bearer".
				if words := strings.Fields(os.Expand(value, Key)); len(words) > 0 && secretName(name) {
					found = append(found, words[len(words)-1])
				}
			}
		}
	}
	secrets.Lock()
	defer secrets.Unlock()
	for _, key := range found {
		hide(key)
	}
}
