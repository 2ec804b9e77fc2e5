package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"opco/config"
	"opco/pkg/agent"
	"opco/pkg/brief"
	"opco/pkg/check"
	"opco/pkg/evidence"
	"opco/pkg/report"
)

const (
	// shownStep records the reply as the person got it.
	shownStep = "shown"
	// maxPool and maxUserBytes keep the check of a long thread as quick as that of a new one.
	maxPool      = 200
	maxUserBytes = 20_000
	// manyUncited is where one mark on the whole answer reads better than one on each sentence.
	manyUncited = 3
	wholeMark   = "\n\n*[not verified: this answer cites no source]*"
)

// check gives the answer's sentences their verdicts, and fills in the reply.
func (t *turn) check(ctx context.Context, outcome agent.Outcome) error {
	answer, err := report.Parse(outcome.Text)
	if err != nil {
		return fmt.Errorf("read the answer: %w", err)
	}
	messages := slices.Concat(t.thread.history, outcome.Messages)
	isTalk := t.exchange(outcome.Messages).IsTalk
	if isExtractive(t.member.model) {
		// What it does not quote is opco's own word that nothing was found.
		isTalk = func(claim *report.Claim) bool { return len(claim.Citations) == 0 }
	}
	answer.Claims = slices.DeleteFunc(answer.Claims, isTalk)
	cites := slices.ContainsFunc(answer.Claims, func(claim *report.Claim) bool { return len(claim.Citations) > 0 })
	if len(answer.Claims) > 0 {
		input := check.Input{Claims: answer.Claims}
		if cites {
			if err := t.run.Seen.Restore(); err != nil {
				return err
			}
			input.Pool, input.UserText = t.pool(messages), t.userText(messages)
			input.Cited = func(citation report.Citation) ([]evidence.Passage, error) {
				return t.run.Seen.Evidence.Cited(citation.Label), nil
			}
			t.run.Progress(agent.Trace{Kind: agent.Working, Subject: "checking"})
		}
		if err := t.judge(ctx, answer, input); err != nil {
			return err
		}
	}
	t.reply.Claims = brief.ClaimsOf(answer)
	t.reply.Sources = t.sourcesOf(t.reply.Claims, &t.run.Seen.Evidence)
	mark := ""
	if !cites && len(answer.Claims) >= manyUncited {
		mark = wholeMark
		for _, claim := range answer.Claims {
			claim.Verdict = ""
		}
	}
	t.reply.Text = config.Redact(answer.Reply(t.Config.Desk) + mark)
	return nil
}

func (t *turn) judge(ctx context.Context, answer *report.Report, input check.Input) error {
	outcome, err := t.member.checker.Claims(ctx, t.run, "judge", input)
	if err != nil {
		return err
	}
	if answer.FailDependents(); outcome.JudgeNote != "" {
		t.reply.Notices = append(t.reply.Notices, "Words, names and figures were checked, but not meaning: "+outcome.JudgeNote)
	}
	return brief.RecordVerdicts(ctx, t.run, answer)
}

// exchange is what this turn's small talk may draw on.
func (t *turn) exchange(messages []agent.Message) check.Exchange {
	exchange := check.Exchange{Said: t.text, Persona: t.member.ID + "\n" + t.member.persona}
	called := map[string]string{}
	for _, message := range messages {
		exchange.Researched = exchange.Researched || len(message.Passages) > 0
		for _, call := range message.Calls {
			called[call.ID] = call.Name
		}
		if message.Role == agent.ToolRole && slices.Contains(stateTools, called[message.CallID]) {
			exchange.Notes += message.Text + "\n"
		}
	}
	for _, message := range t.thread.history[max(0, len(t.thread.history)-recentMessages):] {
		if message.Role == agent.User {
			exchange.Earlier += message.Text[:min(len(message.Text), maxUserBytes/recentMessages)] + "\n"
		}
	}
	return exchange
}

const recentMessages = 20

// stateTools report the desk's own state, which an answer may repeat and cannot cite.
var stateTools = []string{"current_time", "resolve_time", "memory", "todo", "goal_set", "goal_get", "goal_complete", "ask_user_clarification"}

// pool is the latest passages that the model was shown.
func (t *turn) pool(messages []agent.Message) []evidence.Passage {
	shown := agent.PassagesIn(messages)
	if t.thread.background != nil {
		shown = slices.Concat(t.thread.background.Passages, shown)
	}
	var latest evidence.Set
	latest.Add(shown[max(0, len(shown)-maxPool):]...)
	return latest.All()
}

// userText is the person's latest words, from which a calculation may take its operands.
func (t *turn) userText(messages []agent.Message) string {
	var words []string
	for _, message := range messages {
		if message.Role == agent.User {
			words = append(words, message.Text)
		}
	}
	for _, event := range t.run.Events() {
		if event.Kind == agent.AnswerEvent {
			words = append(words, event.Answer.Text)
		}
	}
	all := strings.Join(words, "\n")
	return strings.ToValidUTF8(all[max(0, len(all)-maxUserBytes-len(t.text)):], "")
}
