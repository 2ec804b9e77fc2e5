package harness

import (
	"strings"

	"opco/pkg/desk"
	"opco/pkg/fault"
	"opco/pkg/report"
)

// remedy is what the rules know about one kind of failure. Its words are fixed,
// so nothing of a failure's text can reach a prompt through them.
type remedy struct{ problem, lesson string }

// remedies has no entry for what a config's prompt cannot mend: outages, keys,
// credit, storage, bad usage.
var remedies = map[fault.Kind]remedy{
	fault.RoundLimit: {
		"the research ran out of tool rounds",
		"Send all the queries that a topic needs in one call, and write as soon as each part has a source.",
	},
	fault.BudgetLimit: {
		"the research ran out of budget",
		"Read sparingly: give http_get a query instead of paging through a text, and stop searching once each part has a source.",
	},
	fault.TimeLimit: {
		"the work ran out of time",
		"Keep research short: make independent calls in the same round, give a sub-agent one narrow question, and answer from what has arrived instead of waiting for the rest.",
	},
	fault.ToolTimeout: {
		"a tool timed out",
		"When a tool times out, do not repeat the call: narrow it or use another source, and say what could not be read.",
	},
	fault.BadArguments: {
		"the model kept calling tools wrongly",
		"Call only the tools that are offered, with exactly the fields of their schemas. After an error, read it and correct the call before you send it again.",
	},
	fault.Overflow: {
		"a request outgrew the model's context",
		"Ask for little at a time: a few queries in a round, and a query with every page that you open.",
	},
	fault.NoEvidence: {
		"the searches found no evidence",
		"If a search finds nothing, try again with fewer, plainer words, with synonyms, and in the language that a source would use.",
	},
	fault.Unverified: {
		"many sentences were not borne out by the passages that they cite",
		"Stay close to the wording of the passage that you cite, and leave out any figure, name or date that it does not hold.",
	},
	desk.Reported: {
		"a person reported a fault that no rule knows, so only a model can word a lesson that is more than general",
		"Before you finish, read the question again, check that each part of it is answered, and name any part that is not.",
	},
}

var uncitedRemedy = remedy{
	"many sentences had no citation",
	"Put a label after every sentence that states something, in the summary too, and leave out a sentence that has no passage behind it.",
}

func remedyFor(cause Cause) remedy {
	if cause.Check == report.Uncited {
		return uncitedRemedy
	}
	return remedies[cause.Kind]
}

// ruleFor is the rules' change for a cause, at a config that allows so many rounds.
func ruleFor(cause Cause, rounds int) Change {
	if cause.Kind == fault.RoundLimit && rounds < maxRounds {
		// The limit is only a ceiling, so a generous one costs a quick run nothing.
		return Change{Rounds: new(min(max(2*rounds, rounds+4), maxRounds))}
	}
	return Change{Lesson: remedyFor(cause).lesson}
}

// signs tell a cause from a person's words. The first match wins, so those that
// no patch can mend come first.
var signs = []struct {
	cause   Cause
	phrases []string
}{
	{Cause{Kind: fault.BadKey}, []string{"api key", "api_key", "bad key", "invalid key", "wrong key", "unauthorized", "unauthorised", "authentication failed", "http 401"}},
	{Cause{Kind: fault.NoCredit}, []string{"out of credit", "no credit", "insufficient_quota", "insufficient quota", "quota exceeded"}},
	{Cause{Kind: fault.Outage}, []string{
		"outage", "connection refused", "connection reset", "no such host", "service unavailable", "bad gateway", "internal server error",
		"rate limit", "too many requests", "overloaded", "server is down", "server was down", "network is unreachable", "http 429", "http 50",
	}},
	{Cause{Kind: fault.RoundLimit}, []string{"tool round", "tool_round", "round limit", "out of rounds", "more rounds", "max rounds", "too few rounds", "enough rounds"}},
	{Cause{Kind: fault.TimeLimit}, []string{"timed out", "timeout", "times out", "time limit", "too slow", "took too long", "deadline exceeded"}},
	{Cause{Kind: fault.BudgetLimit}, []string{"over budget", "out of budget", "its budget", "budget limit", "too expensive", "too many tokens"}},
	{Cause{Kind: fault.Overflow}, []string{"context length", "context window"}},
	{Cause{Kind: fault.BadArguments}, []string{"bad argument", "invalid argument", "wrong argument", "unknown tool", "no tool named"}},
	{Cause{Kind: fault.Unverified, Check: report.Uncited}, []string{"uncited", "no citation", "missing citation", "without citation", "not cite"}},
	{Cause{Kind: fault.Unverified, Check: report.Unsupported}, []string{"unsupported", "unverified", "not verified", "hallucinat", "made up", "invented", "wrong citation"}},
	{Cause{Kind: fault.NoEvidence}, []string{"no evidence", "no results", "no sources", "found nothing", "nothing found", "nothing was found"}},
}

func causeIn(words string) Cause {
	words = strings.ToLower(words)
	for _, sign := range signs {
		for _, phrase := range sign.phrases {
			if strings.Contains(words, phrase) {
				return sign.cause
			}
		}
	}
	return Cause{Kind: desk.Reported}
}
