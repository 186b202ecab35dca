package vocab

import (
	"context"
	"math"

	"egsh/engine/cache"
	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

const (
	mixtureRounds = 10

	// farthest is how far a component's log-likelihood may fall below the best
	// before its share of a descriptor counts as nothing.
	farthest = 5

	// A component's variance is at least this share of the sample's mean variance, plus leastVariance.
	varianceFloor = 0.02
	leastVariance = 1e-5
)

// A Mixture is a mixture of Gaussians with diagonal covariances, in a space of fewer dimensions.
//
// A point x is handled as its moments (x, x²), on which each component's
// log-likelihood is affine.
type Mixture struct {
	axes, energies affine
	means, spreads *linalg.Matrix
	priors         []float32
}

// Sums add up the points of each component, weighted by its share in them.
type Sums struct {
	moments linalg.Matrix
	counts  []float32
}

// members are the points in which one component has a share.
type members struct {
	rows   []int32
	shares []float32
}

// LearnMixture fits count Gaussians, by EM from k-means, on the sample's first dims principal axes.
func LearnMixture(ctx context.Context, sample *linalg.Matrix, count, dims, seed int) (cache.Record, error) {
	axes, points, err := principalAxes(ctx, sample, dims)
	if err != nil {
		return nil, err
	}
	floor := varianceFloor*simd.Dot(points.Data, points.Data)/float32(len(points.Data)) + leastVariance
	_, labels := kMeans(ctx, points, count, seed)
	moments, total := linalg.NewMatrix(points.Rows, 2*dims), new(Sums)
	total.reset(count, dims)
	for i, k := range labels {
		copy(moments.Row(i), points.Row(i))
		square(moments.Row(i))
		simd.Axpy(1, moments.Row(i), total.moments.Row(int(k)))
		total.counts[k]++
	}
	parts := make([]Sums, (points.Rows+taskRows-1)/taskRows)
	for range mixtureRounds {
		m := NewMixture(ctx, total.maximise(axes, floor))
		work.Blocks(ctx, points.Rows, taskRows, func(from, to int) {
			s, part := scratches.Get().(*Scratch), &parts[from/taskRows]
			defer scratches.Put(s)
			m.Reset(part)
			m.expect(part, moments.RowRange(from, to), s)
		})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		m.Reset(total)
		for i := range parts {
			total.Add(&parts[i])
		}
	}
	return total.maximise(axes, floor), nil
}

// maximise is EM's second step. Each component has one point more than its
// own, so that none has a prior of zero.
func (s *Sums) maximise(axes *linalg.Matrix, floor float32) cache.Record {
	count, dims := len(s.counts), axes.Rows
	means, spreads, priors := linalg.NewMatrix(count, dims), linalg.NewMatrix(count, dims), linalg.NewMatrix(1, count)
	total := float32(simd.Sum(s.counts)) + float32(count)
	for k, n := range s.counts {
		priors.Data[k] = (n + 1) / total
		for d := range dims {
			mean := s.moments.At(k, d) / max(n, 1e-6)
			means.Set(k, d, mean)
			spreads.Set(k, d, sqrt(max(s.moments.At(k, dims+d)/max(n, 1e-6)-mean*mean, floor)))
		}
	}
	return cache.Record{"axes": axes, "means": means, "spreads": spreads, "priors": priors}
}

// NewMixture prepares what LearnMixture learned.
func NewMixture(ctx context.Context, learned cache.Record) *Mixture {
	m := &Mixture{axes: newAffine(ctx, learned["axes"]), means: learned["means"], spreads: learned["spreads"], priors: learned["priors"].Data}
	dims := m.means.Cols
	energies := linalg.NewMatrix(m.means.Rows, 2*dims+1) // −log(prior · density), less a constant
	for k, prior := range m.priors {
		row, bias := energies.Row(k), -math.Log(float64(prior))
		for d, mean := range m.means.Row(k) {
			spread := m.spreads.At(k, d)
			row[d], row[dims+d] = -mean/(spread*spread), 0.5/(spread*spread)
			bias += float64(row[dims+d]*mean*mean) + math.Log(float64(spread))
		}
		row[2*dims] = float32(bias)
	}
	m.energies = newAffine(ctx, energies)
	return m
}

// Bytes returns the memory that m takes.
func (m *Mixture) Bytes() int64 { return m.axes.bytes() + m.energies.bytes() + 2*m.means.Bytes() }

// Reset empties sums for use with m.
func (m *Mixture) Reset(sums *Sums) { sums.reset(m.means.Rows, m.means.Cols) }

func (s *Sums) reset(count, dims int) {
	plane.Reshape(&s.moments, count, 2*dims)
	s.counts = plane.Sized(s.counts, count)
	clear(s.moments.Data)
	clear(s.counts)
}

// Add adds other to s.
func (s *Sums) Add(other *Sums) {
	simd.Axpy(1, other.moments.Data, s.moments.Data)
	simd.Axpy(1, other.counts, s.counts)
}

// Accumulate adds descriptors to sums.
func (m *Mixture) Accumulate(sums *Sums, descriptors *linalg.Matrix, s *Scratch) {
	plane.Reshape(&s.points, descriptors.Rows, 2*m.means.Cols)
	m.axes.apply(&s.points, descriptors)
	for i := range descriptors.Rows {
		square(s.points.Row(i))
	}
	m.expect(sums, &s.points, s)
}

// square fills the second half of a row with the squares of the first.
func square(row []float32) {
	first := row[:len(row)/2]
	second := row[len(row)/2:][:len(first)]
	for d, x := range first {
		second[d] = x * x
	}
}

// expect is EM's first step.
func (m *Mixture) expect(sums *Sums, moments *linalg.Matrix, s *Scratch) {
	s.members = plane.Sized(s.members, len(m.priors))
	for k, old := range s.members {
		s.members[k] = members{old.rows[:0], old.shares[:0]}
	}
	m.energies.each(s, moments, func(i int, energies []float32) {
		least := energies[simd.ArgMin(energies)]
		s.near, s.gaps, s.shares = s.near[:0], s.gaps[:0], s.shares[:0]
		for k, energy := range energies {
			if energy-least < farthest {
				s.near, s.gaps, s.shares = append(s.near, int32(k)), append(s.gaps, energy-least), append(s.shares, 0)
			}
		}
		simd.AddExp(s.shares, s.gaps, -1, 1)
		var total float32
		for _, share := range s.shares {
			total += share
		}
		for j, k := range s.near {
			to := &s.members[k]
			to.rows, to.shares = append(to.rows, int32(i)), append(to.shares, s.shares[j]/total)
		}
	})
	for k, of := range s.members {
		simd.WeightedRows(sums.moments.Row(k), moments.Data, moments.Stride, of.rows, of.shares)
		sums.counts[k] += float32(simd.Sum(of.shares))
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
