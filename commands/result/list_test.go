package result

import (
	"strings"
	"testing"
)

func TestOnlyVeryLongListsAreAbridged(t *testing.T) {
	list := func(items int) string { return "words=[" + strings.Repeat("a b,", items-1) + "z] k=2" }
	for cell, want := range map[string]string{
		list(shownItems):     list(shownItems),
		list(shownItems + 1): "words=[" + strings.Repeat("a b,", 8) + "…] k=2",
	} {
		if got := (Column{}).Text(cell); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
