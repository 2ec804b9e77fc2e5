package document

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	maxPDFPages = 3000
	// engineMemoryPages is 512 MB, in WebAssembly's pages.
	engineMemoryPages = 8192
	// lineEndHyphen is what PDFium puts for a hyphen that ends a line.
	lineEndHyphen = '\x02'
	// cellGap is the space, in font sizes, that parts cells or columns and not words.
	cellGap = 0.95
	// stampLength is more characters than a scanner or an archive prints on a scan.
	stampLength = 100
)

// pdfFile is the engine's answer.
type pdfFile struct {
	Title, Author, Created string
	Pages                  []pdfPage
	Encrypted, TooLong     bool
	Damage                 string
}

type pdfPage struct {
	Height float64
	Lines  []pdfLine
	// Scanned marks a page that is a picture, with a stamp or a number at most in text.
	Scanned bool
}

// pdfLine is in points, measured along and across its own direction of writing.
type pdfLine struct {
	Cells          []pdfCell
	Baseline, Size float64
	// Start is the baseline of the first character, which may be a raised one.
	Start float64
	Bold  bool
}

type pdfCell struct {
	Text        string
	Left, Right float64
}

// openPDFium gives the engine no file system, and bounded memory.
func openPDFium(cache string) (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(engineMemoryPages).
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling)
	if cache != "" {
		compiled, err := wazero.NewCompilationCacheWithDir(cache)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(compiled)
	}
	defer debug.FreeOSMemory() // compiling leaves hundreds of megabytes behind
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), min(runtime.GOMAXPROCS(0), mostEngines)),
		MaxTotal: 1, MaxIdle: 1, RuntimeConfig: config, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
}

// must ends the reading of a file at the engine's first error; extractFile reports it.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// extractFile uses a fresh instance, so that nothing of one file is left for the next.
func extractFile(pool pdfium.Pool, data []byte) (file pdfFile) {
	defer func() {
		if cause := recover(); cause != nil {
			err, _ := cause.(error)
			file = pdfFile{Damage: "a page cannot be parsed, or needs more than 512 MB"}
			if errors.Is(err, pdferrors.ErrFormat) {
				file.Damage = "it is cut short, or its structure is broken"
			}
			file.Encrypted = errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity)
		}
	}()
	instance := must(pool.GetInstanceWithContext(context.Background()))
	defer instance.Close()
	document := must(instance.OpenDocument(&requests.OpenDocument{File: &data})).Document
	count := must(instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: document})).PageCount
	if count > maxPDFPages {
		return pdfFile{TooLong: true}
	}
	for tag, field := range map[string]*string{"Title": &file.Title, "Author": &file.Author, "CreationDate": &file.Created} {
		if meta, err := instance.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: document, Tag: tag}); err == nil {
			*field = meta.Value
		}
	}
	characters := 0
	for index := range count {
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: index}}
		reader := pageReader{Pdfium: instance, page: must(instance.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})).TextPage}
		length := must(instance.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: reader.page})).Count
		if characters += length; characters > maxTextBytes {
			return pdfFile{TooLong: true}
		}
		height := must(instance.FPDF_GetPageHeight(&requests.FPDF_GetPageHeight{Page: page})).Height
		file.Pages = append(file.Pages, pdfPage{Height: height, Lines: reader.lines(length), Scanned: length < stampLength && isPicture(instance, page, height)})
		must(instance.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: reader.page}))
	}
	return file
}

// pageReader asks for the geometry of only a few characters in each line, as every call has a price.
type pageReader struct {
	pdfium.Pdfium
	page       references.FPDF_TEXTPAGE
	characters []rune
	cos, sin   float64 // of the current line's direction
}

func (r *pageReader) lines(length int) []pdfLine {
	for index := range length {
		r.characters = append(r.characters, rune(must(r.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: r.page, Index: index})).Unicode))
	}
	var lines []pdfLine
	for start := 0; start < length; start++ {
		if unicode.IsSpace(r.characters[start]) {
			continue
		}
		end := start
		for end+1 < length && r.characters[end] != lineEndHyphen && r.characters[end+1] != '\r' && r.characters[end+1] != '\n' {
			end++
		}
		for unicode.IsSpace(r.characters[end]) {
			end--
		}
		lines = append(lines, r.line(start, end))
		start = end
	}
	return lines
}

// line reads the characters from first to last, neither of which is a space.
func (r *pageReader) line(first, last int) pdfLine {
	middle := (first + last + 1) / 2
	if letter := slices.IndexFunc(r.characters[middle:last+1], unicode.IsLetter); letter >= 0 {
		middle += letter
	}
	for unicode.IsSpace(r.characters[middle]) {
		middle--
	}
	matrix := must(r.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: r.page, Index: middle})).Matrix
	r.sin, r.cos = math.Sincos(math.Atan2(float64(matrix.B), float64(matrix.A)))
	size := must(r.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: r.page, Index: middle})).FontSize
	line := pdfLine{Baseline: r.baseline(middle), Start: r.baseline(first), Size: max(math.Abs(size)*math.Hypot(float64(matrix.C), float64(matrix.D)), 1)}
	line.Bold = r.isBold(middle) && r.isBold(first) && r.isBold(last)
	mendRightToLeft(r.characters[first:last+1], func(at int) (left, right float64) { return r.extent(first + at) })

	var said []rune
	left, right := r.extent(first)
	closeCell := func(end int) {
		endLeft, endRight := r.extent(end)
		line.add(pdfCell{Text: strings.TrimSpace(joinSurrogates(said)), Left: min(left, endLeft), Right: max(right, endRight)})
		said = said[:0]
	}
	for at, previous := first, first; at <= last; at++ {
		character := r.characters[at]
		switch {
		case unicode.IsSpace(character):
			said = append(said, ' ')
			continue
		case at > previous+1:
			beforeLeft, beforeRight := r.extent(previous)
			if nextLeft, nextRight := r.extent(at); max(nextLeft-beforeRight, beforeLeft-nextRight) > cellGap*line.Size {
				closeCell(previous)
				left, right = nextLeft, nextRight
			}
		case at > first && mayBePower(r.characters[previous], r.characters[at:min(at+2, last+1)]) && r.baseline(at)-r.baseline(previous) > line.Size/5:
			said = append(said, '^')
		}
		said, previous = append(said, character), at
	}
	closeCell(last)
	return line
}

// mayBePower reports whether what follows a character would, if it were raised
// and not marked, change a figure. A footnote's number would too.
func mayBePower(before rune, next []rune) bool {
	if len(next) == 0 || unicode.IsDigit(next[0]) {
		return len(next) > 0
	}
	return unicode.IsDigit(before) && (next[0] == '-' || next[0] == '−' || unicode.IsLetter(next[0])) && !ordinalEnding().MatchString(string(next))
}

// add joins a cell to the last if they touch: a change in the direction of writing only looks like a gap.
func (l *pdfLine) add(cell pdfCell) {
	if n := len(l.Cells) - 1; n >= 0 && max(cell.Left-l.Cells[n].Right, l.Cells[n].Left-cell.Right) <= cellGap*l.Size {
		last := l.Cells[n]
		l.Cells[n] = pdfCell{Text: last.Text + " " + cell.Text, Left: min(last.Left, cell.Left), Right: max(last.Right, cell.Right)}
		return
	}
	l.Cells = append(l.Cells, cell)
}

func (r *pageReader) baseline(index int) float64 {
	origin := must(r.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: r.page, Index: index}))
	return origin.Y*r.cos - origin.X*r.sin
}

func (r *pageReader) extent(index int) (left, right float64) {
	box := must(r.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: r.page, Index: index})).Rect
	one, other := float64(box.Left)*r.cos+float64(box.Bottom)*r.sin, float64(box.Right)*r.cos+float64(box.Top)*r.sin
	return min(one, other), max(one, other)
}

var boldFont = lazyRegexp(`(?i)bold|black|heavy|demi|-medi$|bx\d`)

func (r *pageReader) isBold(index int) bool {
	font, err := r.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: r.page, Index: index})
	return err == nil && boldFont().MatchString(font.FontName)
}

// joinSurrogates makes text of characters among which one may come as two UTF-16 halves.
func joinSurrogates(characters []rune) string {
	var out strings.Builder
	for i := 0; i < len(characters); i++ {
		character := characters[i]
		if utf16.IsSurrogate(character) && i+1 < len(characters) {
			i++
			character = utf16.DecodeRune(character, characters[i])
		}
		out.WriteRune(character)
	}
	return out.String()
}
