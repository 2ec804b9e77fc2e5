package document

var (
	bibliographyHeading = lazyRegexp(`(?i)^([\dIVX]+\.? )?(references?( list| and notes| cited)?|notes and references|bibliography|(works|literature) cited|` +
		`literatur(verzeichnis)?|einzelnachweise|références|bibliographie|referencias|bibliograf[ií]a|referências|(список )?литератур[аы]|参考文献|المراجع):?$`)
	citationSign = lazyRegexp(`\b(1[89]|20)\d\d[a-z]?\b|\bdoi\b|https?://`)
)

func isBibliographyHeading(title string) bool {
	return len(title) < 48 && bibliographyHeading().MatchString(title)
}

// closeBibliography drops the blocks of a reference list: the title of a cited
// work is not a finding. A section on references in a programming language has
// the same heading, but few years or links, and stays.
func (b *builder) closeBibliography() {
	if b.bibliography == 0 {
		return
	}
	all, cited, total := b.text.String(), 0, 0
	for _, block := range b.source.Blocks[b.bibliographyStart:] {
		total += block.End - block.Start
		if citationSign().MatchString(all[block.Start:block.End]) {
			cited += block.End - block.Start
		}
	}
	if 2*cited >= total {
		b.source.Blocks = b.source.Blocks[:b.bibliographyStart]
	}
	b.bibliography, b.joinable = 0, false
}
