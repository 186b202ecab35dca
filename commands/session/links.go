package session

import (
	"slices"

	"egsh/engine/graph"
)

// respelt returns the edited links of an object under the names that their words have been given since.
// The object keeps the names as typed, so that undo has nothing to put back.
func (s *Session) respelt(o Object) (links []graph.Edit) {
	for _, link := range o.Step.Edits {
		link.A.Word, link.B.Word = s.renamed(o.Input, link.A.Word), s.renamed(o.Input, link.B.Word)
		if link.A != link.B { // Its words may have been merged.
			links = append(links, link)
		}
	}
	return links
}

// renamed follows a word that an object's dataset no longer has through the edits.
func (s *Session) renamed(id int, word string) string {
	root := s.loaded(id)
	if slices.Contains(root.Data.Words, word) {
		return word
	}
	for _, edit := range root.Edits {
		if slices.Contains(edit.From, word) {
			word = edit.To
		}
	}
	return word
}
