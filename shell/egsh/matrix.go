package egsh

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"egsh/engine/linalg"
	"egsh/engine/work"
)

type number interface {
	int | int32 | float32 | float64
}

// converted returns a copy of another type.
func converted[To, From number](values []From) []To {
	copied := make([]To, len(values))
	for i, value := range values {
		copied[i] = To(value)
	}
	return copied
}

func intLists(lists [][]int32) [][]int {
	copied := make([][]int, len(lists))
	for i, list := range lists {
		copied[i] = converted[int](list)
	}
	return copied
}

func toGonum(m *linalg.Matrix) (*mat.Dense, error) {
	if m.Rows == 0 || m.Cols == 0 {
		return nil, errors.New("the matrix would be empty")
	}
	if err := work.Reserve(12*float64(m.Rows)*float64(m.Cols), "a copy of the matrix",
		"ask for fewer images"); err != nil {
		return nil, err
	}
	return mat.NewDense(m.Rows, m.Cols, linalg.Convert[float64](m).Data), nil
}

// fromGonum checks a script's matrix. A cols of 0 allows any number.
func fromGonum(m mat.Matrix, rows, cols int) (*linalg.Matrix, error) {
	if dense, ok := m.(*mat.Dense); m == nil || ok && dense == nil {
		return nil, errors.New("the matrix is nil")
	}
	haveRows, haveCols := m.Dims()
	if cols == 0 {
		cols = haveCols
	}
	if haveRows != rows || haveCols != cols {
		return nil, fmt.Errorf("the matrix is %d × %d, and must be %d × %d", haveRows, haveCols, rows, cols)
	}
	copied, row := linalg.NewMatrix(rows, cols), make([]float64, cols)
	for i := range rows {
		if err := narrow(copied.Row(i), mat.Row(row, i, m)); err != nil {
			return nil, fmt.Errorf("in row %d, %w", i, err)
		}
	}
	return copied, nil
}

func narrow(into []float32, values []float64) error {
	for i, value := range values {
		if !(math.Abs(value) <= math.MaxFloat32) {
			return fmt.Errorf("value %d is %v, and all must be finite as a float32", i, value)
		}
		into[i] = float32(value)
	}
	return nil
}
