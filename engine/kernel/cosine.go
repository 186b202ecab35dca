package kernel

import (
	"context"

	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/work"
)

func init() {
	Builtins.Add(Method{
		Info:        method.Info{Name: "gaussian", Summary: "exp(−‖x − y‖²/(bandwidth·mean)) on unit-length rows", Version: "1"},
		Exponential: true,
		Pack:        packUnitRows,
	})
	Builtins.Add(Method{
		Info: method.Info{Name: "linear", Summary: "x·y on unit-length rows", Version: "1"},
		Pack: packUnitRows,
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
