package server

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"opco/pkg/lab"
)

const hostile = `</title></textarea><script>document.title="pwned"</script><img src=x onerror=alert(1)>"'`

func hostilePages() []lab.Page {
	return append(lab.Ports(), lab.Page{
		Site: "hostile", Path: "/ports", Title: "Rotterdam " + hostile,
		Text: "Container throughput in Rotterdam is tracked with the tag " + hostile + " on every crane.",
	})
}

func TestBrowserTradesTheTokenForACookie(t *testing.T) {
	r := newRig(t, lab.Options{}, "")
	r.want(401, "GET /?token=wrong", "", "Authorization", "")
	entered := r.open("GET /?token="+testToken, "", "Authorization", "")
	cookie := entered.Cookies()[0]
	if entered.Header.Get("Location") != "/" || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || strings.Contains(cookie.Value, testToken) {
		t.Errorf("%v", entered.Header)
	}
	browser := []string{"Authorization", "", "Cookie", cookie.Name + "=" + cookie.Value}
	r.want(200, "GET /", "", browser...)
	r.want(401, "GET /", "", "Authorization", "", "Cookie", cookie.Name+"=forged")
	r.want(401, "GET /api/v1/health", "", browser...)
	r.want(401, "POST /runs", "topic=ports", browser...)
	r.want(403, "POST /runs", "topic=ports", append(browser, "Origin", "http://127.0.0.1:1")...)
	r.want(303, "POST /runs", "topic=ports", append(browser, "Origin", r.url)...)

	for next, want := range map[string]string{"/?q=a": "/?q=a", "//evil.example": "/", `/\evil.example`: "/", "/\t/evil.example": "/", "https://evil.example": "/"} {
		form := url.Values{"token": {testToken}, "next": {next}}
		if got := r.open("POST /enter", form.Encode(), "Authorization", "").Header.Get("Location"); got != want {
			t.Errorf("next %q leads to %q", next, got)
		}
	}
}

// page returns a page's text, after checking that outside text has added no element to it.
func (r *rig) page(status int, line, body string) string {
	r.Helper()
	root, err := html.Parse(strings.NewReader(r.want(status, line, body)))
	must(r.T, err)
	var words strings.Builder
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			words.WriteString(node.Data)
		} else if node.Data == "img" || node.Data == "script" && (node.FirstChild != nil || node.Attr[0].Val != "/assets/run.js") {
			r.Errorf("%s has the element %s", line, node.Data)
		}
	}
	return words.String()
}

func TestRoomTakesABriefFromFormToShelf(t *testing.T) {
	r := newRig(t, lab.Options{Pages: hostilePages()}, "company: {name: '<img src=x>'}\n")
	form := url.Values{"topic": {portTopic + " " + hostile}, "approve": {"on"}, "from": {"../outside"}}
	if page := r.page(403, "POST /runs", form.Encode()); !strings.Contains(page, "not open to this caller") || !strings.Contains(page, hostile) {
		t.Errorf("a refused form lost its text: %s", page)
	}
	form.Del("from")
	run := r.open("POST /runs", form.Encode()).Header.Get("Location")
	brief := strings.Replace(run, "/runs/", "/api/v1/briefs/", 1)
	open, asked := r.question(brief, "0")
	for path, want := range map[string]string{"/": "Needs your answer", run: "Publish this brief?"} {
		if page := r.page(200, "GET "+path, ""); !strings.Contains(page, want) || !strings.Contains(page, hostile) {
			t.Errorf("%s: %s", path, page)
		}
	}

	answer := func(markdown string) {
		form := url.Values{"question": {open.ID}, "answer": {"yes"}, "text": {strings.ReplaceAll(markdown, "\n", "\r\n")}}
		r.want(303, "POST "+run+"/answer", form.Encode())
	}
	answer(strings.Replace(open.Detail, "## Summary\n", "## Summary\n\nRotterdam has 99 moons.\n", 1))
	if open, _ = r.question(brief, asked); !strings.Contains(open.Detail, "Not verified") {
		t.Errorf("the edit was not checked: %s", open.Detail)
	}
	answer(open.Detail)
	r.follow(run, "end")

	address := r.open("GET "+run, "").Header.Get("Location")
	for _, path := range []string{address, address + "?download", "/", "/?q=" + url.QueryEscape(hostile)} {
		if page := r.page(200, "GET "+path, ""); !strings.Contains(page, "14.2 million") && !strings.Contains(page, "crane") || !strings.Contains(page, hostile) {
			t.Errorf("%s: %s", path, page)
		}
		if policy := r.open("GET "+path, "").Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
	put(t, r.desk.Config.Resolve("notes.md"), "Not a brief. [a](https://a.example)")
	r.page(404, "GET /read/notes.md", "")
}
