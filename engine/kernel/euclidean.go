package kernel

import (
	"context"

	"egsh/engine/kernel/scaling"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/simd"
	"egsh/engine/work"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "gaussian", Summary: "exp(−‖x − y‖²/(bandwidth·mean)) on scaled rows", Version: "1",
		},
		Exponential: true,
		Signed:      true,
		Pack:        packEuclidean,
	})
	Builtins.Add(Method{
		Info:   method.Info{Name: "linear", Summary: "the cosine of scaled rows", Version: "1"},
		Signed: true,
		Pack:   packUnitRows,
	})
}

// unitRows gives ‖x − y‖² = 2 − 2·cosine without a normalised copy of either side.
type unitRows struct {
	*linalg.Packed
	scales []float32
}

func packUnitRows(ctx context.Context, references *linalg.Matrix, _ Settings) (Index, error) {
	u := unitRows{linalg.PackT(ctx, references), make([]float32, references.Rows)}
	for i := range u.scales {
		u.scales[i] = linalg.InverseLength(references.Row(i))
	}
	return u, ctx.Err()
}

func (u unitRows) Distances(ctx context.Context, queries *linalg.Matrix) (*linalg.Matrix, error) {
	out := linalg.NewMatrix(queries.Rows, len(u.scales))
	u.MulT(ctx, queries, out)
	work.Blocks(ctx, out.Rows, 64, func(from, to int) {
		for i := from; i < to; i++ {
			row, scale := out.Row(i), 2*linalg.InverseLength(queries.Row(i))
			for j, other := range u.scales {
				row[j] = 2 - row[j]*scale*other
			}
		}
	})
	return out, ctx.Err()
}

// euclidean gives ‖x − y‖² = ‖x‖² + ‖y‖² − 2x·y, which keeps its digits since scaled rows are centred.
type euclidean struct {
	*linalg.Packed
	squares []float32
}

func packEuclidean(ctx context.Context, references *linalg.Matrix, s Settings) (Index, error) {
	if s.Text("scaling") == scaling.Unit {
		return packUnitRows(ctx, references, s)
	}
	e := euclidean{linalg.PackT(ctx, references), make([]float32, references.Rows)}
	for i := range e.squares {
		e.squares[i] = simd.Dot(references.Row(i), references.Row(i))
	}
	return e, ctx.Err()
}

func (e euclidean) Distances(ctx context.Context, queries *linalg.Matrix) (*linalg.Matrix, error) {
	out := linalg.NewMatrix(queries.Rows, len(e.squares))
	e.MulT(ctx, queries, out)
	work.Blocks(ctx, out.Rows, 64, func(from, to int) {
		for i := from; i < to; i++ {
			simd.Remainders(out.Row(i), e.squares, out.Row(i), simd.Dot(queries.Row(i), queries.Row(i)), 2)
		}
	})
	return out, ctx.Err()
}
