//go:build linux

package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

func (t *trial) database() string { return filepath.Join(t.desk, ".opco", "operator.db") }

// useDesk gives the desk a database, at no cost in the ledger.
func (t *trial) useDesk() {
	if made := t.execute("", "memory", "set", "colour", "blue"); !made.done {
		t.Fatalf("cannot set the desk up: %+v", made)
	}
}

// mount puts a small disk of its own at dir.
func (t *trial) mount(dir string) {
	if os.Getenv(inNamespace) == "" {
		t.Skip("this fault needs a private mount namespace, and `unshare -rm` cannot mount here")
	}
	t.must(os.MkdirAll(dir, 0o755))
	t.must(syscall.Mount("none", dir, "tmpfs", 0, "size=4m"))
	t.Cleanup(func() { t.must(syscall.Unmount(dir, syscall.MNT_DETACH)) })
}

// ownDisk mounts the whole desk, new or used, or only the folder of briefs.
func (t *trial) ownDisk() string {
	dir := t.desk
	if t.door.writesBrief && t.dice.IntN(3) == 0 {
		dir = filepath.Join(t.desk, "briefs")
	}
	t.mount(dir)
	if t.dice.IntN(2) == 0 {
		t.useDesk()
	}
	return dir
}

func fillDisk(t *trial) {
	dir, spare := t.ownDisk(), int64(pick(t, 0, 0, 4, 16, 40, 100))<<10
	filler := filepath.Join(dir, "filler")
	fill := func() {
		_ = os.WriteFile(filler, make([]byte, 4<<20), 0o600) // it stops at the full disk
		if info, err := os.Stat(filler); err == nil {
			t.struck.Store(os.Truncate(filler, max(info.Size()-spare, 0)) == nil)
		}
	}
	if t.dice.IntN(3) == 0 {
		fill()
	} else {
		t.at(t.moment(), fill)
	}
	t.cutOff, t.cure = true, func() { t.must(os.RemoveAll(filler)) }
}

// forbidWrites uses a mount, because permissions do not bind root.
func forbidWrites(t *trial) {
	dir := t.ownDisk()
	t.must(syscall.Mount("none", dir, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	t.struck.Store(true)
	t.cure = func() { t.must(syscall.Mount("none", dir, "", syscall.MS_REMOUNT, "")) }
}

// lockDatabase is another program that writes for a moment, or never lets go.
func lockDatabase(t *trial) {
	t.useDesk()
	db, err := sql.Open("sqlite3", t.database()+"?_txlock=exclusive&_busy_timeout=60000")
	t.must(err)
	held := time.Duration(100+t.dice.IntN(400)) * time.Millisecond
	if t.patient && t.dice.IntN(4) == 0 {
		held = hangLimit
	}
	var holder sync.WaitGroup
	over := make(chan struct{})
	lock := func() {
		tx, err := db.Begin()
		if err != nil {
			t.Error(err)
			return
		}
		t.struck.Store(true)
		holder.Go(func() {
			select {
			case <-over:
			case <-time.After(held):
			}
			_ = tx.Rollback()
		})
	}
	if t.dice.IntN(3) == 0 {
		lock()
	} else {
		t.at(t.moment(), lock)
	}
	t.survivable, t.cutOff = held != hangLimit, held == hangLimit
	t.cure = func() {
		close(over)
		holder.Wait()
		t.must(db.Close())
	}
}

// damageDatabase is cured the way that opco advises: by moving the file away.
func damageDatabase(t *trial) {
	const page = 4096
	t.useDesk()
	data, err := os.ReadFile(t.database())
	t.must(err)
	scramble := func(from, to int) {
		for i := from; i < to; i++ {
			data[i] = byte(t.dice.Uint32())
		}
	}
	switch at := t.dice.IntN(len(data)/page) * page; t.dice.IntN(4) {
	case 0:
		scramble(0, 100)
	case 1:
		data = data[:at+page/2]
	case 2:
		scramble(page, len(data))
	case 3:
		scramble(at, at+page)
	}
	t.must(os.WriteFile(t.database(), data, 0o600))
	t.struck.Store(true)
	t.ledgerLost = true
	t.cure = func() {
		t.stopServer()
		for _, suffix := range []string{"", "-wal", "-shm"} {
			_ = os.Rename(t.database()+suffix, filepath.Join(t.home, "damaged.db"+suffix)) // the last two need not exist
		}
	}
}

// killProcess strikes during start-up, during a model call, or a little after one.
func killProcess(t *trial) {
	delay := time.Duration(pick(t, 0, t.dice.IntN(5_000), t.dice.IntN(40_000))) * time.Microsecond
	var killer sync.Mutex
	kill := func(process *os.Process) {
		time.Sleep(delay)
		killer.Lock()
		defer killer.Unlock()
		if !t.cured.Load() {
			t.killed.Store(true)
			t.struck.Store(process.Kill() == nil)
		}
	}
	if t.patient && t.dice.IntN(5) == 0 {
		t.onStart = kill
	} else {
		if !t.patient {
			delay = 0
		}
		t.at(t.moment(), func() {
			t.mu.Lock()
			process := t.running
			t.mu.Unlock()
			if delay == 0 {
				kill(process)
			} else {
				go kill(process)
			}
		})
	}
	t.cutOff, t.mayMiss = true, true
	t.cure = func() {
		killer.Lock()
		defer killer.Unlock()
		t.stopServer()
	}
}

// crowd is twenty processes on a desk that has no database yet. A server is one of them.
func crowd(t *trial) {
	t.askers, t.survivable = 20, true
	t.struck.Store(true)
	own, command := t.door.ask, askChat
	if t.door.writesBrief {
		command = askBrief
	}
	var first sync.Once
	t.door.ask = func(t *trial, earlier outcome) outcome {
		ask := command
		first.Do(func() { ask = own })
		return ask(t, earlier)
	}
}
