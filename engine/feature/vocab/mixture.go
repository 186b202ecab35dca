package vocab

import (
	"context"
	"math"

	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const (
	mixtureRounds = 10

	// A component's variance is at least this share of the sample's mean variance, plus leastVariance.
	varianceFloor = 0.005
	leastVariance = 1e-4
)

// A Mixture is a mixture of Gaussians with diagonal covariances, in a space of fewer dimensions.
//
// A point x is handled as its moments (x, x², 1), in which each component's
// log-likelihood is linear.
type Mixture struct {
	axes, energies *linalg.Packed
	means, spreads *linalg.Matrix
	priors         []float32
}

// LearnMixture fits count Gaussians, by EM from k-means, on the sample's first dims principal axes.
func LearnMixture(ctx context.Context, sample *linalg.Matrix, count, dims, seed int) (cache.Record, error) {
	axes, variance, err := principalAxes(ctx, sample, dims)
	if err != nil {
		return nil, err
	}
	floor, packed := varianceFloor*variance+leastVariance, linalg.PackT(ctx, axes)
	_, labels := kMeans(ctx, packed, sample, count, seed)
	points, total := new(linalg.Matrix), &Sums{*linalg.NewMatrix(count, 2*dims+1)}
	moments(points, packed, sample)
	for i, k := range labels {
		simd.Axpy(1, points.Row(i), total.moments.Row(int(k)))
	}
	parts := make([]Sums, (points.Rows+taskRows-1)/taskRows)
	for range mixtureRounds {
		m := NewMixture(ctx, total.maximise(axes, floor))
		work.Blocks(ctx, points.Rows, taskRows, func(from, to int) {
			s, part := scratches.Get().(*Scratch), &parts[from/taskRows]
			defer scratches.Put(s)
			m.Reset(part)
			m.expect(part, points.RowRange(from, to), s)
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

// maximise is EM's second step. Each prior counts one point more than its own, so that none is zero.
func (s *Sums) maximise(axes *linalg.Matrix, floor float32) cache.Record {
	count, dims := s.moments.Rows, axes.Rows
	means, spreads, priors := linalg.NewMatrix(count, dims), linalg.NewMatrix(count, dims), linalg.NewMatrix(1, count)
	for k := range count {
		first, second, n := s.of(k)
		priors.Data[k], n = n+1, max(n, 1e-6)
		for d := range dims {
			mean := first[d] / n
			means.Set(k, d, mean)
			spreads.Set(k, d, sqrt(max(second[d]/n-mean*mean, floor)))
		}
	}
	simd.Scale(float32(1/simd.Sum(priors.Data)), priors.Data)
	return cache.Record{"axes": axes, "means": means, "spreads": spreads, "priors": priors}
}

// NewMixture prepares what LearnMixture learned.
func NewMixture(ctx context.Context, learned cache.Record) *Mixture {
	m := &Mixture{
		axes:  linalg.PackT(ctx, learned["axes"]),
		means: learned["means"], spreads: learned["spreads"], priors: learned["priors"].Data,
	}
	dims := m.means.Cols
	energies := linalg.NewMatrix(m.means.Rows, 2*dims+1) // −log(prior · density), less a constant
	for k, prior := range m.priors {
		row, constant := energies.Row(k), -math.Log(float64(prior))
		for d, mean := range m.means.Row(k) {
			spread := m.spreads.At(k, d)
			row[d], row[dims+d] = -mean/(spread*spread), 0.5/(spread*spread)
			constant += float64(row[dims+d]*mean*mean) + math.Log(float64(spread))
		}
		row[2*dims] = float32(constant)
	}
	m.energies = linalg.PackT(ctx, energies)
	return m
}

// Bytes returns the memory that m takes.
func (m *Mixture) Bytes() int64 { return m.axes.Bytes() + m.energies.Bytes() + 2*m.means.Bytes() }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
