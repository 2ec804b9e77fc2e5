package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"charm.land/huh/v2"

	"opco/pkg/fault"
)

// readKey takes a key from the terminal, unseen, or from a pipe.
func readKey(ctx context.Context, env *Env, variable string) (key string, err error) {
	// The value is not repeated, because it may be the key itself.
	if variable != strings.ToUpper(variable) || !strings.HasSuffix(variable, "_KEY") && !strings.HasSuffix(variable, "_TOKEN") {
		return "", fault.New(fault.Usage, "--save-key takes the name of a variable, such as OPENAI_API_KEY, and never the key").
			Next("type the key when asked, or pipe it in")
	}
	if env.Interactive() {
		key, err = askKey(ctx, env, variable)
	} else if key, err = env.readLine(ctx); errors.Is(err, io.EOF) {
		err = nil
	}
	if err != nil {
		return "", err
	}
	if key = strings.TrimPrefix(key, "\ufeff"); key == "" {
		return "", fault.New(fault.Usage, "no key was given").Next("pipe it in: opco init --save-key %s < key.txt", variable)
	}
	return key, checkKey(key)
}

func checkKey(key string) error {
	if strings.ContainsFunc(strings.TrimSpace(key), func(r rune) bool { return r <= ' ' || r > '~' || r == '"' }) || strings.Contains(key, "_KEY=") {
		return fault.New(fault.Usage, "that is not a bare key").Next("give the key alone, in plain text, with no name, quotes or spaces")
	}
	return nil
}

func askKey(ctx context.Context, env *Env, variable string) (key string, err error) {
	err = env.runForm(ctx, huh.NewGroup(huh.NewInput().Title(variable).
		Description("Kept where only you can read it. Leave it empty to set it later.").
		EchoMode(huh.EchoModePassword).Validate(checkKey).Value(&key)))
	return strings.TrimSpace(key), err
}
