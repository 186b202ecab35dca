package linalg

import (
	"context"

	"egsh/engine/simd"
	"egsh/engine/work"
)

// Gemm sets c to alpha·a·b + beta·c, with a and b transposed on request.
// A row of c has the same bits whether it is computed alone or among others.
func Gemm[T Float](ctx context.Context, transA, transB bool, alpha T, a, b *Dense[T], beta T, c *Dense[T]) {
	product[T]{alpha: alpha, a: a.view().tIf(transA), b: b.view().tIf(transB), beta: beta, c: c.view()}.parallel(ctx)
}

// Mul returns a·b.
func Mul[T Float](ctx context.Context, a, b *Dense[T]) *Dense[T] { return mul(ctx, a.view(), b.view()) }

// MulT returns a·bᵀ.
func MulT[T Float](ctx context.Context, a, b *Dense[T]) *Dense[T] {
	return mul(ctx, a.view(), b.view().t())
}

// TMul returns aᵀ·b.
func TMul[T Float](ctx context.Context, a, b *Dense[T]) *Dense[T] {
	return mul(ctx, a.view().t(), b.view())
}

func mul[T Float](ctx context.Context, a, b view[T]) *Dense[T] {
	c := New[T](a.rows, b.cols)
	product[T]{alpha: 1, a: a, b: b, c: c.view()}.parallel(ctx)
	return c
}

// Gram returns aᵀ·a, for half the work of TMul.
func Gram[T Float](ctx context.Context, a *Dense[T]) *Dense[T] {
	c := New[T](a.Cols, a.Cols)
	AddGram(ctx, c, a)
	work.Blocks(ctx, c.Rows, simd.PanelWidth, func(from, to int) {
		mirror(c, from, to)
		for i := from; i < to; i++ {
			for j := from; j < i; j++ {
				c.Set(j, i, c.At(i, j))
			}
		}
	})
	return c
}

// mirror copies what rows [from, to) have left of their diagonal block into those columns.
func mirror[T Float](c *Dense[T], from, to int) {
	c.view().slice(from, to, 0, from).t().copyTo(c.Data[from:], c.Stride)
}

// RowGram sets c to alpha·a·aᵀ on the calling goroutine, for about half the work of Gemm and with the same bits.
func RowGram(alpha float32, a, c *Matrix) {
	panels := borrow[float32](roundUp(a.Rows, PackedAlign) * a.Cols)
	defer panels.release()
	a.view().t().pack(panels.data)
	packed := Packed{a.Rows, a.Cols, panels.data}
	for from := 0; from < a.Rows; from += rowGramStrip {
		to := min(from+rowGramStrip, a.Rows)
		strip := packed.product(a.RowRange(from, to), 0, to, c.Slice(from, to, 0, to))
		strip.alpha = alpha
		strip.serial(context.Background())
		mirror(c, from, to)
	}
}

// AddGram adds aᵀ·a to the lower triangle of c.
func AddGram[T Float](ctx context.Context, c, a *Dense[T]) {
	product[T]{alpha: 1, a: a.view().t(), b: a.view(), beta: 1, c: c.view(), region: lowerTriangle}.parallel(ctx)
}

// PackedAlign divides the first row of any range given to MulTRange.
const PackedAlign = simd.PanelWidth

// Packed is a matrix b laid out once for many products a·bᵀ. They have the same bits as MulT's.
type Packed struct {
	Rows, Cols int
	panels     []float32
}

// PackT copies b into the layout of the product's kernel.
func PackT(ctx context.Context, b *Matrix) *Packed {
	p := &Packed{b.Rows, b.Cols, aligned[float32](roundUp(b.Rows, PackedAlign) * b.Cols)}
	work.Blocks(ctx, b.Rows, PackedAlign, func(from, to int) {
		b.RowRange(from, to).view().t().pack(p.panels[from*b.Cols:])
	})
	return p
}

// Bytes returns the memory that p takes.
func (p *Packed) Bytes() int64 { return 4 * int64(len(p.panels)) }

// MulT sets out to a·bᵀ.
func (p *Packed) MulT(ctx context.Context, a, out *Matrix) {
	p.product(a, 0, p.Rows, out).parallel(ctx)
}

// MulTRange sets out, which is a.Rows × (to−from), to the product of a with
// rows [from, to) of b, on the calling goroutine.
func (p *Packed) MulTRange(a *Matrix, from, to int, out *Matrix) {
	p.product(a, from, to, out).serial(context.Background())
}

func (p *Packed) product(a *Matrix, from, to int, out *Matrix) product[float32] {
	mustFit(from%PackedAlign == 0 && to <= p.Rows)
	shape := view[float32]{rows: p.Cols, cols: to - from}
	return product[float32]{alpha: 1, a: a.view(), b: shape, packed: p.panels[from*p.Cols:], c: out.view()}
}
