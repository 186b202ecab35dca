package egsh

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"egsh/commands"
	"egsh/commands/result"
	"egsh/engine/dataset/photo"
	"egsh/engine/feature"
	"egsh/engine/graph"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
)

// A Photo has a row for each line of pixels, with values from 0 to 1.
type Photo struct {
	Width, Height int
	R, G, B, Grey *mat.Dense
}

func newPhoto(p *photo.Photo) Photo {
	var planes [3]*mat.Dense
	grey := make([]float64, p.Width*p.Height)
	for c, luma := range []float64{0.299, 0.587, 0.114} {
		values := make([]float64, len(grey))
		for i, level := range p.Planes[c] {
			values[i] = float64(level) / 255
			grey[i] += luma * values[i]
		}
		planes[c] = mat.NewDense(p.Height, p.Width, values)
	}
	return Photo{p.Width, p.Height, planes[0], planes[1], planes[2], mat.NewDense(p.Height, p.Width, grey)}
}

// Feature registers a feature for extract. describe returns as many values for every photo.
func (f Functions) Feature(name, summary string, describe func(p Photo, s Settings) []float64, settings ...Setting) {
	r := f.r
	// A script may take a network's name, or one of its settings', for a feature of its own.
	builtins := slices.Collect(maps.Keys(feature.Groups))
	for _, m := range feature.Classic() {
		builtins = append(builtins, m.Name)
	}
	extract := func(p *photo.Photo, s setting.Values) (row []float32) {
		given := newPhoto(p)
		err := r.call(r.ctx, "", "", func() error {
			row = converted[float32](describe(given, Settings{s}))
			return nil
		})
		if err != nil {
			panic(feature.Failure{Err: err})
		}
		return row
	}
	features := family{"feature", builtins, feature.Specs(feature.Classic()), true}
	f.register(features, name, summary, settings, func(info method.Info) {
		r.session.Methods.Features.Add(feature.Method{Info: info, Extract: extract})
	})
}

// Links are all the links of one layer of the graph, as parallel slices.
type Links struct {
	Layer string // "image", "word" or "tag"
	// From and To number images or words. A tag link goes from an image to a word.
	From, To []int
	// Distance is Euclidean, and Rank counts from 1 for From's nearest. Tag links have neither.
	Distance     []float64
	Rank         []int
	MeanDistance float64 // of the layer's links in the graph
	Counts       []int   // the number of images that hold each word
	Query        bool    // From are new images, so only the ratios among one image's weights matter
}

// LinkWeight registers a choice for the graph's image_weight, word_weight and tag_weight.
// weigh returns a weight of 0 or more for each link, and can read the graph's settings too.
func (f Functions) LinkWeight(name, summary string, weigh func(l Links, s Settings) []float64, settings ...Setting) {
	r := f.r
	weighAll := func(ctx context.Context, l graph.Links, s setting.Values) ([]float32, error) {
		var weights []float32
		given := Links{
			string(l.Layer), converted[int](l.From), converted[int](l.To), converted[float64](l.Distance),
			converted[int](l.Rank), l.MeanDistance, slices.Clone(l.Counts), l.Query,
		}
		err := r.call(ctx, "link weight", name, func() error {
			weights = converted[float32](weigh(given, Settings{s}))
			return nil
		})
		if err != nil {
			return nil, err
		}
		return weights, nil
	}
	weights := family{"link weight", graph.Builtins.Names(), graph.Info.Settings, true}
	f.register(weights, name, summary, settings, func(info method.Info) {
		r.session.Methods.LinkWeights.Add(graph.Weight{Info: info, Weigh: weighAll})
	})
}

// An Outcome is what a metric judges. Its lists hold numbers of Words.
type Outcome struct {
	Words  []string
	Truth  [][]int // for each image
	Chosen [][]int // for each image, best first
	// For each word: the images that truly have it, were given it, and both.
	True, Predicted, Hits []int
	tally                 *metric.Tally
}

// Scores returns the score of each image and word.
func (o Outcome) Scores() *mat.Dense {
	scores, err := toGonum(o.tally.Scores)
	if err != nil {
		panic(err)
	}
	return scores
}

// Probabilities returns p for each image and word, or nil if the tagger has none.
func (o Outcome) Probabilities() *mat.Dense {
	if o.tally.Probabilities == nil {
		return nil
	}
	chances, err := toGonum(o.tally.Probabilities)
	if err != nil {
		panic(err)
	}
	return chances
}

// Metric registers a column of eval. The built-in ones are in percent, and higher is better.
func (f Functions) Metric(name, summary string, measure func(o Outcome) float64) {
	r := f.r
	columns := []string{"name", "data", "features", "projection", "tagger", "split", "n"}
	compute := func(ctx context.Context, t *metric.Tally) (float64, error) {
		var value float64
		given := Outcome{
			slices.Clone(t.Words), intLists(t.Truth), intLists(t.Chosen),
			slices.Clone(t.True), slices.Clone(t.Predicted), slices.Clone(t.Hits), t,
		}
		err := r.call(ctx, "metric", name, func() error {
			if value = measure(given); math.IsNaN(value) || math.IsInf(value, 0) {
				return fmt.Errorf("it gave %v, and must give a finite number", value)
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
		return value, nil
	}
	metrics := family{kind: "metric", builtins: slices.Concat(metric.Builtins.Names(), columns)}
	f.register(metrics, name, summary, nil, func(info method.Info) {
		r.session.Methods.Metrics.Add(metric.Method{Info: info, ReadsProbabilities: true, Compute: compute})
	})
}

// Command registers a verb. run gets the bare arguments, and may use the shell, print, and show tables.
func (f Functions) Command(name, summary string, run func(args []string, s Settings), settings ...Setting) {
	r := f.r
	var verbs []string
	for _, command := range commands.Builtins.All() {
		verbs = append(verbs, command.Name, command.Alias)
	}
	f.register(family{kind: "command", builtins: verbs}, name, summary, settings, func(info method.Info) {
		r.host.Commands().Add(commands.Command{
			Info: info, Group: commands.Scripted, Usage: "[ARGUMENT…]", MaxArgs: commands.Any, Examples: []string{name},
			Takes: func(c *commands.Call) []string { return c.Session.Names() },
			Run: func(ctx context.Context, c *commands.Call) (*result.Output, error) {
				call := func() error { return r.in.Call(ctx, func() { run(c.Args, Settings{c.Settings}) }) }
				if err := r.atomically(ctx, call); err != nil {
					return nil, fmt.Errorf("command %s: %w", name, err)
				}
				return r.Tables(), nil
			},
		})
	})
}
