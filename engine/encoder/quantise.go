package encoder

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

// The trial that decides whether 8 bits are faithful to a model.
const (
	trialPictures = 3
	trialPatches  = 36
	// greatestLoss bounds the mean of 1 − cosine between the trial's embeddings in 8 bits and in floats.
	greatestLoss = 0.002
)

// quantised returns the tower with its layers in 8 bits, and the loss of its trial, which is infinite if it has none.
// It goes a layer at a time, so that the floats are never all in memory.
func (t *ImageTower) quantised(ctx context.Context) (eight *ImageTower, loss float64) {
	for _, l := range t.network.layers[0].linears() {
		if inputs := (*l).inputs(); inputs%simd.RotationWidth != 0 || inputs > simd.MaxQuantised {
			return nil, math.Inf(1)
		}
	}
	eight, network := new(*t), *t.network
	eight.network, network.layers = &network, slices.Clone(network.layers)

	pictures := make([]*photo.Photo, trialPictures)
	for i := range pictures {
		pictures[i] = deadLeaves(uint64(i))
	}
	t.begin(ctx, true, pictures, trialPatches, func(exact *pass) {
		t.begin(ctx, true, pictures, trialPatches, func(rounded *pass) {
			exact.normalise(network.first)
			rounded.normalise(network.first)
			for i := range network.layers {
				eight.savedBytes += network.layers[i].quantise(rounded, i == 0)
				network.step(&t.network.layers[i], exact)
				network.step(&network.layers[i], rounded)
				t.weights.Release()
			}
			loss = t.loss(exact, rounded)
		})
	})
	return eight, loss
}

func (l *layer) linears() []**linear {
	return []**linear{&l.up, &l.down, &l.query, &l.key, &l.value, &l.merge} // the largest first
}

// quantise gives the layer linears of its own, in 8 bits, and returns the bytes that they save.
//
// The first MLP's input keeps 16 bits or more. The patches of a clear sky are nearly alike
// there, and rounding them changes which ones DINOv2 later takes over as registers.
func (l *layer) quantise(p *pass, first bool) int64 {
	var saved atomic.Int64
	all := l.linears()
	p.each(len(all), func(_ *scratch, i int) {
		rounded := **all[i]
		switch {
		case !first || all[i] != &l.up:
			rounded.quads = simd.QuantiseWeights(&rounded.floats)
			saved.Add(4 * int64(len(rounded.floats.Cells)-len(rounded.quads.Cells)))
		case simd.FastPairs():
			rounded.pairs = pairedWeights(&rounded.floats)
		default:
			return
		}
		rounded.floats.Cells, *all[i] = nil, &rounded
	})
	return saved.Load()
}

// loss finishes two passes, and returns the mean of 1 − cosine between their embeddings.
func (t *ImageTower) loss(exact, rounded *pass) (loss float64) {
	exact.normalise(t.network.last)
	rounded.normalise(t.network.last)
	want, got := make([]float32, t.Width()), make([]float32, t.Width())
	for _, sequence := range exact.sequences {
		t.pool(exact, sequence, want)
		t.pool(rounded, sequence, got)
		linalg.Normalise(want)
		linalg.Normalise(got)
		loss += 1 - float64(simd.Dot(want, got))
	}
	return loss / float64(len(exact.sequences))
}

// deadLeaves paints discs of every size over each other, which gives the edges and the spectrum of a
// photo (Lee, Mumford and Huang, "Occlusion Models for Natural Images", 2001).
func deadLeaves(seed uint64) *photo.Photo {
	const side, leaves, grain = 96, 200, 16
	random, p := rand.New(rand.NewPCG(seed, 0)), photo.New(side, side)
	for leaf := range leaves {
		radius := int(2 * side / math.Sqrt(float64(1+8*leaf)))
		centreX, centreY, grey := random.IntN(side), random.IntN(side), random.IntN(160)
		for _, plane := range p.Planes {
			level := grey + random.IntN(96-grain)
			for y := max(0, centreY-radius); y < min(side, centreY+radius); y++ {
				for x := max(0, centreX-radius); x < min(side, centreX+radius); x++ {
					if (x-centreX)*(x-centreX)+(y-centreY)*(y-centreY) < radius*radius {
						plane[y*side+x] = uint8(level)
					}
				}
			}
		}
	}
	for _, plane := range p.Planes {
		for i := range plane {
			plane[i] += uint8(random.IntN(grain))
		}
	}
	return p
}
