package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"opco/pkg/desk"
	"opco/pkg/search"
)

// scopeFlags are the flags that say what a run may read.
type scopeFlags struct {
	from                []string
	web                 bool
	source, since, lang string
	sites, excludeSites []string
}

func (s *scopeFlags) bind(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.from, "from", nil, "research only this `PATH|URL`; repeat it for more")
	flags.BoolVar(&s.web, "web", false, "add the web to --from")
	flags.StringVar(&s.source, "source", "", "search this index: "+strings.Join(search.Sources, ", "))
	flags.StringVar(&s.since, "since", "", "only sources published since this `DATE`")
	flags.StringSliceVar(&s.sites, "site", nil, "only pages on this `HOST`")
	flags.StringSliceVar(&s.excludeSites, "exclude-site", nil, "no pages on this `HOST`")
	flags.StringVar(&s.lang, "lang", "", "language `CODE`, such as de")
}

func (s *scopeFlags) scope() (desk.Scope, error) {
	filters, err := search.ParseFilters(s.source, s.since, s.sites, s.excludeSites, s.lang)
	return desk.Scope{From: s.from, Web: s.web, Filters: filters}, err
}
