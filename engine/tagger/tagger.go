// Package tagger turns an image's place among the training images into a score for each word.
//
// A tagger is one file with one registration in Builtins, which also enters it
// in the conformance test.
package tagger

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/graph"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/projection"
	"egsh/engine/work/cache"
)

// Needs is the last stage that a tagger is built on.
type Needs int

// What a tagger can be built on.
const (
	NeedsSpace Needs = iota
	NeedsGraph
	NeedsPhotos
)

// A Method is a way of tagging.
type Method struct {
	method.Info
	Needs Needs
	Fit   func(ctx context.Context, in Input, s setting.Values) (Model, error)
}

// Builtins are the taggers that every session starts with.
var Builtins = method.Registry[Method]{Kind: "tagger"}

// Input is what a tagger learns from. It holds no test labels.
type Input struct {
	DataKey cache.Key // of all that follows
	Key     cache.Key // of that, the tagger and its settings; Fit sets it
	Tags    [][]int32 // of each reference, that is, each training image
	Words   int
	Test    dataset.Batch // the images that norm=batch scales by

	Space projection.Space // nil for a tagger that needs only photos
	Graph *graph.EGCap     // nil unless the tagger needs it
	// Regions returns the regions of some images, or of the references for an empty batch.
	Regions func(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error)
}

// A Query is a batch of unseen images, or else some references, each as if it had been left out.
type Query struct {
	Batch   dataset.Batch
	LeftOut []int // ascending
}

// Len counts the images.
func (q Query) Len() int { return q.Batch.Len() + len(q.LeftOut) }

// Key identifies the images, and is empty if nothing about them should be kept.
func (q Query) Key() cache.Key {
	if q.LeftOut != nil {
		return cache.ListsKey(q.LeftOut).With("left out")
	}
	return q.Batch.Key
}

// Place positions a query in the space.
func (in Input) Place(ctx context.Context, q Query) (neighbour.Queries, error) {
	if q.LeftOut != nil {
		return in.Space.PlaceReferences(ctx, q.LeftOut, true)
	}
	return in.Space.Place(ctx, q.Batch)
}

// MaxPractice bounds the left-out images that anything is learned from.
const MaxPractice = 20000

// Practice returns the left-out references to learn from: all, or a seeded sample of limit.
func (in Input) Practice(limit int) Query { return Query{LeftOut: dataset.Subset(len(in.Tags), limit)} }

// A Model is a fitted tagger.
type Model interface {
	// Score returns a new matrix with a row for each image and a column for each word.
	Score(ctx context.Context, q Query) (*linalg.Matrix, error)
	// Explain says what gave a word its score, for a query of one image.
	Explain(ctx context.Context, q Query, word int) ([]Reason, error)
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

// Fit fits a method, and scales its words if it declares the settings of NormSpecs.
func Fit(ctx context.Context, m Method, in Input, s setting.Values) (Model, error) {
	_, scaled := m.Settings.Find("norm")
	if in.Key = in.DataKey.With(m.Name, m.Version, s); scaled {
		in.Key = in.DataKey.With(m.Name, m.Version, s.With("norm", "").With("quantile", ""))
	}
	model, err := m.Fit(ctx, in, s)
	if err != nil {
		return nil, err
	}
	model = remembered{model, in.Key}
	if scaled {
		return scale(ctx, model, in, s)
	}
	return model, nil
}

// remembered keeps the scores of large queries, which several later steps ask for.
type remembered struct {
	Model
	key cache.Key
}

func (r remembered) Score(ctx context.Context, q Query) (*linalg.Matrix, error) {
	scores, err := cache.Memo(ctx, q.Key().With(r.key, "scores"), func() (*linalg.Matrix, error) { return r.Model.Score(ctx, q) })
	if err != nil {
		return nil, err
	}
	return scores.Clone(), nil
}
