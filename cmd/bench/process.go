package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// cost is what a finished process used.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64
}

// measure runs cmd to its end under GNU time. Linux counts a parent's memory
// into the peak of a process that it starts, so the parent has to be small.
func measure(cmd *exec.Cmd) (cost, error) {
	timer, err := exec.LookPath("time")
	if err != nil {
		return cost{}, fmt.Errorf("%w (install GNU time)", err)
	}
	report, err := os.CreateTemp("", "opco-peak")
	if err != nil {
		return cost{}, err
	}
	defer os.Remove(report.Name())
	defer report.Close()
	cmd.Args = append([]string{timer, "-q", "-f", "%M", "-o", report.Name(), cmd.Path}, cmd.Args[1:]...)
	cmd.Path = timer

	started := time.Now()
	runErr := cmd.Run()
	if cmd.ProcessState == nil {
		return cost{}, runErr
	}
	used := cost{wall: time.Since(started), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	kilobytes, readErr := os.ReadFile(report.Name())
	peak, parseErr := strconv.ParseFloat(strings.TrimSpace(string(kilobytes)), 64)
	used.peakMB = peak / 1024
	return used, errors.Join(runErr, readErr, parseErr)
}

// summarise gives the medians of some runs, and their worst.
func summarise(costs []cost) string {
	var walls, cpus []time.Duration
	var peaks []float64
	for _, used := range costs {
		walls, cpus, peaks = append(walls, used.wall), append(cpus, used.cpu), append(peaks, used.peakMB)
	}
	line := fmt.Sprintf("%d ms, CPU %d ms, peak %.0f MB", quantile(walls, 0.5).Milliseconds(), quantile(cpus, 0.5).Milliseconds(), quantile(peaks, 0.5))
	if len(costs) > 1 {
		line += fmt.Sprintf("; worst of %d: %d ms, %.0f MB", len(costs), quantile(walls, 1).Milliseconds(), quantile(peaks, 1))
	}
	return line
}

// scratchDesk is a folder with a config, in which the real binary runs.
type scratchDesk struct{ opco, dir string }

func newScratchDesk(ctx context.Context, env *environment, name, config string) (scratchDesk, error) {
	opco, err := env.binary(ctx)
	if err != nil {
		return scratchDesk{}, err
	}
	desk := scratchDesk{opco: opco, dir: filepath.Join(env.scratch, name)}
	return desk, desk.write("operator.yaml", config)
}

func (d scratchDesk) write(name, content string) error {
	path := filepath.Join(d.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

func (d scratchDesk) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, d.opco, append([]string{"-c", "operator.yaml"}, args...)...)
	cmd.Dir = d.dir
	return cmd
}

// run measures one command, and decodes its --json into result unless that is nil.
func (d scratchDesk) run(ctx context.Context, result any, args ...string) (cost, error) {
	var stdout, stderr bytes.Buffer
	cmd := d.command(ctx, append([]string{"--json"}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	used, err := measure(cmd)
	if err != nil {
		return used, fmt.Errorf("opco %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	if result == nil {
		return used, nil
	}
	return used, json.Unmarshal(stdout.Bytes(), result)
}
