package search

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"

	"opco/config"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/fetch"
)

// Filters narrow every search of a run. Services honour them unevenly, so they
// are enforced again on each hit and on each page that was read.
type Filters struct {
	// Source is one of Sources, or empty to let the model choose.
	Source string
	Since  time.Time
	// A site is a host, which includes its subdomains, with or without a path.
	Sites, ExcludeSites []string
	// Lang is a BCP 47 tag, such as "de" or "pt-BR".
	Lang string
}

// ParseFilters reads filters as a person writes them. Each may be empty.
func ParseFilters(source, since string, sites, excludeSites []string, lang string) (Filters, error) {
	var filters Filters
	var err error
	if filters.Source, err = parseSource(source, fault.Usage); err != nil {
		return Filters{}, err
	}
	if filters.Since, err = parseSince(since, time.Now().UTC()); err != nil {
		return Filters{}, err
	}
	if filters.Sites, err = parseSites(sites); err != nil {
		return Filters{}, err
	}
	if filters.ExcludeSites, err = parseSites(excludeSites); err != nil {
		return Filters{}, err
	}
	if lang != "" {
		tag, err := language.Parse(lang)
		if err != nil || tag == language.Und {
			return Filters{}, fault.New(fault.Usage, "%q is not a language code", lang).Next("write it as en, de or pt-BR")
		}
		filters.Lang = tag.String()
	}
	return filters, nil
}

func parseSource(source string, kind fault.Kind) (string, error) {
	name := strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(source))
	if name != "" && !slices.Contains(Sources, name) {
		return "", fault.New(kind, "unknown source %q", source).Next("%s", config.Suggest(name, Sources))
	}
	return name, nil
}

func parseSince(since string, now time.Time) (time.Time, error) {
	if since = strings.ToLower(strings.TrimSpace(since)); since == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01", "2006"} {
		if when, err := time.Parse(layout, since); err == nil {
			if when.After(now.AddDate(0, 0, 1)) {
				return time.Time{}, fault.New(fault.Usage, "%s is in the future", since).Next("give an earlier date")
			}
			return when, nil
		}
	}
	if count, err := strconv.Atoi(since[:len(since)-1]); err == nil && count > 0 && count < 1000 {
		today := now.Truncate(24 * time.Hour)
		switch since[len(since)-1] {
		case 'd':
			return today.AddDate(0, 0, -count), nil
		case 'w':
			return today.AddDate(0, 0, -7*count), nil
		case 'm':
			return today.AddDate(0, -count, 0), nil
		case 'y':
			return today.AddDate(-count, 0, 0), nil
		}
	}
	return time.Time{}, fault.New(fault.Usage, "%q is not a date", since).Next("write it as 2025-03-01, 2025-03, 2025, or an age such as 30d, 2w, 6m or 1y")
}

func parseSites(written []string) ([]string, error) {
	var sites []string
	for _, site := range strings.FieldsFunc(strings.Join(written, ","), func(r rune) bool { return r == ',' }) {
		address := strings.TrimLeft(strings.TrimSpace(site), "*.")
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		parsed, err := fetch.ParseURL(address)
		if err != nil || strings.ContainsAny(address, ` "()*`) {
			return nil, fault.New(fault.Usage, "%q is not a site", site).Next("write it as example.org or example.org/docs")
		}
		sites = append(sites, strings.TrimPrefix(parsed.Host, "www.")+strings.TrimRight(parsed.EscapedPath(), "/"))
	}
	return sites, nil
}

// against returns the filter that an address or a date fails, or "". A page
// with no date passes: most have none.
func (f Filters) against(address, date string) string {
	target, err := fetch.ParseURL(address)
	within := func(site string) bool { return err == nil && onSite(target, site) }
	switch {
	case slices.ContainsFunc(f.ExcludeSites, within):
		return "on an excluded site"
	case len(f.Sites) > 0 && !slices.ContainsFunc(f.Sites, within):
		return "not on one of the chosen sites"
	case f.since() != "" && date != "" && date < f.since()[:min(len(date), len(time.DateOnly))]:
		return "dated " + date + ", before " + f.since()
	}
	return ""
}

func (f Filters) againstSource(source *evidence.Source) string {
	if reason := f.against(source.URL, source.Date); reason != "" {
		return reason
	}
	if f.Lang != "" && inOtherLanguage(source.Text, f.Lang) {
		return "not in the language " + f.Lang
	}
	return ""
}

func onSite(target *url.URL, site string) bool {
	host, path, _ := strings.Cut(site, "/")
	host = strings.ToLower(host)
	onHost := target.Host == host || target.Hostname() == host || strings.HasSuffix(target.Hostname(), "."+host)
	return onHost && (path == "" || strings.HasPrefix(target.EscapedPath()+"/", "/"+path+"/"))
}

func (f Filters) since() string {
	if f.Since.IsZero() {
		return ""
	}
	return f.Since.Format(time.DateOnly)
}

// period is the shortest of day, week, month and year that reaches back to
// Since, for services that take no date; "" if none does.
func (f Filters) period() string {
	switch days := time.Since(f.Since).Hours() / 24; {
	case days <= 1:
		return "day"
	case days <= 7:
		return "week"
	case days <= 30:
		return "month"
	case days <= 365:
		return "year"
	}
	return ""
}

// language is Lang without its region or script.
func (f Filters) language() string {
	base, _, _ := strings.Cut(strings.ToLower(f.Lang), "-")
	return base
}

// withOperators writes the sites into the query, within a service's limits.
func (q Query) withOperators(maxRunes, maxWords int) string {
	var operators []string
	for i, site := range q.Sites {
		if i > 0 {
			operators = append(operators, "OR")
		}
		operators = append(operators, "site:"+site)
	}
	for _, site := range q.ExcludeSites {
		operators = append(operators, "-site:"+site)
	}
	suffix := strings.Join(operators, " ")
	if len(suffix) > maxRunes/2 || len(operators) > maxWords/2 {
		return shorten(q.Text, maxRunes, maxWords)
	}
	return strings.TrimSpace(shorten(q.Text, maxRunes-len(suffix)-1, maxWords-len(operators)) + " " + suffix)
}

// domains drops the paths of sites, for services that take hosts alone.
func domains(sites []string) []string {
	var hosts []string
	for _, site := range sites {
		host, _, _ := strings.Cut(site, "/")
		hosts = append(hosts, host)
	}
	return hosts
}

// excludedDomains leaves out a site of which only a path is excluded.
func (f Filters) excludedDomains() []string {
	return slices.DeleteFunc(slices.Clone(f.ExcludeSites), func(site string) bool { return strings.Contains(site, "/") })
}
