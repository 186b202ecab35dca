package simd

import "unsafe"

// A panel is a tall matrix whose rows are four cache lines long and adjacent.
const (
	// PanelWidth is the number of float32 columns in a panel.
	PanelWidth = 64
	// TileRows is the height of the piece of a product that is held in registers.
	TileRows = 6

	lineBytes  = 64
	panelLines = 4
)

// PanelCols returns the number of columns in a panel of T.
func PanelCols[T Float]() int { return panelLines * lineCols[T]() }

func lineCols[T Float]() int { return lineBytes / int(unsafe.Sizeof(T(0))) }

// A tileKernel does part of Tile. Strides count elements.
type tileKernel[T Float] func(depth int, alpha T, a *T, aRow, aCol int, panel, c *T, cRow int, overwrite bool)

// tileKernels cover TileRows rows and one row. Both round alike.
type tileKernels[T Float] struct{ rows, row tileKernel[T] }

// Tile adds alpha·a·panel to c, or to zeros if overwrite is set. Here a is
// rows×depth, with element (i, k) at i·aRow + k·aCol, c is rows×cols, and depth
// is positive. Each element of c is rounded the same way wherever it lies.
//
// Whole cache lines are written, so cols is rounded up as TileCols does.
func Tile[T Float](rows, cols, depth int, alpha T, a []T, aRow, aCol int, panel, c []T, cRow int, overwrite bool) {
	if rows == 0 {
		return
	}
	cols = TileCols[T](cols)
	_, _, _ = a[(rows-1)*aRow+(depth-1)*aCol], panel[(depth-1)*PanelCols[T]()+cols-1], c[(rows-1)*cRow+cols-1]
	path := typed[T]()
	kernel, width := path.narrow, lineCols[T]()
	if cols == PanelCols[T]() && path.wide.rows != nil {
		kernel, width = path.wide, cols
	}
	for j := 0; j < cols; j += width {
		i := 0
		for ; i+TileRows <= rows; i += TileRows {
			kernel.rows(depth, alpha, &a[i*aRow], aRow, aCol, &panel[j], &c[i*cRow+j], cRow, overwrite)
		}
		for ; i < rows; i++ {
			kernel.row(depth, alpha, &a[i*aRow], aRow, aCol, &panel[j], &c[i*cRow+j], cRow, overwrite)
		}
	}
}

// TileCols rounds cols up to whole cache lines.
func TileCols[T Float](cols int) int { return (cols + lineCols[T]() - 1) &^ (lineCols[T]() - 1) }

func rowsPortable[T Float](depth int, alpha T, a *T, aRow, aCol int, panel, c *T, cRow int, overwrite bool) {
	left, out := unsafe.Slice(a, (TileRows-1)*aRow+1), unsafe.Slice(c, (TileRows-1)*cRow+1)
	for i := range TileRows {
		rowPortable(depth, alpha, &left[i*aRow], aRow, aCol, panel, &out[i*cRow], cRow, overwrite)
	}
}

func rowPortable[T Float](depth int, alpha T, a *T, _, aCol int, panel, c *T, _ int, overwrite bool) {
	width, stride := lineCols[T](), PanelCols[T]()
	left, right := unsafe.Slice(a, (depth-1)*aCol+1), unsafe.Slice(panel, (depth-1)*stride+width)
	out := unsafe.Slice(c, width)
	if overwrite {
		clear(out)
	}
	for j := 0; j < width; j += 8 {
		var s0, s1, s2, s3, s4, s5, s6, s7 T
		for k := range depth {
			x, y := left[k*aCol], (*[8]T)(right[k*stride+j:])
			s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
			s4, s5, s6, s7 = s4+x*y[4], s5+x*y[5], s6+x*y[6], s7+x*y[7]
		}
		for i, sum := range [...]T{s0, s1, s2, s3, s4, s5, s6, s7} {
			out[j+i] += alpha * sum
		}
	}
}
