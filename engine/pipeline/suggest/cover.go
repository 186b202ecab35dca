package suggest

import (
	"context"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/pipeline"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// mostPooled bounds the images whose every pair is compared. A larger collection is stood for by a sample.
const mostPooled = 6000

// cover picks by facility location on the kernel of the current features.
func cover(ctx context.Context, p pipeline.Pipeline, r Request, tagged, open []int, doubting bool) ([]Pick, error) {
	// A pool that holds the tagged images too stays the same from edit to edit, and so does its kernel.
	pool, sampled := r.Among, open
	if len(pool) > mostPooled {
		sampled = dataset.Draw(open, mostPooled)
		pool = sampled
	}
	k, err := p.KernelOn(pool, bandwidthFor(len(tagged)+r.N/2))
	if err != nil {
		return nil, err
	}
	similarity, err := cache.Memo(ctx, k.Key.With("square"), func() (*linalg.Matrix, error) {
		return k.Rows(ctx, dataset.Rows(pool))
	})
	if err != nil {
		return nil, err
	}
	f := facilities{similarity: similarity, served: make([]float32, len(pool)), demand: make([]float32, len(pool))}
	for block := range slices.Chunk(dataset.Draw(tagged, 2*mostPooled), 1024) {
		rows, err := k.Rows(ctx, dataset.Batch{Rows: block})
		if err != nil {
			return nil, err
		}
		for i := range rows.Rows {
			f.serve(rows.Row(i))
		}
	}
	doubts := slices.Repeat([]float32{unknown}, len(p.Data.Images))
	if doubting {
		if doubts, err = doubtsOf(ctx, p, sampled); err != nil {
			return nil, err
		}
	}
	sites := dataset.Batch{Rows: sampled}.Within(pool)
	for _, site := range sites {
		if f.demand[site] = 1; doubting {
			// The root keeps the oddest images, which teach least about the others, from taking over.
			f.demand[site] = float32(math.Sqrt(float64(doubts[pool[site]])))
		}
	}
	before := slices.Clone(f.served)
	opened := f.open(ctx, sites, r.N)
	picks := make([]Pick, len(opened))
	for i, clients := range countClients(similarity, before, sites, opened) {
		row := pool[opened[i]]
		picks[i] = Pick{row, clients * len(open) / len(sampled), doubts[row], unknown}
	}
	return picks, ctx.Err()
}

// bandwidthFor narrows the kernel as tags grow: the first few must find the broad kinds, and later ones the fine.
func bandwidthFor(tagged int) float64 {
	switch {
	case tagged < 60:
		return 1
	case tagged < 150:
		return 0.5
	}
	return 0.35
}

// facilities is the problem of choosing sites S to maximise Σᵢ demandᵢ · max(servedᵢ, maxⱼ∈S similarityᵢⱼ).
type facilities struct {
	similarity     *linalg.Matrix // symmetric
	served, demand []float32
}

func (f facilities) serve(similarities []float32) {
	for i, s := range similarities {
		if s > f.served[i] {
			f.served[i] = s
		}
	}
}

func (f facilities) gain(site int) (gain float32) {
	row := f.similarity.Row(site)
	served, demand := f.served[:len(row)], f.demand[:len(row)]
	for i, s := range row {
		if s > served[i] {
			gain += demand[i] * (s - served[i])
		}
	}
	return gain
}

// open chooses at most n of the sites greedily, which comes within 1 − 1/e of the best (Nemhauser, Wolsey and
// Fisher, 1978). Gains only fall, so one is computed again only when it leads (Minoux, 1978).
func (f facilities) open(ctx context.Context, sites []int, n int) (opened []int) {
	losses := make([]float32, len(sites)) // each at most minus its site's gain
	work.Blocks(ctx, len(sites), 64, func(from, to int) {
		for i := from; i < to; i++ {
			losses[i] = -f.gain(sites[i])
		}
	})
	for len(opened) < min(n, len(sites)) && ctx.Err() == nil {
		lead := simd.ArgMin(losses)
		if loss := -f.gain(sites[lead]); loss > losses[lead] {
			losses[lead] = loss
			continue
		}
		opened, losses[lead] = append(opened, sites[lead]), 1
		f.serve(f.similarity.Row(sites[lead]))
	}
	return opened
}

// countClients returns, for each opened site, the sites that it serves better than any other does.
func countClients(similarity *linalg.Matrix, before []float32, sites, opened []int) []int {
	counts := make([]int, len(opened))
	for _, site := range sites {
		nearest, most := -1, before[site]
		for i, other := range opened {
			if s := similarity.At(site, other); s > most {
				nearest, most = i, s
			}
		}
		if nearest >= 0 {
			counts[nearest]++
		}
	}
	return counts
}
