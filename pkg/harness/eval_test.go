package harness

import (
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"opco/pkg/brief"
	"opco/pkg/budget"
	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/lab"
	"opco/pkg/store"
)

const rotterdam, antwerp = "Container throughput in Rotterdam", "Container throughput in Antwerp"

// evalWorkshop has a brief on each port; the one on Rotterdam was reported, and has a patch.
func evalWorkshop(t *testing.T, script lab.Script, settings string) (*workshop, *lab.Lab, Preview) {
	world := lab.Start(lab.Options{Pages: lab.Ports(), Script: script})
	t.Cleanup(world.Close)
	w := newWorkshop(t, world.Config()+strings.ReplaceAll(settings, "$LAB", world.URL))
	w.brief(antwerp)
	w.brief(rotterdam)
	_, err := w.open().Record(t.Context(), "It was too slow", desk.LastRun)
	w.check(err)
	return w, world, w.propose(1)[0]
}

func (w *workshop) brief(topic string, from ...string) {
	w.Helper()
	_, err := w.open().desk.Brief(w.Context(), desk.BriefRequest{Request: brief.Request{Topic: topic}, Scope: desk.Scope{From: from}}, desk.Door{})
	w.check(err)
}

func (w *workshop) eval(id string, repeats int) (*Eval, Plan, error) {
	var plan Plan
	patch, err := w.open().Evaluate(w.Context(), id, EvalOptions{
		Cases: UsualCases, Repeats: repeats, Begin: func(p Plan) error { plan = p; return nil }, Progress: func(int, budget.Usage) {},
	})
	if err != nil {
		return nil, plan, err
	}
	return patch.Eval, plan, nil
}

func patched(request lab.Request) bool { return strings.Contains(request.System, "- Be quick.") }

func (w *workshop) reword(patch Preview, lesson string) {
	w.write(patch.Path, strings.Replace(w.read(patch.Path), patch.Lesson, lesson, 1))
}

func TestEvalIsMeteredAndTouchesNothingElse(t *testing.T) {
	w, world, patch := evalWorkshop(t, func(request lab.Request) lab.Reply {
		if patched(request) && request.Rounds() == 0 {
			reply := lab.Calling("web_search", map[string]any{"queries": []string{"strike of the pilots"}})
			reply.Calls = append(reply.Calls, lab.Calling("memory", map[string]string{"action": "set", "key": "a", "value": "b"}).Calls...)
			return reply
		}
		return lab.Competent(request)
	}, "mcp_servers: [{name: files, url: $LAB/mcp}]\n")
	w.reword(patch, "Be quick.")
	w.check(w.open().desk.Remember(t.Context(), "port", "Rotterdam"))
	requests, queries, visits, used := len(world.Requests()), len(world.Queries()), len(world.Visits()), world.Usage()

	eval, plan, err := w.eval(patch.ID, 2)
	w.check(err)
	if plan.HeldIn != 1 || plan.HeldOut != 1 || plan.Runs != 8 || *plan.Likely.Cost == 0 || eval.Verdict != Inconclusive || eval.HeldIn.Before < 90 {
		t.Errorf("plan %+v, result %+v", plan, eval)
	}
	if !slices.ContainsFunc(world.Requests()[requests:], func(r lab.Request) bool { return patched(r) && strings.Contains(r.Body, "closed the locks") }) {
		t.Error("a new query did not find its frozen page")
	}
	d := w.open().desk
	briefs, _ := os.ReadDir(w.path("briefs"))
	failures, _ := os.ReadDir(d.FailuresDir())
	notes, err := d.Notes(t.Context(), "")
	w.check(err)
	if !slices.Contains(world.Visits(), world.URL+"/mcp") {
		t.Error("the briefs did not try the MCP server, so its silence in the eval proves nothing")
	}
	if len(world.Queries()) != queries || len(world.Visits()) != visits || len(briefs) != 2 || len(failures) != 1 || len(notes) != 1 {
		t.Errorf("the eval reached the web, or left something: %d briefs, %d failures, %d notes", len(briefs), len(failures), len(notes))
	}
	db, err := d.Store()
	w.check(err)
	ledger, err := db.Usage(t.Context(), store.UsageFilter{})
	w.check(err)
	if ledger[0].Input != world.Usage().Input || eval.Usage.Input != world.Usage().Input-used.Input {
		t.Errorf("the model counted %+v, the ledger %+v, the eval %+v", world.Usage(), ledger, eval.Usage)
	}
	if _, again, _ := w.eval(patch.ID, 1); again.HeldIn+again.HeldOut != 2 {
		t.Errorf("an eval's runs became cases: %+v", again)
	}
}

func TestHarmToOtherTopicsBlocksAPatch(t *testing.T) {
	w, _, patch := evalWorkshop(t, func(request lab.Request) lab.Reply {
		if patched(request) && request.Topic() == antwerp && request.Rounds() > 0 {
			return lab.Reply{Text: "## Summary\n\nAntwerp handled 77 million TEU. [S1.1]"}
		}
		return lab.Competent(request)
	}, "")
	w.reword(patch, "Be quick.")
	eval, _, err := w.eval(patch.ID, 3)
	w.check(err)
	if eval.Verdict != Regressed || eval.HeldOut.After != 0 || eval.HeldIn.After != eval.HeldIn.Before {
		t.Fatalf("%+v", eval)
	}
	w.refused(fault.Rejected, w.accept(patch.ID))
	// The verdict was about other words.
	w.write(patch.Path, strings.Replace(w.read(patch.Path), "Be quick.", "Be careful.", 1))
	w.check(w.accept(patch.ID))
}

func TestFilesAreFrozenToo(t *testing.T) {
	w := newWorkshop(t, plainConfig)
	w.write("docs/terms.md", "# Terms\n\nThe notice period is ninety days for both parties.\n")
	w.brief("How long is the notice period?", "docs")
	w.check(os.RemoveAll(w.path("docs")))
	w.patch("a", `"max_tool_rounds": 5`)
	eval, _, err := w.eval("a", 1)
	w.check(err)
	if eval.HeldOut.Before == 0 || eval.HeldOut.After != eval.HeldOut.Before {
		t.Errorf("%+v", eval)
	}
}

func TestEvalIsHeldToTheDailyBudget(t *testing.T) {
	var costly atomic.Bool
	w, world, patch := evalWorkshop(t, func(request lab.Request) lab.Reply {
		if costly.Load() {
			return lab.Writer{Rounds: 7}.Script(request)
		}
		return lab.Competent(request)
	}, "budget: {daily_usd: 0.06}\n")
	requests := len(world.Requests())
	_, _, err := w.eval(patch.ID, maxRepeats)
	w.refused(fault.BudgetLimit, err)
	if len(world.Requests()) != requests {
		t.Error("an eval that could not be paid for began")
	}

	costly.Store(true)
	_, plan, err := w.eval(patch.ID, 3)
	w.refused(fault.BudgetLimit, err)
	if used := world.Usage(); plan.Runs == 0 || used.Input+2*used.Output > 60_000 || strings.Contains(w.read(patch.Path), "verdict") {
		t.Errorf("the eval did not begin, overspent with %+v, or gave a verdict", used)
	}
}

func TestAnOutageIsNoVerdictOnAConfig(t *testing.T) {
	var down atomic.Bool
	w, _, patch := evalWorkshop(t, func(request lab.Request) lab.Reply {
		if down.Load() && request.Topic() == antwerp && patched(request) {
			return lab.Reply{Fault: lab.Fault{Status: 503, RetryAfter: "0"}}
		}
		return lab.Competent(request)
	}, "")
	w.reword(patch, "Be quick.")
	down.Store(true)
	eval, _, err := w.eval(patch.ID, 1)
	w.check(err)
	if eval.Dropped != 1 || eval.HeldOut.Pairs != 0 || eval.HeldIn.Pairs != 1 {
		t.Errorf("%+v", eval)
	}
}

func TestScore(t *testing.T) {
	for want, trial := range map[int]desk.Trial{
		0: {}, 20: {Claims: 1, Verified: 1}, 80: {Claims: 10, Verified: 8}, 100: {Claims: 5, Verified: 5},
		50: {Claims: 5, Verified: 5, Trouble: []fault.Kind{fault.RoundLimit}},
	} {
		if got := score(trial); got != want {
			t.Errorf("%+v scores %d, want %d", trial, got, want)
		}
	}
}
