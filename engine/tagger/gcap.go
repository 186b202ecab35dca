package tagger

import (
	"context"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/graph"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/work/cache"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "gcap", Version: "1",
			Summary: "GCap: the walk on words, images and regions, with unit weights (EGCap, section 4-1)",
			Settings: slices.Concat(setting.Specs{setting.Int("k", 3, 1, 1000,
				"links from each region to its nearest regions").Tuned("1 3 5 10")}, walkSpecs(0.65)),
		},
		Needs: NeedsFeatures, Features: []string{"regions"}, Can: Explain | LeaveOut,
		Fit: fitGCap,
	})
}

// regions are the regions that some images have, each a row.
type regions struct {
	values *linalg.Matrix
	owners []int // the image of each region
	starts []int // each image's first region
}

func splitRegions(images *linalg.Matrix) regions {
	r := regions{starts: []int{0}}
	var values []float32
	for i := range images.Rows {
		for region := range slices.Chunk(images.Row(i), feature.RegionWidth) {
			if region[0] > 0 {
				values, r.owners = append(values, region...), append(r.owners, i)
			}
		}
		r.starts = append(r.starts, len(r.owners))
	}
	r.values = linalg.Wrap(len(r.owners), feature.RegionWidth, values)
	return r
}

// regionLayer holds the references' regions, and the scale that standardises any region.
type regionLayer struct {
	regions
	key          cache.Key
	mean, spread []float32
	groups       [][]int // each reference with its copies
}

func (l *regionLayer) Bytes() int64 { return l.values.Bytes() + 16*int64(len(l.owners)) }

func newRegionLayer(key cache.Key, images *linalg.Matrix, groups [][]int) *regionLayer {
	l := &regionLayer{regions: splitRegions(images), key: key, groups: groups}
	for column := range feature.RegionWidth {
		var sum, squares float64
		for i := range l.values.Rows {
			x := float64(l.values.At(i, column))
			sum, squares = sum+x, squares+x*x
		}
		mean := sum / float64(l.values.Rows)
		l.mean = append(l.mean, float32(mean))
		l.spread = append(l.spread, float32(math.Sqrt(max(squares/float64(l.values.Rows)-mean*mean, 1e-12))))
	}
	return l
}

func (l *regionLayer) points(values *linalg.Matrix) neighbour.Points {
	return neighbour.Points{Count: values.Rows, Dims: values.Cols, Fill: func(i int, point []float32) {
		for j, x := range values.Row(i) {
			point[j] = (x - l.mean[j]) / l.spread[j]
		}
	}}
}

// nearest returns the k regions nearest to each of some others. With own, those
// are the layer's, and each is matched only with regions of other images, copies aside.
func (l *regionLayer) nearest(ctx context.Context, values *linalg.Matrix, k int, own bool) (neighbour.Lists, error) {
	source, err := neighbour.Among(ctx, l.key, l.points(values), l.points(l.values))
	if err != nil {
		return nil, err
	}
	if !own {
		return neighbour.Queries{Source: source}.Nearest(ctx, k)
	}
	excluded := make([][]int, len(l.owners))
	for region, owner := range l.owners {
		for _, image := range l.groups[owner] {
			for other := l.starts[image]; other < l.starts[image+1]; other++ {
				excluded[region] = append(excluded[region], other)
			}
		}
	}
	return neighbour.Queries{Key: l.key, Source: source, Excluded: excluded}.Nearest(ctx, k)
}

func fitGCap(ctx context.Context, in Input, s setting.Values) (Model, error) {
	key := in.DataKey.With("regions")
	layer, err := cache.Memo(ctx, key, func() (*regionLayer, error) {
		images, err := in.Features.View(ctx, 0, dataset.Rows(in.Data.Train))
		if err != nil {
			return nil, err
		}
		return newRegionLayer(key, images, in.Data.TrainGroups()), nil
	})
	if err != nil {
		return nil, err
	}
	g := gcap{in, layer, s.Int("k"), int32(len(in.Tags) + in.Words)}
	walk, err := solveWalk(ctx, in.Key, s, func() (*graph.Graph, error) { return g.build(ctx) })
	return walker{walk, layer.groups, g.nodesOf, g.imageOf, g.attach}, err
}

type gcap struct {
	in    Input
	layer *regionLayer
	k     int
	first int32 // the node of the first region
}

func (g gcap) build(ctx context.Context) (*graph.Graph, error) {
	lists, err := g.layer.nearest(ctx, g.layer.values, g.k, true)
	if err != nil {
		return nil, err
	}
	var links []graph.Link
	for image, tags := range g.in.Tags {
		for _, word := range tags {
			links = append(links, graph.Link{From: int32(image), To: int32(len(g.in.Tags)) + word, Weight: 1})
		}
	}
	for region, list := range lists {
		node := g.first + int32(region)
		links = append(links, graph.Link{From: node, To: int32(g.layer.owners[region]), Weight: 1})
		for _, n := range list {
			links = append(links, graph.Link{From: node, To: g.first + n.Index, Weight: 1})
		}
	}
	return graph.New(len(g.in.Tags), g.in.Words, int(g.first)+len(lists), links), nil
}

func (g gcap) nodesOf(image int) (nodes []int32) {
	for region := g.layer.starts[image]; region < g.layer.starts[image+1]; region++ {
		nodes = append(nodes, g.first+int32(region))
	}
	return nodes
}

func (g gcap) imageOf(node int) int {
	if node < int(g.first) {
		return node
	}
	return g.layer.owners[node-int(g.first)]
}

// attach links each image to the regions nearest to its own.
func (g gcap) attach(ctx context.Context, q Query) (neighbour.Lists, [][]float32, error) {
	asked, images := g.layer.regions, q.LeftOut
	if q.LeftOut == nil {
		values, err := g.in.Features.View(ctx, 0, q.Batch)
		if err != nil {
			return nil, nil, err
		}
		asked, images = splitRegions(values), dataset.Sequence(q.Len())
	}
	byRegion, err := g.layer.nearest(ctx, asked.values, g.k, q.LeftOut != nil)
	if err != nil {
		return nil, nil, err
	}
	lists, weights := make(neighbour.Lists, len(images)), make([][]float32, len(images))
	for i, image := range images {
		for _, n := range slices.Concat(byRegion[asked.starts[image]:asked.starts[image+1]]...) {
			lists[i] = append(lists[i], neighbour.Neighbour{Index: g.first + n.Index, Distance: n.Distance})
			weights[i] = append(weights[i], 1)
		}
	}
	return lists, weights, nil
}
