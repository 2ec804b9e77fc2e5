package report

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"
)

//go:embed docx_styles.xml
var wordStyles string

const (
	openXML      = "http://schemas.openxmlformats.org/"
	relationType = openXML + "officeDocument/2006/relationships"
	wordType     = "application/vnd.openxmlformats-officedocument.wordprocessingml."
	listLevels   = 9

	pageSetup  = `<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="708" w:footer="708" w:gutter="0"/></w:sectPr>`
	separators = `<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>` +
		`<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>`
	settings = `<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>` +
		`<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>`
)

// File is a member of a zip archive.
type File struct{ Name, Content string }

// Zip packs files, with a fixed date so that equal content gives equal bytes.
func Zip(files []File) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range files {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err != nil {
			return nil, err
		}
		if _, err := io.WriteString(member, file.Content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

func (w *wordFile) pack(title string) ([]byte, error) {
	types := `<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/docProps/core.xml" ContentType="application/vnd.openxmlformats-package.core-properties+xml"/>` +
		`<Override PartName="/word/document.xml" ContentType="` + wordType + `document.main+xml"/>`
	parts := []File{wordXML("document", "<w:body>"+w.body.String()+pageSetup+"</w:body>")}
	related := w.body.relationships()
	for _, part := range []File{{"styles", wordStyles}, {"footnotes", separators + w.footnotes.String()}, {"numbering", w.numbering()}, {"settings", settings}} {
		parts = append(parts, wordXML(part.Name, part.Content))
		types += fmt.Sprintf(`<Override PartName="/word/%[1]s.xml" ContentType="%[2]s%[1]s+xml"/>`, part.Name, wordType)
		related += fmt.Sprintf(`<Relationship Id="%[1]s" Type="%[2]s/%[1]s" Target="%[1]s.xml"/>`, part.Name, relationType)
	}
	return Zip(append([]File{
		{"[Content_Types].xml", xml.Header + `<Types xmlns="` + openXML + `package/2006/content-types">` + types + "</Types>"},
		relationsXML("_rels/.rels", `<Relationship Id="document" Type="`+relationType+`/officeDocument" Target="word/document.xml"/>`+
			`<Relationship Id="core" Type="`+openXML+`package/2006/relationships/metadata/core-properties" Target="docProps/core.xml"/>`),
		{"docProps/core.xml", xml.Header + `<cp:coreProperties xmlns:cp="` + openXML + `package/2006/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/">` +
			"<dc:title>" + escapeXML(title) + "</dc:title></cp:coreProperties>"},
		relationsXML("word/_rels/document.xml.rels", related),
		relationsXML("word/_rels/footnotes.xml.rels", w.footnotes.relationships()),
	}, parts...))
}

func wordXML(name, content string) File {
	return File{"word/" + name + ".xml", fmt.Sprintf(`%s<w:%s xmlns:w="%swordprocessingml/2006/main" xmlns:r="%s">%s</w:%[2]s>`, xml.Header, name, openXML, relationType, content)}
}

func relationsXML(name, content string) File {
	return File{name, xml.Header + `<Relationships xmlns="` + openXML + `package/2006/relationships">` + content + "</Relationships>"}
}

func (p *wordPart) relationships() string {
	var out strings.Builder
	for i, link := range p.links {
		// Word calls a file damaged if a target is not a strict URI.
		target := percentEncode(link, func(r rune) bool { return r > '~' || strings.ContainsRune("^{}", r) })
		fmt.Fprintf(&out, `<Relationship Id="link%d" Type="%s/hyperlink" Target="%s" TargetMode="External"/>`, i+1, relationType, escapeXML(target))
	}
	return out.String()
}

// numbering defines each list by itself, so that each counts from one.
func (w *wordFile) numbering() string {
	var definitions, lists strings.Builder
	for i, ordered := range w.lists {
		fmt.Fprintf(&definitions, `<w:abstractNum w:abstractNumId="%d">`, i)
		for level := range listLevels {
			format, label := "bullet", "•"
			if ordered {
				format, label = "decimal", fmt.Sprintf("%%%d.", level+1)
			}
			fmt.Fprintf(&definitions, `<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/><w:pPr><w:ind w:left="%d" w:hanging="360"/></w:pPr></w:lvl>`,
				level, format, label, 540+360*level)
		}
		definitions.WriteString("</w:abstractNum>")
		fmt.Fprintf(&lists, `<w:num w:numId="%d"><w:abstractNumId w:val="%d"/></w:num>`, i+1, i)
	}
	return definitions.String() + lists.String()
}

func escapeXML(words string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(words)) // a Builder never fails
	return out.String()
}
