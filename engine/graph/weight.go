package graph

import (
	"context"
	"math"
	"slices"

	"egsh/engine/method"
	"egsh/engine/method/setting"
)

// A Layer is one of the three kinds of link.
type Layer string

// The layers of EGCap's graph.
const (
	ImageLinks Layer = "image"
	WordLinks  Layer = "word"
	TagLinks   Layer = "tag"
)

// Links are all the links of one layer that await their weights, as parallel slices.
type Links struct {
	Layer Layer
	// From and To number images or words. A tag link goes from an image to a word.
	From, To []int32
	// Distance is Euclidean, and Rank counts from 1 for From's nearest. Tag links have neither.
	Distance []float32
	Rank     []int32
	// MeanDistance is that of the layer's links in the graph.
	MeanDistance float64
	// Counts has the number of images that hold each word.
	Counts []int
	// Query says that From are new images. Only the ratios among one image's weights then matter.
	Query bool
}

// A Weight gives each link a weight of 0 or more. It sees the graph's settings, which include its own.
type Weight struct {
	method.Info
	Weigh func(ctx context.Context, links Links, s setting.Values) ([]float32, error)
}

// Builtins are the link weights that every session starts with.
var Builtins = method.Registry[Weight]{Kind: "link weight"}

func init() {
	Builtins.Add(Weight{
		method.Info{Name: "distance", Version: "1",
			Summary: "exp(−d/α), or β between words (equations 6 and 7)"}, byDistance,
	})
	Builtins.Add(Weight{
		method.Info{Name: "rarity", Version: "1",
			Summary: "less for links to common words, by γ (equation 8)"}, byRarity,
	})
}

// faintest keeps a link whose weight would underflow, so that a tiny α isolates no node.
const faintest = 1e-30

func byDistance(_ context.Context, links Links, s setting.Values) ([]float32, error) {
	scale := s.Float("alpha") * links.MeanDistance
	if links.Layer == WordLinks {
		scale = s.Float("beta") * links.MeanDistance
	}
	weights := make([]float32, len(links.To))
	var nearest float32
	for i := range weights {
		if weights[i] = 1; scale > 0 {
			if links.Query && links.Rank[i] == 1 {
				nearest = links.Distance[i]
			}
			weights[i] = float32(max(math.Exp(float64(nearest-links.Distance[i])/scale), faintest))
		}
	}
	return weights, nil
}

func byRarity(_ context.Context, links Links, s setting.Values) ([]float32, error) {
	most := slices.Max(links.Counts)
	least := most
	for _, count := range links.Counts {
		if count > 0 {
			least = min(least, count)
		}
	}
	gamma, weights := s.Float("gamma"), make([]float32, len(links.To))
	for i, word := range links.To {
		rarity := 0.0
		if links.Layer != ImageLinks && most > least {
			rarity = float64(most-max(links.Counts[word], least)) / float64(most-least)
		}
		weights[i] = float32(1 - gamma + gamma*rarity)
	}
	return weights, nil
}
