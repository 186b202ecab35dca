//go:build ignore

// A polynomial kernel. Try: fit kcca kernel=polynomial degree=3; eval
package main

import (
	"egsh"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func unitRows(m *mat.Dense) *mat.Dense {
	rows, _ := m.Dims()
	for i := range rows {
		row := m.RawRowView(i)
		floats.Scale(1/max(floats.Norm(row, 2), 1e-30), row)
	}
	return m
}

func main() {
	egsh.Kernel("polynomial", "a power of the cosine", func(a, b *mat.Dense, s egsh.Settings) *mat.Dense {
		var cosines mat.Dense
		cosines.Mul(unitRows(a), unitRows(b).T())
		power := mat.DenseCopyOf(&cosines)
		for range s.Int("degree") - 1 {
			power.MulElem(power, &cosines)
		}
		return power
	}, egsh.Int("degree", 2, 1, 20, "the power"))
}
