// Package keywords reads the keywords that photo managers keep inside photos and
// in XMP sidecars, and adds to sidecars.
package keywords

import (
	"slices"
	"strings"
)

// GuessRoot is the keyword that a model's guesses are filed under, apart from people's.
const GuessRoot = "egsh guesses"

// bookkeepingRoot is where darktable files facts such as "exported".
const bookkeepingRoot = "darktable"

// A Path is a keyword in a hierarchy, from its root to its leaf.
type Path []string

func (p Path) leaf() string { return p[len(p)-1] }

func (p Path) isGuess() bool { return p[0] == GuessRoot }

func splitPath(text, separator string) (p Path) {
	for part := range strings.SplitSeq(text, separator) {
		if part = strings.TrimSpace(part); part != "" {
			p = append(p, part)
		}
	}
	return p
}

// A Set is the keywords of one photo, as its files have them. Photo managers
// write each keyword twice: as a path, and flat, often with its ancestors.
type Set struct {
	flat  []string
	paths []Path

	// A manager has copied the guesses among the flat keywords.
	guessesEchoed bool
}

func (s *Set) addFlat(text string) {
	switch p := splitPath(text, "|"); {
	case len(p) > 1:
		s.addPath(p)
	case len(p) == 1 && !slices.Contains(s.flat, p[0]):
		s.flat = append(s.flat, p[0])
		s.guessesEchoed = s.guessesEchoed || p.isGuess()
	}
}

func (s *Set) addPath(p Path) {
	if len(p) > 0 && !slices.ContainsFunc(s.paths, func(held Path) bool { return slices.Equal(held, p) }) {
		s.paths = append(s.paths, p)
	}
}

// Paths returns each keyword once, a flat one as a path of one. Guesses and
// darktable's bookkeeping are left out.
func (s Set) Paths() (paths []Path) {
	for _, p := range s.paths {
		if !p.isGuess() && (p[0] != bookkeepingRoot || len(p) == 1) {
			paths = append(paths, p)
		}
	}
	for _, word := range s.flat {
		echoes := func(p Path) bool { return slices.Contains(p, word) && (s.guessesEchoed || !p.isGuess()) }
		if word != GuessRoot && !slices.ContainsFunc(s.paths, echoes) {
			paths = append(paths, Path{word})
		}
	}
	return paths
}

// Words returns the leaves of Paths, with no repeats.
func (s Set) Words() (words []string) {
	for _, p := range s.Paths() {
		if !slices.Contains(words, p.leaf()) {
			words = append(words, p.leaf())
		}
	}
	return words
}

func (s *Set) hasFlat(word string) bool { return slices.Contains(s.flat, word) }

// hasWithSlash reports whether text is a path that is already held, joined by
// slashes. That tells the word AC/DC from the path AC, DC.
func (s *Set) hasWithSlash(text string) bool {
	return strings.Contains(text, "/") && slices.ContainsFunc(s.paths, func(p Path) bool {
		return !p.isGuess() && strings.Join(p, "/") == text
	})
}
