package budget

import (
	"strings"

	"opco/config"
)

// Price is what a model charges for one token of each kind.
type Price struct {
	Input, Cached, CacheWrite, Output Money

	// long replaces this price for a call with more than longAbove input tokens.
	long      *Price
	longAbove int
}

// PriceOf returns a model's price, or nil when it is unknown. An override,
// keyed "PROVIDER/NAME" or "NAME", beats the built-in table.
func PriceOf(provider, name string, overrides map[string]config.Price) *Price {
	for _, key := range []string{provider + "/" + name, name} {
		if price, ok := overrides[key]; ok {
			cached := price.Input
			if price.Cached != nil {
				cached = *price.Cached
			}
			return perMillion(price.Input, cached, price.Input, price.Output)
		}
	}
	switch provider {
	case "extractive", "llamacpp", "lmstudio", "vllm":
		return &Price{}
	case "ollama":
		// Ollama relays its cloud models to a paid service.
		if strings.HasSuffix(name, "cloud") {
			return nil
		}
		return &Price{}
	}
	return listPrice(provider, ModelFamily(name))
}

// Cost is what the usage costs at this price, and nil for an unknown price.
func (p *Price) Cost(usage Usage) *Money {
	if p == nil {
		return nil
	}
	if p.long != nil && usage.Input > p.longAbove {
		p = p.long
	}
	cached := min(usage.Cached, usage.Input)
	written := min(usage.CacheWrite, usage.Input-cached)
	return new(Money(usage.Input-cached-written)*p.Input + Money(cached)*p.Cached +
		Money(written)*p.CacheWrite + Money(usage.Output)*p.Output)
}

func perMillion(input, cached, cacheWrite, output float64) *Price {
	const million = 1_000_000
	return &Price{
		Input: USD(input) / million, Cached: USD(cached) / million,
		CacheWrite: USD(cacheWrite) / million, Output: USD(output) / million,
	}
}

func (p *Price) above(inputTokens int, long *Price) *Price {
	p.longAbove, p.long = inputTokens, long
	return p
}
