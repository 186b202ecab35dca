package audit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work/cache"
)

// Each image lies in one of six clusters, and has that cluster's two words.
func clustered() *dataset.Dataset {
	const images, clusters = 120, 6
	random, values := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(images, clusters)
	d := &dataset.Dataset{Train: dataset.Sequence(images), Coverage: make([]dataset.Coverage, images)}
	for word := range 2 * clusters {
		d.Words = append(d.Words, fmt.Sprint("w", word))
	}
	for row := range images {
		for j := range clusters {
			values.Row(row)[j] = float32(random.NormFloat64()) / 10
		}
		cluster := int32(row % clusters)
		values.Row(row)[cluster]++
		d.Images = append(d.Images, dataset.Image{ID: fmt.Sprint(row)})
		d.Tags = append(d.Tags, []int32{2 * cluster, 2*cluster + 1})
	}
	d.Features = []dataset.Feature{{Name: "x", Key: cache.MatrixKey(values), Values: values}}
	return d
}

func TestFaultsLeadButNotWhatIsUnknownOrSettled(t *testing.T) {
	say := func(origin dataset.Origin, statements ...dataset.Statement) dataset.Edit {
		return dataset.Edit{Statements: statements, Origin: origin, Others: dataset.OthersKept}
	}
	w0, w5 := []string{"w0"}, []string{"w5"}
	d := clustered().Edited(
		say(dataset.FromFile, dataset.Statement{Image: "0", Absent: w0}, dataset.Statement{Image: "6", Unknown: w0},
			dataset.Statement{Image: "1", Present: w5}, dataset.Statement{Image: "3", Present: w5}),
		say(dataset.FromUser, dataset.Statement{Image: "12", Absent: w0}, dataset.Statement{Image: "3", Present: w5}),
	)
	p, err := pipeline.New(d, "none")
	if err != nil {
		t.Fatal(err)
	}
	wrong, missing, err := Run(t.Context(), p.With(pipeline.Tagger, tagger.Auto, nil))
	if err != nil {
		t.Fatal(err)
	}
	place := func(list []Suspect, image int, word int32) int {
		return slices.IndexFunc(list, func(s Suspect) bool { return s.Reference == image && s.Word == word })
	}
	got := []int{place(wrong, 1, 5), place(missing, 0, 0),
		place(missing, 6, 0), place(missing, 12, 0), place(wrong, 3, 5)}
	if want := []int{0, 0, -1, -1, -1}; !slices.Equal(got, want) {
		t.Errorf("the places are %v, want %v", got, want)
	}
}
