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
	"egsh/engine/pipeline"
)

// How much of a graph one figure can hold.
const (
	mostGraphImages = 24
	mostGraphWords  = 24
)

func plotGraph(ctx context.Context, c *Call) (*chart.Figure, *result.Table, error) {
	chain, args, err := c.pipelineAndArgs(ctx, pipeline.Graph, true)
	if err != nil {
		return nil, nil, err
	}
	if len(args) > 1 {
		return nil, nil, errors.New("plot graph takes one word; quote a word that has spaces")
	}
	limit := cmp.Or(c.Settings.Int("images"), 10)
	if limit > mostGraphImages {
		return nil, nil, fmt.Errorf("a graph has room for images=%d at most", mostGraphImages)
	}
	d := chain.Data
	word, err := findWord(d, args[0])
	if err != nil {
		return nil, nil, err
	}
	g, err := chain.Graph(ctx)
	if err != nil {
		return nil, nil, err
	}
	around := g.Around(word, limit, mostGraphWords)
	if len(around.Images)+len(around.Near) == 0 {
		return nil, nil, fmt.Errorf("%s has no links, since no training image has it", d.Words[word])
	}
	network := &chart.Network{
		Kinds: []chart.Series{{Name: "image–word", Line: true}, {Hue: 1, Dash: 1, Line: true},
			{Hue: 2, Dash: 2, Line: true}},
	}
	var nodes []int32
	columns := [][]int32{around.Near, {int32(g.WordNode(word))}, around.Images, around.Others}
	for column, members := range slices.DeleteFunc(columns, func(members []int32) bool { return len(members) == 0 }) {
		for _, node := range members {
			var drawn chart.Node
			if int(node) < g.Images {
				drawn.Image = d.TrainImage(int(node))
				drawn.Label = drawn.Image.ID
			} else {
				drawn.Label = d.Words[int(node)-g.Images]
			}
			drawn.Column = column
			nodes, network.Nodes = append(nodes, node), append(network.Nodes, drawn)
		}
	}
	t := result.NewTable("from", "to", "link", "weight:%.3g")
	for _, link := range around.Links {
		from, to, kind := slices.Index(nodes, link.From), slices.Index(nodes, link.To), 0
		if at := slices.Index(around.Others, link.To); at >= 0 && int(link.From) < g.Images {
			to = len(nodes) - len(around.Others) + at // A word can be on both sides.
		}
		if fromImage, toImage := int(link.From) < g.Images, int(link.To) < g.Images; fromImage && toImage {
			kind, network.Kinds[1].Name = 1, "image–image"
		} else if !fromImage && !toImage {
			kind, network.Kinds[2].Name = 2, "word–word"
		}
		network.Links = append(network.Links, chart.Link{From: from, To: to, Kind: kind, Weight: float64(link.Weight)})
		t.Add(network.Nodes[from].Label, network.Nodes[to].Label, network.Kinds[kind].Name, link.Weight)
	}
	return &chart.Figure{
		Heading: "The graph around " + d.Words[word], Panels: []chart.Panel{{Network: network}},
		Remark: fmt.Sprintf("%s, %s: %d of its %d images; thicker links weigh more", d.Name,
			chain.Objects[pipeline.Graph].Name,
			len(around.Images), dataset.WordCounts(d.TrainTags(), len(d.Words))[word]),
	}, t, nil
}
