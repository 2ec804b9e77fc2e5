package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"opco/pkg/fetch"
	"opco/pkg/lab"
)

// TestRealReadingRoom drives Chromium. With OPCO_SCREENSHOTS=FOLDER it saves each page as on a desktop and a phone, light and dark.
func TestRealReadingRoom(t *testing.T) {
	const hostile = `<img src=x onerror="document.title='pwned'"></textarea><script>document.title='pwned'</script>`
	var hold atomic.Bool
	write := make(chan struct{})
	dir := labFolder(t, lab.Options{
		Pages: []lab.Page{{Site: "hostile", Title: "Rotterdam " + hostile, Text: "Container throughput in Rotterdam is logged under the tag " + hostile + " on each crane."}},
		Script: func(request lab.Request) lab.Reply {
			if request.Rounds() > 0 && hold.Swap(false) {
				<-write
			}
			return lab.Competent(request)
		},
	}, "company: {name: Harbour Research}\nagents: [{id: analyst, role: Market analyst}, {id: counsel, role: Counsel}]\n")
	for _, topic := range []string{"How much sun do tomatoes need?", "Why did container throughput in Antwerp fall?", "How many cars were shipped from the port of Antwerp, נמל? " + strings.Repeat("-", 120)} {
		outputOf(t, dir, "opco", "-c", "lab.yaml", "brief", topic)
	}
	address, token := serveIn(t, dir)

	program, err := fetch.FindBrowser()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true))...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	b := browser{t, ctx}

	b.do(chromedp.Navigate(address + "/"))
	b.see("enter", "Enter the reading room")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=token]"), token+"\r"))
	b.see("", "What do you need to know?")
	b.do(chromedp.Navigate(address + "/?token=" + token))
	b.until(`location.search === "" && document.cookie === ""`)

	hold.Store(true)
	b.until(`document.querySelector("#topic").value = ` + strconv.Quote("Container throughput in Rotterdam "+hostile) + `, true`)
	b.do(chromedp.Click(chromedp.CSS("[name=approve]")), chromedp.Click(chromedp.CSS("button.primary")))
	b.see("progress", "annual-report")
	close(write)
	b.see("review", "Publish this brief?")
	b.do(chromedp.Click(chromedp.CSS("[value=no]")))
	b.see("declined", "Resume")
	b.do(chromedp.Click(chromedp.CSS("button.primary")))
	b.see("", "Publish this brief?")
	b.do(chromedp.Click(chromedp.CSS(".home")))
	b.see("shelf", "Needs your answer")
	b.do(chromedp.Click(chromedp.CSS(".open a")))
	b.see("", "Publish this brief?")
	b.do(chromedp.Click(chromedp.CSS("[value=yes]")))
	b.see("", "Select a sentence")
	b.do(chromedp.Click(chromedp.CSS(".claim .words")))
	b.see("brief", hostile)
	b.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "crane tags\r"))
	b.see("search", "Briefs that mention")
	b.until(`document.querySelectorAll(".shelf li").length < 4 && document.querySelector(".shelf p").innerText.includes("on each crane")`)
}

type browser struct {
	*testing.T
	ctx context.Context
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// until polls, because a page may reload itself meanwhile.
func (b browser) until(condition string) {
	b.Helper()
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		if met, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && (`+condition+`)`)); met {
			return
		}
	}
	page, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href + document.body.innerText"))
	b.Fatalf("never true: %s\n%s %v", condition, page, err)
}

// see waits for some words, and requires a page that holds no planted element, loads nothing from outside and fits its screen.
func (b browser) see(screenshot, words string) {
	b.Helper()
	b.until("document.body.innerText.includes(" + strconv.Quote(words) + ")")
	b.until(`document.title !== "pwned" && !document.querySelector("img, script:not([src])")`)
	b.until(`performance.getEntriesByType("resource").every(entry => entry.name.startsWith(location.origin))`)
	if screenshot == "" {
		return
	}
	for _, width := range []int64{375, 1280} {
		b.do(chromedp.EmulateViewport(width, 800))
		b.until("document.documentElement.scrollWidth <= innerWidth")
		for _, scheme := range []string{"dark", "light"} {
			if folder := os.Getenv("OPCO_SCREENSHOTS"); folder != "" {
				b.save(filepath.Join(folder, fmt.Sprintf("%s-%d-%s.png", screenshot, width, scheme)), scheme)
			}
		}
	}
}

func (b browser) save(path, scheme string) {
	b.Helper()
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
		b.Fatal(err)
	}
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err != nil {
		b.Fatal(err)
	}
	writeFile(b.T, path, string(picture))
}
