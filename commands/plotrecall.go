package commands

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"egsh/commands/chart"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/pipeline"
)

func plotRecall(ctx context.Context, c *Call) (*chart.Figure, *result.Table, error) {
	names := c.Args
	if len(names) == 0 {
		names = []string{""}
	}
	t := result.NewTable("of", "split", "-norm", "word", "training images", "images", "R:%.1f")
	var results []session.Result
	var clouds, lines []chart.Series
	for hue, name := range names {
		r, err := c.resultOf(ctx, name, c.sharedProtocol(), false)
		if err != nil {
			return nil, nil, err
		}
		if r.Tallies[0].Counts == nil {
			return nil, nil, fmt.Errorf("%s does not hold its training counts; name an object", name)
		}
		name, legend := c.recallNames(ctx, name)
		dots := chart.Series{Hue: hue, Markers: true, Faint: true}
		for _, s := range wordScores(r) {
			t.Add(name, r.Protocol.Split, session.Native(r.Field("tagger.norm")), s.word, s.training, s.images,
				s.recall)
			if s.training > 0 {
				dots.X, dots.Y = append(dots.X, float64(s.training)), append(dots.Y, s.recall)
			} else {
				t.Caption = "Words that no training image has are not drawn."
			}
		}
		if dots.X == nil {
			return nil, nil, fmt.Errorf("%s scores no word that a training image has", name)
		}
		if r.ScalesByTest() {
			t.Columns[t.Index("norm")].Hidden = false
		}
		legend = strings.Join(append([]string{legend}, r.Marks()...), ", ")
		results, clouds, lines = append(results, r), append(clouds, dots), append(lines, meansByOctave(legend, dots))
	}
	data := distinct(results, func(r session.Result) string { return r.Field("data") })
	return &chart.Figure{
		Heading: "Recall against word frequency",
		Remark: fmt.Sprintf("%s, %s; a dot for each word, and means by doublings of frequency",
			strings.Join(data, ", "), strings.Join(distinct(results, protocolOf), " or ")),
		Panels: []chart.Panel{{
			X:      chart.Axis{Label: "training images with the word", Log: true},
			Y:      chart.Axis{Label: chart.MetricLabel("R"), Min: -3, Max: 103},
			Series: append(clouds, lines...),
		}},
	}, t, nil
}

// recallNames returns what the table and the legend call a result, an object, or with no name the current tagger.
func (c *Call) recallNames(ctx context.Context, name string) (short, long string) {
	chain, err := c.Session.Through(ctx, name, pipeline.Tagger)
	if err != nil { // It is a result.
		return name, name
	}
	tagger := chain.Objects[pipeline.Tagger]
	if name != "" && name != tagger.Name {
		return name, name + " with " + tagger.Step.Method
	}
	return tagger.Name, tagger.Name + " on " + c.Session.ByID(tagger.Input).Name
}

// meansByOctave averages the points whose x lies between the same powers of two.
func meansByOctave(name string, dots chart.Series) chart.Series {
	xs, ys := map[int][]float64{}, map[int][]float64{}
	for i, x := range dots.X {
		octave := math.Ilogb(x)
		xs[octave], ys[octave] = append(xs[octave], x), append(ys[octave], dots.Y[i])
	}
	means := chart.Series{Name: name, Hue: dots.Hue, Line: true, Markers: true}
	for _, octave := range slices.Sorted(maps.Keys(xs)) {
		means.X, means.Y = append(means.X, stat.GeometricMean(xs[octave], nil)),
			append(means.Y, stat.Mean(ys[octave], nil))
	}
	return means
}
