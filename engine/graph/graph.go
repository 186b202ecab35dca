// Package graph builds EGCap's graph of images and words, and walks it
// (EGCap paper, section 4).
package graph

import "egsh/engine/dataset"

// A Graph is undirected and weighted. Its nodes are the images, then the
// words, then any others, such as regions.
type Graph struct {
	Images, Words int

	starts  []int // of each node's links
	targets []int32
	weights []float32
}

// A Link joins two nodes.
type Link struct {
	From, To int32
	Weight   float32
}

// New makes a graph of so many nodes in all. A pair that is linked more than
// once keeps its largest weight, and links of weight 0 are left out.
func New(images, words, nodes int, links []Link) *Graph {
	g := &Graph{Images: images, Words: words, starts: make([]int, nodes+1)}
	for _, l := range links {
		g.starts[l.From+1]++
		g.starts[l.To+1]++
	}
	for i := range nodes {
		g.starts[i+1] += g.starts[i]
	}
	g.targets, g.weights = make([]int32, g.starts[nodes]), make([]float32, g.starts[nodes])
	next := append([]int(nil), g.starts...)
	for _, l := range links {
		for _, end := range [2][2]int32{{l.From, l.To}, {l.To, l.From}} {
			g.targets[next[end[0]]], g.weights[next[end[0]]] = end[1], l.Weight
			next[end[0]]++
		}
	}
	g.merge()
	return g
}

// merge closes up repeated and empty links, in place.
func (g *Graph) merge() {
	place := make([]int, g.Nodes()) // one past where a target was last kept
	kept := 0
	for node := range g.Nodes() {
		from, to := g.starts[node], g.starts[node+1]
		g.starts[node] = kept
		for i := from; i < to; i++ {
			target, weight := g.targets[i], g.weights[i]
			if at := place[target] - 1; at >= g.starts[node] {
				g.weights[at] = max(g.weights[at], weight)
			} else if weight > 0 && int(target) != node {
				g.targets[kept], g.weights[kept] = target, weight
				kept++
				place[target] = kept
			}
		}
	}
	g.starts[g.Nodes()], g.targets, g.weights = kept, g.targets[:kept], g.weights[:kept]
}

// Nodes counts the nodes.
func (g *Graph) Nodes() int { return len(g.starts) - 1 }

// WordNode returns a word's node.
func (g *Graph) WordNode(word int) int { return g.Images + word }

// Links returns a node's neighbours and the weights of the links to them.
func (g *Graph) Links(node int) ([]int32, []float32) {
	from, to := g.starts[node], g.starts[node+1]
	return g.targets[from:to], g.weights[from:to]
}

// Bytes returns the memory that the graph takes.
func (g *Graph) Bytes() int64 { return int64(8*len(g.starts) + 8*cap(g.targets)) }

// A Summary describes the shape of a graph of images and words.
type Summary struct {
	ImageLinks, TagLinks, WordLinks int
	MinDegree, MaxDegree            int
	MeanDegree                      float64
	Components, Isolated            int
}

// Summarise counts links, degrees and components.
func (g *Graph) Summarise() Summary {
	s := Summary{MinDegree: len(g.targets), MeanDegree: float64(len(g.targets)) / float64(g.Nodes())}
	root := dataset.Sequence(g.Nodes())
	find := func(node int) int {
		for ; root[node] != node; node = root[node] {
			root[node] = root[root[node]]
		}
		return node
	}
	s.Components = g.Nodes()
	for node := range g.Nodes() {
		targets, _ := g.Links(node)
		s.MinDegree, s.MaxDegree = min(s.MinDegree, len(targets)), max(s.MaxDegree, len(targets))
		if len(targets) == 0 {
			s.Isolated++
		}
		for _, target := range targets {
			switch other := int(target); {
			case other < node:
				continue
			case other < g.Images:
				s.ImageLinks++
			case node < g.Images:
				s.TagLinks++
			default:
				s.WordLinks++
			}
			if a, b := find(node), find(int(target)); a != b {
				root[a] = b
				s.Components--
			}
		}
	}
	return s
}
