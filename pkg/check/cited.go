package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"opco/pkg/evidence"
	"opco/pkg/report"
	"opco/pkg/text"
)

// target is what one citation leads to.
type target struct {
	page         *page // nil if there is no text
	calculations []evidence.Passage
	err          error
}

// cited is what all the citations of a claim lead to.
type cited struct {
	pages        []*page
	calculations []evidence.Passage
	// Each of these is the reason for the first citation that has the fault.
	unreachable, nowhere, misquoted string
}

func (c cited) empty() bool { return len(c.pages)+len(c.calculations) == 0 }

func (c cited) candidates(st *statement) []*line {
	var lines []*line
	for _, p := range c.pages {
		lines = append(lines, p.candidates(st.sentence, true)...)
	}
	return lines
}

func (c *checker) newTarget(passages []evidence.Passage) *target {
	t := &target{}
	var texts []evidence.Passage
	for _, passage := range passages {
		if passage.Source.Origin == evidence.Calculation {
			t.calculations = append(t.calculations, passage)
		} else {
			texts = append(texts, passage)
		}
	}
	if len(texts) > 0 {
		t.page = newPage(c.words, texts)
	}
	return t
}

// pageKey knows a page again under another fragment.
type pageKey struct {
	source      *evidence.Source
	label       string
	start, size int
}

func (c *checker) targetOf(passages []evidence.Passage) *target {
	key := pageKey{passages[0].Source, passages[0].Label, passages[0].Start, len(passages)}
	if c.pages[key] == nil {
		c.pages[key] = c.newTarget(passages)
	}
	return c.pages[key]
}

func (c *checker) target(citation report.Citation) *target {
	name := [2]string{citation.Label, citation.URL}
	if c.targets[name] != nil {
		return c.targets[name]
	}
	passages, err := c.Cited(citation)
	t := &target{err: err}
	if err == nil && len(passages) > 0 {
		t = c.targetOf(passages)
	}
	c.targets[name] = t
	return t
}

func (c *checker) resolve(citations []report.Citation) cited {
	var all cited
	seen := map[*target]bool{}
	for _, citation := range citations {
		if citation.Label == "" && citation.URL == "" {
			all.nowhere = cmp.Or(all.nowhere, fmt.Sprintf("the marker %s has no URL, so it cannot be checked", text.Line(citation.Marker, 40)))
			continue
		}
		t := c.target(citation)
		switch {
		case t.err != nil:
			all.unreachable = cmp.Or(all.unreachable, withoutFolders(t.err.Error(), citation.URL))
		case t.page == nil && t.calculations == nil && citation.Label != "":
			all.nowhere = cmp.Or(all.nowhere, "no passage has the label "+citation.Label)
		case t.page == nil && t.calculations == nil:
			all.nowhere = cmp.Or(all.nowhere, "its link leads to no text that was read")
		case citation.Quote != "" && t.page != nil && !t.page.has(citation.Quote):
			all.misquoted = cmp.Or(all.misquoted, "the source does not have the cited quotation "+quote(citation.Quote))
		}
		if !seen[t] {
			seen[t], all.calculations = true, append(all.calculations, t.calculations...)
			if t.page != nil {
				all.pages = append(all.pages, t.page)
			}
		}
	}
	return all
}

// folders matches the folders of a path, with spaces in all but the first.
var folders = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[\s"'“(=])(?:file://)?(?:~|\.\.?|[A-Za-z]:)?[/\\](?:[^/\\:"\n]+[/\\])+`)
})

// withoutFolders keeps a private path out of a reason, which may be published.
func withoutFolders(reason, cited string) string {
	if folder := filepath.Dir(cited); len(folder) > 1 && !strings.Contains(cited, "://") && filepath.IsLocal(folder) {
		reason = strings.ReplaceAll(reason, folder+string(filepath.Separator), "")
	}
	return text.Line(folders().ReplaceAllString(reason, "$1"), 200)
}
