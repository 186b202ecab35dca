package graph_test

import (
	"slices"
	"testing"

	"egsh/engine/graph"
)

func TestAround(t *testing.T) {
	const sky, sea, sun, snow = 4, 5, 6, 7 // after four images
	var links []graph.Link
	for ends, weight := range map[[2]int32]float32{
		{0, sky}: 0.1, {1, sky}: 0.9, {2, sky}: 0.5, {3, snow}: 1, {sky, snow}: 0.3,
		{1, 3}: 1, {1, 0}: 0.7, {0, sea}: 1, {1, sun}: 1,
	} {
		links = append(links, graph.Link{From: ends[0], To: ends[1], Weight: weight})
	}
	got := graph.New(4, 4, 8, links).Around(0, 2, 5)
	// Image 1 has the heaviest link, and image 0 is its closest that has the word.
	if !slices.Equal(got.Images, []int32{1, 0}) || !slices.Equal(got.Near, []int32{snow}) ||
		!slices.Equal(got.Others, []int32{sun, sea}) {
		t.Errorf("got %+v", got)
	}
	if len(got.Links) != 6 || !slices.Contains(got.Links, graph.Link{From: 1, To: 0, Weight: 0.7}) {
		t.Errorf("links are %v", got.Links)
	}
}
