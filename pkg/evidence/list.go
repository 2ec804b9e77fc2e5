package evidence

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A list is followed this far from the passage that was found.
const (
	mostListBlocks = 12
	mostListBytes  = 2000
)

// MostCommandLines parts a command, which goes with the sentence before it, from a program.
const MostCommandLines = 3

// Introduces reports whether a line announces the list, table or code after it.
func Introduces(line string) bool {
	return strings.HasSuffix(line, ":") || strings.HasSuffix(line, "：")
}

var enumerator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\(?(?:[a-z]|[ivx]{2,4})\) `) })

// Listed reports whether p holds list items, or is in a lettered clause such as "(a) You must".
func (p Passage) Listed() bool {
	line := p.Text
	if whole := p.Source.Text; p.End <= len(whole) { // a long clause is several passages
		from := max(0, p.Start-mostListBytes)
		line = whole[from+strings.LastIndexByte(whole[from:p.Start], '\n')+1:]
	}
	return p.Item || p.Form == Prose && enumerator().MatchString(line)
}

// restOfList returns the other passages of the list that p is in or leads
// into, with its lead-in. "To submit a claim:" says nothing without its steps,
// and they seldom repeat its words.
func (p Passage) restOfList() (rest []Passage) {
	blocks := p.Source.Blocks
	at, found := slices.BinarySearchFunc(blocks, p.Start, func(b Block, start int) int { return cmp.Compare(b.Start, start) })
	if !found || p.Form != Prose {
		return nil
	}
	size := 0
	take := func(other Passage) bool {
		if size += len(other.Text); size > mostListBytes || len(rest) == mostListBlocks || other.Heading != p.Heading {
			return false
		}
		rest = append(rest, other)
		return true
	}
	for i, next := at-1, p; i >= 0 && next.Listed(); i-- {
		if next = p.Source.Passage(blocks[i]); !next.Listed() && !Introduces(next.Text) || !take(next) {
			break
		}
	}
	slices.Reverse(rest)
	for _, block := range blocks[at+1:] {
		next := p.Source.Passage(block)
		command := next.Form == Code && strings.Count(next.Text, "\n") < MostCommandLines
		if !next.Listed() && !command && (next.Form != Table || !Introduces(p.Text)) || !take(next) {
			break
		}
	}
	return rest
}
