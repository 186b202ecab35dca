package tagger

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/graph"
	"egsh/engine/kernel"
	"egsh/engine/method"
	"egsh/engine/neighbour"
	"egsh/engine/projection"
	"egsh/engine/work/cache"
)

// Input is what a tagger learns from. It holds no test tags.
//
// The references are the training images, numbered by their place in Data.Train.
type Input struct {
	DataKey cache.Key // of all that follows
	Key     cache.Key // of that, the tagger and its settings; Fit sets it

	Data  *dataset.Dataset // in which only training images have tags
	Tags  [][]int32        // of each reference
	Words int
	Test  dataset.Batch // the images that norm=batch scales by

	// These are nil unless the tagger needs them.
	Features    *feature.Set
	Kernels     method.Registry[kernel.Method]
	Space       projection.Space
	Coordinates *projection.Canonical
	Graph       *graph.EGCap

	// Refit returns the tagger's own model, fitted without some rows of the training split.
	Refit func(ctx context.Context, without []int) (Model, error)

	records *cache.Keys
}

// Learn is cache.Stored for something that a tagger learns, which save then keeps.
func (in Input) Learn(ctx context.Context, key cache.Key, learn func() (cache.Record, error)) (cache.Record, error) {
	in.Keep(key)
	return cache.Stored(ctx, key, learn)
}

// Keep lists records that the tagger reads but does not make itself, such as its kernel's, for save to keep.
func (in Input) Keep(keys ...cache.Key) { in.records.Add(keys...) }

// A Query is a batch of unseen images, or else some references, each as if it and its copies had been left out.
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

// Images returns a query's images as a batch, whether or not they are references.
func (in Input) Images(q Query) dataset.Batch {
	if q.LeftOut != nil {
		return dataset.Rows(dataset.Pick(in.Data.Train, q.LeftOut))
	}
	return q.Batch
}

// Place positions a query in the space.
func (in Input) Place(ctx context.Context, q Query) (neighbour.Queries, error) {
	if q.LeftOut != nil {
		return in.Space.PlaceReferences(ctx, q.LeftOut, true)
	}
	return in.Space.Place(ctx, q.Batch)
}

// MaxLeftOut bounds the left-out images that anything is learned from.
const MaxLeftOut = 20000

// LeftOut returns the left-out references to learn from: all, or a seeded sample of limit.
// Accepted guesses would only flatter the tagger, so their images serve only where there are no others.
func (in Input) LeftOut(limit int) Query {
	d := in.Data
	judges := slices.DeleteFunc(dataset.Sequence(len(in.Tags)), func(i int) bool {
		return d != nil && d.Guessed(d.Train[i])
	})
	if len(judges) < 2 {
		judges = dataset.Sequence(len(in.Tags))
	}
	return Query{LeftOut: dataset.Pick(judges, dataset.Subset(len(judges), limit))}
}
