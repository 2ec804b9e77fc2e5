package document

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"golang.org/x/net/html"

	"opco/pkg/fault"
)

const (
	maxUnpackedBytes = 256 << 20
	maxPartBytes     = 128 << 20
	maxParts         = 20_000

	zipSignature = "PK\x03\x04"
	// compoundSignature starts the office formats from before 2007, and any office file with a password.
	compoundSignature = "\xd0\xcf\x11\xe0"
)

func isOffice(data []byte) bool {
	return bytes.HasPrefix(data, []byte(zipSignature)) || bytes.HasPrefix(data, []byte(compoundSignature))
}

// archive is an Office Open XML file: a zip of XML parts that refer to one another.
type archive struct {
	data  []byte
	parts map[string]*zip.File
	// main is the part that holds the document, presentation or workbook.
	main string
	// unread is how much more may be unpacked, as one part can be referred to many times.
	unread int
}

func openArchive(data []byte) (*archive, error) {
	if bytes.HasPrefix(data, []byte(compoundSignature)) {
		if bytes.Contains(data, []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00")) {
			return nil, encrypted("office file")
		}
		return nil, unsupported("a binary office file (.doc, .xls, .ppt or .msg)")
	}
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged("office file or archive", err)
	}
	a := &archive{data: data, parts: map[string]*zip.File{}, unread: maxUnpackedBytes}
	var unpacked, largest uint64
	for _, file := range files.File {
		a.parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
		// The zip reader fails on a part that is longer than it says.
		unpacked, largest = unpacked+file.UncompressedSize64, max(largest, file.UncompressedSize64)
	}
	if a.parts["[content_types].xml"] == nil && a.parts["word/document.xml"] == nil {
		return nil, unsupported("a zip archive, or an OpenDocument or EPUB file")
	}
	if unpacked > maxUnpackedBytes || largest > maxPartBytes || len(files.File) > maxParts {
		return nil, tooLarge("it unpacks to more than %d MB, %d MB in one part, or %d parts", maxUnpackedBytes>>20, maxPartBytes>>20, maxParts)
	}
	relations, err := a.relations("")
	a.main = relations.ofType("officeDocument")
	for _, usual := range []string{"word/document.xml", "ppt/presentation.xml", "xl/workbook.xml"} {
		if a.parts[usual] != nil {
			a.main = cmp.Or(a.main, usual)
		}
	}
	return a, err
}

func (a *archive) isWorkbook() bool {
	return strings.HasPrefix(a.main, "xl/") && strings.HasSuffix(a.main, ".xml")
}

func readOffice(ctx context.Context, b *builder, data []byte) error {
	a, err := openArchive(data)
	if err != nil {
		return err
	}
	properties, err := a.tree("docProps/core.xml")
	if err != nil {
		return err
	}
	// A file made from a template keeps the template's date of creation.
	date := cmp.Or(textOf(find(properties, "modified")), textOf(find(properties, "created")))
	b.describeProperties(textOf(find(properties, "title")), textOf(find(properties, "creator")), date)
	switch {
	case a.parts[strings.ToLower(a.main)] == nil:
		return damaged("office file", errors.New("its main part is missing"))
	case strings.HasPrefix(a.main, "word/"):
		return readDOCX(b, a)
	case strings.HasPrefix(a.main, "ppt/"):
		return readPPTX(ctx, b, a)
	case a.isWorkbook():
		return readXLSX(ctx, b, a)
	}
	return unsupported("an office file of another kind")
}

// tree parses a part. One that is absent gives nil.
func (a *archive) tree(name string) (*html.Node, error) {
	part := a.parts[strings.ToLower(name)]
	if part == nil {
		return nil, nil
	}
	if a.unread -= int(part.UncompressedSize64); a.unread < 0 || part.UncompressedSize64 > maxTextBytes {
		return nil, tooLarge("it unpacks to more than %d MB of XML in one part, or %d MB in all", maxTextBytes>>20, maxUnpackedBytes>>20)
	}
	reader, err := part.Open()
	if err != nil {
		return nil, damaged("office file", err)
	}
	defer reader.Close()
	var content strings.Builder
	content.Grow(int(part.UncompressedSize64))
	if _, err := io.Copy(&content, reader); err != nil {
		return nil, damaged("office file", err)
	}
	return parseXML(content.String(), "office file")
}

// relation is a link from one part to another, or to a URL.
type relation struct{ id, kind, target string }

type relations []relation

func (a *archive) relations(part string) (relations, error) {
	folder, name := path.Split(part)
	tree, err := a.tree(folder + "_rels/" + name + ".rels")
	var found relations
	for n := range findAll(tree, "Relationship") {
		target := attribute(n, "Target")
		if strings.HasPrefix(target, "/") {
			target = target[1:]
		} else if attribute(n, "TargetMode") != "External" {
			target = path.Join(folder, target)
		}
		found = append(found, relation{attribute(n, "Id"), path.Base(attribute(n, "Type")), target})
	}
	return found, err
}

func (all relations) ofType(kind string) string {
	for _, one := range all {
		if one.kind == kind {
			return one.target
		}
	}
	return ""
}

func (all relations) linkFrom(b *builder) {
	for _, one := range all {
		if one.kind == "hyperlink" {
			b.link(one.target)
		}
	}
}

func errMissingPart(name string) error {
	return fault.New(fault.Unreadable, "damaged office file: it has no part %q", name).Next("download or save it again")
}
