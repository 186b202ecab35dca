package feature

import (
	"strconv"

	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/simd"
)

// lbpBins is 59 uniform patterns times 5 levels of contrast.
const lbpBins = 295

// lbpPairs are the channels of the centre and of the ring.
var lbpPairs = [...][2]int{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name:    "lbp",
			Summary: "opponent-colour local binary patterns with contrast (EGCap)",
			Version: "1",
			Settings: setting.Specs{setting.Int("radius", 1, 1, 16,
				"pixels from the centre to the ring of LBP; a list gives a view for each").List()},
		},
		extractors: func(s setting.Values) []extractor {
			var extractors []extractor
			for _, radius := range s.Floats("radius") {
				extractors = append(extractors, lbpExtractor(int(radius)))
			}
			return extractors
		},
	})
}

func lbpExtractor(radius int) extractor {
	name := "lbp"
	if radius != 1 {
		name += "_r" + strconv.Itoa(radius)
	}
	const width = len(lbpPairs) * lbpBins
	return extractor{name: name, width: width, describe: func(w *workspace, _ []coder) ([]float32, error) {
		p, counts := &w.photo, w.zeroCounts(width)
		for i, pair := range lbpPairs {
			simd.LBPHistogram((*[lbpBins]uint32)(counts[i*lbpBins:]),
				p.Planes[pair[0]], p.Planes[pair[1]], p.Width, p.Height, radius)
		}
		return w.normalised(counts), nil
	}}
}
