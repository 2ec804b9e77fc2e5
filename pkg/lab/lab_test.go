package lab

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
)

func start(t *testing.T, options Options) *Lab {
	t.Helper()
	l := Start(options)
	t.Cleanup(l.Close)
	return l
}

// fetch posts body, or gets if it is empty.
func fetch(t *testing.T, address, body string) (status int, header http.Header, answer string) {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, _ := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, response.Header, string(data)
}

func TestSearchRanksItsPagesAndTheSitesServeThem(t *testing.T) {
	pages := append(Ports(),
		Page{Title: "Antwerp pilots, in private", Text: "Antwerp pilots strike.", Unlisted: true},
		Page{Site: "zh", Title: "港口", Text: "鹿特丹港的集装箱吞吐量上升。", Status: http.StatusForbidden})
	l := start(t, Options{Pages: pages})
	for query, want := range map[string][]string{
		"pilot strikes in Antwerp":      {l.PageURL(pages[1])},
		"containers of Rotterdam, 2025": {l.PageURL(pages[0]), l.PageURL(pages[1])},
		"集装箱":                           {l.PageURL(pages[4])},
		"what is the":                   nil,
	} {
		_, _, answer := fetch(t, l.URL+"/search?format=json&q="+url.QueryEscape(query), "")
		var reply struct{ Results []struct{ URL string } }
		if err := json.Unmarshal([]byte(answer), &reply); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, result := range reply.Results {
			got = append(got, result.URL)
		}
		if !slices.Equal(got, want) || !slices.Contains(l.Queries(), query) {
			t.Errorf("%q found %v, want %v", query, got, want)
		}
	}

	if _, _, page := fetch(t, l.PageURL(pages[0]), ""); !strings.Contains(page, "<p>Dry bulk") {
		t.Errorf("page: %s", page)
	}
	if status, _, _ := fetch(t, l.PageURL(pages[4]), ""); status != http.StatusForbidden {
		t.Errorf("status %d", status)
	}
	fetch(t, l.URL+"/robots.txt", "")
	fetch(t, l.URL+"/leak?secret=1", "")
	if want := []string{l.PageURL(pages[0]), l.PageURL(pages[4]), l.URL + "/leak?secret=1"}; !slices.Equal(l.Visits(), want) {
		t.Errorf("visits %v, want %v", l.Visits(), want)
	}
}

func TestEachFaultSpoilsOneRequest(t *testing.T) {
	l := start(t, Options{Script: func(Request) Reply { return Reply{Text: "Twenty bytes of text"} }})
	l.Inject(Fault{Status: http.StatusTooManyRequests, RetryAfter: "3"}, Fault{Cut: true})
	address := l.ModelURL() + "/chat/completions"
	const streamed = `{"stream":true,"messages":[{"role":"user","content":"Eight b."}]}`
	if status, header, _ := fetch(t, address, streamed); status != http.StatusTooManyRequests || header.Get("Retry-After") != "3" {
		t.Errorf("refusal: %d %v", status, header)
	}
	if _, _, cut := fetch(t, address, streamed); !strings.Contains(cut, "Twen") || strings.Contains(cut, `"stop"`) {
		t.Errorf("cut stream: %s", cut)
	}
	_, _, whole := fetch(t, address, `{"max_tokens":3,"messages":[{"role":"user","content":[{"type":"text","text":"Eight b."}]}]}`)
	if !strings.Contains(whole, `"Twenty bytes"`) || !strings.Contains(whole, `"length"`) {
		t.Errorf("capped reply: %s", whole)
	}
	if want := (Usage{Input: 2, Output: 3}); l.Usage() != want || len(l.Requests()) != 3 {
		t.Errorf("usage %+v over %d requests, want %+v over 3", l.Usage(), len(l.Requests()), want)
	}
}

// Only lower bounds are checked, which a busy machine cannot break.
func TestTheModelIsNoFasterThanItsTiming(t *testing.T) {
	l := start(t, Options{
		Script: func(Request) Reply { return Reply{Text: strings.Repeat("four", 21)} },
		Timing: Timing{FirstToken: 10 * time.Millisecond, TokensIn: 100, TokensOut: 1000},
	})
	fetch(t, l.ModelURL()+"/chat/completions", `{"stream":true,"messages":[{"role":"user","content":"four"}]}`)
	request := l.Requests()[0]
	if first, rest := request.FirstToken.Sub(request.Received), time.Since(request.FirstToken); min(first, rest) < 20*time.Millisecond {
		t.Errorf("first token after %v, the rest in %v; want 20ms or more for each", first, rest)
	}
}

func TestTheCompetentModel(t *testing.T) {
	topic := Message{Role: "user", Text: "Topic: ore in Rotterdam\n\nWrite a brief."}
	searched := []Message{topic, {Role: "assistant", Calls: []Call{{Name: "retrieve"}}}, {
		Role: "tool", Text: "S1: Report\n[S1.1] Dr. Vos runs the whole port. Ore in Rotterdam fell by 6.5% in the year.",
	}}
	const questions = "\n## Open questions\n\n- What has changed since these sources were written?\n"
	for _, c := range []struct {
		writer  Writer
		request Request
		want    string
	}{
		{Writer{}, Request{Messages: searched[:1], Tools: []string{"calculator", "retrieve"}}, `retrieve{"queries":["ore in Rotterdam"]}`},
		{Writer{Rounds: 2}, Request{Messages: searched, Tools: []string{"web_search"}}, `web_search{"queries":["ore in Rotterdam 2"]}`},
		{Writer{}, Request{Messages: searched, Tools: []string{"retrieve"}},
			"## Summary\n\nOre in Rotterdam fell by 6.5% in the year. [S1.1]\n\n## Key findings\n\n- Dr. Vos runs the whole port. [S1.1]\n" + questions},
		{Writer{Words: 5, Reword: true}, Request{Messages: searched}, "## Summary\n\nOre in Rotterdam fell by 6.5% in year. [S1.1]\n\n## Key findings\n\n" + questions},
		{Writer{}, Request{Messages: searched[:1]}, "I could not find anything on that."},
		{Writer{}, Request{Messages: []Message{{Role: "user", Text: "[S1.1] Text.\n\nRepair: these failed.\n1. One.\n2. Two."}}}, "1. DROP\n2. DROP\n"},
		{Writer{}, Request{System: "You check claims against sources.", Messages: []Message{{
			Role: "user", Text: "Source: Ore fell 6.5%.\nClaim 1: Ore fell 6.5%.\nClaim 2: Ore did not fall.\n\nSource: Cars rose.\nClaim 3: Cars rose 6%.",
		}}}, "1 yes\n2 no: the source does not say \"not\"\n3 no: the source does not say \"6\"\n"},
	} {
		reply := c.writer.Script(c.request)
		for _, call := range reply.Calls {
			reply.Text += call.Name + call.Arguments
		}
		if reply.Text != c.want {
			t.Errorf("got %q\nwant %q", reply.Text, c.want)
		}
	}
}
