package neighbour

import (
	"context"
	"math/rand/v2"
	"slices"

	"egsh/engine/work"
)

// hop is how many of a point's nearest lead on to their own nearest, and how many of those.
const hop = 10

// joinNeighbourhoods joins points with their neighbours' neighbours, as NN-descent does (Dong, Charikar
// and Li, 2011). A point that is in another's list is not a centre too: fewer, larger products are quicker.
func (d *draft) joinNeighbourhoods(ctx context.Context) {
	links, covered := d.links(), make([]bool, len(d.lists))
	var centres []int
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(links)) {
		if !covered[i] {
			centres = append(centres, i)
			for _, near := range first(links[i], leastDepth) {
				covered[near] = true
			}
		}
	}
	slices.Sort(centres)
	advance := work.Track(ctx, "neighbours' neighbours", len(centres))
	work.Blocks(ctx, len(centres), 256, func(from, to int) {
		var group []int32
		for _, centre := range centres[from:to] {
			group = append(append(group[:0], int32(centre)), links[centre]...)
			for _, near := range first(links[centre], hop) {
				group = append(group, first(links[near], hop)...)
			}
			slices.Sort(group)
			d.join(ctx, slices.Compact(group))
		}
		advance(to - from)
	})
}

// links copies who is in each list, which joins then change.
func (d *draft) links() [][]int32 {
	links, room := make([][]int32, len(d.lists)), make([]int32, 0, len(d.lists)*d.depth)
	for i, list := range d.lists {
		for _, n := range list {
			room = append(room, n.Index)
		}
		links[i] = room[len(room)-len(list):]
	}
	return links
}

func first(list []int32, n int) []int32 { return list[:min(n, len(list))] }
