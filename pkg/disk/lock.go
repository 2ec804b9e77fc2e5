package disk

import (
	"context"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits until it alone holds the lock file at path. The system frees the
// lock if the process dies. The file stays: removing it would let two in.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	for {
		if unlock, err = TryLock(path); unlock != nil || err != nil {
			return unlock, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// TryLock is Lock without the wait: unlock is nil if the lock is taken.
func TryLock(path string) (unlock func(), err error) {
	if err := makeFolder(filepath.Dir(path), 0o600); err != nil {
		return nil, Explain(path, err)
	}
	lock := flock.New(path)
	held, err := lock.TryLock()
	if err != nil {
		return nil, Explain(path, err)
	}
	if !held {
		return nil, nil
	}
	return func() { _ = lock.Unlock() }, nil
}
