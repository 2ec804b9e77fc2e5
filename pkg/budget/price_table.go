package budget

import (
	"strings"
	"time"
)

// listPrice gives US dollars per million tokens as of 2027-01-02: input, cached
// input, cache writes, output. Where a price varies by the hour, it is the highest.
func listPrice(provider, family string) *Price {
	switch family {
	case "gpt-4o-mini":
		return perMillion(0.15, 0.075, 0.15, 0.60)
	case "gpt-5-4-mini":
		return perMillion(0.75, 0.075, 0.75, 4.50)
	case "gpt-6-luna":
		return perMillion(0.10, 0.01, 0.125, 0.50)
	case "gpt-6-sol":
		return perMillion(2, 0.20, 2.50, 10)
	case "gpt-6-2-sol":
		return perMillion(2, 0.10, 2.50, 10).above(272_000, perMillion(4, 0.20, 5, 15))
	case "claude-haiku-5-5":
		return perMillion(0.10, 0.01, 0.125, 0.50).above(100_000, perMillion(0.50, 0.05, 0.625, 2.50))
	case "claude-sonnet-5-6":
		return perMillion(2, 0.10, 2.50, 10)
	case "claude-opus-5-5":
		return perMillion(4, 0.20, 5, 20)
	case "gemini-3-8-flash":
		return perMillion(1.50, 0.15, 1.50, 7.50)
	case "gemini-3-5-flash-lite":
		return perMillion(0.30, 0.03, 0.30, 2.50)
	case "deepseek-flash":
		return perMillion(0.30, 0.006, 0.30, 1.20)
	case "deepseek-v4-pro":
		return perMillion(1.32, 0.044, 1.32, 3.96)
	case "text-embedding-3-small":
		return perMillion(0.02, 0.02, 0.02, 0)
	case "text-embedding-3-large":
		return perMillion(0.13, 0.13, 0.13, 0)
	case "gpt-oss-120b":
		// Every host sets its own price for an open model.
		if provider == "groq" {
			return perMillion(0.15, 0.075, 0.15, 0.60)
		}
	}
	return nil
}

// ModelFamily is a model's name without what differs between its hosts and
// snapshots: the vendor prefix, the date, and dots against hyphens.
func ModelFamily(name string) string {
	name = strings.ToLower(name[strings.LastIndex(name, "/")+1:])
	for _, layout := range []string{"-2006-01-02", "-20060102"} {
		if cut := len(name) - len(layout); cut > 0 {
			if _, err := time.Parse(layout, name[cut:]); err == nil {
				name = name[:cut]
			}
		}
	}
	return strings.ReplaceAll(name, ".", "-")
}
