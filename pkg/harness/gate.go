package harness

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"opco/config"
	"opco/pkg/disk"
	"opco/pkg/fault"
	"opco/pkg/lab"
	"opco/pkg/text"
)

//go:embed gate/gate_test.go
var gateSource []byte

// gateModule has the name of opco's own, so that the tests import the lab as they do here.
const gateModule = "module opco\n\ngo 1.24\n"

// gateTests must each report a pass: an exit code alone proves nothing.
var gateTests = []string{
	"TestCandidateLoads", "TestOnlyAllowedFieldsDiffer", "TestSearchReadAndWriteFit",
	"TestCitationsHold", "TestApprovalBlocks", "TestLessonsReachEveryAgent",
}

// runGate runs the embedded tests on a candidate, and then the desk's own. It
// returns the names of those that passed. The caller holds the lock.
func (h *Harness) runGate(ctx context.Context, candidate *config.Config) ([]string, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, refusal("it runs `go test`, and there is no go on PATH").Next("install Go 1.24 or later from https://go.dev/dl, and accept the patch again")
	}
	if at := slices.IndexFunc(h.cfg.Harness.Test, func(name string) bool { return name == "" || name[0] == '-' }); at >= 0 {
		return nil, fault.New(fault.Usage, "harness.test: %q is not a Go package", h.cfg.Harness.Test[at]).Next("name packages, as in ./checks/...")
	}
	if err := reachLoopback(ctx); err != nil {
		return nil, refusal("its tests need loopback: %w", err).Next("bring it up, on Linux with `ip link set lo up`, and accept the patch again")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find this program: %w", err)
	}
	// The folder's path is part of what Go's build cache is keyed by, so it is the same each time.
	dir := h.private("gate")
	defer func() { _ = os.RemoveAll(dir) }()
	if err := writeGate(dir, h.cfg, candidate); err != nil {
		return nil, disk.Explain(dir, err)
	}
	candidatePath := filepath.Join(dir, "candidate.yaml")

	own, err := goTest(ctx, dir, []string{"-vet=off", "."}, "OPCO_GATE_BINARY="+self,
		"OPCO_GATE_CURRENT="+filepath.Join(dir, "current.yaml"), "OPCO_CONFIG="+candidatePath,
		"GO111MODULE=on", "GOWORK=off", "GOPROXY=off", "GOTOOLCHAIN=local")
	if err != nil {
		return nil, err
	}
	for _, name := range gateTests {
		if !slices.Contains(own.passed, name) {
			return nil, refusal("`go test` did not report that %s passed", name).Next(realGoHint)
		}
	}
	if !strings.Contains(own.output[gateTests[0]], "candidate sha256 "+candidate.Hash) {
		return nil, refusal("`go test` did not report the hash of the patched config").Next(realGoHint)
	}
	if len(h.cfg.Harness.Test) == 0 {
		return own.passed, nil
	}

	desks, err := goTest(ctx, h.cfg.Desk, h.cfg.Harness.Test, "OPCO_CONFIG="+candidatePath)
	if err != nil {
		return nil, err
	}
	if len(desks.passed) == 0 {
		return nil, refusal("no test ran in %s", strings.Join(h.cfg.Harness.Test, ", ")).Next("check harness.test in the config")
	}
	return append(own.passed, desks.passed...), nil
}

// reachLoopback keeps a sandbox with no interface at all from looking like a bad patch.
func reachLoopback(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
	if err != nil {
		return err
	}
	return connection.Close()
}

const realGoHint = "check with `go version` that the first go on PATH is the Go toolchain, 1.24 or later"

func refusal(format string, args ...any) *fault.Error {
	return fault.New(fault.Rejected, "the gate refused the patch, and nothing was changed: "+format, args...)
}

func writeGate(dir string, current, candidate *config.Config) error {
	// A killed run may have left its files.
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	err := os.CopyFS(filepath.Join(dir, "pkg", "lab"), lab.Source)
	for name, data := range map[string][]byte{
		"go.mod": []byte(gateModule), "gate_test.go": gateSource, "current.yaml": current.Raw, "candidate.yaml": candidate.Raw,
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return err
}

// testRun is what `go test -json` reported.
type testRun struct {
	passed []string
	// failed holds "" for a failure outside any test, such as in a build.
	failed map[string]bool
	output map[string]string
}

// goTest returns an error unless go both exits with 0 and reports results without a failure.
func goTest(ctx context.Context, dir string, args []string, env ...string) (testRun, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, "go", append([]string{"test", "-count=1", "-json"}, args...)...)
	command.Dir, command.Stdout, command.Stderr, command.WaitDelay = dir, &stdout, &stderr, time.Second
	// GOFLAGS could skip tests or swap files. A blank is used, since an empty value gives way to `go env -w`.
	command.Env = append(append(command.Environ(), "GOFLAGS= ", "GOOS=", "GOARCH="), env...)
	exit := command.Run()
	if err := ctx.Err(); err != nil {
		return testRun{}, err
	}
	run := readEvents(stdout.Bytes())
	switch {
	case len(run.failed) > 0:
		return run, refusal("%s", run.explain(stderr.String())).Next("edit the patch, or file it away with opco harness reject")
	case exit != nil:
		return run, refusal("`go test` ended with %v: %s", exit, text.Line(stderr.String(), 500)).Next(realGoHint)
	case stdout.Len() == 0:
		return run, refusal("`go test` printed nothing, so no test is known to have run").Next(realGoHint)
	}
	return run, nil
}

func readEvents(stream []byte) testRun {
	run := testRun{failed: map[string]bool{}, output: map[string]string{}}
	for line := range bytes.Lines(stream) {
		var event struct{ Action, Test, Output string }
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		// A subtest counts towards its parent.
		test, _, sub := strings.Cut(event.Test, "/")
		said := strings.TrimSpace(event.Output)
		switch {
		case event.Action == "fail" || event.Action == "build-fail":
			run.failed[test] = true
		case event.Action == "pass" && test != "" && !sub:
			run.passed = append(run.passed, test)
		case said != "" && !isFraming(said) && len(run.output[test]) < maxTestOutput:
			run.output[test] += "\n    " + text.Line(said, 400)
		}
	}
	return run
}

const maxTestOutput = 1500

func isFraming(line string) bool {
	return slices.ContainsFunc([]string{"=== ", "--- ", "FAIL", "PASS", "ok "}, func(start string) bool { return strings.HasPrefix(line, start) })
}

func (r testRun) explain(stderr string) string {
	const maxListed = 8
	var lines []string
	for _, test := range slices.Sorted(maps.Keys(r.failed)) {
		if test != "" && len(lines) < maxListed {
			lines = append(lines, test+" failed:"+r.output[test])
		}
	}
	if len(lines) == 0 {
		return strings.TrimSpace("the tests did not run:" + r.output[""] + "\n    " + text.Line(stderr, 500))
	}
	return strings.Join(lines, "\n  ")
}
