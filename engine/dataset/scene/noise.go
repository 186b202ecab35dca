package scene

import "sync"

// noiseSide lets a uint8 wrap round a tile.
const noiseSide = 256

// A tile is noise about zero whose opposite edges join.
type tile [noiseSide][noiseSide]int8

type noiseTiles struct {
	grain  tile // independent pixels
	billow tile // detail at every scale, like cloud or rock
}

var noises = sync.OnceValue(func() *noiseTiles {
	n, random := &noiseTiles{}, newDice(0, 0)
	for y := range noiseSide {
		for x := range noiseSide {
			n.grain[y][x] = int8(random.IntN(255) - 127)
		}
	}
	for y := range noiseSide {
		for x := range noiseSide {
			sum := 0
			for octave, weight := range []int{5, 9, 16, 28, 40} {
				sum += weight * n.grain.smooth(x, y, octave+1)
			}
			n.billow[y][x] = int8(min(max(sum/80, -127), 127))
		}
	}
	return n
})

// smooth interpolates a corner of the tile, enlarged by 2^zoom.
func (t *tile) smooth(x, y, zoom int) int {
	step, last := 1<<zoom, noiseSide>>zoom-1
	left, top, dx, dy := x>>zoom, y>>zoom, x&(step-1), y&(step-1)
	along := func(row int) int {
		return int(t[row&last][left])*(step-dx) + int(t[row&last][(left+1)&last])*dx
	}
	return (along(top)*(step-dy) + along(top+1)*dy) >> (2 * zoom)
}
