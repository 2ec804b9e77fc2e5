package document

import (
	"strings"
	"testing"

	"opco/pkg/evidence"
)

func TestMarkdownKeepsCitationsInPlace(t *testing.T) {
	for input, want := range map[string]string{
		`<html><nav><a href="/">Home</a></nav><p>Sales rose<sup>2</sup> <a href="/a">[1]</a>.</p><footer>Legal</footer></html>`: `Sales rose<sup>2</sup> [\[1\]](/a).`,
		"\xff\xfeA\x00[\x001\x00]\x00\r\x00\n\x00": "A[1]",
		" \n": "",
	} {
		got, err := Markdown(t.Context(), Input{Data: []byte(input), Origin: evidence.File})
		if err != nil || strings.TrimSpace(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
