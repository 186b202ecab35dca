package choose

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/kernel"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/projection/regression"
	"egsh/engine/work"
)

// A Problem is some features of a dataset, of which only the training images are read.
type Problem struct {
	Data     *dataset.Dataset
	Features *feature.Set
	Kernels  method.Registry[kernel.Method]
}

// Enough is the fewest different training images that can tell candidates apart.
const Enough = 12

// A search holds the best settings so far.
type search struct {
	*trial
	best   setting.Values
	errors Errors
}

// Kernel returns the ridge tagger's settings with each feature's kernel,
// scaling and weight, the bandwidth and the ridge chosen. It starts from usual.
func Kernel(ctx context.Context, p Problem, usual setting.Values) (setting.Values, error) {
	s := &search{trial: newTrial(p), best: usual}
	views := len(p.Features.Views)
	advance := work.Track(ctx, "choose a kernel", views+2)
	kinds, scalings, alone := make([]string, views), make([]string, views), make([]float64, views)
	for view := range views {
		chosen, own, err := s.chooseForm(ctx, view)
		if err != nil {
			return nil, err
		}
		kinds[view], scalings[view], alone[view] = chosen.kind, chosen.scaling, own.Mean()
		advance(1)
	}
	s.best = usual.With("kernel", list(kinds)).With("scaling", list(scalings))
	if !s.informative() {
		advance(2)
		return s.best, nil
	}
	if err := s.chooseWeights(ctx, alone); err != nil {
		return nil, err
	}
	advance(1)
	defer advance(1)
	if err := s.chooseSmoothness(ctx); err != nil {
		return nil, err
	}
	return s.steadiest(ctx, usual.Float("ridge"))
}

// steadyLoss is the share by which the error may rise for the sake of a larger ridge.
const steadyLoss = 0.015

// steadiest returns the best settings with the largest ridge, up to the usual one, that is nearly as good.
// The error is flat there, and votes gain from a fit that smooths the training images' own tags.
func (s *search) steadiest(ctx context.Context, usual float64) (setting.Values, error) {
	for _, ridge := range slices.Backward(ridges) {
		if ridge > usual || ridge <= s.best.Float("ridge") {
			continue
		}
		candidate := s.best.With("ridge", setting.FormatFloat(ridge))
		tried, err := s.trial.errors(ctx, candidate)
		if err != nil || tried.Mean() <= (1+steadyLoss)*s.errors.Mean() {
			return candidate, err
		}
	}
	return s.best, nil
}

func (t *trial) informative() bool { return len(t.tags) >= Enough && len(t.words) > 0 }

// try takes a candidate if it is the first, or clearly better.
func (s *search) try(ctx context.Context, candidate setting.Values) (taken bool, err error) {
	tried, err := s.trial.errors(ctx, candidate)
	if s.errors != nil && errors.Is(err, regression.ErrTooLittleRidge) {
		return false, nil // Under this candidate the images differ by little more than rounding.
	}
	if taken = err == nil && (s.errors == nil || tried.Beats(s.errors)); taken {
		s.best, s.errors = candidate, tried
	}
	return taken, err
}

// mostNudged is the most features whose weights are also changed one at a time.
const mostNudged = 4

// chooseWeights tries the usual weights, and then powers of what each view gains alone over guessing.
func (s *search) chooseWeights(ctx context.Context, alone []float64) error {
	var weights, gains []float64
	guessing := s.guessing(ctx)
	for view, about := range s.Features.Views {
		weights, gains = append(weights, about.Weight), append(gains, max(guessing-alone[view], 0))
	}
	try := func(candidate []float64) (bool, error) {
		taken, err := s.try(ctx, s.best.With("weights", weightsText(candidate)))
		if taken {
			weights = candidate
		}
		return taken, err
	}
	if _, err := try(weights); err != nil || len(weights) == 1 || slices.Max(gains) == 0 {
		return err
	}
	for _, power := range []float64{1, 3, 9} {
		candidate := make([]float64, len(gains))
		for view, gain := range gains {
			candidate[view] = math.Pow(gain/slices.Max(gains), power)
		}
		if _, err := try(candidate); err != nil {
			return err
		}
	}
	for view := 0; view < len(weights) && len(weights) <= mostNudged; view++ {
		for _, factor := range []float64{2.5, 0.4} {
			candidate := slices.Clone(weights)
			if candidate[view] == slices.Max(weights) {
				break
			}
			candidate[view] = factor * max(candidate[view], 0.02*slices.Max(weights))
			if taken, err := try(candidate); err != nil {
				return err
			} else if taken {
				break
			}
		}
	}
	return nil
}

var (
	bandwidths = []float64{0.03, 0.06, 0.125, 0.25, 0.5, 1, 2, 4, 8, 16}
	ridges     = []float64{0.01, 0.03, 0.1, 0.3, 1, 3, 10}
	// A wider kernel needs a smaller ridge, so the error's valley runs along a diagonal.
	moves = [][2]int{{0, -1}, {-1, 0}, {1, -1}, {-1, 1}, {0, 1}, {1, 0}}
)

// mostMoves bounds the candidates of chooseSmoothness.
const mostMoves = 16

// chooseSmoothness walks the grid of bandwidths and ridges, keeping on in a direction for as long as it gains.
func (s *search) chooseSmoothness(ctx context.Context) error {
	for move, failures, budget := 0, 0, len(s.results)+mostMoves; failures < len(moves) && len(s.results) < budget; {
		i := slices.Index(bandwidths, s.best.Float("bandwidth")) + moves[move][0]
		j := slices.Index(ridges, s.best.Float("ridge")) + moves[move][1]
		if i >= 0 && i < len(bandwidths) && j >= 0 && j < len(ridges) {
			candidate := s.best.With("bandwidth", setting.FormatFloat(bandwidths[i])).With("ridge",
				setting.FormatFloat(ridges[j]))
			if taken, err := s.try(ctx, candidate); err != nil {
				return err
			} else if taken {
				failures = 0
				continue
			}
		}
		move, failures = (move+1)%len(moves), failures+1
	}
	return nil
}

// weightsText writes weights relative to the largest, to two places, so that what is printed is what was tried.
func weightsText(weights []float64) string {
	texts := make([]string, len(weights))
	for i, weight := range weights {
		texts[i] = strconv.FormatFloat(math.Round(100*weight/slices.Max(weights))/100, 'g', -1, 64)
	}
	return list(texts)
}

// list writes a setting that has a value for each feature.
func list(items []string) string {
	if len(slices.Compact(slices.Clone(items))) == 1 {
		return items[0]
	}
	return "[" + strings.Join(items, ",") + "]"
}
