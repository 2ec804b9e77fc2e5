package desk

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"opco/pkg/brief"
	"opco/pkg/budget"
	"opco/pkg/fault"
	"opco/pkg/store"
)

const maxJobs = 200

// BatchItem is the outcome of one topic of a batch.
type BatchItem struct {
	Topic string `json:"topic"`
	// Status is "done", "kept" for a brief from an earlier try, or the kind of the error.
	Status     string             `json:"status"`
	Path       string             `json:"path,omitempty"`
	Verified   int                `json:"verified"`
	Unverified int                `json:"unverified"`
	Usage      budget.Usage       `json:"usage"`
	Error      *fault.Description `json:"error,omitempty"`
}

// Kept is the status of a topic that an earlier try of the batch finished.
const Kept = "kept"

// Batch writes a brief like shared for each topic in file, jobs at a time. One
// failure stops no other, and a second try does only what is left. finished
// hears of each topic as it ends.
func (d *Desk) Batch(ctx context.Context, file string, shared BriefRequest, jobs int, finished func(item BatchItem, done, total int)) ([]BatchItem, error) {
	switch {
	case jobs < 1 || jobs > maxJobs:
		return nil, fault.New(fault.Usage, "--jobs is %d", jobs).Next("choose from 1 to %d", maxJobs)
	case shared.Approve:
		return nil, fault.New(fault.Usage, "a batch cannot ask for approval").Next("leave out --approve, and read the briefs afterwards")
	case shared.Out != "" && !d.isFolder(shared.Out):
		return nil, fault.New(fault.Usage, "--out must be a folder for a batch").Next("end it with a slash: --out %s/", shared.Out)
	}
	topics, err := d.readTopics(ctx, file)
	if err != nil {
		return nil, err
	}
	shared.Batch, shared.Topic = d.Shorten(d.Config.Resolve(file)), "batch"
	if _, err := d.checkBrief(&shared); err != nil {
		return nil, err
	}

	items := make([]BatchItem, len(topics))
	var group errgroup.Group
	group.SetLimit(jobs)
	var mu sync.Mutex
	done := 0
	for i, topic := range topics {
		group.Go(func() error {
			request := shared
			request.Topic = topic
			items[i] = d.batchItem(ctx, request)
			mu.Lock()
			defer mu.Unlock()
			if done++; ctx.Err() == nil {
				finished(items[i], done, len(topics))
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return items, fault.New(fault.Interrupted, "interrupted").Next("run the same command again to do what is left")
	}
	return items, batchError(items)
}

func (d *Desk) batchItem(ctx context.Context, request BriefRequest) BatchItem {
	item := BatchItem{Topic: request.Topic, Status: store.Done}
	var result *BriefResult
	earlier, err := d.earlierTry(ctx, request)
	switch {
	case err != nil:
	case earlier.Status == store.Done:
		item.Status, item.Path = Kept, earlier.Path
	case earlier.ID != "":
		result, err = d.Resume(ctx, earlier.ID, Door{})
	default:
		result, err = d.Brief(ctx, request, Door{})
	}
	if result != nil {
		item.Path, item.Usage, item.Unverified = result.Path, result.Usage, brief.CountFailed(result.Claims)
		item.Verified = len(result.Claims) - item.Unverified
	}
	if err != nil {
		item.Status, item.Error = string(fault.KindOf(err)), new(fault.Describe(err))
	}
	return item
}

// earlierTry returns the newest run of this very request, if its brief is
// still there or it can be resumed.
func (d *Desk) earlierTry(ctx context.Context, request BriefRequest) (store.Run, error) {
	if err := ctx.Err(); err != nil {
		return store.Run{}, err
	}
	stored, err := json.Marshal(request)
	if err != nil {
		return store.Run{}, err
	}
	runs, err := d.Runs(ctx, store.RunFilter{Kind: KindBrief, Topic: request.Topic})
	at := slices.IndexFunc(runs, func(run store.Run) bool { return bytes.Equal(run.Request, stored) })
	if at < 0 || runs[at].Status == string(fault.NoEvidence) {
		return store.Run{}, err
	}
	if _, err := os.Stat(d.Config.Resolve(runs[at].Path)); runs[at].Status != store.Done || err == nil {
		return runs[at], nil
	}
	return store.Run{}, nil
}

// batchError is a refusal if only --strict objected, and a failure otherwise.
func batchError(items []BatchItem) error {
	kind, failed := fault.Rejected, 0
	for _, item := range items {
		if item.Error != nil {
			failed++
			if item.Error.Kind != fault.Rejected {
				kind = fault.Failed
			}
		}
	}
	switch {
	case failed == 0:
		return nil
	case kind == fault.Rejected:
		return fault.New(kind, "%d of %d briefs hold sentences that could not be verified", failed, len(items)).Next(`see their "Not verified"`)
	}
	return fault.New(kind, "%d of %d topics failed", failed, len(items)).Next("run the same command again to do only those")
}
