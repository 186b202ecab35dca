package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/commands/chart"
	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/projection"
	"egsh/engine/projection/isomap"
)

func plotSpectrum(ctx context.Context, c *Call) (*chart.Figure, *result.Table, error) {
	views, err := c.plottedViews(ctx, pipeline.Projection)
	if err != nil {
		return nil, nil, err
	}
	t := result.NewTable("name", "direction", "correlation:%.3f", "kept")
	panel := chart.Panel{
		X: chart.Axis{Label: "direction", Whole: true}, Y: chart.Axis{Label: "canonical correlation", Max: 1.02},
	}
	remark := dataNames(views) + ", training split"
	for hue, v := range views {
		space, err := v.chain.Space(ctx)
		if err != nil {
			return nil, nil, err
		}
		fitted, err := projection.Coordinates(space)
		if err != nil {
			return nil, nil, fmt.Errorf("%s has no projection, and so no correlations; try fit kcca", v.name)
		}
		var x, y []float64
		for j, correlation := range fitted.Correlations {
			t.Add(v.name, j+1, correlation, j < fitted.Dims)
			x, y = append(x, float64(j+1)), append(y, float64(correlation))
		}
		if n := fitted.Dims; n < len(x) {
			panel.Series = append(panel.Series, chart.Series{Hue: hue, Dash: 2, Line: true, X: x[n-1:], Y: y[n-1:]})
			remark = dataNames(views) + ", training split; dotted directions are not kept"
		}
		name := fmt.Sprintf("%s (%d kept)", v.name, fitted.Dims)
		// One marker, on the last direction kept, tells the lines apart without their colours.
		panel.Series = append(panel.Series,
			chart.Series{Hue: hue, Line: true, X: x[:fitted.Dims], Y: y[:fitted.Dims]},
			chart.Series{
				Name: name, Hue: hue, Line: true, Markers: true, X: x[fitted.Dims-1 : fitted.Dims],
				Y: y[fitted.Dims-1 : fitted.Dims],
			})
	}
	return &chart.Figure{Heading: "Correlation spectrum", Remark: remark, Panels: []chart.Panel{panel}}, t, nil
}

func plotIsomap(ctx context.Context, c *Call) (*chart.Figure, *result.Table, error) {
	usual, args, err := c.pipelineAndArgs(ctx, pipeline.Projection, true)
	if err != nil {
		return nil, nil, err
	}
	specs := setting.Specs{setting.Int("k", 10, 1, isomap.MaxPoints, "")}
	links, err := specs.Parse(map[string]string{"k": cmp.Or(c.Settings.Text("k"), "10")})
	if err != nil {
		return nil, nil, err
	}
	views, err := c.beforeAndAfter(ctx, usual)
	if err != nil {
		return nil, nil, err
	}
	t := result.NewTable("space", "image", "word", "x:%.3f", "y:%.3f")
	figure := &chart.Figure{
		Heading: "ISOMAP of images by word",
		Remark: fmt.Sprintf("%s, training images placed as if left out of the fit, k=%s",
			dataNames(views), links["k"]),
	}
	for _, v := range views {
		d := v.chain.Data
		words, groups, err := imagesOfOneWord(d, args, min(cmp.Or(c.Settings.Int("images"), 150),
			isomap.MaxPoints/len(args)))
		if err != nil {
			return nil, nil, err
		}
		space, err := v.chain.Space(ctx)
		if err != nil {
			return nil, nil, err
		}
		which := slices.Sorted(slices.Values(slices.Concat(groups...)))
		lengths, err := projection.LeftOutLengths(ctx, space, which)
		if err != nil {
			return nil, nil, err
		}
		places, err := isomap.Embed(ctx, lengths, links.Int("k"))
		if err != nil {
			return nil, nil, err
		}
		panel := chart.Panel{
			Title: "projected by " + v.name, X: chart.Axis{Label: "ISOMAP 1"}, Y: chart.Axis{Label: "ISOMAP 2"},
		}
		if v.chain.Steps[pipeline.Projection].Method == "none" {
			panel.Title = "no projection"
		}
		for hue, group := range groups {
			series := chart.Series{Name: words[hue], Hue: hue, Markers: true}
			for _, image := range group {
				place := places.Row(slices.Index(which, image))
				series.X, series.Y = append(series.X, place[0]), append(series.Y, place[1])
				t.Add(v.name, d.TrainImage(image).ID, words[hue], place[0], place[1])
			}
			panel.Series = append(panel.Series, series)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure, t, nil
}

// imagesOfOneWord returns, for each word, a sample of the references that have it and none of the others.
func imagesOfOneWord(d *dataset.Dataset, args []string, limit int) (names []string, groups [][]int, err error) {
	var words []int32
	for _, arg := range args {
		word, err := findWord(d, arg)
		if err != nil {
			return nil, nil, err
		}
		if !slices.Contains(words, int32(word)) {
			words = append(words, int32(word))
		}
	}
	if len(words) > chart.Hues {
		return nil, nil, fmt.Errorf("at most %d words can be told apart; give fewer", chart.Hues)
	}
	groups = make([][]int, len(words))
	for image, tags := range d.TrainTags() {
		held := slices.DeleteFunc(slices.Clone(words), func(word int32) bool { return !slices.Contains(tags, word) })
		if len(held) == 1 {
			at := slices.Index(words, held[0])
			groups[at] = append(groups[at], image)
		}
	}
	for i, group := range groups {
		if len(group) == 0 {
			return nil, nil, fmt.Errorf("no training image has %s without another of these words; leave it out",
				d.Words[words[i]])
		}
		groups[i] = dataset.Pick(group, dataset.Subset(len(group), limit))
	}
	if len(slices.Concat(groups...)) < 3 {
		return nil, nil, errors.New("a map needs at least three images; give more words, or commoner ones")
	}
	return wordsOf(d, words), groups, nil
}
