package store

import (
	"context"

	"opco/pkg/agent"
)

// EventsAfter returns a run's events in order, less the first skip of them.
func (s *Store) EventsAfter(ctx context.Context, runID string, skip int) ([]agent.Event, error) {
	return selectAll(ctx, s, scanEvent, "SELECT CAST(body AS BLOB) FROM events WHERE run = ? ORDER BY id LIMIT -1 OFFSET ?", runID, skip)
}
