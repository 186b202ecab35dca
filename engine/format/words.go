package format

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Word returns the one spelling under which a tag is kept: composed, in lower
// case, of the usual width, and with single spaces.
func Word(text string) string {
	return norm.NFC.String(width.Fold.String(strings.ToLower(strings.Join(strings.Fields(text), " "))))
}

// Words applies Word to each text.
func Words(texts []string) []string {
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = Word(text)
	}
	return words
}

// ParseAliases maps other spellings to the word that starts their line. Tabs,
// commas or semicolons part a line's words, and spaces do where it has none.
func ParseAliases(text string) (map[string]string, error) {
	aliases, usual := map[string]string{}, map[string]bool{}
	for number, line := range Lines(text) {
		words := strings.Fields(line)
		if strings.ContainsAny(line, "\t,;") {
			words = strings.FieldsFunc(line, func(r rune) bool { return r == '\t' || r == ',' || r == ';' })
		}
		if words = CleanTags(words); len(words) == 1 {
			return nil, fmt.Errorf("line %d has one word; "+
				"give the word and then its other spellings, such as: car, cars, auto", number)
		}
		for i, word := range words {
			if known, ok := aliases[word]; word != words[0] && usual[word] || ok && known != words[0] {
				return nil, fmt.Errorf("line %d: %q is on an earlier line too; "+
					"keep all of a word's spellings on one line", number, word)
			}
			if i == 0 {
				usual[word] = true
			} else {
				aliases[word] = words[0]
			}
		}
	}
	return aliases, nil
}

// CleanTags respells tags, and drops their quotes and any that are empty.
func CleanTags(texts []string) []string {
	var tags []string
	for _, text := range texts {
		if word := Word(unquoted(strings.TrimSpace(text))); word != "" {
			tags = append(tags, word)
		}
	}
	return tags
}
