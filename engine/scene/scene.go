// Package scene draws small landscapes from a seed, and says what is in them.
package scene

import (
	"math/rand/v2"

	"egsh/engine/photo"
)

// Version changes whenever a seed's pixels do, so that cached features are not reused.
const Version = 1

var (
	skies   = []string{"sky", "sunset", "night"}
	grounds = []string{"sea", "field", "desert", "snow"}
	colours = [][3]int{{120, 170, 230}, {230, 130, 80}, {20, 25, 60}, {30, 90, 150}, {80, 140, 60}, {210, 170, 100}, {220, 225, 235}}
)

// Tags returns the words for a scene, without drawing it.
func Tags(seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	return []string{skies[random.IntN(3)], grounds[random.IntN(4)]}
}

// Draw draws a scene into a photo, reusing its memory.
func Draw(seed uint64, into *photo.Photo) {
	random := rand.New(rand.NewPCG(seed, 0))
	sky, ground := colours[random.IntN(3)], colours[3+random.IntN(4)]
	horizon := 192 * (40 + random.IntN(50))
	into.Reset(192, 128)
	for c, plane := range into.Planes {
		for i := range plane {
			level := sky[c]
			if i >= horizon {
				level = ground[c]
			}
			plane[i] = uint8(level + random.IntN(20))
		}
	}
}
