package session

import (
	"regexp"
	"slices"

	"egsh/engine/dataset"
)

// The prefixes that give a word its state in tag.
const (
	PresentPrefix = "word:"
	AbsentPrefix  = "not:"
	UnknownPrefix = "maybe:"
)

// EditCommand returns the one command that makes an edit, with no help from a model or a file.
func EditCommand(e dataset.Edit) string {
	var args []string
	if e.From != nil {
		for _, word := range append(slices.Clone(e.From), e.To) {
			args = append(args, asWord(word))
		}
		return command("", "rename", args, nil)
	}
	var wordless, pending []string // An image with no words must come last, or it would get the next one's.
	for _, s := range e.Statements {
		words := wordArguments(s)
		if words == nil {
			wordless = append(wordless, "id:"+s.Image)
			continue
		}
		if !slices.Equal(words, pending) {
			args, pending = append(args, pending...), words
		}
		args = append(args, "id:"+s.Image)
	}
	args = slices.Concat(args, pending, wordless)
	var settings []string
	if e.Origin != dataset.FromUser {
		settings = append(settings, "origin="+e.Origin.String())
	}
	if e.Others != dataset.OthersAuto {
		settings = append(settings, "others="+string(e.Others))
	}
	return command("", "tag", args, settings)
}

func wordArguments(s dataset.Statement) (args []string) {
	for _, word := range s.Present {
		args = append(args, asWord(word))
	}
	for _, word := range s.Absent {
		args = append(args, AbsentPrefix+word)
	}
	for _, word := range s.Unknown {
		args = append(args, UnknownPrefix+word)
	}
	return args
}

var plainWord = regexp.MustCompile(`^\pL[\pL\pN _-]*$`)

// asWord marks a word that could be taken for something else.
func asWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return PresentPrefix + word
}

// DataCommands returns the commands that make a dataset, with each edit in its place among them.
func (s *Session) DataCommands(id int) (lines []string) {
	lineage, edits := s.Lineage(id), s.Edits(id)
	for i, o := range lineage {
		lines = append(lines, s.Commands(o)...)
		end := len(edits)
		if i+1 < len(lineage) {
			end = lineage[i+1].Inherited
		}
		rows := o.Data.RowsByID()
		for _, edit := range edits[o.Inherited:end] {
			// Some may be about the photos of another addition.
			edit.Statements = slices.DeleteFunc(slices.Clone(edit.Statements), func(s dataset.Statement) bool {
				_, held := rows[s.Image]
				return !held
			})
			if len(edit.Statements)+len(edit.From) > 0 {
				lines = append(lines, EditCommand(edit.Edit))
			}
		}
	}
	return lines
}
