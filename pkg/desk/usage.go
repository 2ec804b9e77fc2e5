package desk

import (
	"cmp"
	"context"
	"slices"

	"opco/pkg/search"
	"opco/pkg/store"
)

// UsageRequest asks what was spent. Every field may be empty.
type UsageRequest struct {
	// By is day, which is the default, agent, model or run.
	By string
	// Since is the first UTC day, written as for a brief: 2027-01-15, 2027-01 or 30d.
	Since string
	// Run is the id of one run, or the start of it.
	Run string
}

// UsageReport is the ledger's total, and its parts: days and runs from the
// oldest, agents and models from the dearest.
type UsageReport struct {
	store.UsageGroup
	By     string             `json:"by"`
	Groups []store.UsageGroup `json:"groups"`
}

// Usage sums the ledger.
func (d *Desk) Usage(ctx context.Context, request UsageRequest) (UsageReport, error) {
	filter := store.UsageFilter{By: cmp.Or(request.By, "day")}
	if err := filter.Validate(); err != nil {
		return UsageReport{}, err
	}
	dates, err := search.ParseFilters("", request.Since, nil, nil, "")
	if err != nil {
		return UsageReport{}, err
	}
	filter.Since = dates.Since
	if request.Run == "" && !d.hasStore() {
		return sumUsage(filter.By, nil), nil
	}
	db, err := d.Store()
	if err != nil {
		return UsageReport{}, err
	}
	if request.Run != "" {
		run, err := db.Run(ctx, request.Run)
		if err != nil {
			return UsageReport{}, err
		}
		filter.Run = run.ID
	}
	groups, err := db.Usage(ctx, filter)
	return sumUsage(filter.By, groups), err
}

func sumUsage(by string, groups []store.UsageGroup) UsageReport {
	report := UsageReport{By: by, Groups: append([]store.UsageGroup{}, groups...)}
	for _, group := range groups {
		report.Usage = report.Add(group.Usage)
		report.Calls += group.Calls
		report.KnownCost += group.KnownCost
		report.Unpriced += group.Unpriced
	}
	if report.Unpriced == 0 {
		report.Cost = new(report.KnownCost)
	}
	if by == "agent" || by == "model" {
		slices.SortStableFunc(report.Groups, func(a, b store.UsageGroup) int {
			return cmp.Or(cmp.Compare(b.KnownCost, a.KnownCost), cmp.Compare(b.Tokens(), a.Tokens()))
		})
	}
	return report
}
