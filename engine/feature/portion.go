package feature

import (
	"context"
	"fmt"

	"egsh/engine/dataset"
	"egsh/engine/work/cache"
)

// A Portion is one of several consecutive runs of a set's images, for a task of a cluster to extract.
type Portion struct {
	Index int // from 0
	Of    int
}

func (p Portion) holds(row, images int) bool {
	return p.Index*images/p.Of <= row && row < (p.Index+1)*images/p.Of
}

// Absent lists, in order, the images of which some view is not in the cache.
func (s *Set) Absent(ctx context.Context) (rows []int) {
	hashes := hashesOf(s.images)
	for _, v := range s.views {
		if _, held := cache.Held(ctx, v.key); !held {
			rows = union(rows, cache.Absent(ctx, v.recipe, hashes))
		}
	}
	return rows
}

// Cold lists those of so many portions that Warm would have work to do for.
func (s *Set) Cold(ctx context.Context, portions int) (cold []Portion) {
	p := Portion{0, portions}
	for _, row := range s.Absent(ctx) {
		for !p.holds(row, len(s.images)) {
			p.Index++
		}
		if len(cold) == 0 || cold[len(cold)-1] != p {
			cold = append(cold, p)
		}
	}
	return cold
}

// Warm computes into the cache what it lacks of a portion. All then finds it, in any process.
func (s *Set) Warm(ctx context.Context, p Portion) error {
	if p.Index < 0 || p.Index >= p.Of {
		return fmt.Errorf("there is no such portion: there are %d", p.Of)
	}
	var images []dataset.Image
	for _, row := range s.Absent(ctx) {
		if p.holds(row, len(s.images)) {
			images = append(images, s.images[row])
		}
	}
	hashes, photos := hashesOf(images), dataset.PhotosKey(images)
	requests := make([]request, len(s.views))
	for i, v := range s.views {
		requests[i] = request{v, v.tableOf(hashes, v.recipe.With(photos))}
	}
	_, err := s.extract(ctx, requests, images)
	return err
}
