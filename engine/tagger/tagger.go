// Package tagger gives an image a score for each word.
//
// A tagger is one file with one registration in Builtins. It declares what it
// needs and what it can do, and the pipeline and the conformance test go by that.
package tagger

import (
	"context"

	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
)

// Needs are the parts of Input that a tagger reads.
type Needs uint8

// What a tagger can need. Each brings those that it is built on.
const (
	NeedsFeatures    Needs = 1 << iota // Input.Features
	NeedsNeighbours                    // Input.Space, and so Input.Place
	NeedsCoordinates                   // Input.Coordinates, which only CCA and KCCA give
	NeedsGraph                         // Input.Graph
)

// Any reports whether n has any of some needs.
func (n Needs) Any(some Needs) bool { return n&some != 0 }

// Projection reports whether the needs call for a projection.
func (n Needs) Projection() bool { return n.Any(NeedsNeighbours | NeedsCoordinates | NeedsGraph) }

// Abilities are what a tagger can do beyond scoring images that it has not seen.
type Abilities uint8

// What a tagger can do.
const (
	// Explain says that its Model is an Explainer.
	Explain Abilities = 1 << iota
	// LeaveOut says that its Model answers Query.LeftOut. Otherwise refits on folds stand in.
	LeaveOut
	// NameUnseenWords says that it can score a word that no training image has, and so needs no tags.
	NameUnseenWords
)

// Has reports whether a has all of some abilities.
func (a Abilities) Has(some Abilities) bool { return a&some == some }

// A Method is a way of tagging.
type Method struct {
	method.Info
	Needs Needs
	Can   Abilities
	// ByProbability ranks an image's tags by their probability. The papers' taggers rank by score.
	ByProbability bool
	// Features, unless nil, names the features that it reads in place of the current ones.
	Features []string
	// Vocabulary, unless it is or returns nil, gives the words to score in place of the dataset's.
	Vocabulary func(s setting.Values) []string

	Fit func(ctx context.Context, in Input, s setting.Values) (Model, error)
}

// Builtins are the taggers that every session starts with.
var Builtins = method.Registry[Method]{Kind: "tagger"}

// A Model is a fitted tagger.
type Model interface {
	// Score returns a new matrix with a row for each image and a column for each word.
	Score(ctx context.Context, q Query) (*linalg.Matrix, error)
}

// An Explainer is a Model that says which training images gave a word its score, for a query of one image.
type Explainer interface {
	Explain(ctx context.Context, q Query, word int) ([]Reason, error)
}

// A Voter is a Model whose score for a word that got no vote is not simply its lowest.
type Voter interface {
	// Votes is like Score, and is 0 where nothing speaks for a word.
	Votes(ctx context.Context, q Query) (*linalg.Matrix, error)
}

// A Reason is one neighbour's part in a word's score.
type Reason struct {
	neighbour.Neighbour
	// Amount is in any unit that the other reasons share.
	Amount float64
	// Word or Image is the neighbour's link that carried the amount, or -1. With
	// both -1 it is the rest of the neighbour's links together.
	Word, Image int
}
