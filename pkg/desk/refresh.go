package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"opco/pkg/brief"
	"opco/pkg/fault"
	"opco/pkg/library"
	"opco/pkg/search"
	"opco/pkg/store"
)

// RefreshRequest names one brief, or all that the desk has.
type RefreshRequest struct {
	Brief string `json:"brief,omitempty"`
	All   bool   `json:"all,omitempty"`
	// Update also researches the topic again, into a new brief.
	Update bool `json:"update,omitempty"`
	// Anywhere lets the path lie outside the desk. Only the terminal sets it.
	Anywhere bool `json:"-"`
}

// RefreshResult is what has become of one brief's claims.
type RefreshResult struct {
	Path    string            `json:"path"`
	Claims  []brief.Refreshed `json:"claims"`
	Notices []string          `json:"notices,omitempty"`
	// Updated is the path of the new brief.
	Updated string `json:"updated,omitempty"`
	// Error says why the brief could not be refreshed or updated.
	Error string `json:"error,omitempty"`
}

// Refresh reads the sources of briefs again. It calls no model, unless it
// updates. On a change it returns the results beside a fault.Rejected.
func (d *Desk) Refresh(ctx context.Context, request RefreshRequest, door Door) ([]RefreshResult, error) {
	paths, err := d.briefsToRefresh(ctx, request)
	if err != nil {
		return nil, err
	}
	var results []RefreshResult
	var failures []error
	changed, reached, all := 0, 0, 0
	for _, path := range paths {
		result, err := d.refreshOne(ctx, path, request, door)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil && !request.All && result.Claims == nil {
			return nil, err
		} else if err != nil {
			result.Error, failures = fault.Explain(err), append(failures, fmt.Errorf("%s: %w", result.Path, err))
		}
		for _, claim := range result.Claims {
			if all++; claim.Change != brief.Unreachable {
				reached++
			}
			if claim.Change == brief.Changed || claim.Change == brief.Gone {
				changed++
			}
		}
		results = append(results, result)
	}
	switch {
	case len(failures) > 0 && (!request.All || changed == 0):
		return results, errors.Join(failures...)
	case changed > 0 && request.Update:
		return results, fault.New(fault.Rejected, "%d of %s changed or went", changed, count(all, "claim"))
	case changed > 0:
		return results, fault.New(fault.Rejected, "%d of %s changed or went", changed, count(all, "claim")).Next("add --update to write a new brief")
	case reached == 0 && all > 0:
		return results, fault.New(fault.Outage, "no source could be read, so nothing was compared").Next("try again later")
	}
	return results, nil
}

// briefsToRefresh leaves out of --all the briefs that an update has replaced,
// which would otherwise report the same change for ever.
func (d *Desk) briefsToRefresh(ctx context.Context, request RefreshRequest) ([]string, error) {
	switch {
	case request.All == (request.Brief != ""):
		return nil, fault.New(fault.Usage, "name one brief, or give --all").Next("opco refresh %s/FILE.md", BriefsDir)
	case !request.All:
		return []string{request.Brief}, nil
	}
	entries, err := os.ReadDir(d.Config.Resolve(BriefsDir))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, fault.New(fault.Storage, "list the briefs: %w", err)
	}
	var paths []string
	topics, ages, updated := map[string]string{}, map[string]string{}, map[string]string{}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !strings.EqualFold(filepath.Ext(entry.Name()), ".md") || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(BriefsDir, entry.Name())
		if opened, err := d.openReport(ctx, path, true); err == nil {
			if !opened.Own {
				continue
			}
			topics[path], ages[path] = opened.Front.Topic, fmt.Sprintf("%s %020d", opened.Front.Date, max(opened.run.Started.UnixMicro(), 0))
			if len(opened.Changes) > 0 {
				updated[topics[path]] = max(updated[topics[path]], ages[path])
			}
		}
		paths = append(paths, path)
	}
	if len(paths) == 0 {
		return nil, fault.New(fault.Usage, "there is no brief in %s/", BriefsDir).Next("run this in the desk's folder, or write one with opco brief")
	}
	return slices.DeleteFunc(paths, func(path string) bool { return ages[path] < updated[topics[path]] }), nil
}

func (d *Desk) refreshOne(ctx context.Context, path string, request RefreshRequest, door Door) (RefreshResult, error) {
	result := RefreshResult{Path: d.Shorten(d.Config.Resolve(path))}
	opened, err := d.openReport(ctx, path, request.Anywhere)
	if err != nil {
		return result, err
	}
	if !opened.Own || opened.bundle != nil {
		return result, fault.New(fault.Usage, "%s is not the Markdown of one of opco's briefs", path).Next("check any other report with opco verify")
	}
	modified := func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.ModTime().After(opened.run.Started)
	}
	if result.Claims, err = opened.Refresh(ctx, d.opener(opened, door, true), modified); err != nil {
		return result, err
	}
	if uncited := len(opened.Claims) - len(result.Claims); uncited > 0 {
		result.Notices = append(result.Notices, fmt.Sprintf("Left out: %s with no source.", count(uncited, "sentence")))
	}
	if !request.Update {
		return result, nil
	}
	again, err := d.updateOf(opened)
	if err != nil {
		return result, err
	}
	again.Changes = brief.ChangeLines(result.Claims, opened.Front.Date)
	written, err := d.Brief(ctx, again, door)
	if written != nil {
		result.Updated = written.Path
	}
	return result, err
}

func requestOf(run store.Run) BriefRequest {
	var request BriefRequest
	_ = json.Unmarshal(run.Request, &request) // a brief from another desk has none
	return request
}

// updateOf asks again for what the brief was asked for. A brief that was kept
// off the web stays off it.
func (d *Desk) updateOf(opened *openedReport) (BriefRequest, error) {
	request := requestOf(opened.run)
	request.Topic, request.Out, request.Approve = cmp.Or(request.Topic, opened.Front.Topic), "", false
	if opened.run.ID == "" {
		// Without its record, all that is known of a brief's scope is what it cites.
		for _, claim := range opened.Claims {
			for _, citation := range claim.Citations {
				address := citation.Address(opened.Dir)
				request.Web = request.Web || isWebAddress(address)
				if filepath.IsAbs(address) && citable(opened.roots, address) && !slices.Contains(request.From, address) {
					request.From = append(request.From, address)
				}
			}
		}
	}
	usesWeb := request.Web || opened.run.ID != "" && request.usesWeb()
	request.From = slices.DeleteFunc(request.From, func(from string) bool {
		_, err := os.Stat(d.Config.Resolve(from))
		return err != nil && !search.IsReference(from)
	})
	if len(request.From) == 0 && !usesWeb {
		return request, fault.New(fault.Usage, "none of the files that the brief was written from is left").Next("write a new one with opco brief --from")
	}
	return request, nil
}

func citable(roots []string, path string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return library.Citable(root, path) == nil })
}
