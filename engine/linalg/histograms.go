package linalg

import (
	"context"
	"runtime"
	"sync"

	"egsh/engine/simd"
	"egsh/engine/work"
)

// Histograms is a set of histograms laid out once for many queries.
//
// Here, and in HistogramDistances and HistogramPairs, rows are raw non-negative
// counts, and a query's distances have the same bits by every route.
type Histograms struct {
	Rows, Cols int
	measure    Measure
	panels     []histogramPanel
}

// PackHistograms copies rows into the layout of the measure's kernel.
func PackHistograms(ctx context.Context, rows *Matrix, measure Measure) *Histograms {
	h := &Histograms{rows.Rows, rows.Cols, measure, make([]histogramPanel, ceilDiv(rows.Rows, simd.PanelWidth))}
	work.Blocks(ctx, rows.Rows, simd.PanelWidth, func(from, to int) {
		panel := aligned[float32](rows.Cols * simd.PanelWidth)
		h.panels[from/simd.PanelWidth] = measure.packPanel(rows.RowRange(from, to), panel)
	})
	return h
}

// Bytes returns the memory that h takes.
func (h *Histograms) Bytes() int64 {
	return 4 * simd.PanelWidth * int64(len(h.panels)) * int64(h.Cols+1)
}

// Distances returns the queries × rows matrix of distances.
func (h *Histograms) Distances(ctx context.Context, queries *Matrix) *Matrix {
	mustFit(queries.Cols == h.Cols)
	out := NewMatrix(queries.Rows, h.Rows)
	h.measure.eachBand(ctx, queries, func(band []queryBlock, _ int) {
		work.For(ctx, len(h.panels), func(i int) {
			h.measure.sweep(ctx, band, h.panels[i],
				func(query int) []float32 { return out.Row(query)[i*simd.PanelWidth:] })
		})
	})
	return out
}

// HistogramDistances returns the queries × rows matrix of distances, and keeps no copy of rows.
func HistogramDistances(ctx context.Context, queries, rows *Matrix, measure Measure) *Matrix {
	mustFit(queries.Cols == rows.Cols)
	out := NewMatrix(queries.Rows, rows.Rows)
	measure.eachBand(ctx, queries, func(band []queryBlock, _ int) {
		work.Blocks(ctx, rows.Rows, simd.PanelWidth, func(from, to int) {
			measure.packAndSweep(ctx, band, rows.RowRange(from, to),
				func(query int) []float32 { return out.Row(query)[from:] })
		})
	})
	return out
}

// HistogramPairs fills out with the distances between all pairs of rows.
//
// advance, if not nil, is told of progress, one call at a time, in increments
// that add up to the number of rows.
func HistogramPairs(ctx context.Context, rows *Matrix, measure Measure, out *Symmetric, advance func(rowsDone int)) {
	mustFit(out.N == rows.Rows)
	var (
		mu              sync.Mutex
		pairs, reported int
	)
	measure.eachBand(ctx, rows, func(band []queryBlock, end int) {
		work.Blocks(ctx, end, simd.PanelWidth, func(from, to int) {
			below := band[max(0, from-band[0].first)/histogramBlock:]
			measure.packAndSweep(ctx, below, rows.RowRange(from, to),
				func(query int) []float32 { return out.Row(query)[from:] })
			if advance == nil {
				return
			}
			mu.Lock()
			defer mu.Unlock()
			pairs += 2 * (end - max(to, band[0].first)) * (to - from)
			if from >= band[0].first {
				pairs += (to - from) * (to - from)
			}
			advance(pairs/out.N - reported)
			reported = pairs / out.N
		})
	})
}

// eachBand compresses the queries in bands of bounded size; end is the row after a band's last.
func (m Measure) eachBand(ctx context.Context, queries *Matrix, do func(band []queryBlock, end int)) {
	var band []queryBlock
	terms, step := 0, 4*runtime.GOMAXPROCS(0)*histogramBlock
	for start := 0; start < queries.Rows; start += step {
		end := min(start+step, queries.Rows)
		blocks := make([]queryBlock, ceilDiv(end-start, histogramBlock))
		work.Blocks(ctx, end-start, histogramBlock, func(from, to int) {
			blocks[from/histogramBlock] = m.compress(queries, start+from, start+to)
		})
		if ctx.Err() != nil {
			return
		}
		for _, block := range blocks {
			band, terms = append(band, block), terms+len(block.terms)
		}
		if terms >= bandTerms || end == queries.Rows {
			do(band, end)
			band, terms = nil, 0
		}
	}
}

func (m Measure) packAndSweep(ctx context.Context, band []queryBlock, rows *Matrix, out func(query int) []float32) {
	buffer := borrow[float32](rows.Cols * simd.PanelWidth)
	defer buffer.release()
	m.sweep(ctx, band, m.packPanel(rows, buffer.data), out)
}

func (m Measure) sweep(ctx context.Context, band []queryBlock, panel histogramPanel, out func(query int) []float32) {
	for i := 0; i < len(band) && ctx.Err() == nil; i++ {
		m.compare(&band[i], panel, out)
	}
}
