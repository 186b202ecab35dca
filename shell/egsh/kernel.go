package egsh

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"egsh/engine/kernel"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
)

const (
	// kernelBlock bounds the rows that a script is given at once, and so the size of its copies.
	kernelBlock = 512
	// rounding is how far past its bound a script's value may be.
	rounding = 1e-4
)

// Kernel registers a choice for a projection's kernel. similarities gets two blocks of one feature's rows, and
// returns a value for each row of a and each row of b. An image's similarity to itself must be 1, and none more.
func (f Functions) Kernel(
	name, summary string, similarities func(a, b *mat.Dense, s Settings) *mat.Dense, settings ...Setting,
) {
	f.kernel(name, summary, similarities, settings, false)
}

// Distance is Kernel for a distance d of 0 or more. The kernel is exp(−d/(bandwidth·mean d)), as for χ².
func (f Functions) Distance(
	name, summary string, distances func(a, b *mat.Dense, s Settings) *mat.Dense, settings ...Setting,
) {
	f.kernel(name, summary, distances, settings, true)
}

func (f Functions) kernel(
	name, summary string, compare func(a, b *mat.Dense, s Settings) *mat.Dense, settings []Setting, isDistance bool,
) {
	r := f.r
	var reserved setting.Specs
	for _, info := range r.session.Methods.Projections.Infos() {
		reserved = append(reserved, info.Settings...)
	}
	f.register(family{"kernel", append(kernel.Builtins.Names(), "auto"), reserved, true}, name, summary, settings,
		func(info method.Info) {
			r.session.Methods.Kernels.Add(kernel.Method{Info: info, Exponential: isDistance,
				Pack: func(_ context.Context, references *linalg.Matrix, s kernel.Settings) (kernel.Index, error) {
					// Only its own settings are in the key of a kernel's distances.
					own := Settings{s.Only(info.Settings.Names()...)}
					return scriptedIndex{r, name, references, func(a, b *mat.Dense) *mat.Dense {
						return compare(a, b, own)
					}, isDistance}, nil
				}})
		})
}

type scriptedIndex struct {
	r          *Runner
	name       string
	references *linalg.Matrix
	compare    func(a, b *mat.Dense) *mat.Dense
	isDistance bool
}

func (x scriptedIndex) Bytes() int64 { return x.references.Bytes() }

func (x scriptedIndex) Distances(ctx context.Context, queries *linalg.Matrix) (*linalg.Matrix, error) {
	distances := linalg.NewMatrix(queries.Rows, x.references.Rows)
	for top := 0; top < queries.Rows; top += kernelBlock {
		for left := 0; left < x.references.Rows; left += kernelBlock {
			a, b := queries.RowRange(top, min(top+kernelBlock, queries.Rows)),
				x.references.RowRange(left, min(left+kernelBlock, x.references.Rows))
			if err := x.r.call(ctx, "kernel", x.name, func() error {
				block, err := x.block(a, b)
				for i := 0; err == nil && i < block.Rows; i++ {
					copy(distances.Row(top + i)[left:], block.Row(i))
				}
				return err
			}); err != nil {
				return nil, err
			}
		}
	}
	return distances, nil
}

func (x scriptedIndex) block(a, b *linalg.Matrix) (*linalg.Matrix, error) {
	copied := func(m *linalg.Matrix) *mat.Dense {
		return mat.NewDense(m.Rows, m.Cols, linalg.Convert[float64](m).Data)
	}
	block, err := fromGonum(x.compare(copied(a), copied(b)), a.Rows, b.Rows)
	if err != nil {
		return nil, err
	}
	for i, value := range block.Data {
		switch {
		case x.isDistance && value < -rounding:
			return nil, fmt.Errorf("it gave %v, and a distance is 0 or more", value)
		case !x.isDistance && value > 1+rounding:
			return nil, fmt.Errorf("it gave %v, and a similarity is at most 1; divide k(x, y) by √(k(x, x)·k(y, y))",
				value)
		case !x.isDistance:
			value = 2 - 2*value
		}
		block.Data[i] = max(value, 0)
	}
	return block, nil
}
