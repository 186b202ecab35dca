package linalg

import (
	"context"
	"runtime"

	"egsh/engine/simd"
	"egsh/engine/work"
)

// region is the part of its output that a product reads and writes.
type region int

const (
	whole region = iota
	lowerTriangle
	upperTriangle
)

// product is c ← alpha·a·b + beta·c.
//
// Every element is summed in the same order, blockDepth terms at a time, so
// the way that c is cut into tasks and tiles never shows in the result.
type product[T Float] struct {
	alpha, beta T
	a, b, c     view[T]
	region      region
	packed      []T // all of b as panels; if nil, each task packs what it needs
}

// block is rows [top, bottom) of columns [left, right).
type block struct{ top, bottom, left, right int }

// upright checks the shapes, and restates the product so that c is not transposed.
func (p product[T]) upright() product[T] {
	mustFit(p.a.rows == p.c.rows && p.a.cols == p.b.rows && p.b.cols == p.c.cols)
	if p.c.transposed {
		p.a, p.b, p.c = p.b.t(), p.a.t(), p.c.t()
	}
	return p
}

// serial computes the product on the calling goroutine.
func (p product[T]) serial(ctx context.Context) {
	p = p.upright()
	width := blockPanels * simd.PanelCols[T]()
	for left := 0; left < p.c.cols; left += width {
		p.compute(ctx, block{0, p.c.rows, left, min(left+width, p.c.cols)})
	}
}

// parallel computes the product on as many cores as it can keep busy.
func (p product[T]) parallel(ctx context.Context) {
	p = p.upright()
	rows, cols, panel := p.c.rows, p.c.cols, simd.PanelCols[T]()
	// Reading b costs about as much as a tile's worth of rows.
	wanted := min(3*runtime.GOMAXPROCS(0), (rows+simd.TileRows)*cols*p.a.cols/leastTask)
	if wanted < 2 || rows == 0 {
		p.serial(ctx)
		return
	}
	down, across := ceilDiv(rows, blockRows), ceilDiv(cols, blockPanels*panel)
	for down*across < wanted {
		if rows/down > cols/across {
			down++
		} else {
			across++
		}
	}
	height, width := roundUp(ceilDiv(rows, down), simd.TileRows), roundUp(ceilDiv(cols, across), panel)
	work.For(ctx, down*across, func(task int) {
		top, left := task%down*height, task/down*width
		p.compute(ctx, block{top, min(top+height, rows), left, min(left+width, cols)})
	})
}

// span returns the columns of row i, within [left, right), that the product may touch.
func (p *product[T]) span(i, left, right int) (from, to int) {
	switch p.region {
	case lowerTriangle:
		return left, max(left, min(right, i+1))
	case upperTriangle:
		return min(right, max(left, i)), right
	default:
		return left, right
	}
}

// compute does one task: its part of b stays in L2 while the rows of a stream past.
func (p *product[T]) compute(ctx context.Context, task block) {
	switch p.region {
	case lowerTriangle:
		task.top, task.right = max(task.top, task.left), min(task.right, task.bottom)
	case upperTriangle:
		task.bottom = min(task.bottom, task.right)
	}
	if task.top >= task.bottom || task.left >= task.right {
		return
	}
	if p.a.cols == 0 || p.alpha == 0 {
		p.applyBeta(task)
		return
	}
	width, deepest := simd.PanelCols[T](), min(blockDepth, p.a.cols)
	edgeSize, stripSize := simd.TileRows*width, stripRows*deepest
	size := edgeSize + stripSize
	if p.packed == nil {
		size += roundUp(task.right-task.left, width) * deepest
	}
	buffer := borrow[T](size)
	defer buffer.release()
	edge, strip, panels := buffer.data[:edgeSize], buffer.data[edgeSize:][:stripSize], buffer.data[edgeSize+stripSize:]

	for k := 0; k < p.a.cols; k += blockDepth {
		depth := min(blockDepth, p.a.cols-k)
		panelDepth, overwrite := depth, k == 0 && p.beta == 0
		if p.packed == nil {
			p.b.slice(k, k+depth, task.left, task.right).pack(panels)
		} else {
			panels, panelDepth = p.packed[task.left*p.b.rows+k*width:], p.b.rows
		}
		for top := task.top; top < task.bottom; top += stripRows {
			if ctx.Err() != nil {
				return
			}
			a := p.a.slice(top, min(top+stripRows, task.bottom), k, k+depth)
			if a.transposed { // each step would touch another page
				a.t().copyTo(strip, stripRows)
				a.data, a.stride = strip, stripRows
			}
			for i := 0; i < a.rows; i += simd.TileRows {
				tileRows := a.slice(i, min(i+simd.TileRows, a.rows), 0, depth)
				band := block{top + i, top + i + tileRows.rows, task.left, task.right}
				if k == 0 && !overwrite {
					p.applyBeta(band)
				}
				for left := task.left; left < task.right; left += width {
					band.left, band.right = left, min(left+width, task.right)
					p.tile(band, &tileRows, panels[(left-task.left)*panelDepth:], edge, overwrite)
				}
			}
		}
	}
}

// tile adds alpha·a·panel to one tile of c, by way of edge if the kernel would write too much.
func (p *product[T]) tile(at block, a *view[T], panel, edge []T, overwrite bool) {
	firstFrom, firstTo := p.span(at.top, at.left, at.right)
	lastFrom, lastTo := p.span(at.bottom-1, at.left, at.right)
	if firstFrom == firstTo && lastFrom == lastTo {
		return
	}
	cols, aRow, aCol := at.right-at.left, a.index(1, 0), a.index(0, 1)
	if min(firstTo-firstFrom, lastTo-lastFrom) == simd.TileCols[T](cols) {
		simd.Tile(a.rows, cols, a.cols, p.alpha, a.data, aRow, aCol, panel,
			p.c.data[p.c.index(at.top, at.left):], p.c.stride, overwrite)
		return
	}
	width := simd.PanelCols[T]()
	clear(edge)
	for i := range a.rows {
		from, to := p.span(at.top+i, at.left, at.right)
		copy(edge[i*width+from-at.left:], p.c.row(at.top + i)[from:to])
	}
	simd.Tile(a.rows, cols, a.cols, p.alpha, a.data, aRow, aCol, panel, edge, width, overwrite)
	for i := range a.rows {
		from, to := p.span(at.top+i, at.left, at.right)
		copy(p.c.row(at.top + i)[from:to], edge[i*width+from-at.left:])
	}
}

func (p *product[T]) applyBeta(at block) {
	if p.beta == 1 {
		return
	}
	for i := at.top; i < at.bottom; i++ {
		from, to := p.span(i, at.left, at.right)
		scale(p.beta, p.c.row(i)[from:to])
	}
}

// scale multiplies values by factor. As in BLAS, a factor of 0 wipes NaNs too.
func scale[T Float](factor T, values []T) {
	if factor == 0 {
		clear(values)
		return
	}
	for i := range values {
		values[i] *= factor
	}
}
