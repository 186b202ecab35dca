package feature

import (
	"cmp"
	"math"
	"slices"

	"egsh/engine/feature/patch"
	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

const (
	// Regions is how many regions a row of the regions feature has room for, largest first.
	Regions = 6

	// RegionWidth is how many values describe a region: its share of the area,
	// which is 0 if it is absent, then its colour, texture, centre and extent.
	RegionWidth = 1 + patch.CellColours + patch.TextureWidth + 4
)

// Where each part of a region's values starts.
const (
	regionColour  = 1
	regionTexture = regionColour + patch.CellColours
	regionCentre  = regionTexture + patch.TextureWidth
	regionExtent  = regionCentre + 2
)

const (
	segmentRounds = 8
	// positionWeight is the difference of colour that crossing the whole photo is worth.
	positionWeight = 0.3
)

func init() {
	register("colour, texture, position and size of up to six regions (GCap)", "2",
		extractor{name: "regions", width: Regions * RegionWidth, describe: describeRegions})
}

// A site is where a cell lies in the space that is segmented: three colours, then x and y.
type site [5]float32

// A segmentation cuts a photo into regions by k-means on its cells.
type segmentation struct {
	cells  linalg.Matrix // each described as a region of its own, with x² and y² for its extent
	sites  []site
	labels []uint8
}

func describeRegions(w *workspace, _ []coder) ([]float32, error) {
	s := &w.segments
	s.describeCells(w.scales())
	for range segmentRounds {
		s.relabel()
	}
	var regions [Regions][RegionWidth]float32
	for i, label := range s.labels {
		for j, value := range s.cells.Row(i) {
			regions[label][j] += value
		}
	}
	slices.SortStableFunc(regions[:], func(a, b [RegionWidth]float32) int { return cmp.Compare(b[0], a[0]) })
	w.row = w.row[:0]
	for i := range regions {
		w.row = append(w.row, regions[i][:]...)
		region, count := w.row[i*RegionWidth:], regions[i][0]
		simd.Scale(1/max(count, 1), region)
		region[0] = count / float32(len(s.labels))
		for axis := range 2 {
			mean := region[regionCentre+axis]
			region[regionExtent+axis] = float32(math.Sqrt(float64(max(region[regionExtent+axis]-mean*mean, 0))))
		}
	}
	return w.row, nil
}

// describeCells also gives the first labels, which are tiles: two across and three down.
func (s *segmentation) describeCells(p *patch.Pyramid) {
	colours := p.Cells(0)
	rows, cols := colours.Rows, colours.Cols/patch.CellColours
	plane.Reshape(&s.cells, rows*cols, RegionWidth)
	s.sites, s.labels = plane.Sized(s.sites, rows*cols), plane.Sized(s.labels, rows*cols)
	for i := range s.sites {
		row, col, cell := i/cols, i%cols, s.cells.Row(i)
		x, y := (float32(col)+0.5)/float32(cols), (float32(row)+0.5)/float32(rows)
		colour := colours.Row(row)[col*patch.CellColours:][:patch.CellColours]
		cell[0] = 1
		copy(cell[regionColour:], colour)
		p.Texture(cell[regionTexture:regionCentre], col, row)
		cell[regionCentre], cell[regionCentre+1], cell[regionExtent], cell[regionExtent+1] = x, y, x*x, y*y
		s.sites[i] = site{colour[0], colour[1], colour[2], positionWeight * x, positionWeight * y}
		s.labels[i] = uint8(row*3/rows*2 + col*2/cols)
	}
}

// relabel is one round of k-means. A region that loses all its cells stays absent.
func (s *segmentation) relabel() {
	var (
		centres [Regions]site
		counts  [Regions]float32
	)
	for i, label := range s.labels {
		c, at := &centres[label], &s.sites[i]
		c[0], c[1], c[2], c[3], c[4] = c[0]+at[0], c[1]+at[1], c[2]+at[2], c[3]+at[3], c[4]+at[4]
		counts[label]++
	}
	for k, count := range counts {
		for j := range centres[k] {
			centres[k][j] /= count // NaN, to which nothing is nearest, if there are no cells
		}
	}
	for i := range s.sites {
		at, least := &s.sites[i], float32(math.Inf(1))
		for k := range centres {
			c := &centres[k]
			d0, d1, d2, d3, d4 := at[0]-c[0], at[1]-c[1], at[2]-c[2], at[3]-c[3], at[4]-c[4]
			if d := d0*d0 + d1*d1 + d2*d2 + d3*d3 + d4*d4; d < least {
				least, s.labels[i] = d, uint8(k)
			}
		}
	}
}
