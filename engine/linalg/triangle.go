package linalg

import (
	"context"

	"egsh/engine/simd"
	"egsh/engine/work"
)

// SolveLower replaces b by L⁻¹·b, where L is the lower triangle of l.
func SolveLower[T Float](ctx context.Context, l, b *Dense[T]) {
	triangle[T]{view: l.view()}.solve(ctx, b.view())
}

// SolveLowerT replaces b by L⁻ᵀ·b, where L is the lower triangle of l.
func SolveLowerT[T Float](ctx context.Context, l, b *Dense[T]) {
	triangle[T]{view: l.view().t(), upper: true}.solve(ctx, b.view())
}

// InverseDiagonal returns the diagonal of (L·Lᵀ)⁻¹, where L is the lower
// triangle of l: the squared lengths of the columns of L⁻¹, a block at a time.
func InverseDiagonal[T Float](ctx context.Context, l *Dense[T]) []float64 {
	n := l.Rows
	diagonal, buffer := make([]float64, n), aligned[T](n*min(n, triangleBlock))
	for from := 0; from < n && ctx.Err() == nil; from += triangleBlock {
		columns := Wrap(n-from, min(n-from, triangleBlock), buffer)
		clear(columns.Data)
		for j := range columns.Cols {
			columns.Set(j, j, 1)
		}
		SolveLower(ctx, l.Slice(from, n, from, n), columns)
		sums := diagonal[from:][:columns.Cols]
		for i := range columns.Rows {
			for j, value := range columns.Row(i) {
				sums[j] += float64(value) * float64(value)
			}
		}
	}
	return diagonal
}

// triangle is one triangle of a square matrix; the other is never read.
type triangle[T Float] struct {
	view[T]
	upper    bool
	inverses []T // of the leaves on the diagonal, in order, once it is a single block
}

// solve replaces b by t⁻¹·b. Halving t turns nearly all of the work into
// products, and multiplying by the inverses of its leaves turns the rest.
func (t triangle[T]) solve(ctx context.Context, b view[T]) {
	mustFit(t.rows == t.cols && t.cols == b.rows)
	if b.rows == 0 || b.cols == 0 || ctx.Err() != nil {
		return
	}
	if t.rows > triangleBlock {
		first, second, b1, update := t.halve(b, triangleBlock)
		first.solve(ctx, b1)
		update.parallel(ctx)
		second.solve(ctx, update.c)
		return
	}
	inverses := borrow[T](roundUp(t.rows, triangleLeaf) * triangleLeaf)
	defer inverses.release()
	t.inverses = inverses.data
	for from := 0; from < t.rows; from += triangleLeaf {
		t.part(from, min(from+triangleLeaf, t.rows)).invertLeaf()
	}
	columns := simd.PanelWidth
	if b.transposed { // they become the rows of the products, which share each packing of t
		columns = 4 * stripRows
	}
	work.Blocks(ctx, b.cols, columns, func(from, to int) { t.solveBlock(ctx, b.slice(0, b.rows, from, to)) })
}

func (t triangle[T]) solveBlock(ctx context.Context, b view[T]) {
	if t.rows > triangleLeaf {
		first, second, b1, update := t.halve(b, triangleLeaf)
		first.solveBlock(ctx, b1)
		update.serial(ctx)
		second.solveBlock(ctx, update.c)
		return
	}
	buffer := borrow[T](b.rows * b.cols)
	defer buffer.release()
	stored := b.tIf(b.transposed)
	stored.copyTo(buffer.data, stored.cols)
	before := view[T]{buffer.data, b.rows, b.cols, stored.cols, b.transposed}
	product[T]{alpha: 1, a: view[T]{t.inverses, t.rows, t.rows, triangleLeaf, false}, b: before, c: b}.serial(ctx)
}

// halve cuts t at a multiple of unit. It returns the halves in the order that
// they are solved, the first's rows of b, and the update of the second's.
func (t triangle[T]) halve(b view[T], unit int) (first, second triangle[T], b1 view[T], update product[T]) {
	cut := roundUp(t.rows/2, unit)
	from1, to1, from2, to2 := 0, cut, cut, t.rows
	if t.upper {
		from1, to1, from2, to2 = from2, to2, from1, to1
	}
	b1 = b.slice(from1, to1, 0, b.cols)
	update = product[T]{alpha: -1, a: t.slice(from2, to2, from1, to1), b: b1,
		beta: 1, c: b.slice(from2, to2, 0, b.cols)}
	return t.part(from1, to1), t.part(from2, to2), b1, update
}

func (t triangle[T]) part(from, to int) triangle[T] {
	t.view = t.slice(from, to, from, to)
	if t.inverses != nil {
		t.inverses = t.inverses[from*triangleLeaf:]
	}
	return t
}

// invertLeaf writes t⁻¹ to t.inverses, by substitution.
func (t triangle[T]) invertLeaf() {
	inverse := view[T]{t.inverses, t.rows, triangleLeaf, triangleLeaf, false}
	for step := range t.rows {
		i, from, to := step, 0, step
		if t.upper {
			i, from, to = t.rows-1-step, t.rows-step, t.rows
		}
		row, reciprocal := inverse.row(i), 1/t.at(i, i)
		clear(row)
		row[i] = reciprocal
		for k := from; k < to; k++ {
			simd.Axpy(-t.at(i, k)*reciprocal, inverse.row(k), row)
		}
	}
}
