package feature

import (
	"fmt"
	"slices"
	"testing"

	"egsh/engine/dataset/photo"
	"egsh/engine/simd"
)

func TestFisherSettings(t *testing.T) {
	original, reflected := blotches(61, 47, 3), blotches(61, 47, 3)
	for _, plane := range reflected.Planes {
		for row := range slices.Chunk(plane, reflected.Width) {
			slices.Reverse(row)
		}
	}
	d, images := sampleDataset(t, 6), saved(t, original, reflected, blotches(1, 1, 1), photo.New(2, 300)).Images
	var seen [][]float32
	for _, settings := range []map[string]string{
		{}, {"every": "3"}, {"fine": "true"}, {"mirror": "true"}, {"mirror": "true", "fine": "true"},
	} {
		t.Run(fmt.Sprint(settings), func(t *testing.T) {
			settings["gaussians"], settings["axes"] = "5", "7"
			set := planned(builtins("fisher"), d, settings)
			views := must(set.Describe(t.Context(), images))
			checkRows(t, set, views)
			rows := views[0]
			if rows.Cols != 4*5*7 ||
				slices.ContainsFunc(seen, func(row []float32) bool { return slices.Equal(row, rows.Row(0)) }) {
				t.Errorf("%d values, or the same ones as with other settings", rows.Cols)
			}
			seen = append(seen, rows.Row(0))
			if cosine := simd.Dot(rows.Row(0), rows.Row(1)); cosine > 0.9999 != (settings["mirror"] == "true") {
				t.Errorf("a photo and its mirror image have cosine %v", cosine)
			}
		})
	}
}
