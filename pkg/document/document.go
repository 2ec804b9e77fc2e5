// Package document turns bytes into a source: its main text without markup,
// and the passage-sized blocks that a claim can cite.
//
// Read tells formats apart by content, and each has a file of its own. A
// format's reader only finds headings, paragraphs, code and table rows, with
// their places; the builder alone cleans that text and cuts it into blocks, so
// a passage has one shape wherever it came from. In a source's text a newline
// always separates two of those units, never two halves of a sentence.
package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/text"
)

// The limits on one document. Past any of them Read refuses it, and does not cut it short.
const (
	// MaxBytes is the size of the largest file or page that is read.
	MaxBytes = 64 << 20

	maxMarkupBytes = 16 << 20 // HTML, XML and Markdown, whose trees are far larger than their bytes
	maxTextBytes   = 64 << 20
	maxBlocks      = 500_000
	maxLines       = 2_000_000
	maxNesting     = 256
)

var (
	// ErrNoText is the cause for an empty file, or a page that is only a shell for scripts.
	ErrNoText = errors.New("no text")
	// ErrUnsupported is the cause for an image, or another format that holds no text for opco.
	ErrUnsupported = errors.New("not a format that opco reads")
)

// Input is a document that has been fetched or loaded.
type Input struct {
	Data []byte
	// URL is an http(s) URL or an absolute path.
	URL    string
	Origin evidence.Origin
	// ContentType is the header that a page came with.
	ContentType string
}

// Read returns the text and blocks of a document. Its errors are of kind
// fault.Unreadable and give the cause, leaving the caller to name the file.
func Read(ctx context.Context, in Input) (source *evidence.Source, err error) {
	if len(in.Data) > MaxBytes {
		return nil, errTooManyBytes()
	}
	defer recoverInto(&err)
	b := &builder{source: evidence.Source{Origin: in.Origin, URL: in.URL}}
	if err := readFormat(ctx, b, in); err != nil {
		return nil, err
	}
	if b.text.Len() == 0 {
		return nil, errNoText()
	}
	return b.finish(), nil
}

// FromText returns meta with the Text, Hash and Blocks of plain or Markdown
// text. What lies past the limits on text and passages is left out.
func FromText(meta evidence.Source, content string) *evidence.Source {
	meta.Blocks, meta.Links = nil, slices.Clone(meta.Links)
	b := &builder{source: meta}
	_ = readProse(b, plainNewlines(content))
	return b.finish()
}

func readProse(b *builder, content string) (err error) {
	defer recoverInto(&err)
	if looksLikeMarkdown(content) && checkMarkdown(content) == nil {
		readMarkdown(b, content)
	} else {
		readPlain(b, content)
	}
	return nil
}

// readFormat reads the formats that are not text, or that carry their own encoding.
func readFormat(ctx context.Context, b *builder, in Input) error {
	switch {
	case len(bytes.TrimSpace(in.Data)) == 0:
		return nil
	case isPDF(in.Data):
		return readPDF(ctx, b, in.Data)
	case isOffice(in.Data):
		return readOffice(ctx, b, in.Data)
	case isMail(in.Data):
		return readMail(ctx, b, in.Data)
	}
	content, err := Decode(in)
	if err != nil {
		return err
	}
	return readText(b, in, content)
}

func readText(b *builder, in Input, content string) error {
	if strings.Count(content, "\n") > maxLines {
		return tooLarge("more than %d lines", maxLines)
	}
	switch formatOf(in, content) {
	case htmlFormat:
		return readHTML(b, content)
	case markdownFormat:
		if err := checkMarkdown(content); err != nil {
			return err
		}
		readMarkdown(b, content)
	case jatsFormat:
		return readJATS(b, content)
	case jsonFormat:
		return readJSON(b, content)
	case csvFormat:
		table, err := parseCSV(content)
		if err != nil {
			return err
		}
		table.writeTo(b)
	case codeFormat:
		b.code(content, evidence.Place{Line: 1})
	default:
		readPlain(b, content)
	}
	return nil
}

// fileName is the last part of a path or URL, or the host of a URL with no path.
func fileName(location string) string {
	if parsed, err := url.Parse(location); err == nil && parsed.Host != "" {
		if trimmed := strings.Trim(parsed.Path, "/"); trimmed != "" {
			return path.Base(trimmed)
		}
		return parsed.Hostname()
	}
	_, name := filepath.Split(location)
	return name
}

func (in Input) extension() string {
	return strings.ToLower(path.Ext(fileName(in.URL)))
}

func tooLarge(format string, args ...any) error {
	return fault.New(fault.Unreadable, "past a limit: "+format, args...).Next("split it, or save the part that you need")
}

func errNoText() error { return fault.New(fault.Unreadable, "%w in it", ErrNoText) }

func errTooManyBytes() error { return tooLarge("larger than %d MB", MaxBytes>>20) }

func damaged(format string, cause error) error {
	return fault.New(fault.Unreadable, "damaged %s: %s", format, text.Line(cause.Error(), maxHeadingRunes)).Next("download or save it again")
}

func encrypted(format string) error {
	return fault.New(fault.Unreadable, "encrypted %s: it needs a password", format).Next("save a copy without the password")
}

// overLimit unwinds a reader, from any depth, once its output is too large.
type overLimit struct{ err error }

// recoverInto keeps one bad file, and a parser that trips on it, from ending a run.
func recoverInto(err *error) {
	switch cause := recover().(type) {
	case nil:
	case overLimit:
		*err = cause.err
	default:
		*err = damaged("file", fmt.Errorf("%v", cause))
	}
}
