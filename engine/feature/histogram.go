package feature

import "fmt"

// bands is how many horizontal strips the banded features have.
const bands = 3

func init() {
	for space, about := range spaces {
		register(fmt.Sprintf("%s histogram, 16 bins a channel", about.title), "1",
			histogramExtractor(about.name, space, 16, 1))
		register(fmt.Sprintf("%s histograms of three horizontal bands, 12 bins a channel", about.title), "1",
			histogramExtractor(about.name+"3", space, 12, bands))
	}
}

// histogramExtractor counts the pixels of each strip in a cube of side bins.
func histogramExtractor(name string, space, side, strips int) extractor {
	var offsets [3][256]uint16 // what each level of each channel adds to the bin's number
	for level := range colourLevels {
		bin := uint16(level * side / colourLevels)
		offsets[0][level], offsets[1][level], offsets[2][level] = bin*uint16(side*side), bin*uint16(side), bin
	}
	bins := side * side * side
	return extractor{name: name, width: strips * bins, describe: func(w *workspace, _ []coder) ([]float32, error) {
		p, counts := w.inSpace(space), w.zeroCounts(strips*bins)
		for y := range p.Height {
			strip := counts[y*strips/p.Height*bins:]
			from, to := y*p.Width, (y+1)*p.Width
			second, third := p.Planes[1][from:to], p.Planes[2][from:to]
			for x, first := range p.Planes[0][from:to] {
				strip[offsets[0][first]+offsets[1][second[x]]+offsets[2][third[x]]]++
			}
		}
		return w.normalised(counts), nil
	}}
}
