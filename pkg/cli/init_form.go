package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"charm.land/huh/v2"

	"opco/config"
	"opco/pkg/fault"
	"opco/pkg/model"
	"opco/pkg/search"
	"opco/pkg/text"
)

// initForm asks one question at a time, and leaves each answer on the screen.
// After an error, such as Ctrl-C, it asks nothing more.
type initForm struct {
	env  *Env
	dir  string
	keys map[string]string
	err  error
}

// offer is a line of a menu, and the value that it stands for.
type offer struct{ label, value string }

func askInit(ctx context.Context, env *Env, dir string, options *initOptions) error {
	form := &initForm{env: env, dir: dir, keys: options.keys}
	options.model, options.baseURL = form.askModel(ctx)
	options.search, options.searchURL = form.askSearch(ctx)
	options.workspace = form.input(ctx, "Folder of your own documents:", "Every run may read it. Leave it empty for none.",
		func(folder string) error { return checkFolder(dir, folder) })
	return form.err
}

func (f *initForm) askModel(ctx context.Context) (name, baseURL string) {
	const ownServer, modelsOfAServer = "server", 5
	// What works at once comes first.
	var ready, others []offer
	for _, provider := range model.Providers() {
		name := provider.Name + "/" + provider.DefaultModel
		switch {
		case provider.DefaultModel == "":
		case config.Key(provider.KeyVariable) != "":
			ready = append(ready, offer{name + " (" + provider.KeyVariable + " is set)", name})
		default:
			others = append(others, offer{name + " (takes a key)", name})
		}
	}
	for _, server := range model.FindLocal(ctx) {
		for _, listed := range server.Models[:min(len(server.Models), modelsOfAServer)] {
			name := server.Provider + "/" + listed
			ready = append(ready, offer{name + " (running on this machine)", name})
		}
	}
	ready = append(ready, offer{"None for now: quote the best sentences", "auto"})
	others = append(others, offer{"Another Chat Completions server", ownServer})

	if name = f.choose(ctx, "Model:", append(ready, others...)); name != ownServer {
		f.needKey(ctx, modelKeyVariable(name))
		return name, ""
	}
	baseURL = f.input(ctx, "Its URL:", "As in http://localhost:8000/v1", f.checkURL)
	name = f.input(ctx, "Its name for the model:", "Leave it empty for the first that it lists.", nil)
	f.needKey(ctx, "OPCO_API_KEY")
	return name, baseURL
}

func (f *initForm) askSearch(ctx context.Context) (provider, url string) {
	offers := []offer{{"Automatic: " + search.Describe(config.Default(f.dir).Search), "auto"}, {"My own SearXNG", "searxng"}}
	for _, service := range search.Keyed() {
		offers = append(offers, offer{service.Name + ", with a key", service.Name})
	}
	if provider = f.choose(ctx, "Web search:", offers); provider == "searxng" {
		url = f.input(ctx, "Its URL:", "As in http://localhost:8888", f.checkURL)
	}
	f.needKey(ctx, searchKeyVariable(provider))
	return provider, url
}

func (f *initForm) checkURL(address string) error {
	if _, err := config.Parse(config.Starter(map[string]string{"base_url": address}), f.dir); err != nil || address == "" {
		return errors.New("write it in full, with http:// or https://")
	}
	return nil
}

func (f *initForm) needKey(ctx context.Context, variable string) {
	if f.err != nil || variable == "" || config.Key(variable) != "" || f.keys[variable] != "" {
		return
	}
	var key string
	if key, f.err = askKey(ctx, f.env, variable); key != "" {
		f.keys[variable] = key
	}
}

func (f *initForm) choose(ctx context.Context, question string, offers []offer) string {
	if f.err != nil {
		return ""
	}
	var labels []string
	values := map[string]string{}
	for _, offer := range offers {
		labels, values[offer.label] = append(labels, offer.label), offer.value
	}
	var label string
	label, f.err = terminalAsker{env: f.env}.choose(ctx, question, labels)
	return values[label]
}

func (f *initForm) input(ctx context.Context, question, help string, check func(string) error) (answer string) {
	if f.err != nil {
		return ""
	}
	field := huh.NewInput().Title(question).Description(help).Value(&answer)
	if check != nil {
		field.Validate(func(typed string) error {
			if err := check(strings.TrimSpace(typed)); err != nil {
				return errors.New(text.Line(fault.Explain(err), 0))
			}
			return nil
		})
	}
	if f.err = f.env.runForm(ctx, huh.NewGroup(field)); f.err == nil {
		f.env.Notef("%s %s\n", question, cmp.Or(config.Redact(answer), "(none)"))
	}
	return strings.TrimSpace(answer)
}
