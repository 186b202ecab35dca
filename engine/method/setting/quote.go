package setting

import (
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^(?:[\pL\pN_.:/+@%-]+|\[[\pL\pN_.,+-]*\])$`)

// Quote writes a value or argument as one word of the shell's language.
func Quote(text string) string {
	if plain.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}
