package document

import (
	"encoding/json"
	"mime"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// format is a kind of text document.
type format int

const (
	plainFormat format = iota
	htmlFormat
	markdownFormat
	codeFormat
	jatsFormat
	jsonFormat
	csvFormat
)

const codeExtensions = " .go .py .js .mjs .cjs .jsx .ts .tsx .java .kt .scala .c .h .cc .cpp .hpp .cs .rs .rb .php .swift .m .r .jl" +
	" .lua .pl .sh .bash .zsh .ps1 .bat .sql .css .scss .vue .svelte .dart .ex .exs .erl .hs .ml .clj .zig .s .asm .proto .tf" +
	" .yaml .yml .toml .ini .cfg .conf .mod .gradle .cmake .mk .xml .diff .patch .bib .tmpl "

var (
	pageStart = lazyRegexp(`(?is)^\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype\s+html|html|head|body)[\s>]`)
	tagStart  = lazyRegexp(`(?i)^\s*<(!--|(h[1-6]|p|div|table|section|article|main|ul|ol|meta|title|script|style|link|a|b|span|pre|br)[\s>/])`)
	jatsStart = lazyRegexp(`(?s)^\s*<.*\barticle[\s>].*<(front|processing-meta)[\s>]`)
	// markdownSign is a heading, a fence, a link, bold text or the rule under a table's header.
	markdownSign = lazyRegexp("(?m)^#{1,6} \\S|^```|\\]\\([^ )]+\\)|\\*\\*\\w[^*\n]*\\*\\*|^\\|? ?:?-{3,}:? ?\\|")
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// formatOf goes by content. The name and the declared type only settle what
// content leaves open, such as whether "# x" is a heading or a comment.
func formatOf(in Input, content string) format {
	head := content[:min(len(content), 4*sniffBytes)]
	extension := in.extension()
	mediaType, _, _ := mime.ParseMediaType(in.ContentType)
	servedAsPage := mediaType == "text/html" || mediaType == "application/xhtml+xml"
	tagged := strings.HasPrefix(strings.TrimSpace(head), "<")
	switch {
	case tagged && pageStart().MatchString(head):
		return htmlFormat
	case tagged && jatsStart().MatchString(head):
		return jatsFormat
	case isJSON(content):
		return jsonFormat
	case (servedAsPage || slices.Contains([]string{".html", ".htm", ".xhtml"}, extension)) && (tagged || strings.Contains(content, "</")):
		return htmlFormat
	case slices.Contains([]string{".md", ".markdown", ".mdx", ".rmd", ".qmd"}, extension) || mediaType == "text/markdown":
		return markdownFormat
	case extension == ".csv" || extension == ".tsv" || mediaType == "text/csv" || mediaType == "text/tab-separated-values":
		return csvFormat
	case !servedAsPage && extension != "" && strings.Contains(codeExtensions, " "+extension+" "), strings.HasPrefix(head, "#!"):
		return codeFormat
	case looksLikeMarkdown(head):
		return markdownFormat
	case tagged && tagStart().MatchString(head):
		return htmlFormat
	case looksLikeCSV(head):
		return csvFormat
	}
	return plainFormat
}

func looksLikeMarkdown(content string) bool {
	head := strings.TrimSpace(content[:min(len(content), 4*sniffBytes)])
	signs := markdownSign().FindAllStringIndex(head, 2)
	return len(signs) == 2 || len(signs) == 1 && (signs[0][0] == 0 || len(head) < blockSize || head[signs[0][0]] == '|')
}

// isJSON accepts one object or array, or one on each line.
func isJSON(content string) bool {
	content = strings.TrimSpace(content)
	if !strings.HasPrefix(content, "{") && !strings.HasPrefix(content, "[") {
		return false
	}
	if json.Valid([]byte(content)) {
		return true
	}
	for line := range strings.Lines(content) {
		if strings.TrimSpace(line) != "" && !json.Valid([]byte(line)) {
			return false
		}
	}
	return true
}
