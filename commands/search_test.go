package commands

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/feature"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work/cache"
)

// BenchmarkSearch times the whole command, with a new query each time, over 100,000 photos whose embeddings are
// random. EGSH_CLIP may name another model than the default.
func BenchmarkSearch(b *testing.B) {
	const photos = 100_000
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	store := cache.NewStore(b.TempDir(), 4<<30, 4<<30)
	ctx, model := cache.With(b.Context(), store), cmp.Or(os.Getenv("EGSH_CLIP"), hub.CLIP)
	files, err := hub.Open(ctx, model)
	if err != nil {
		b.Skip(err)
	}
	info, err := encoder.Inspect(files.Dir)
	check(err)

	d := &dataset.Dataset{Name: "photos", Tags: make([][]int32, photos), Untagged: dataset.Sequence(photos)}
	for i := range photos {
		d.Images = append(d.Images, dataset.Image{ID: fmt.Sprint(i, ".jpg"), Hash: cache.NewKey(i)})
	}
	s := session.New()
	s.Objects, s.Chosen[pipeline.Dataset] = []session.Object{{ID: 1, Name: d.Name, Data: d}}, 1
	step := pipeline.Step{Method: "extract", Args: []string{"clip"}, Settings: setting.Values{"model": model}}
	chain, err := s.Choose(ctx, "", pipeline.Features, step)
	check(err)
	features, err := chain.Features()
	check(err)
	embeddings, random := linalg.NewMatrix(photos, info.Width), rand.New(rand.NewPCG(1, 2))
	for i := range embeddings.Data {
		embeddings.Data[i] = random.Float32() - 0.5
	}
	store.Pin(features.Records(feature.Extracted{"values/clip": embeddings}), false)

	command, err := Find(&Builtins, "search")
	check(err)
	for _, kind := range []struct{ name, query string }{{"text", "a dog on beach %d"}, {"photo", "untagged:%d"}} {
		b.Run(kind.name, func(b *testing.B) {
			searches := 0
			search := func() {
				searches++
				_, err := command.Execute(ctx, &Call{Session: s, Args: []string{fmt.Sprintf(kind.query, searches)}})
				if err != nil {
					b.Fatal(err)
				}
			}
			search() // The first loads the tower, or packs the embeddings.
			for b.Loop() {
				search()
			}
		})
	}
}
