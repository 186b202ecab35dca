package tagfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"egsh/engine/format"
)

// Names are the words that a file's numbers or ids stand for.
type Names struct {
	Words []string
	IDs   []string // of each word; nil if they are numbered in order
}

var (
	idThenName = regexp.MustCompile(`^"?(\d+|/\w/[\w]+|[a-zA-Z]?\d{4,})"?(?:\s*[,;:\t]\s*|\s+)(.+)$`)
	nameThenID = regexp.MustCompile(`^(.+?)\s*[,;:\t]\s*(\d+)$`)
	numbered   = regexp.MustCompile(`^(w?)(\d{1,9})$`)
)

// ReadNames reads a word on each line, an id and its word on each line, or a list or map in JSON or YAML.
func ReadNames(path, encoding string) (Names, error) {
	text, err := format.ReadText(path, encoding)
	if err != nil {
		return Names{}, err
	}
	if slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
		var root yaml.Node
		if err := yaml.Unmarshal([]byte(text), &root); err != nil || len(root.Content) == 0 {
			return Names{}, errors.Join(fmt.Errorf("%s holds no names", path), err)
		}
		if lists := listsOfNames(&root); len(lists) > 0 {
			return NamesIn(lists[0]), nil
		}
		return NamesIn(root.Content[0]), nil
	}
	var lines []string
	for _, line := range format.Lines(text) {
		lines = append(lines, line)
	}
	if names, ok := pairedNames(lines, idThenName, 1, 2); ok {
		return names, nil
	} else if names, ok := pairedNames(lines, nameThenID, 2, 1); ok {
		return names, nil
	}
	return Names{Words: format.CleanTags(lines)}, nil
}

// pairedNames reads lines that all match a pattern, but for any header.
func pairedNames(lines []string, pattern *regexp.Regexp, id, word int) (names Names, ok bool) {
	for i, line := range lines {
		match := pattern.FindStringSubmatch(line)
		if match == nil && i == 0 {
			continue
		} else if match == nil {
			return names, false
		}
		names.IDs = append(names.IDs, format.Word(match[id]))
		names.Words = append(names.Words, format.Word(strings.ReplaceAll(strings.Trim(match[word], `"`), `""`, `"`)))
	}
	return names, names.IDs != nil
}

// NamesIn reads a list of words, or a map between their numbers and them.
func NamesIn(node *yaml.Node) (names Names) {
	if node.Kind != yaml.MappingNode {
		for _, item := range node.Content {
			names.Words = append(names.Words, format.Word(item.Value))
		}
		return names
	}
	for pair := range slices.Chunk(node.Content, 2) {
		id, word := pair[0].Value, pair[1].Value
		if format.IsInteger(word) && !format.IsInteger(id) {
			id, word = word, id
		}
		names.IDs, names.Words = append(names.IDs, format.Word(id)), append(names.Words, format.Word(word))
	}
	return names
}

// listsOfNames finds each value whose key is "names", however deep.
func listsOfNames(node *yaml.Node) (lists []*yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "names" && len(child.Content) > 0 {
			lists = append(lists, child)
		} else {
			lists = append(lists, listsOfNames(child)...)
		}
	}
	return lists
}

// ClassLabels returns the names of the one ClassLabel in Hugging Face's description of a dataset's columns.
func ClassLabels(description string) (Names, bool) {
	var root yaml.Node
	if yaml.Unmarshal([]byte(description), &root) != nil {
		return Names{}, false
	}
	var found []Names
	for _, list := range listsOfNames(&root) {
		if names := NamesIn(list); len(found) == 0 || !slices.Equal(names.Words, found[0].Words) {
			found = append(found, names)
		}
	}
	if len(found) != 1 {
		return Names{}, false
	}
	return found[0], true
}

// For maps the ids among some words to their names. Numbers count from 0, unless they run from 1 to the last name.
func (n Names) For(words []string) (map[string]string, error) {
	byID, first := map[string]string{}, 0
	if n.IDs == nil && !slices.Contains(words, "0") && slices.Contains(words, strconv.Itoa(len(n.Words))) {
		first = 1
	}
	for i, word := range n.Words {
		if n.IDs != nil {
			byID[n.IDs[i]] = word
		} else {
			byID[strconv.Itoa(first+i)] = word
		}
	}
	names, columns := map[string]string{}, 0
	for _, word := range words {
		name, match := byID[word], numbered.FindStringSubmatch(word)
		if name == "" && match != nil {
			number, _ := strconv.Atoi(match[2]) // The pattern allows only a few digits.
			if name = byID[strconv.Itoa(number)]; match[1] != "" {
				name, columns = format.Row{Cells: n.Words}.Cell(number), max(columns, number+1)
			} else if name == "" {
				return nil, fmt.Errorf("there is no name for the class %s among %d", word, len(n.Words))
			}
		}
		if name != "" {
			names[word] = name
		}
	}
	if columns > 0 && columns != len(n.Words) {
		return nil, fmt.Errorf("there are %d names for %d columns of flags", len(n.Words), columns)
	} else if len(names) == 0 {
		return nil, fmt.Errorf("none of the words is a number or id that has a name: they are %s", format.Listed(words))
	}
	return names, nil
}

// Name replaces the file's numbers or ids by their names.
func (f *File) Name(names Names) error {
	lists := [][]string{f.Words}
	for _, entry := range f.Entries {
		lists = append(lists, entry.Tags, entry.Absent, entry.Unknown)
	}
	byID, err := names.For(slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...)))))
	for _, list := range lists {
		for i, word := range list {
			if name, ok := byID[word]; ok {
				list[i] = name
			}
		}
	}
	return err
}
