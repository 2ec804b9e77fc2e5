package document

import (
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"opco/pkg/evidence"
	"opco/pkg/fault"
)

const sniffBytes = 1024

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// decode returns a document as UTF-8 with "\n" line ends. A page is in the
// encoding that it declares; a file is UTF-8, or UTF-16 with a byte order mark.
func decode(in Input) (string, error) {
	head := in.Data[:min(len(in.Data), sniffBytes)]
	if kind := http.DetectContentType(head); isBinary(kind, head) {
		return "", unsupported(kind)
	}
	decoder := encoding.UTF8Validator
	if in.Origin == evidence.Web {
		// The leading accent makes UTF-8, not Windows-1252, the default for a page that declares nothing.
		declared, _, _ := charset.DetermineEncoding(append([]byte("é "), head...), in.ContentType)
		decoder = transform.Chain(declared.NewDecoder(), decoder)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(decoder), in.Data)
	if err != nil {
		return "", fault.New(fault.Unreadable, "unknown text encoding: %w", err).Next("save it as UTF-8")
	}
	return newlines.Replace(string(decoded)), nil
}

// isBinary asks for more than a signature, as some are words: "BM" starts a bitmap, and "BMW".
func isBinary(kind string, head []byte) bool {
	if strings.HasPrefix(kind, "text/") {
		return false
	}
	odd := 0
	for _, c := range head {
		if c < '\t' || c > '\r' && c < ' ' && c != '\x1b' {
			odd++
		}
	}
	if kind != "application/octet-stream" {
		return odd > 0
	}
	return odd > 1 && odd*50 > len(head)
}

func unsupported(kind string) error {
	if kind == "application/octet-stream" {
		kind = "binary data"
	}
	return fault.New(fault.Unreadable, "%s: %w", kind, ErrUnsupported).
		Next("save it as PDF, DOCX, PPTX, XLSX, HTML or UTF-8 text")
}
