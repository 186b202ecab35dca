package loader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"egsh/engine/format"
	"egsh/engine/format/tagfile"
)

// A wordFilter holds the settings that shape the vocabulary.
type wordFilter struct {
	minCount int
	allowed  map[string]bool   // nil allows every word
	names    map[string]string // of numbers and ids
	aliases  map[string]string
}

// readNamesFilter reads word_names: a file, or the names themselves.
func readNamesFilter(d *draft, o *options) (filter wordFilter, err error) {
	given := o.texts("word_names")
	if given == nil {
		return filter, nil
	}
	names := tagfile.Names{Words: format.Words(given)}
	if len(given) == 1 {
		if names, err = tagfile.ReadNames(o.locate(given[0]), o.text("encoding")); err != nil {
			return filter, err
		}
	}
	words := map[string]bool{}
	for _, word := range d.words {
		words[word] = true
	}
	for _, it := range d.items {
		for _, word := range it.tags {
			words[word] = true
		}
	}
	if filter.names, err = names.For(slices.Sorted(maps.Keys(words))); err != nil {
		err = fmt.Errorf("word_names: %w", err)
	}
	return filter, err
}

func readWordFilter(d *draft, o *options) (wordFilter, error) {
	filter, err := readNamesFilter(d, o)
	if err != nil {
		return filter, err
	}
	filter.minCount = o.numberOr("min_count", d.minCount)
	if path := o.text("aliases"); path != "" {
		text, err := o.readText(path)
		if err != nil {
			return filter, err
		}
		if filter.aliases, err = format.ParseAliases(text); err != nil {
			return filter, fmt.Errorf("%s: %w", path, err)
		}
	}
	if path := o.text("word_list"); path != "" {
		words, err := o.readList(path)
		if err != nil {
			return filter, err
		}
		filter.allowed = map[string]bool{}
		for _, word := range filter.renamed(format.Words(words)) {
			filter.allowed[word] = true
		}
	}
	return filter, nil
}

func (f wordFilter) renamed(words []string) []string {
	var renamed []string
	for _, word := range words {
		word = cmp.Or(f.names[word], word)
		if usual, ok := f.aliases[word]; ok {
			word = usual
		}
		renamed = append(renamed, word)
	}
	return renamed
}

func (f wordFilter) rename(d *draft) {
	if f.aliases == nil && f.names == nil {
		return
	}
	d.words = f.renamed(d.words)
	for row := range d.items {
		it := &d.items[row]
		it.tags, it.truth = f.renamed(it.tags), f.renamed(it.truth)
		it.absent, it.unknown = f.renamed(it.absent), f.renamed(it.unknown)
		for origin, words := range it.stated {
			it.stated[origin] = f.renamed(words)
		}
	}
}
