package vocab

import (
	"math"

	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

// farthest is how far a component's log-likelihood may fall below the best
// before its posterior for a point counts as nothing.
const farthest = 5

// Sums add up, for each component of a mixture, the moments of points weighted by its posteriors.
type Sums struct{ moments linalg.Matrix }

// of returns one component's Σx, Σx² and count.
func (s *Sums) of(k int) (first, second []float32, n float32) {
	row, dims := s.moments.Row(k), s.moments.Cols/2
	return row[:dims], row[dims : 2*dims], row[2*dims]
}

// Add adds other to s.
func (s *Sums) Add(other *Sums) { simd.Axpy(1, other.moments.Data, s.moments.Data) }

// Reset empties sums for use with m.
func (m *Mixture) Reset(sums *Sums) {
	plane.Reshape(&sums.moments, m.energies.Rows, m.energies.Cols)
	clear(sums.moments.Data)
}

// Accumulate adds descriptors to sums.
func (m *Mixture) Accumulate(sums *Sums, descriptors *linalg.Matrix, s *Scratch) {
	moments(&s.points, m.axes, descriptors)
	m.expect(sums, &s.points, s)
}

// moments fills points with (x, x², 1) for each projected descriptor x.
func moments(points *linalg.Matrix, axes *linalg.Packed, descriptors *linalg.Matrix) {
	dims := axes.Rows
	project(points, 2*dims+1, axes, descriptors)
	for i := range points.Rows {
		row := points.Row(i)
		squares := row[dims:][:dims]
		for d, x := range row[:dims] {
			squares[d] = x * x
		}
	}
}

// expect is EM's first step.
func (m *Mixture) expect(sums *Sums, points *linalg.Matrix, s *Scratch) {
	s.posteriors.reset(len(m.priors))
	for top := 0; top < points.Rows; top += blockRows {
		s.posteriors.add(s.score(m.energies, points, top), top)
	}
	for k, of := range s.posteriors.byComponent {
		simd.WeightedRows(sums.moments.Row(k), points.Data, points.Stride, of.rows, of.posteriors)
	}
}

// posteriors are those of each component for some points, of which few are worth keeping.
type posteriors struct {
	byComponent []members

	// For a block of points, the components near each, one point after another.
	near           []int32
	gaps, relative []float32
	ends           [blockRows]int
}

// members are the points in which one component has a posterior worth keeping.
type members struct {
	rows       []int32
	posteriors []float32
}

func (s *posteriors) reset(components int) {
	s.byComponent = plane.Sized(s.byComponent, components)
	for k, old := range s.byComponent {
		s.byComponent[k] = members{old.rows[:0], old.posteriors[:0]}
	}
}

// add takes the softmax of each row of energies, which are those of the points from top on.
func (s *posteriors) add(energies *linalg.Matrix, top int) {
	s.near, s.gaps = plane.Sized(s.near, len(energies.Data)), plane.Sized(s.gaps, len(energies.Data))
	count := 0
	for i := range energies.Rows {
		count += keepNear(s.near[count:], s.gaps[count:], energies.Row(i))
		s.ends[i] = count
	}
	s.relative = plane.Sized(s.relative, count)
	clear(s.relative)
	simd.AddExp(s.relative, s.gaps[:count], -1, 1)
	start := 0
	for i, end := range s.ends[:energies.Rows] {
		var total float32
		for _, x := range s.relative[start:end] {
			total += x
		}
		for ; start < end; start++ {
			to := &s.byComponent[s.near[start]]
			to.rows, to.posteriors = append(to.rows, int32(top+i)), append(to.posteriors, s.relative[start]/total)
		}
	}
}

// keepNear lists the energies that are near the least, by their gap from it.
// It writes every one and moves on only past the near, since a branch would be unpredictable.
func keepNear(near []int32, gaps, energies []float32) (count int) {
	least := energies[simd.ArgMin(energies)]
	for k, energy := range energies {
		near[count], gaps[count] = int32(k), energy-least
		count += int(math.Float32bits(energy-least-farthest) >> 31)
	}
	return count
}
