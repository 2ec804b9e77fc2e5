//go:build linux

package main

import (
	"bytes"
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"opco/pkg/report"
)

// theAnswer is in every brief and reply that is whole, whichever page came first.
const theAnswer = "million TEU"

// checkFailure requires that a failure was unavoidable, and says what to do about it.
func (t *trial) checkFailure(fault fault, failed outcome) {
	switch {
	case t.killed.Load():
	case t.survivable:
		t.Errorf("opco should have got past this fault: %+v", failed)
	case failed.Error.Message == "" || !regexp.MustCompile(fault.advice).MatchString(failed.Error.Hint):
		t.Errorf("the failure does not say what to do (%s): %+v", fault.advice, failed)
	}
}

// unfinished finds the run or thread that the failure left, as `opco runs` would show it.
func (t *trial) unfinished(failed outcome) (left outcome) {
	db := t.openDatabase()
	defer db.Close()
	// With no database or no run, the work starts again.
	_ = db.QueryRow("SELECT id, thread, status FROM runs").Scan(&left.Run, &left.Thread, &left.Status)
	if t.door.writesBrief && left.Status == "done" && t.killed.Load() {
		left.done = true
	} else if left.Status == "done" && !t.killed.Load() {
		t.Errorf("a run that is done was reported as failed: %+v", failed)
	}
	t.resumed = left.Run != "" && !left.done
	return left
}

// openDatabase is read-only, and makes no file.
func (t *trial) openDatabase() *sql.DB {
	db, err := sql.Open("sqlite3", "file:"+t.database()+"?mode=ro&_busy_timeout=60000")
	t.must(err)
	return db
}

func (t *trial) checkReply(reply outcome) outcome {
	if reply.done && !strings.Contains(reply.Text, theAnswer) && (t.survivable || t.cured.Load()) {
		t.Errorf("partial reply: %q", reply.Text)
	}
	return reply
}

// checkBriefs requires from least to most briefs, each whole, and no two from one run.
func (t *trial) checkBriefs(least, most int) {
	if !t.door.writesBrief {
		least, most = 0, 0
	}
	paths, _ := filepath.Glob(filepath.Join(t.desk, "briefs", "*.md"))
	runs := map[string]bool{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		t.must(err)
		parsed, err := report.Parse(string(data))
		if err != nil || !wholeBrief.Match(data) || len(parsed.Unverified) > 0 {
			t.Fatalf("partial brief %s (%v):\n%s", path, err, data)
		}
		runs[parsed.Front.Run] = true
	}
	if len(paths) < least || len(paths) > most || len(runs) < len(paths) {
		t.Errorf("%d briefs from %d runs, want from %d to %d", len(paths), len(runs), least, most)
	}
}

var (
	wholeBrief = regexp.MustCompile(`(?s)^---\n.*## Summary\n.*` + theAnswer + `.*## Sources\n.*## Tool traces\n.*- Read.*\n$`)
	crash      = regexp.MustCompile(`panic|fatal error|crashed|goroutine \d+|DATA RACE|\x1b`)
)

func (t *trial) checkAll() {
	if !t.struck.Load() && !t.mayMiss {
		t.Errorf("the fault never struck")
	}
	if found := crash.FindString(t.said()); found != "" {
		t.Errorf("the output holds %q", found)
	}
	t.checkBriefs(t.askers, t.askers)
	t.checkKeys()
	t.checkHistories()
	if !t.ledgerLost {
		t.checkLedger()
	}
}

// checkKeys looks for the keys everywhere but in the model's own requests, and for files left half made.
func (t *trial) checkKeys() {
	look := func(place string, data []byte) {
		if bytes.Contains(data, []byte(t.key)) || bytes.Contains(data, []byte(t.token)) {
			t.Errorf("a key is in %s", place)
		}
	}
	look("the output", []byte(t.said()))
	look("a query or a URL", []byte(strings.Join(append(t.world.Queries(), t.world.Visits()...), "\n")))
	for _, request := range t.world.Requests() {
		look("a prompt", []byte(request.Body))
	}
	for _, root := range []string{t.desk, t.home} {
		t.must(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			if strings.HasSuffix(path, ".tmp") && !t.killed.Load() {
				t.Errorf("%s was left behind", path)
			}
			data, err := os.ReadFile(path)
			look(path, data)
			return err
		}))
	}
}

// checkHistories requires a result for every tool call that a model is reminded of.
func (t *trial) checkHistories() {
	for _, request := range t.world.Requests() {
		open := 0
		for _, message := range request.Messages {
			if open += len(message.Calls); message.Role == "tool" {
				open--
			}
		}
		if open != 0 {
			t.Errorf("%d tool calls have no result in:\n%s", open, request.Body)
		}
	}
}

// checkLedger compares the ledger with what the model charged. They are equal,
// unless a call was cut off: that one stands as an estimate.
func (t *trial) checkLedger() {
	db := t.openDatabase()
	defer db.Close()
	var rows, input, output, estimates, cost, dailyCost int
	var integrity string
	t.must(db.QueryRow(`
		SELECT count(*), coalesce(sum(input), 0), coalesce(sum(output), 0), coalesce(sum(estimated), 0), coalesce(sum(cost), 0),
		       (SELECT coalesce(sum(cost), 0) FROM ledger_days), (SELECT * FROM pragma_integrity_check)
		FROM ledger`).Scan(&rows, &input, &output, &estimates, &cost, &dailyCost, &integrity))
	calls, distinct, charged := 0, map[string]bool{}, t.world.Usage()
	for _, request := range t.world.Requests() {
		if request.Usage.Input > 0 {
			calls, distinct[request.Body] = calls+1, true
		}
	}
	exact := rows == calls && input == charged.Input && output == charged.Output && estimates == 0
	// The attempts at one call share a row, and what was written after the cut is unknown.
	covered := t.cutOff && estimates > 0 && rows >= len(distinct) && input >= charged.Input
	if unpaid := t.broken.Load() > 0 && estimates == 0; unpaid || !exact && !covered {
		t.Errorf("the ledger has %d rows (%d estimated) and %d+%d tokens; the model charged for %d calls and %d+%d",
			rows, estimates, input, output, calls, charged.Input, charged.Output)
	}
	if cost != dailyCost || integrity != "ok" {
		t.Errorf("the rows cost %d and the days %d; the database's integrity: %s", cost, dailyCost, integrity)
	}
}
