// Package scaling brings a feature's columns to a common scale, as learned from the training images alone.
package scaling

import (
	"context"
	"math"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// The ways to scale a feature.
const (
	Auto     = "auto"     // Standard for a table, Centred for a feature in parts, and otherwise Unit
	Unit     = "unit"     // each row at unit length
	Centred  = "centred"  // each row less the mean row, and then each of its parts at unit length
	Standard = "standard" // each column at mean 0 and variance 1
	Rank     = "rank"     // each value replaced by the share of its column that is below it
	None     = "none"     // the values as they are
)

// Spec declares the setting that picks a scaling for all features, or one for each.
func Spec() setting.Spec {
	return setting.Choice("scaling", []string{Auto, Unit, Centred, Standard, Rank, None},
		"each feature's scaling, learned from the training images; "+
			"auto is standard for a table of measurements, centred for dino, and otherwise unit").List()
}

const (
	version = "1"
	// learnedFrom bounds the seeded sample of training images that a scale comes from.
	learnedFrom = 20000
	// farthest bounds a scaled value, so that no square of a wild one overflows.
	farthest = 1e6
)

// A Source is one view of a dataset's features.
type Source struct {
	Features *feature.Set
	View     int
	Train    dataset.Batch
}

func (s Source) about() feature.View { return s.Features.Views[s.View] }

func (s Source) key() cache.Key { return s.about().Key.With("scaling", version, s.Train.Key) }

func (s Source) scalerKey(name string) cache.Key { return s.key().With(name, s.about().Parts) }

func (s Source) tableKey() cache.Key { return s.key().With("table", s.about().Given) }

// Records lists the stored values that settling and learning a scaling may leave.
func (s Source) Records(name string) []cache.Key {
	keys := []cache.Key{s.about().Key.With("signed"), s.tableKey(), s.scalerKey(name)}
	if name == Auto {
		keys = append(keys, s.scalerKey(Standard), s.scalerKey(Centred))
	}
	return keys
}

// sample returns the rows of at most limit training images.
func (s Source) sample(ctx context.Context, limit int) (*linalg.Matrix, error) {
	rows := dataset.Pick(s.Train.Rows, dataset.Subset(len(s.Train.Rows), limit))
	return s.Features.View(ctx, s.View, dataset.Batch{Rows: rows})
}

// Settle returns what Auto stands for, or any other name as it is.
func (s Source) Settle(ctx context.Context, name string) (string, error) {
	switch {
	case name != Auto:
		return name, nil
	case s.about().Parts > 1:
		return Centred, nil
	}
	if table, err := s.IsTable(ctx); table || err != nil {
		return Standard, err
	}
	return Unit, nil
}

// A Scaler is a learned scaling. Its output is divided by Spread, so the rows of every
// scaling have a mean squared length of 1, and but for Unit's they are about centred.
type Scaler struct {
	// Key identifies the scaled values of the view.
	Key cache.Key
	// Spread is the root mean square length that the training rows would otherwise have.
	Spread float64

	knots         *linalg.Matrix // each column's quantiles, for Rank
	mean, factors []float32      // nil for Unit
	parts         int            // runs of columns to bring to one length, if any
}

// Learn returns the scaler of a name other than Auto.
func (s Source) Learn(ctx context.Context, name string) (Scaler, error) {
	if name == Unit {
		return Scaler{Key: s.about().Key, Spread: 1, parts: 1}, nil
	}
	scaler := Scaler{Key: s.scalerKey(name)}
	record, err := cache.Stored(ctx, scaler.Key, func() (cache.Record, error) {
		rows, err := s.sample(ctx, learnedFrom)
		if err != nil {
			return nil, err
		}
		return learn(ctx, name, rows), nil
	})
	if err != nil {
		return scaler, err
	}
	scaler.knots, scaler.mean, scaler.factors = record["knots"], record["mean"].Data, record["factors"].Data
	if scaler.Spread = float64(record["spread"].Data[0]); name == Centred {
		scaler.Spread, scaler.parts = 1, max(s.about().Parts, 1)
	}
	return scaler, nil
}

func learn(ctx context.Context, name string, rows *linalg.Matrix) cache.Record {
	record := cache.Record{}
	if name == Rank {
		record["knots"] = quantiles(ctx, rows)
		rows = rows.Clone()
		work.For(ctx, rows.Rows, func(i int) { rankRow(record["knots"], rows.Row(i)) })
	}
	means, deviations := Moments(ctx, rows)
	factors, squares := make([]float64, rows.Cols), 0.0
	for j, deviation := range deviations {
		switch {
		case name != Standard:
			factors[j] = 1
		case deviation > 0: // A column that is constant in training says nothing.
			factors[j] = 1 / deviation
		}
		squares += factors[j] * deviation * factors[j] * deviation
	}
	spread := 1.0
	if squares > 0 {
		spread = math.Sqrt(squares)
	}
	for j := range factors {
		factors[j] = min(factors[j]/spread, math.MaxFloat32)
	}
	record["mean"] = linalg.Convert[float32](linalg.Vector(means))
	record["factors"] = linalg.Convert[float32](linalg.Vector(factors))
	record["spread"] = linalg.Vector([]float32{float32(min(spread, math.MaxFloat32))})
	return record
}

// Moments returns each column's mean and population standard deviation.
// A constant column has exactly its value as its mean, and a deviation of 0.
func Moments(ctx context.Context, m *linalg.Matrix) (means, deviations []float64) {
	means, deviations = make([]float64, m.Cols), make([]float64, m.Cols)
	work.Blocks(ctx, m.Cols, 256, func(left, right int) {
		first, sums, squares := m.Row(0)[left:right], means[left:right], deviations[left:right]
		for i := range m.Rows {
			for j, value := range m.Row(i)[left:right] {
				gap := float64(value) - float64(first[j])
				sums[j] += gap
				squares[j] += gap * gap
			}
		}
		for j := range sums {
			gap := sums[j] / float64(m.Rows)
			sums[j], squares[j] = float64(first[j])+gap, math.Sqrt(max(squares[j]/float64(m.Rows)-gap*gap, 0))
		}
	})
	return means, deviations
}

// Apply writes the scaled rows of m to out, which has its shape.
func (s Scaler) Apply(ctx context.Context, m, out *linalg.Matrix) {
	work.Blocks(ctx, m.Rows, 64, func(from, to int) {
		for i := from; i < to; i++ {
			copy(out.Row(i), m.Row(i))
			s.ScaleRow(out.Row(i))
		}
	})
}

// ScaleRow scales one row in place.
func (s Scaler) ScaleRow(row []float32) {
	if s.knots != nil {
		rankRow(s.knots, row)
	}
	for j, factor := range s.factors {
		if row[j] = (row[j] - s.mean[j]) * factor; !(row[j]*row[j] < farthest*farthest) {
			row[j] = float32(math.Copysign(farthest, float64(row[j])))
		}
	}
	for part := range s.parts {
		values := row[part*len(row)/s.parts : (part+1)*len(row)/s.parts]
		simd.Scale(linalg.InverseLength(values)/float32(math.Sqrt(float64(s.parts))), values)
	}
}
