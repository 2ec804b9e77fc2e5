package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"opco/pkg/evidence"
	"opco/pkg/text"
)

// proseValue is the length from which a string is a paragraph of its own, not a cell.
const proseValue = 200

// jsonReader reads each object as a table row, named by its keys. The objects
// of an array are rows of their own, under the array's path as a heading.
type jsonReader struct {
	*builder
	decoder *json.Decoder
	content string
	// counted is how much of content has been searched for line ends, and lineNumber where that is.
	counted, lineNumber int
}

// record is the fields of a row so far.
type record struct {
	heading string
	// label is the first text in the record, which says whose the rest is.
	label        string
	names, cells []string
	size         int
	place        evidence.Place
}

func readJSON(b *builder, content string) error {
	b.describe(fileName(b.source.URL), "", "")
	j := &jsonReader{builder: b, decoder: json.NewDecoder(strings.NewReader(content)), content: content, lineNumber: 1}
	j.decoder.UseNumber()
	for {
		top := &record{}
		err := j.value(top, "", 0)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		j.flush(top)
	}
}

// value adds the next value to a record, under the given name.
func (j *jsonReader) value(into *record, name string, depth int) error {
	if depth > maxNesting {
		return errTooDeep()
	}
	token, err := j.decoder.Token()
	switch token {
	case nil:
		return err
	case json.Delim('{'):
		for j.decoder.More() && err == nil {
			if token, err = j.decoder.Token(); err == nil {
				err = j.value(into, text.Line(strings.TrimPrefix(name+"."+fmt.Sprint(token), "."), maxColumnNameRunes), depth+1)
			}
		}
	case json.Delim('['):
		for j.decoder.More() && err == nil {
			if !j.isContainerNext() {
				err = j.value(into, name, depth+1)
				continue
			}
			j.flush(into)
			element := &record{heading: text.Line(into.heading+" "+into.label+" "+name, maxHeadingRunes)}
			err = j.value(element, "", depth+1)
			j.flush(element)
		}
	default:
		j.field(into, name, token)
		return nil
	}
	if err == nil {
		_, err = j.decoder.Token()
	}
	return err
}

func (j *jsonReader) isContainerNext() bool {
	rest := strings.TrimLeft(j.content[j.decoder.InputOffset():], ", \t\n")
	return strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "[")
}

func (j *jsonReader) field(into *record, name string, token json.Token) {
	offset := int(j.decoder.InputOffset())
	j.lineNumber += strings.Count(j.content[j.counted:offset], "\n")
	j.counted = offset

	value := fmt.Sprint(token)
	if len(value) >= proseValue && strings.ContainsFunc(value, func(r rune) bool { return r == ' ' || isUnspaced(r) }) {
		j.flush(into)
		j.under(into.heading + " " + into.label + " " + name)
		j.paragraph(flowOf(oneLine(value), j.lineNumber), evidence.Place{})
		return
	}
	if into.size > blockSize {
		j.flush(into)
	}
	if _, isText := token.(string); isText && into.label == "" {
		into.label = text.Line(value, 60)
	}
	if last := len(into.names) - 1; last >= 0 && into.names[last] == name { // a list of plain values
		into.cells[last] += ", " + value
	} else {
		into.names, into.cells = append(into.names, name), append(into.cells, value)
	}
	if into.size == 0 {
		into.place.Line = j.lineNumber
	}
	into.size += len(name) + len(value) + 1
	into.place.EndLine = j.lineNumber
}

func (j *jsonReader) flush(r *record) {
	if r.size > 0 {
		j.under(r.heading)
		j.row(r.names, r.cells, r.place)
	}
	r.names, r.cells, r.size = nil, nil, 0
}

func (j *jsonReader) under(heading string) {
	if heading = text.Line(heading, maxHeadingRunes); heading != j.section {
		j.heading(heading, 1)
		j.section = heading
	}
}
