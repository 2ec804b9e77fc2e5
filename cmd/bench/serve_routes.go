package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"opco/pkg/lab"
)

func init() {
	register(benchmark{name: "routes", about: "each HTTP route and MCP tool, on a small and a tenfold input", run: benchRoutes})
}

// routeTimes holds each step's median at each scale, in the order of the steps.
type routeTimes struct {
	names []string
	times map[string][]time.Duration
	err   error
}

func (r *routeTimes) time(name string, step func() error) {
	const repeats = 7
	var took []time.Duration
	for range repeats {
		started := time.Now()
		if r.err == nil {
			r.err = step()
		}
		took = append(took, time.Since(started))
	}
	r.note(name, took)
}

func (r *routeTimes) note(name string, took []time.Duration) {
	if r.times[name] == nil {
		r.names = append(r.names, name)
	}
	r.times[name] = append(r.times[name], quantile(took, 0.5))
}

func benchRoutes(ctx context.Context, env *environment) error {
	times := &routeTimes{times: map[string][]time.Duration{}}
	for _, scale := range []int{1, 10} {
		if err := timeRoutes(ctx, env, times, scale); err != nil {
			return err
		}
	}
	fmt.Println("Small: 100 briefs, 20 files of 50 sentences, a brief of 100 words, a report of 50 claims, a message of 1 kB, a file of 100 kB.")
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "median of 7\tsmall\ttenfold")
	for _, name := range times.names {
		fmt.Fprintf(table, "%s\t%.1f ms\t%.1f ms\n", name, times.times[name][0].Seconds()*1000, times.times[name][1].Seconds()*1000)
	}
	return table.Flush()
}

func harbourLog(harbour, sentences int) []string {
	cargo := strings.Fields("timber grain copper cement fruit steel paper salt wool glass coffee rubber sugar")
	lines := make([]string, sentences)
	for i := range lines {
		lines[i] = fmt.Sprintf("Harbour %d shipped %d tonnes of %s from berth %d on day %d.", harbour, 1000+37*i+harbour, cargo[(i+harbour)%len(cargo)], i%17, i)
	}
	return lines
}

type fields = map[string]any

func timeRoutes(ctx context.Context, env *environment, times *routeTimes, scale int) error {
	world := lab.Start(lab.Options{Script: lab.Writer{Words: 100 * scale}.Script})
	defer world.Close()
	desk, err := newScratchDesk(ctx, env, fmt.Sprint("routes-", scale), world.Config())
	if err != nil {
		return err
	}
	var report strings.Builder
	for harbour := range 20 * scale {
		lines := harbourLog(harbour, 50)
		err = errors.Join(err, desk.write(fmt.Sprintf("logs/%d.txt", harbour), strings.Join(lines, "\n\n")))
		if harbour < scale {
			report.WriteString(strings.Join(append(lines, ""), fmt.Sprintf("[^%d]\n\n", harbour+1)) + fmt.Sprintf("[^%d]: [Log](logs/%d.txt)\n\n", harbour+1, harbour))
		}
	}
	err = errors.Join(err, desk.write("long.txt", strings.Join(harbourLog(0, 1500*scale), "\n\n")))
	if _, addErr := desk.run(ctx, nil, "library", "add", "logs"); err != nil || addErr != nil {
		return errors.Join(err, addErr)
	}
	brief := fields{"topic": "Tonnes of cargo shipped from each harbour", "from": []string{"logs"}, "words": 100 * scale}
	s, err := startServer(ctx, desk)
	if err != nil {
		return err
	}
	err = timeHTTP(ctx, s, desk, times, brief, report.String(), scale)
	if err := errors.Join(err, s.stop()); err != nil {
		return err
	}

	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: desk.command(ctx, "mcp")}, nil)
	if err != nil {
		return err
	}
	for _, params := range []*mcp.CallToolParams{
		{Name: "brief", Arguments: brief},
		{Name: "verify", Arguments: fields{"markdown": report.String()}},
		{Name: "read", Arguments: fields{"location": "long.txt"}},
		{Name: "library_search", Arguments: fields{"query": "copper from berth 3"}},
	} {
		times.time("MCP "+params.Name, func() error {
			result, err := session.CallTool(ctx, params)
			if err == nil && result.IsError {
				return fmt.Errorf("%s: %+v", params.Name, result.Content[0])
			}
			return err
		})
	}
	return errors.Join(times.err, session.Close())
}

func timeHTTP(ctx context.Context, s *served, desk scratchDesk, times *routeTimes, brief fields, report string, scale int) error {
	// Most of the briefs are short, and all are real runs.
	err := atOnce(100*scale, 4, func(i int) error {
		var started struct{ Run string }
		topic := fields{"topic": fmt.Sprintf("Cargo of harbour %d", i%20), "from": []string{fmt.Sprintf("logs/%d.txt", i%20)}, "out": fmt.Sprintf("briefs/%d.md", i), "words": 200}
		if err := s.call(ctx, "POST /api/v1/briefs", topic, &started); err != nil {
			return err
		}
		return s.call(ctx, "GET /api/v1/briefs/"+started.Run+"/events", nil, nil)
	})
	if err != nil {
		return err
	}
	var state struct{ Run, Path, Status string }
	times.time("POST briefs, to its end", func() error {
		return errors.Join(s.call(ctx, "POST /api/v1/briefs", brief, &state), s.call(ctx, "GET /api/v1/briefs/"+state.Run+"/events", nil, nil))
	})
	if err := errors.Join(times.err, s.call(ctx, "GET /api/v1/briefs/"+state.Run, nil, &state)); err != nil {
		return err
	}
	for _, path := range []string{
		"/api/v1/briefs/RUN", "/api/v1/briefs/RUN/events", "/api/v1/briefs/RUN/markdown", "/api/v1/briefs/RUN/html", "/api/v1/briefs", "/api/v1/briefs?q=copper",
		"/api/v1/usage?by=run", "/api/v1/company", "/api/v1/health", "/api/v1/openapi.json", "/", "/?q=copper", "/read/PATH",
	} {
		line := "GET " + strings.NewReplacer("RUN", state.Run, "PATH", state.Path).Replace(path)
		times.time("GET "+strings.TrimPrefix(path, "/api/v1/"), func() error { return s.call(ctx, line, nil, nil) })
	}
	message := fields{"text": strings.Join(harbourLog(1, 15*scale), " ") + "\nHow much copper did harbour 3 ship?", "from": []string{"logs"}}
	times.time("POST company/chat", func() error { return s.call(ctx, "POST /api/v1/company/chat", message, nil) })
	times.time("POST verify", func() error { return s.call(ctx, "POST /api/v1/verify", fields{"markdown": report}, nil) })
	times.time("opco runs search", func() error { _, err := desk.run(ctx, nil, "runs", "search", "copper"); return err })
	times.time("opco runs prune", func() error { _, err := desk.run(ctx, nil, "runs", "prune"); return err })
	return errors.Join(times.err, timeControls(ctx, s, times, brief))
}

// timeControls takes a brief that waits for approval through cancel, resume and answer.
func timeControls(ctx context.Context, s *served, times *routeTimes, brief fields) error {
	brief["approve"] = true
	defer delete(brief, "approve")
	took := map[string][]time.Duration{}
	actions := []string{"cancel", "resume", "answer"}
	for range 7 {
		var state struct {
			Run, Status string
			Question    struct{ ID string }
		}
		err := s.call(ctx, "POST /api/v1/briefs", brief, &state)
		for _, action := range actions {
			for err == nil && state.Status == "running" {
				time.Sleep(10 * time.Millisecond)
				err = s.call(ctx, "GET /api/v1/briefs/"+state.Run, nil, &state)
			}
			started := time.Now()
			err = errors.Join(err, s.call(ctx, "POST /api/v1/briefs/"+state.Run+"/"+action, fields{"question": state.Question.ID, "yes": true}, &state))
			took[action] = append(took[action], time.Since(started))
		}
		if err != nil {
			return err
		}
	}
	for _, action := range actions {
		times.note("POST briefs/RUN/"+action, took[action])
	}
	return nil
}
