// Package scene draws small landscapes from a seed, and says what is in them.
//
// Shapes and colours are rounded before they reach the pixels, where all
// arithmetic is whole, so that every processor draws the same scene.
package scene

import (
	"math/rand/v2"
	"slices"

	"egsh/engine/dataset/photo"
)

// Version changes whenever a seed's pixels do, so that cached features are not reused.
const Version = 2

// A seed has a stream of random numbers for each use, so that tags need no drawing.
const (
	planStream = iota
	tagStream
	drawStream
)

// A thing is drawn if it is in the plan, and then tagged with the chance noticed.
type thing struct {
	word    string
	noticed float64
	draw    func(*canvas) // nil for the weather, which colours everything else
}

// things are in the order of drawing, from far to near.
var things = []thing{
	{"sunset", 0.9, nil},
	{"night", 0.9, nil},
	{"autumn", 0.9, nil},
	{"sky", 0.4, (*canvas).sky},
	{"stars", 0.7, (*canvas).stars},
	{"sun", 0.8, (*canvas).sun},
	{"moon", 0.9, (*canvas).moon},
	{"rainbow", 1, (*canvas).rainbow},
	{"clouds", 0.7, (*canvas).clouds},
	{"mountains", 0.9, (*canvas).mountains},
	{"hills", 0.7, (*canvas).hills},
	{"city", 1, (*canvas).city},
	{"forest", 0.85, (*canvas).forest},
	{"sea", 0.85, (*canvas).sea},
	{"lake", 0.85, (*canvas).lake},
	{"field", 0.8, (*canvas).field},
	{"desert", 0.9, (*canvas).desert},
	{"snow", 0.95, (*canvas).snow},
	{"pyramids", 1, (*canvas).pyramids},
	{"plane", 1, (*canvas).plane},
	{"balloon", 1, (*canvas).balloons},
	{"birds", 0.85, (*canvas).birds},
	{"bridge", 1, (*canvas).bridge},
	{"lighthouse", 1, (*canvas).lighthouse},
	{"boats", 0.95, (*canvas).boats},
	{"beach", 0.9, (*canvas).beach},
	{"road", 0.9, (*canvas).road},
	{"windmill", 1, (*canvas).windmill},
	{"house", 0.9, (*canvas).house},
	{"sheep", 1, (*canvas).sheep},
	{"trees", 0.85, (*canvas).trees},
	{"palms", 0.95, (*canvas).palms},
	{"cactus", 0.95, (*canvas).cacti},
	{"flowers", 0.95, (*canvas).flowers},
}

// Draw draws a scene of 192×128 pixels, or now and then 128×192, into a photo,
// reusing its memory.
func Draw(seed uint64, into *photo.Photo) {
	c := newCanvas(seed, into)
	for _, t := range things {
		if t.draw != nil && c.has(t.word) {
			t.draw(c)
		}
	}
	c.develop()
}

// Tags returns two to five words for a scene, in alphabetical order, without
// drawing it. Like a person's tags they are all true, but seldom complete.
func Tags(seed uint64) []string {
	const fewest, most = 2, 5
	contents, random := newPlan(seed), newDice(seed, tagStream)
	var noticed, missed []string
	for _, i := range random.Perm(len(things)) {
		switch t := things[i]; {
		case !contents.has(t.word):
		case random.chance(t.noticed):
			noticed = append(noticed, t.word)
		default:
			missed = append(missed, t.word)
		}
	}
	tags := append(noticed, missed...)[:min(max(len(noticed), fewest), most)]
	slices.Sort(tags)
	return tags
}

type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

// count returns a number from low to high inclusive.
func (d dice) count(low, high int) int { return low + d.IntN(high-low+1) }

func (d dice) sign() float64 { return float64(2*d.IntN(2) - 1) }
