package search

import (
	"slices"
	"testing"

	"opco/config"
)

// The config checks a provider's name itself, so that a mistake gets its line.
func TestTheConfigKnowsEveryProvider(t *testing.T) {
	names := []string{"auto", "keyless", searXNG.name}
	for _, service := range Keyed() {
		names = append(names, service.Name)
	}
	if !slices.Equal(names, config.SearchProviders) {
		t.Errorf("config.SearchProviders is %q, want %q", config.SearchProviders, names)
	}
}
