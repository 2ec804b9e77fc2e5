package desk

import (
	"context"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"opco/pkg/brief"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/fault"
)

// Limits on the files that shape a request.
const (
	maxTopics       = 10_000
	maxRequestBytes = 8 << 20
)

// requestFile reads a small file that the person named on the command line.
func (d *Desk) requestFile(path string) (document.Input, error) {
	input := document.Input{URL: d.Config.Resolve(path), Origin: evidence.File}
	file, err := os.Open(input.URL)
	if err == nil {
		defer file.Close()
		input.Data, err = io.ReadAll(io.LimitReader(file, maxRequestBytes+1))
	}
	if err != nil {
		return input, fault.New(fault.Usage, "%w", err).Next("check the path")
	}
	if len(input.Data) > maxRequestBytes {
		return input, fault.New(fault.Usage, "%s is larger than %d MB", path, maxRequestBytes>>20).Next("split it")
	}
	return input, nil
}

// ReadText returns a text file, such as a template, however it was saved.
func (d *Desk) ReadText(path string) (string, error) {
	input, err := d.requestFile(path)
	if err != nil {
		return "", err
	}
	content, err := document.Decode(input)
	if err != nil {
		return "", fault.New(fault.Usage, "%s: %w", path, err)
	}
	if strings.TrimSpace(content) == "" {
		return "", fault.New(fault.Usage, "%s is empty", path).Next("check that it was saved")
	}
	return content, nil
}

// readTopics reads the topic column of a spreadsheet, or a list with a topic a line.
func (d *Desk) readTopics(ctx context.Context, path string) ([]string, error) {
	lines, err := d.topicLines(ctx, path)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{"topic": true, "topics": true}
	var topics []string
	for _, line := range lines {
		topic := brief.ListItem(line)
		if key := strings.ToLower(topic); brief.IsTopic(topic) && !seen[key] {
			seen[key] = true
			topics = append(topics, topic)
		}
	}
	switch {
	case len(topics) == 0:
		return nil, fault.New(fault.Usage, "%s holds no topic", path).Next(`write one a line, or use a CSV with a column named "topic"`)
	case len(topics) > maxTopics:
		return nil, fault.New(fault.Usage, "%s holds more than %d topics", path, maxTopics).Next("split it")
	}
	return topics, nil
}

func (d *Desk) topicLines(ctx context.Context, path string) ([]string, error) {
	if !slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(filepath.Ext(path))) {
		content, err := d.ReadText(path)
		isComment := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }
		return slices.DeleteFunc(strings.Split(content, "\n"), isComment), err
	}
	input, err := d.requestFile(path)
	if err != nil {
		return nil, err
	}
	column, err := document.Column(ctx, input, "", "topic")
	if err == nil {
		return column.Cells, nil
	}
	if cells := onlyColumn(input); cells != nil {
		return cells, nil
	}
	return nil, fault.New(fault.Usage, "%s: %w", path, err).Next(`name one column "topic", or save a plain list as .txt`)
}

// onlyColumn reads the rows under a header that is "topic" and nothing else.
// With one column, a comma is part of the topic, quoted or not.
func onlyColumn(input document.Input) []string {
	content, err := document.Decode(input)
	if err != nil {
		return nil
	}
	reader := csv.NewReader(strings.NewReader(content))
	reader.Comma = '\x1f' // no text has it
	rows, err := reader.ReadAll()
	cells := slices.Concat(rows...)
	header := slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), "topic") })
	if err != nil || header < 0 {
		return nil
	}
	return cells[header:]
}
