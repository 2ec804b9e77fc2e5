// Package evidence holds what a run has read. A Source is a text that never
// changes, a Passage is a range of it, and a Set gives passages the labels
// that a model cites. The model never writes any of these.
package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path/filepath"
	"strings"
)

// Origin says where a source came from.
type Origin string

// The origins of evidence.
const (
	Web         Origin = "web"
	File        Origin = "file"
	Calculation Origin = "calculation"
	MCP         Origin = "mcp"
)

// Source is one text that was read. It is shared between runs and goroutines,
// so nothing changes it once it has been handed on.
type Source struct {
	Origin Origin `json:"origin"`
	// URL is an http(s) URL, the absolute path of a file, or "mcp:SERVER/TOOL".
	// A calculation has one only when it totals a column of that file.
	URL   string `json:"url,omitempty"`
	Title string `json:"title"`
	// Date is the source's own date: YYYY-MM-DD, YYYY-MM, YYYY, or empty.
	Date string `json:"date,omitempty"`
	// Hash is HashOf(Text).
	Hash string `json:"hash"`

	Authors      []string `json:"authors,omitempty"`
	Venue        string   `json:"venue,omitempty"`
	DOI          string   `json:"doi,omitempty"`
	Retracted    bool     `json:"retracted,omitempty"`
	AbstractOnly bool     `json:"abstract_only,omitempty"`
	// Gap says which part could not be read, such as the scanned pages of a PDF.
	Gap string `json:"gap,omitempty"`
	// Operands are the numbers that the model put into a calculation.
	Operands []string `json:"operands,omitempty"`

	// Text and Blocks are stored once, by Hash, and not in events: a source
	// restored from a record has neither until the store is asked for them.
	Text   string  `json:"-"`
	Blocks []Block `json:"-"`
	// Links are the absolute URLs that the text links to.
	Links []string `json:"-"`
}

// Block is a passage-sized range of a source's text, in bytes. It ends at the
// end of a sentence, list item, table row or line of code.
type Block struct {
	Start   int    `json:"start"`
	End     int    `json:"end"`
	Heading string `json:"heading,omitempty"`
	Form    Form   `json:"form,omitempty"`
	Place   Place  `json:"place,omitzero"`
	// Item says that its lines are list items, all but a first that leads into them.
	Item bool `json:"item,omitempty"`
}

// Form tells prose from text that should not be read as sentences.
type Form string

// The forms of a block. A table row is one line: "Column: value; Column: value".
const (
	Prose Form = ""
	Code  Form = "code"
	Table Form = "table"
)

// Place is where a block stands in the original, counted from 1; zero is unknown.
type Place struct {
	Page    int    `json:"page,omitempty"`
	Slide   int    `json:"slide,omitempty"`
	Sheet   string `json:"sheet,omitempty"`
	Row     int    `json:"row,omitempty"`
	EndRow  int    `json:"end_row,omitempty"`
	Line    int    `json:"line,omitempty"`
	EndLine int    `json:"end_line,omitempty"`
}

// Passage is a block together with its source.
type Passage struct {
	// Label, such as "S3.2", is empty until a Set has given one.
	Label  string  `json:"label,omitempty"`
	Source *Source `json:"source"`
	Block
	Text string `json:"text"`
}

// HashOf names a text by its content.
func HashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Passage returns the passage that a block of s covers.
func (s *Source) Passage(block Block) Passage {
	return Passage{Source: s, Block: block, Text: s.Text[block.Start:block.End]}
}

// Passages returns all of s's passages in reading order.
func (s *Source) Passages() []Passage {
	passages := make([]Passage, len(s.Blocks))
	for i, block := range s.Blocks {
		passages[i] = s.Passage(block)
	}
	return passages
}

// Private reports whether the source's words must stay off the web.
func (s *Source) Private() bool {
	return s.Origin != Web && s.URL != ""
}

// Site is the host of a page, or the name of a file without its folders.
func (s *Source) Site() string {
	switch {
	case s.Origin == Web:
		if parsed, err := url.Parse(s.URL); err == nil {
			return strings.TrimPrefix(parsed.Hostname(), "www.")
		}
	case s.Origin != MCP && s.URL != "":
		return filepath.Base(s.URL)
	}
	return s.URL
}
