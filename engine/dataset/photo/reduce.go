package photo

import "image"

// SetImage makes p a copy of img over white, reduced by area averaging so that
// its longer side is at most size. It never enlarges, and a size of 0 keeps
// every pixel.
func (p *Photo) SetImage(img image.Image, size int) { p.setRows(rowsOf(img), img.Bounds(), size) }

func (p *Photo) setRows(read rowReader, bounds image.Rectangle, size int) {
	width, height := bounds.Dx(), bounds.Dy()
	if p.Reset(fit(width, height, size)); p.Width < width || p.Height < height {
		p.average(read, width, height)
		return
	}
	for y := range height {
		r, g, b := p.row(y)
		read(y, r, g, b)
	}
}

// fit returns the sides of a picture once the longer is at most size.
func fit(width, height, size int) (int, int) {
	longer := max(width, height)
	if size <= 0 || longer <= size {
		return width, height
	}
	scaled := func(side int) int { return max(1, (side*size+longer/2)/longer) }
	return scaled(width), scaled(height)
}

// average fills p from a larger picture. Lengths are in units that make every
// overlap whole: a source row is p.Height tall and a row of p is height tall.
// So the result is exact, and the same whichever way up the picture is.
func (p *Photo) average(read rowReader, width, height int) {
	line := make([]uint8, 3*width)
	sums := make([]uint32, 3*width)
	row, room := 0, height
	for y := range height {
		read(y, line[:width], line[width:2*width], line[2*width:])
		share := min(p.Height, room)
		addScaled(sums, line, uint32(share))
		if room -= share; room > 0 {
			continue
		}
		for c, plane := range p.Planes {
			averageColumns(plane[row*p.Width:][:p.Width], sums[c*width:][:width], height)
		}
		rest := p.Height - share
		clear(sums)
		addScaled(sums, line, uint32(rest))
		row, room = row+1, height-rest
	}
}

func addScaled(sums []uint32, line []uint8, weight uint32) {
	sums = sums[:len(line)]
	for x, v := range line {
		sums[x] += weight * uint32(v)
	}
}

// averageColumns narrows a row of sums, each of total weight height, into out.
func averageColumns(out []uint8, sums []uint32, height int) {
	width, step := uint64(len(sums)), uint64(len(out))
	area := width * uint64(height)
	x, room, total := 0, width, uint64(0)
	for _, sum := range sums {
		share := min(step, room)
		total += share * uint64(sum)
		if room -= share; room == 0 {
			out[x] = uint8((total + area/2) / area)
			rest := step - share
			x, room, total = x+1, width-rest, rest*uint64(sum)
		}
	}
}

// SetStretched makes p a copy of another photo at the given size, whatever its shape, by area averaging.
func (p *Photo) SetStretched(from *Photo, width, height int) {
	// Averaging only reduces, so a side that is too short has its pixels repeated first.
	across, down := (width+from.Width-1)/from.Width, (height+from.Height-1)/from.Height
	p.Reset(width, height)
	p.average(func(y int, r, g, b []uint8) {
		for c, line := range [3][]uint8{r, g, b} {
			row := from.Planes[c][y/down*from.Width:][:from.Width]
			if across == 1 {
				copy(line, row)
				continue
			}
			for x := range line {
				line[x] = row[x/across]
			}
		}
	}, across*from.Width, down*from.Height)
}
