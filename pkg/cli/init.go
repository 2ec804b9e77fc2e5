package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"opco/config"
	"opco/pkg/disk"
	"opco/pkg/fault"
	"opco/pkg/model"
	"opco/pkg/search"
)

func init() { register(newInitCommand) }

// initChoices is what init writes. An empty field keeps the default.
type initChoices struct {
	model, baseURL    string
	search, searchURL string
	workspace         string
}

type initOptions struct {
	initChoices
	user, force bool
	saveKey     string
	// keys are those to keep, by variable.
	keys map[string]string
}

func newInitCommand(env *Env) *cobra.Command {
	options := initOptions{keys: map[string]string{}}
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a config, and keep an API key",
		Long: "Writes a commented operator.yaml. On a terminal it asks a few questions, unless flags answer them.\n" +
			"A key is typed or piped in, and kept in your own config directory, where only you can read it.",
		Example: `  opco init
  opco init --model ollama/gemma4 --search-url http://localhost:8888 --workspace docs
  opco init --save-key OPENAI_API_KEY < key.txt`,
		// An argument here is most likely a key, and cobra's own message would repeat it.
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("init takes no arguments; a key is read from standard input")
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			options.model, _ = env.flags.GetString("model")
			options.baseURL, _ = env.flags.GetString("base-url")
			return runInit(command.Context(), env, options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.search, "search", "", "the search `PROVIDER`, such as searxng, brave or tavily")
	flags.StringVar(&options.searchURL, "search-url", "", "the `URL` of your SearXNG")
	flags.StringVar(&options.workspace, "workspace", "", "a `FOLDER` that every run may read")
	flags.StringVar(&options.saveKey, "save-key", "", "read a key from standard input, and keep it as `VARIABLE`; alone, it writes no config")
	flags.BoolVar(&options.user, "user", false, "write the config for all your folders, in your config directory")
	flags.BoolVar(&options.force, "force", false, "replace a config that is there")
	return command
}

func runInit(ctx context.Context, env *Env, options initOptions) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	path, err := initPath(env, dir, options.user)
	if err != nil {
		return err
	}
	undecided := options.initChoices == initChoices{}
	if options.saveKey != "" {
		if options.keys[options.saveKey], err = readKey(ctx, env, options.saveKey); err != nil {
			return err
		}
		if undecided {
			return finishInit(ctx, env, "", options.keys)
		}
	}
	if _, err := os.Lstat(path); err == nil && !options.force {
		if err := confirmReplace(ctx, env, path); err != nil {
			return err
		}
		options.force = true
	}
	if undecided && env.Interactive() && !env.JSON {
		if err := askInit(ctx, env, dir, &options); err != nil {
			return err
		}
	}
	raw, err := renderInit(env, dir, options)
	if err != nil {
		return err
	}
	write := disk.Create
	if options.force {
		write = disk.Write
	}
	if err := write(path, raw, 0o666); err != nil {
		return err
	}
	if err := config.Trust(raw); err != nil {
		env.Notef("This config cannot be remembered as trusted (%v). If opco asks, name it with -c.\n", err)
	}
	if found, _ := config.Find(dir, os.Getenv("OPCO_CONFIG")); found != path {
		env.Notef("In this folder opco reads %s, unless -c names the new file.\n", cmp.Or(found, "its built-in config"))
	}
	return finishInit(ctx, env, path, options.keys)
}

func initPath(env *Env, dir string, user bool) (string, error) {
	if !user {
		return config.Default(dir).Resolve(cmp.Or(env.configName, config.FileName)), nil
	}
	if env.configName != "" {
		return "", fault.New(fault.Usage, "--user and -c both say where to write").Next("choose one")
	}
	if config.UserDir() == "" {
		return "", fault.New(fault.Usage, "--user needs a config directory, and there is none").Next("set HOME or XDG_CONFIG_HOME")
	}
	return filepath.Join(config.UserDir(), config.FileName), nil
}

func confirmReplace(ctx context.Context, env *Env, path string) error {
	const hint = "edit it, or replace it with --force; --save-key alone keeps a key and writes no config"
	if !env.Interactive() {
		return fault.New(fault.Usage, "%s exists already", path).Next(hint)
	}
	answer, err := terminalAsker{env: env}.choose(ctx, path+" exists. Replace it?", []string{answerNo, answerYes})
	if err == nil && answer == answerNo {
		return fault.New(fault.Declined, "nothing was changed").Next(hint)
	}
	return err
}

// renderInit returns the config's text, once the choices are known to load.
func renderInit(env *Env, dir string, options initOptions) ([]byte, error) {
	if err := checkFolder(dir, options.workspace); err != nil {
		return nil, err
	}
	if options.user {
		options.workspace = config.Default(dir).Resolve(options.workspace)
	}
	if options.searchURL != "" {
		options.search = cmp.Or(options.search, "searxng")
	}
	raw := config.Starter(map[string]string{
		"model": options.model, "base_url": options.baseURL, "workspace_root": options.workspace,
		"search.provider": options.search, "search.url": options.searchURL,
	})
	cfg, err := config.Parse(raw, dir)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(raw, []byte(config.Redact(string(raw)))) {
		return nil, fault.New(fault.Usage, "one of these values holds a key or a password, which must not go into a config").
			Next("leave it out, and keep it with --save-key OPCO_API_KEY")
	}
	// A key may follow later, but a misspelt name would never work.
	awaitsKey := func(variable string) bool {
		if variable == "" || config.Key(variable) != "" {
			return false
		}
		if options.keys[variable] == "" {
			env.Notef("%s is not set yet. Keep it with: opco init --save-key %[1]s\n", variable)
		}
		return true
	}
	if cfg.BaseURL != "" || !awaitsKey(modelKeyVariable(cfg.Model)) {
		_, err = model.Resolve(model.Options{Name: cfg.Model, BaseURL: cfg.BaseURL})
	}
	if err == nil && !awaitsKey(searchKeyVariable(cfg.Search.Provider)) {
		_, err = search.New(cfg.Search)
	}
	return raw, err
}

// modelKeyVariable names the key without which a model cannot be used, if there is one.
func modelKeyVariable(name string) string {
	prefix, _, _ := strings.Cut(name, "/")
	for _, provider := range model.Providers() {
		if strings.EqualFold(provider.Name, prefix) && !provider.Local {
			return provider.KeyVariable
		}
	}
	return ""
}

func searchKeyVariable(name string) string {
	for _, service := range search.Keyed() {
		if service.Name == name {
			return service.KeyVariable
		}
	}
	return ""
}

func checkFolder(dir, folder string) error {
	if _, err := os.Stat(config.Default(dir).Resolve(folder)); folder != "" && errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.Usage, "there is no folder %s", folder).Next("check the path, or create the folder first")
	}
	return nil
}

func finishInit(ctx context.Context, env *Env, path string, keys map[string]string) error {
	var result struct {
		Path    string `json:"path,omitempty"`
		KeyFile string `json:"key_file,omitempty"`
	}
	result.Path = path
	for variable, key := range keys {
		if err := config.SaveKey(ctx, variable, key); err != nil {
			return err
		}
		if result.KeyFile = config.KeyFile(); config.Key(variable) != key {
			env.Notef("%s is also set in the environment, which wins over the key that is kept.\n", variable)
		}
	}
	if env.JSON {
		return env.PrintJSON(result)
	}
	if result.Path != "" {
		env.Printf("Wrote %s\n", result.Path)
	}
	if result.KeyFile != "" {
		env.Printf("Kept the key in %s, which only you can read\n", result.KeyFile)
	}
	env.Notef("Next: opco doctor, then opco brief \"YOUR TOPIC\"\n")
	return nil
}
