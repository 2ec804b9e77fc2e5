package model

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"opco/pkg/fault"
)

func TestEachKeyGoesOnlyToItsOwnHost(t *testing.T) {
	for _, c := range []struct{ name, baseURL, url, model, key string }{
		{"openai/gpt-4o-mini", "", "https://api.openai.com/v1/responses", "gpt-4o-mini", "OPENAI_API_KEY"},
		{"gpt-6-luna", "", "https://api.openai.com/v1/responses", "gpt-6-luna", "OPENAI_API_KEY"},
		{"Anthropic/claude-opus-5-5", "", "https://api.anthropic.com/v1/chat/completions", "claude-opus-5-5", "ANTHROPIC_API_KEY"},
		{"gemini", "", "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions", "gemini-3.8-flash", "GEMINI_API_KEY"},
		{"openrouter/openai/gpt-4o-mini", "", "https://openrouter.ai/api/v1/chat/completions", "openai/gpt-4o-mini", "OPENROUTER_API_KEY"},
		{"deepseek/deepseek-flash", "", "https://api.deepseek.com/chat/completions", "deepseek-flash", "DEEPSEEK_API_KEY"},
		{"groq/openai/gpt-oss-120b", "", "https://api.groq.com/openai/v1/chat/completions", "openai/gpt-oss-120b", "GROQ_API_KEY"},
		{"azure/prod", "", "https://team.openai.azure.com/openai/v1/chat/completions", "prod", "AZURE_OPENAI_API_KEY"},
		{"ollama/gemma4:latest", "", "http://127.0.0.1:11434/v1/chat/completions", "gemma4:latest", ""},
		{"llama.cpp/m", "", "http://127.0.0.1:9931/v1/chat/completions", "m", "LLAMA_API_KEY"},
		{"lmstudio/openai/gpt-oss-20b", "", "http://127.0.0.1:1234/v1/chat/completions", "openai/gpt-oss-20b", "LMSTUDIO_API_KEY"},
		{"openai/gpt-4o-mini", "http://gateway.test/v1/", "http://gateway.test/v1/chat/completions", "openai/gpt-4o-mini", "OPCO_API_KEY"},
		{"gpt-6-luna", "https://api.openai.com/v1", "https://api.openai.com/v1/chat/completions", "gpt-6-luna", "OPCO_API_KEY"},
		{"m", "https://gateway.test/x/chat/completions?api-version=1", "https://gateway.test/x/chat/completions?api-version=1", "m", "OPCO_API_KEY"},
	} {
		t.Run(c.name+c.baseURL, func(t *testing.T) {
			withKeys(t)
			for _, variable := range []string{"OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"} {
				t.Setenv(variable, keyOf(variable))
			}
			t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Team: secret-of-header")
			t.Setenv("OPENAI_BASE_URL", "https://elsewhere.test/v1")
			model, server := openWith(t, Options{Name: c.name, BaseURL: c.baseURL}, canned{status: http.StatusPaymentRequired})
			_, err := model.Complete(t.Context(), asking("Why?"), nil)
			wantFault(t, err, fault.NoCredit, "")
			sent := server.sent[0]
			same(t, "url", sent.url, c.url)
			same(t, "model", sent.field("model"), `"`+c.model+`"`)
			if c.key != "" {
				same(t, "key", sent.header.Get("Authorization"), "Bearer "+keyOf(c.key))
				sent.header.Del("Authorization")
			}
			if rest := fmt.Sprint(sent.header); strings.Contains(rest, "secret-of") {
				t.Errorf("another secret was sent: %s", rest)
			}
		})
	}
}

func TestABaseURLNeedsNoKeyAndBorrowsNone(t *testing.T) {
	withKeys(t)
	t.Setenv("OPCO_API_KEY", "")
	model, server := openWith(t, Options{Name: "openai/gpt-6-luna", BaseURL: "https://gateway.test/v1"}, canned{status: http.StatusUnauthorized})
	_, err := model.Complete(t.Context(), asking("Why?"), nil)
	wantFault(t, err, fault.BadKey, "OPCO_API_KEY is not set")
	same(t, "authorization", server.sent[0].header.Get("Authorization"), "")
}

func TestARedirectIsNotFollowed(t *testing.T) {
	model, server := openNamed(t, customName, canned{status: http.StatusTemporaryRedirect, header: http.Header{"Location": {"https://other.test/v1/chat/completions"}}})
	_, err := model.Complete(t.Context(), asking("Why?"), nil)
	wantFault(t, err, fault.Usage, "redirect")
	same(t, "requests", len(server.sent), 1)
}

func TestABaseURLWithoutAPathFindsV1(t *testing.T) {
	isolate(t)
	model, server := openWith(t, Options{Name: "m", BaseURL: "https://gateway.test"}, canned{status: http.StatusNotFound}, saying("Yes."))
	mustComplete(t, model, asking("Why?"))
	mustComplete(t, model, asking("Why?"))
	same(t, "requests", len(server.sent), 3)
	same(t, "last url", server.sent[2].url, "https://gateway.test/v1/chat/completions")
}

func TestAutoPicksByTheKeysThatAreSet(t *testing.T) {
	isolate(t)
	for _, c := range []struct{ variable, want string }{
		{"OPCO_API_KEY", "extractive"}, {"GROQ_API_KEY", "groq"}, {"GEMINI_API_KEY", "gemini"}, {"OPENAI_API_KEY", "openai"},
	} {
		t.Setenv(c.variable, keyOf(c.variable))
		choice, err := Resolve(Options{Name: "auto"})
		same(t, "error", err, nil)
		same(t, "provider with "+c.variable, choice.Provider, c.want)
	}
	opened, _ := Open(Options{Name: "extractive", BaseURL: "https://gateway.test/v1"})
	same(t, "extractive beats base_url", opened.Info(t.Context()).Extractive, true)
}

func TestEveryDefaultModelHasAPriceAndAWindow(t *testing.T) {
	for _, provider := range Providers() {
		if provider.DefaultModel != "" {
			model, server := openNamed(t, provider.Name)
			if info := model.Info(t.Context()); info.Price == nil || info.Context <= assumedWindow || len(server.asked) > 0 {
				t.Errorf("%s: %+v, after asking %v", provider.Name, info, server.asked)
			}
		}
	}
}

func TestBadOptionsNameTheirFix(t *testing.T) {
	for _, c := range []struct {
		options         Options
		variable, value string
		want            string
	}{
		{Options{Name: "openai/gpt-4o-mini"}, "OPCO_API_KEY", "secret-of-x", "OPENAI_API_KEY is not set"},
		{Options{Name: "openai/gpt-4o-mini"}, "OPENROUTER_API_KEY", "secret-of-x", "model: openrouter/openai/gpt-4o-mini"},
		{Options{Name: "openai/gpt-6-luna"}, "OPENAI_API_KEY", "secret-of\nx", "line break"},
		{Options{Name: "llama3"}, "UNUSED", "", "ollama/llama3"},
		{Options{Name: "meta-llama/llama-4"}, "UNUSED", "", "openrouter/meta-llama/llama-4"},
		{Options{Name: "azure/prod"}, "AZURE_OPENAI_API_KEY", "secret-of-x", "AZURE_OPENAI_ENDPOINT"},
		{Options{Name: "m", BaseURL: "me:secret-of-x@localhost:8000"}, "UNUSED", "", "not an http or https address"},
		{Options{Name: "ollama/m"}, timeoutVariable, "soon", "90s"},
	} {
		isolate(t)
		t.Setenv(c.variable, c.value)
		_, err := Open(c.options)
		wantFault(t, err, fault.Usage, c.want)
	}
}

func TestARetiredModelLoadsAndNamesItsSuccessor(t *testing.T) {
	model, _ := openNamed(t, "openai/gpt-4o-mini", canned{status: 404, body: `{"error":{"message":"The model does not exist","code":"model_not_found"}}`})
	choice, _ := Resolve(Options{Name: "openai/gpt-4o-mini"})
	same(t, "notice", choice.Notice, "OpenAI's shutdown date for gpt-4o-mini is 2027-01-14; set model: openai/gpt-6-luna")
	_, err := model.Complete(t.Context(), asking("Why?"), nil)
	wantFault(t, err, fault.Usage, choice.Notice)
}

func TestOllamaHostIsReadAsOllamaReadsIt(t *testing.T) {
	isolate(t)
	for setting, want := range map[string]string{
		"0.0.0.0": "http://127.0.0.1:11434/v1", ":9000": "http://127.0.0.1:9000/v1", "gpu.test": "http://gpu.test:11434/v1",
		"[::1]:9000": "http://[::1]:9000/v1", "https://gpu.test/ollama/": "https://gpu.test/ollama/v1",
	} {
		t.Setenv("OLLAMA_HOST", setting)
		model, _ := openWith(t, Options{Name: "ollama/m"})
		same(t, setting, model.base.Load().String(), want)
	}
}
