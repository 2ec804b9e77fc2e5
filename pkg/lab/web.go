package lab

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Page is one page of the lab's web.
type Page struct {
	// Site is any name. Each site has its own host; the empty one shares the lab's.
	Site string
	// Path defaults to one made from the title.
	Path  string
	Title string
	// Text is what the search engine ranks. Blank lines part its paragraphs.
	Text string
	// Date is YYYY-MM-DD, or empty.
	Date string

	// Body, if set, is served in place of a page made from the fields above.
	Body        string
	ContentType string
	// Status, if set, is the page's HTTP status.
	Status int
	Delay  time.Duration
	// Handler, if set, answers for the page, after its delay.
	Handler http.HandlerFunc
	// Unlisted keeps the page out of search results.
	Unlisted bool
}

// PageURL is the address of one of the lab's pages.
func (l *Lab) PageURL(page Page) string {
	fromTitle := "/" + strings.Join(strings.FieldsFunc(strings.ToLower(page.Title), isSeparator), "-")
	return l.origins[page.Site] + (&url.URL{Path: cmp.Or(page.Path, fromTitle)}).EscapedPath()
}

// web holds the pages and their index. It never changes.
type web struct {
	pages  []Page
	urls   []string
	byURL  map[string]int
	counts map[string]map[int]int // term, page, occurrences
	sizes  []int
	total  int
}

func newWeb(pages []Page, address func(Page) string) *web {
	w := &web{pages: pages, byURL: map[string]int{}, counts: map[string]map[int]int{}, sizes: make([]int, len(pages))}
	for i, page := range pages {
		w.urls = append(w.urls, address(page))
		w.byURL[w.urls[i]] = i
		if page.Unlisted {
			continue
		}
		for _, term := range terms(page.Title + " " + page.Title + " " + page.Text) {
			if w.counts[term] == nil {
				w.counts[term] = map[int]int{}
			}
			w.counts[term][i]++
			w.sizes[i]++
			w.total++
		}
	}
	return w
}

// rank orders, by BM25, the pages that share a term with the query.
func (w *web) rank(query string) (ranked []int) {
	scores := make([]float64, len(w.pages))
	pages := float64(len(w.pages))
	for _, term := range terms(query) {
		holders := float64(len(w.counts[term]))
		for page, count := range w.counts[term] {
			if scores[page] == 0 {
				ranked = append(ranked, page)
			}
			length := float64(w.sizes[page]) * pages / float64(w.total)
			scores[page] += math.Log(1+(pages-holders+0.5)/(holders+0.5)) * float64(count) / (float64(count) + 0.3 + 0.9*length)
		}
	}
	slices.SortFunc(ranked, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return ranked
}

// serveSearch answers as SearXNG does with format=json.
func (l *Lab) serveSearch(w http.ResponseWriter, r *http.Request) {
	const perPage = 10
	due := time.Now().Add(l.options.Timing.Search)
	query := r.FormValue("q")
	record(l, &l.queries, query)
	number, _ := strconv.Atoi(r.FormValue("pageno"))
	ranked := l.web.rank(query)
	ranked = ranked[min(len(ranked), perPage*min(max(number-1, 0), len(ranked))):]
	results := []object{}
	for _, i := range ranked[:min(len(ranked), perPage)] {
		page := l.web.pages[i]
		result := object{"url": l.web.urls[i], "title": page.Title, "content": fmt.Sprintf("%.*s", cmp.Or(l.options.Snippet, 160), page.Text)}
		if page.Date != "" {
			result["publishedDate"] = page.Date + "T00:00:00"
		}
		results = append(results, result)
	}
	if waitUntil(r.Context(), due) {
		writeJSON(w, object{"query": query, "results": results})
	}
}

func (l *Lab) servePage(w http.ResponseWriter, r *http.Request) {
	if !slices.Contains([]string{"/robots.txt", "/props", "/api/ps", "/api/v1/models"}, r.URL.RequestURI()) {
		record(l, &l.visits, "http://"+r.Host+r.URL.RequestURI())
	}
	i, found := l.web.byURL["http://"+r.Host+(&url.URL{Path: r.URL.Path}).EscapedPath()]
	if !found {
		http.NotFound(w, r)
		return
	}
	page := l.web.pages[i]
	if !waitUntil(r.Context(), time.Now().Add(cmp.Or(page.Delay, l.options.Timing.Page))) {
		return
	}
	if page.Handler != nil {
		page.Handler(w, r)
		return
	}
	w.Header().Set("Content-Type", cmp.Or(page.ContentType, "text/html; charset=utf-8"))
	w.WriteHeader(cmp.Or(page.Status, http.StatusOK))
	fmt.Fprint(w, page.body())
}

func (p Page) body() string {
	switch {
	case p.Body != "":
		return p.Body
	case p.Status >= http.StatusBadRequest:
		return http.StatusText(p.Status)
	}
	var out strings.Builder
	title := html.EscapeString(p.Title)
	fmt.Fprintf(&out, "<!doctype html>\n<html><head><title>%s</title>\n", title)
	if p.Date != "" {
		fmt.Fprintf(&out, "<meta property=\"article:published_time\" content=\"%s\">\n", html.EscapeString(p.Date))
	}
	fmt.Fprintf(&out, "</head><body><article><h1>%s</h1>\n", title)
	for paragraph := range strings.SplitSeq(p.Text, "\n\n") {
		fmt.Fprintf(&out, "<p>%s</p>\n", html.EscapeString(paragraph))
	}
	return out.String() + "</article></body></html>\n"
}

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
}

// terms is a text's words, less the commonest English ones and a plural's s.
// Han and kana, written without spaces, give each pair of characters.
func terms(text string) (found []string) {
	const common = " a an and are as at be by did do does for from how in is it of on or that the to was were what when where which who why with "
	unspaced := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
		switch {
		case strings.ContainsFunc(word, unspaced):
			runes := []rune(word)
			for i := range max(len(runes)-1, 1) {
				found = append(found, string(runes[i:min(i+2, len(runes))]))
			}
		case !strings.Contains(common, " "+word+" "):
			found = append(found, cmp.Or(strings.TrimSuffix(word, "s"), word))
		}
	}
	return found
}
