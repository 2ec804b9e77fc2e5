package fetch

import (
	"errors"
	"testing"

	"opco/pkg/evidence"
	"opco/pkg/fault"
)

func TestAChallengeOnAPaidPageIsNoTeaser(t *testing.T) {
	const paid = `{"isAccessibleForFree": false}`
	for body, want := range map[string]bool{paid: true, paid + `<div id="px-captcha">`: false} {
		err := notThePage(&evidence.Source{Text: "One moment."}, []byte(body))
		if _, teaser := errors.AsType[*TeaserError](err); teaser != want || fault.KindOf(err) != fault.Wall {
			t.Errorf("%s: teaser = %v, err = %v", body, teaser, err)
		}
	}
}
