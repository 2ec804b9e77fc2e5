package document

import (
	"slices"

	"opco/pkg/evidence"
)

var (
	bibliographyHeading = lazyRegexp(`(?i)^([\dIVX]+\.? )?(references( and notes| cited)?|reference list|notes and references|bibliography|(works|literature) cited|` +
		`literatur(verzeichnis)?|einzelnachweise|références|bibliographie|referencias|bibliograf[ií]a|referências|(список )?литератур[аы]|参考文献|المراجع):?$`)
	citationSign = lazyRegexp(`\b(1[89]|20)\d\d[a-z]?\b|\bdoi\b|https?://`)
)

func isBibliographyHeading(title string) bool {
	return len(title) < 48 && bibliographyHeading().MatchString(title)
}

// closeBibliography drops a reference list: the title of a cited
// work is not a finding. A section on references in a programming language has
// the same heading, but few years or links, and stays.
func (b *builder) closeBibliography() {
	if b.bibliography == 0 {
		return
	}
	all, section := b.text.Bytes(), b.source.Blocks[b.bibliographyStart:]
	// The list ends at its last entry, as an appendix may follow with no heading.
	entries, end, uncited := 0, 0, 0
	for i, block := range section {
		if block.Form != evidence.Code && citationSign().Match(all[block.Start:block.End]) {
			entries, end, uncited = entries+1, i+1, 0
		} else if uncited += block.End - block.Start; uncited > blockSize {
			break
		}
	}
	if entries >= 3 || entries > 0 && uncited <= blockSize && 2*entries >= len(section) {
		from, to := section[0].Start-len("\n"), section[end-1].End
		b.text.Truncate(from + copy(all[from:], all[to:]))
		for i := range section[end:] {
			section[end+i].Start -= to - from
			section[end+i].End -= to - from
		}
		b.source.Blocks = slices.Delete(b.source.Blocks, b.bibliographyStart, b.bibliographyStart+end)
	}
	b.bibliography, b.joinable = 0, false
}
