package desk

import (
	"context"
	"encoding/json"
	"fmt"

	"opco/pkg/fault"
	"opco/pkg/store"
)

// LastRun stands for the newest brief.
const LastRun = "last"

// Resume goes on with a brief from its record. No finished model call is paid
// for again, and no action is repeated. If the run is still going on in another
// process, Resume waits for it.
func (d *Desk) Resume(ctx context.Context, id string, door Door) (*BriefResult, error) {
	db, err := d.Store()
	if err != nil {
		return nil, err
	}
	record, err := findBrief(ctx, db, id)
	if err != nil {
		return nil, err
	}
	var request BriefRequest
	if err := json.Unmarshal(record.Request, &request); err != nil {
		return nil, fmt.Errorf("the request of run %s: %w", record.ID, err)
	}
	m, err := d.briefWriter(request)
	if err != nil {
		return nil, err
	}
	return d.runBrief(ctx, m, request, job{record: record, door: door, resume: true})
}

func findBrief(ctx context.Context, db *store.Store, id string) (store.Run, error) {
	if id != LastRun {
		record, err := db.Run(ctx, id)
		if err == nil && (record.Kind != KindBrief || len(record.Request) == 0) {
			err = fault.New(fault.Usage, "run %s is not a brief", record.ID).Next("opco runs lists the runs with their kinds")
		}
		return record, err
	}
	runs, err := db.Runs(ctx, store.RunFilter{Kind: KindBrief, Limit: 1})
	if err != nil {
		return store.Run{}, err
	}
	if len(runs) == 0 {
		return store.Run{}, fault.New(fault.Usage, "this desk has no brief to resume").Next(`start one: opco brief "TOPIC"`)
	}
	return runs[0], nil
}

// refuseFinished stops a second process from going on with a run that the first has finished.
func refuseFinished(ctx context.Context, db *store.Store, id string) error {
	record, err := db.Run(ctx, id)
	if err == nil && record.Status == store.Done {
		return fault.New(fault.Usage, "run %s is finished: it wrote %s", id, record.Path).Next("opco runs lists the runs that are not done")
	}
	return err
}

// withResumeHint adds how to go on to an error that a resumed run could get past.
func withResumeHint(err error, id string) error {
	switch kind := fault.KindOf(err); kind {
	case "", fault.Usage, fault.NoEvidence, fault.Rejected:
		return err
	default:
		hint := "to go on without paying twice: opco brief --resume " + id
		if earlier := fault.HintOf(err); earlier != "" {
			hint = earlier + "; " + hint
		}
		return &fault.Error{Kind: kind, Err: err, Hint: hint}
	}
}
