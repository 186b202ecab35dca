package simd

// Rotation is a plane rotation: (x, y) becomes (Cos·x − Sin·y, Sin·x + Cos·y).
type Rotation struct{ Cos, Sin float64 }

// Rotate applies rotation i to rows i and i+1 of a panel, for each i in turn.
func Rotate(panel []float64, rotations []Rotation) {
	active.rotate(panel[:(len(rotations)+1)*PanelCols[float64]()], rotations)
}

func rotatePortable(panel []float64, rotations []Rotation) {
	const cols = PanelWidth / 2
	for i, r := range rotations {
		x, y := (*[cols]float64)(panel[i*cols:]), (*[cols]float64)(panel[(i+1)*cols:])
		for j := range cols {
			x[j], y[j] = r.Cos*x[j]-r.Sin*y[j], r.Sin*x[j]+r.Cos*y[j]
		}
	}
}
