package library

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"opco/pkg/agent"
	"opco/pkg/evidence"
	"opco/pkg/text"
)

// bibliographies gives papers the details in the .bib files of their folder.
// They are read when a paper is, so an edit to one needs no sync.
type bibliographies struct {
	trace    func(agent.Trace)
	byFolder map[string][]reference
}

// reference is an entry, with what is needed to find its paper. All is folded.
type reference struct {
	bibEntry
	// files is the entry's list of attachments, and stems are the file names,
	// less their extension, that stand for it.
	files, title string
	stems        []string
}

// describe fills in a source that has not yet been handed on.
func (b *bibliographies) describe(source *evidence.Source) {
	references := b.of(filepath.Dir(source.URL))
	if len(references) == 0 {
		return
	}
	name := text.Fold(filepath.Base(source.URL))
	title, opening := wordsOnly(source.Title), wordsOnly(source.Text[:min(len(source.Text), 400)])
	// The surest sign comes first. One that fits two different works says nothing.
	for _, fits := range []func(reference) bool{
		func(r reference) bool { return attaches(r.files, name) },
		func(r reference) bool { return slices.Contains(r.stems, strings.TrimSuffix(name, filepath.Ext(name))) },
		func(r reference) bool { return strings.Count(r.title, " ") >= 2 && r.title == title },
		func(r reference) bool {
			// Notes that open by naming a paper are not that paper.
			return strings.Count(r.title, " ") >= 3 && filepath.Ext(name) == ".pdf" && opensWith(source.Text, opening, r.title)
		},
	} {
		var works []reference
		for _, r := range references {
			if fits(r) && (len(works) == 0 || works[0].title != r.title) {
				works = append(works, r)
			}
		}
		if len(works) == 1 {
			works[0].apply(source)
			return
		}
	}
}

// opensWith reports whether a title starts one of the first lines of a text.
func opensWith(content, opening, title string) bool {
	if !strings.Contains(opening, title) {
		return false
	}
	for head := content[:min(len(content), 400)]; head != ""; _, head, _ = strings.Cut(head, "\n") {
		if strings.HasPrefix(wordsOnly(head)+" ", title+" ") {
			return true
		}
	}
	return false
}

// attaches looks for a file name in a list as Zotero, JabRef or Mendeley write it.
func attaches(files, name string) bool {
	return strings.Contains(files, name) &&
		slices.Contains(strings.FieldsFunc(files, func(r rune) bool { return strings.ContainsRune(`:;/\`, r) }), name)
}

var (
	yearPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[12]\d{3}`) })
	doiPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`10\.\d{4,9}/\S+`) })
	unescapeBib = strings.NewReplacer(`\_`, "_", `\&`, "&", `\%`, "%", "{", "", "}", "")
)

func (e bibEntry) apply(source *evidence.Source) {
	plain := func(field string) string { return text.Line(plainLaTeX(e.fields[field]), 300) }
	source.Title = cmp.Or(plain("title"), source.Title)
	source.Venue = cmp.Or(plain("journal"), plain("journaltitle"), plain("booktitle"), plain("institution"), plain("publisher"), source.Venue)
	source.DOI = cmp.Or(doiPattern().FindString(text.Clean(unescapeBib.Replace(e.fields["doi"]))), source.DOI)
	source.Date = cmp.Or(yearPattern().FindString(e.fields["year"]+" "+e.fields["date"]), source.Date)
	if authors := bibAuthors(text.Clean(e.fields["author"])); len(authors) > 0 {
		source.Authors = authors
	}
}

func (b *bibliographies) of(dir string) []reference {
	references, known := b.byFolder[dir]
	if known {
		return references
	}
	for _, name := range bibNames(dir) {
		content, err := readText(filepath.Join(dir, name))
		if err != nil {
			b.trace(agent.Trace{Kind: agent.Unread, Subject: filepath.Join(dir, name), Detail: cause(err)})
		}
		entries := parseBib(content)
		if at := slices.IndexFunc(entries, func(e bibEntry) bool { return e.broken }); at >= 0 {
			b.trace(notice("%s: the entry %q has a syntax error, so a paper may lack its authors, year or DOI.", name, text.Line(entries[at].key, 60)))
		}
		for _, entry := range entries {
			r := reference{
				bibEntry: entry,
				files:    text.Fold(unescapeBib.Replace(entry.fields["file"] + ";" + entry.fields["pdf"])),
				title:    wordsOnly(plainLaTeX(entry.fields["title"])),
				stems:    []string{text.Fold(entry.key), text.Fold(entry.fields["eprint"])},
			}
			if len(entries) == 1 {
				r.stems = append(r.stems, text.Fold(strings.TrimSuffix(name, filepath.Ext(name))))
			}
			references = append(references, r)
		}
	}
	if b.byFolder == nil {
		b.byFolder = map[string][]reference{}
	}
	b.byFolder[dir] = references
	return references
}

func bibNames(dir string) []string {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	names = slices.DeleteFunc(names, func(name string) bool {
		return name[0] == '.' || !strings.EqualFold(filepath.Ext(name), ".bib")
	})
	slices.Sort(names)
	return names
}

// wordsOnly folds a title and drops its punctuation.
func wordsOnly(s string) string {
	s = text.Fold(s)
	var words []string
	for _, word := range text.Words(s) {
		words = append(words, s[word.Start:word.End])
	}
	return strings.Join(words, " ")
}
