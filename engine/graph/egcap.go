package graph

import (
	"context"
	"fmt"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/projection"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// Info describes EGCap's graph and its settings.
var Info = method.Info{
	Name: "graph", Version: "1",
	Summary: "images linked to their nearest images and their words, and words to their nearest " +
		"words (EGCap, section 4-2)",
	Settings: setting.Specs{
		setting.Int("k", 20, 1, 10000, "links from each image to its nearest images").Tuned("5 10 20 40"),
		setting.Int("word_k", 0, 0, 10000, "links from each word to its nearest words").Tuned("0 3 10"),
		setting.Float("alpha", 0.1, 1e-12, 1e12, "how slowly image links weaken with distance, "+
			"in mean link lengths (equation 6)").Or("off").Tuned("0.05 0.1 0.15 0.2 0.3"),
		setting.Float("beta", 1, 1e-12, 1e12, "the same for word links (equation 7)").Or("off").Tuned("0.3 1 off"),
		setting.Float("gamma", 0.3, 0, 1, "how much less a link to a common word weighs (equation 8); off is 0").
			Or("off").Tuned("0 0.15 0.3 0.45 0.6 0.75"),
		setting.Bool("exact", false, "find every nearest image even among more than 50,000, "+
			"where about 96% are found otherwise").Formerly("true"),
		setting.Choice("image_weight", []string{"distance"}, "the link weight between images").
			Registered("link weight"),
		setting.Choice("word_weight", []string{"distance"}, "the link weight between words").Registered("link weight"),
		setting.Choice("tag_weight", []string{"rarity"}, "the link weight between an image and its words").
			Registered("link weight"),
	},
}

// An End is one end of an edited link: a word, or the id of a training image.
type End struct {
	Word  string `json:",omitempty"`
	Image string `json:",omitempty"`
}

func (e End) String() string {
	if e.Image != "" {
		return "id:" + e.Image
	}
	return "word:" + e.Word
}

// An Edit sets one link's weight, and 0 cuts it.
type Edit struct {
	A, B   End
	Weight float64
}

// EGCap is the graph over a space, with what it takes to link a query into it.
type EGCap struct {
	*Graph
	Key cache.Key

	weights  map[Layer]Weight
	settings setting.Values
	counts   []int
	mean     float64 // length of an image link
	recall   float64 // of the image links if they are approximate, and else 0
}

// Build links the references of a space.
func Build(
	ctx context.Context, space projection.Space, d *dataset.Dataset, weights method.Registry[Weight],
	s setting.Values, edits []Edit,
) (*EGCap, error) {
	g := &EGCap{Key: space.Key().With("graph", Info.Version, s, edits), weights: map[Layer]Weight{}, settings: s}
	for _, layer := range []Layer{ImageLinks, WordLinks, TagLinks} {
		weight, err := weights.Find(s.Text(string(layer) + "_weight"))
		if err != nil {
			return nil, err
		}
		g.weights[layer], g.Key = weight, g.Key.With(weight.Version)
	}
	built, err := cache.Memo(ctx, g.Key, func() (*EGCap, error) {
		tags := d.TrainTags()
		g.counts = dataset.WordCounts(tags, len(d.Words))
		layers, err := g.layers(ctx, space, tags)
		if err != nil {
			return nil, err
		}
		var links []Link
		for _, layer := range layers {
			weights, err := g.weigh(ctx, layer)
			if err != nil {
				return nil, err
			}
			words := int32(len(tags))
			offsets := map[Layer][2]int32{TagLinks: {0, words}, WordLinks: {words, words}}[layer.Layer]
			links = slices.Grow(links, len(weights))
			for i, weight := range weights {
				links = append(links, Link{layer.From[i] + offsets[0], layer.To[i] + offsets[1], weight})
			}
		}
		if links, err = applyEdits(links, edits, d); err != nil {
			return nil, err
		}
		g.Graph = New(len(tags), len(d.Words), len(tags)+len(d.Words), links)
		return g, nil
	})
	if err == nil && built.recall > 0 {
		work.Note(ctx, "the graph is approximate: on a sample it has %.1f%% of the nearest images; "+
			"set graph.exact=true finds them all",
			100*built.recall)
	}
	return built, err
}

func (g *EGCap) layers(ctx context.Context, space projection.Space, tags [][]int32) ([]Links, error) {
	references, err := space.PlaceReferences(ctx, dataset.Sequence(len(tags)), false)
	if err != nil {
		return nil, err
	}
	nearest, err := references.Graph(ctx, g.settings.Int("k"), g.settings.Bool("exact"))
	if err != nil {
		return nil, err
	}
	if !nearest.Exact {
		g.recall = nearest.Recall
	}
	images, tagLinks := flatten(ImageLinks, nearest.Lists), Links{Layer: TagLinks}
	g.mean = images.MeanDistance
	for image, list := range tags {
		for _, word := range list {
			tagLinks.From, tagLinks.To = append(tagLinks.From, int32(image)), append(tagLinks.To, word)
		}
	}
	if g.settings.Int("word_k") == 0 {
		return []Links{images, tagLinks}, nil
	}
	words, err := projection.WordNeighbours(ctx, space, g.settings.Int("word_k"))
	return []Links{images, tagLinks, flatten(WordLinks, words)}, err
}

func flatten(layer Layer, lists neighbour.Lists) Links {
	n := 0
	for _, list := range lists {
		n += len(list)
	}
	l := Links{
		Layer: layer, From: make([]int32, 0, n), To: make([]int32, 0, n), Distance: make([]float32, 0, n),
		Rank: make([]int32, 0, n),
	}
	for from, list := range lists {
		for rank, to := range list {
			distance := neighbour.Euclidean(to.Distance)
			l.From, l.To = append(l.From, int32(from)), append(l.To, to.Index)
			l.Distance, l.Rank = append(l.Distance, distance), append(l.Rank, int32(rank+1))
			l.MeanDistance += float64(distance) / float64(n)
		}
	}
	return l
}

func (g *EGCap) weigh(ctx context.Context, links Links) ([]float32, error) {
	links.Counts = g.counts
	m := g.weights[links.Layer]
	weights, err := m.Weigh(ctx, links, g.settings)
	if err != nil {
		return nil, err
	}
	if len(weights) != len(links.To) {
		return nil, fmt.Errorf("link weight %s gave %d weights for %d links", m.Name, len(weights), len(links.To))
	}
	if i := slices.IndexFunc(weights, func(w float32) bool { return !(w >= 0 && w <= math.MaxFloat32) }); i >= 0 {
		return nil, fmt.Errorf("link weight %s gave %v; a weight is a finite number of 0 or more", m.Name, weights[i])
	}
	return weights, nil
}

// Attach returns each query's neighbours, and the weights of its links to them.
func (g *EGCap) Attach(ctx context.Context, q neighbour.Queries) (neighbour.Lists, [][]float32, error) {
	lists, err := q.Nearest(ctx, g.settings.Int("k"))
	if err != nil {
		return nil, nil, err
	}
	links := flatten(ImageLinks, lists)
	links.Query, links.MeanDistance = true, g.mean
	flat, err := g.weigh(ctx, links)
	if err != nil {
		return nil, nil, err
	}
	weights := make([][]float32, len(lists))
	for i, list := range lists {
		weights[i], flat = flat[:len(list)], flat[len(list):]
	}
	return lists, weights, nil
}
