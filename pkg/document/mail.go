package document

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/mail"
	"strings"
	"time"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // decodes each part by the charset that it declares
	mailparts "github.com/emersion/go-message/mail"

	"opco/pkg/evidence"
	"opco/pkg/fault"
)

const (
	maxMailNesting = 16
	maxMailParts   = 500
)

var headerLine = lazyRegexp(`^[A-Za-z][\w-]*:`)

// isMail looks for the headers of a message: a sender's address, and a date or an id.
func isMail(data []byte) bool {
	data = withoutEnvelope(data)
	if !headerLine().Match(data[:min(len(data), 80)]) {
		return false
	}
	parsed, err := mail.ReadMessage(bytes.NewReader(data[:min(len(data), 256<<10)]))
	if err != nil {
		return false
	}
	has := parsed.Header.Get
	return strings.Contains(has("From"), "@") && has("Date")+has("Message-Id")+has("Mime-Version")+has("Subject") != ""
}

// withoutEnvelope drops what an editor or a mailbox puts before the headers.
func withoutEnvelope(data []byte) []byte {
	data = bytes.TrimLeft(data, "\ufeff\r\n")
	if bytes.HasPrefix(data, []byte("From ")) {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return data
}

type mailReader struct {
	*builder
	parts int
}

// readMail reads a message's headers, its text and its attachments.
func readMail(ctx context.Context, b *builder, data []byte) error {
	m := &mailReader{builder: b}
	if err := m.message(ctx, data, 0); err != nil {
		return err
	}
	for i := range b.source.Blocks { // the lines of a decoded part are not the file's
		b.source.Blocks[i].Place.Line, b.source.Blocks[i].Place.EndLine = 0, 0
	}
	return nil
}

func (m *mailReader) message(ctx context.Context, data []byte, depth int) error {
	entity, err := message.Read(bytes.NewReader(withoutEnvelope(data)))
	if err != nil {
		return mailError(err)
	}
	header := mailparts.Header{Header: entity.Header}
	names := []string{"From", "To", "Cc", "Date", "Subject"}
	cells := make([]string, len(names))
	for i, name := range names {
		cells[i], _ = header.Text(name)
	}
	if depth == 0 {
		if date, err := header.Date(); err == nil {
			m.describe("", date.Format(time.DateOnly), "")
		}
		m.describe(cmp.Or(cells[4], fileName(m.source.URL)), "", "")
		senders, _ := header.AddressList("From")
		for _, sender := range senders {
			m.source.Authors = append(m.source.Authors, cmp.Or(sender.Name, sender.Address))
		}
	}
	m.row(names, cells, evidence.Place{})
	return m.entity(ctx, entity, depth)
}

func mailError(err error) error {
	if message.IsUnknownCharset(err) {
		return fault.New(fault.Unreadable, "unknown text encoding: %q", err.Error()).Next("save it as UTF-8")
	}
	return damaged("e-mail", err)
}

func (m *mailReader) entity(ctx context.Context, entity *message.Entity, depth int) error {
	if m.parts++; m.parts > maxMailParts || depth > maxMailNesting {
		return tooLarge("an e-mail of more than %d parts, or nested more than %d deep", maxMailParts, maxMailNesting)
	}
	kind, _, _ := entity.Header.ContentType()
	if kind == "multipart/encrypted" || strings.HasSuffix(kind, "pkcs7-mime") {
		return fault.New(fault.Unreadable, "encrypted e-mail").Next("save a decrypted copy from your mail program")
	}
	if parts := entity.MultipartReader(); parts != nil {
		for start := m.text.Len(); ; {
			part, err := parts.NextPart()
			// Alternatives say the same, so the first that has text is enough.
			if errors.Is(err, io.EOF) || kind == "multipart/alternative" && m.text.Len() > start {
				return nil
			} else if err != nil {
				return mailError(err)
			}
			if err := m.entity(ctx, part, depth+1); err != nil {
				return err
			}
		}
	}
	body, err := io.ReadAll(entity.Body)
	if err != nil {
		return mailError(err)
	}
	name, _ := (&mailparts.AttachmentHeader{Header: entity.Header}).Filename()
	if kind == "message/rfc822" || isMail(body) && (name != "" || !strings.HasPrefix(kind, "text/")) {
		m.heading("Attached message", 1)
		return m.message(ctx, body, depth+1)
	}
	if name != "" || !strings.HasPrefix(kind, "text/") {
		return m.attachment(ctx, name, body)
	}
	content, err := Decode(Input{Data: body})
	if err != nil {
		return err
	}
	if kind == "text/html" {
		readHTMLFragment(m.builder, content, 0)
	} else {
		readPlain(m.builder, quoteMarks().ReplaceAllString(content, ""))
	}
	return nil
}

var quoteMarks = lazyRegexp(`(?m)^(> ?)+`)

// attachment reads a file under its name. One that cannot be read is named
// with its cause, and the message goes on; logos and signatures are passed over.
func (m *mailReader) attachment(ctx context.Context, name string, body []byte) error {
	attached, err := Read(ctx, Input{Data: body, URL: name})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, ErrUnsupported) && !isOffice(body):
	case err != nil:
		m.heading("Attachment "+name+" was not read: "+err.Error(), 1)
	default:
		m.heading("Attachment: "+name, 1)
		offset := m.line(attached.Text)
		for _, block := range attached.Blocks {
			block.Start, block.End, block.Heading = block.Start+offset, block.End+offset, strings.TrimSuffix(m.section+", "+block.Heading, ", ")
			m.source.Blocks = append(m.source.Blocks, block)
		}
	}
	return nil
}
