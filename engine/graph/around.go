package graph

import (
	"cmp"
	"maps"
	"slices"

	"egsh/engine/dataset"
)

// Surroundings are a part of the graph that is small enough to draw. The lists hold nodes.
type Surroundings struct {
	Near   []int32 // words linked to the word
	Images []int32 // images linked to it
	Others []int32 // other words of those images, in an order that keeps links from crossing much
	Links  []Link  // from the word, among the images, and from those to the other words
}

// Around returns a word's surroundings. Its heaviest links come first and ties
// are sampled, each image with the one that it is most strongly linked to.
func (g *Graph) Around(word, images, words int) (s Surroundings) {
	centre := int32(g.WordNode(word))
	linked := g.heaviestFirst(centre)
	for _, node := range linked {
		if int(node) >= g.Images {
			if len(s.Near) < words {
				s.Near = append(s.Near, node)
			}
			continue
		}
		free := func(other int32) bool {
			return int(other) < g.Images && !slices.Contains(s.Images, other) && slices.Contains(linked, other)
		}
		if len(s.Images) == images || slices.Contains(s.Images, node) {
			continue
		}
		s.Images = append(s.Images, node)
		fellows := g.heaviestFirst(node)
		if at := slices.IndexFunc(fellows, free); at >= 0 && len(s.Images) < images {
			s.Images = append(s.Images, fellows[at])
		}
	}
	weights, moments := map[int32]float32{}, map[int32]float32{}
	for place, image := range s.Images {
		targets, linkWeights := g.Links(int(image))
		for i, target := range targets {
			if int(target) >= g.Images && target != centre {
				weights[target] += linkWeights[i]
				moments[target] += linkWeights[i] * float32(place)
			}
		}
	}
	s.Others = slices.Sorted(maps.Keys(weights))
	slices.SortStableFunc(s.Others, func(a, b int32) int { return cmp.Compare(weights[b], weights[a]) })
	s.Others = s.Others[:min(words, len(s.Others))]
	slices.SortStableFunc(s.Others, func(a, b int32) int {
		return cmp.Compare(moments[a]/weights[a], moments[b]/weights[b])
	})
	s.Links = g.linksTo(centre, slices.Concat(s.Near, s.Images))
	for i, image := range s.Images {
		s.Links = append(s.Links, g.linksTo(image, slices.Concat(s.Images[i+1:], s.Others))...)
	}
	return s
}

func (g *Graph) heaviestFirst(node int32) []int32 {
	targets, weights := g.Links(int(node))
	order := dataset.Shuffled(dataset.Sequence(len(targets)), 0)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	return dataset.Pick(targets, order)
}

func (g *Graph) linksTo(node int32, wanted []int32) (links []Link) {
	targets, weights := g.Links(int(node))
	for _, target := range wanted {
		if at := slices.Index(targets, target); at >= 0 {
			links = append(links, Link{node, target, weights[at]})
		}
	}
	return links
}
