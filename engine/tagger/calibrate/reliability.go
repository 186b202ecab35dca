package calibrate

import "math"

// Bins is how many equal ranges of probability a Reliability has.
const Bins = 10

// A Reliability sets probabilities against what happened.
type Reliability [Bins]struct {
	Count           int
	Expected, Found float64 // true tags
}

// Add counts one prediction.
func (r *Reliability) Add(chance float32, happened bool) {
	bin := &r[min(int(chance*Bins), Bins-1)]
	bin.Count++
	if bin.Expected += float64(chance); happened {
		bin.Found++
	}
}

// Gap returns the expected calibration error: the mean distance, in percentage
// points, between a prediction's probability and its bin's share of true ones.
func (r *Reliability) Gap() float64 {
	gap, count := 0.0, 0
	for _, bin := range r {
		gap, count = gap+math.Abs(bin.Expected-bin.Found), count+bin.Count
	}
	return 100 * gap / float64(max(count, 1))
}
