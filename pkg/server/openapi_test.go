package server

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"opco/pkg/lab"
	"opco/pkg/search"
)

type object = map[string]any

var description = sync.OnceValue(func() (document object) {
	if err := yaml.Unmarshal(openAPI, &document); err != nil {
		panic(err)
	}
	return document
})

// lookUp follows keys and references, and returns nil for what is not there.
func lookUp(keys ...string) object {
	at := description()
	for _, key := range keys {
		at, _ = at[key].(object)
		if reference, ok := at["$ref"].(string); ok {
			at = lookUp(strings.Split(reference, "/")[1:]...)
		}
	}
	return at
}

var runInPath = regexp.MustCompile(`^/briefs/[^/]+`)

func (r *rig) checkAgainstOpenAPI(response answered, body []byte) {
	r.Helper()
	request := response.Request
	path := runInPath.ReplaceAllString(strings.TrimPrefix(request.URL.Path, apiRoot), "/briefs/{run}")
	described := lookUp("components", "schemas", "Problem")
	if response.StatusCode < 400 {
		described = lookUp("paths", path, strings.ToLower(request.Method), "responses", strconv.Itoa(response.StatusCode), "content", "application/json", "schema")
	}
	if described == nil {
		r.Fatalf("%s %s: status %d is not described", request.Method, path, response.StatusCode)
	}
	encoded, err := json.Marshal(object{"allOf": []object{described}, "$defs": lookUp("components", "schemas")})
	must(r.T, err)
	schema := decode[*jsonschema.Schema](r.T, strings.ReplaceAll(string(encoded), "#/components/schemas/", "#/$defs/"))
	resolved, err := schema.Resolve(nil)
	must(r.T, err)
	if err := resolved.Validate(decode[any](r.T, string(body))); err != nil {
		r.Errorf("%s %s does not fit its description: %v", request.Method, path, err)
	}
}

func TestOpenAPIHasExactlyTheRoutesAndTheirFields(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	var routed, described []string
	for _, route := range r.server.apiRoutes() {
		routed = append(routed, route.method+" "+route.path)
	}
	served := decode[struct{ Paths map[string]object }](t, r.want(200, "GET /api/v1/openapi.json", ""))
	for path, operations := range served.Paths {
		for method := range operations {
			if method != "parameters" {
				described = append(described, strings.ToUpper(method)+" "+path)
			}
		}
	}
	if slices.Sort(routed); !slices.Equal(routed, slices.Sorted(slices.Values(described))) {
		t.Errorf("routed: %q\ndescribed: %q", routed, described)
	}

	for path, input := range map[string]any{"/company/chat": chatInput{}, "/briefs": startInput{}, "/verify": verifyInput{}, "/briefs/{run}/answer": answerInput{}} {
		var fields []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(input)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !field.Anonymous {
				fields = append(fields, name)
			}
		}
		properties := lookUp("paths", path, "post", "requestBody", "content", "application/json", "schema", "properties")
		if slices.Sort(fields); !slices.Equal(fields, slices.Sorted(maps.Keys(properties))) {
			t.Errorf("%s takes %q, and describes %v", path, fields, properties)
		}
	}
	sources, _ := json.Marshal(lookUp("components", "schemas", "BriefInput", "properties", "source")["enum"])
	if !slices.Equal(decode[[]string](t, string(sources)), search.Sources) {
		t.Errorf("source is described as %s", sources)
	}
}
