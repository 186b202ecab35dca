package result

import (
	"slices"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
)

func TestATileIsLitWhereItsGridSays(t *testing.T) {
	var plain, shaded photo.Photo
	image := dataset.Image{Scene: 1}
	topRight := linalg.Wrap(2, 3, []float32{0, 0, 1, 0, 0, 0})
	if (Tile{Image: image}).Draw(&plain, 60) != nil || (Tile{Image: image, Light: topRight}).Draw(&shaded, 60) != nil {
		t.Fatal("the scene cannot be drawn")
	}
	pixel := func(p *photo.Photo, at int) []uint8 {
		return []uint8{p.Planes[0][at], p.Planes[1][at], p.Planes[2][at]}
	}
	if at := plain.Width - 1; !slices.Equal(pixel(&shaded, at), pixel(&plain, at)) {
		t.Errorf("the lit corner went from %v to %v", pixel(&plain, at), pixel(&shaded, at))
	}
	for _, at := range []int{0, plain.Width*plain.Height - 1} {
		got := pixel(&shaded, at)
		if got[2] <= got[0] || got[0] > 8+slices.Max(pixel(&plain, at))/4 {
			t.Errorf("a dark corner went from %v to %v", pixel(&plain, at), got)
		}
	}
}
