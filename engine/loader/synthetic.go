package loader

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// The made-up world: an image belongs to a topic, shows a few words that mostly
// go with it, and is tagged with most of those and now and then a wrong one.
const (
	embeddingNoise = 7.0 // against 1 for each word shown
	wordsPerTopic  = 8
	offTopicShare  = 0.3
	taggedShare    = 0.8
	wrongTagShare  = 0.3
	signalShare    = 0.3 // of a histogram's counts
)

// syntheticHistograms have about as many bins, and as many filled, as Corel5k's LEAR features.
var syntheticHistograms = []struct {
	name        string
	bins, draws int
}{{"densehue", 100, 35}, {"densesift", 1000, 600}, {"lab", 4096, 180}, {"rgb", 4096, 400}}

type world struct {
	seed       uint64
	words      []string
	cumulative []float64 // of Zipf's law over the words
	topics     [][wordsPerTopic]int
	directions *linalg.Matrix // each word's part in an embedding
}

func newWorld(words, dims, seed int) *world {
	w := &world{seed: uint64(seed), topics: make([][wordsPerTopic]int, words),
		directions: linalg.NewMatrix(words, dims)}
	total := 0.0
	for rank := range words {
		total += 1 / float64(rank+3)
		w.words, w.cumulative = append(w.words, "w"+strconv.Itoa(rank)), append(w.cumulative, total)
	}
	random := rand.New(rand.NewPCG(w.seed, 0))
	for topic := range w.topics {
		for i := range wordsPerTopic {
			w.topics[topic][i] = w.anyWord(random)
		}
		fillUniform(w.directions.Row(topic), 1, random)
	}
	return w
}

func (w *world) anyWord(random *rand.Rand) int {
	return sort.SearchFloat64s(w.cumulative, random.Float64()*w.cumulative[len(w.words)-1])
}

// fillUniform draws values between −limit and limit, four from each random number.
func fillUniform(values []float32, limit float32, random *rand.Rand) {
	for four := range slices.Chunk(values, 4) {
		bits := random.Uint64()
		for i := range four {
			four[i] = float32(int16(bits>>(16*i))) * (limit / (1 << 15))
		}
	}
}

// scene returns the words that an image shows, and its tags.
func (w *world) scene(random *rand.Rand) (shown []int, tags []string) {
	topic := w.topics[random.IntN(len(w.topics))]
	for range 3 + random.IntN(4) {
		word := topic[random.IntN(wordsPerTopic)]
		if random.Float64() < offTopicShare {
			word = w.anyWord(random)
		}
		if shown = append(shown, word); len(tags) == 0 || random.Float64() < taggedShare {
			tags = append(tags, w.words[word])
		}
	}
	if random.Float64() < wrongTagShare {
		tags = append(tags, w.words[w.anyWord(random)])
	}
	return shown, tags
}

func (w *world) embed(into []float32, shown []int, random *rand.Rand) {
	fillUniform(into, embeddingNoise, random)
	for _, word := range shown {
		for i, value := range w.directions.Row(word) {
			into[i] += value
		}
	}
}

// fillHistogram draws each count from the few bins of a word shown, or else from any bin.
func (w *world) fillHistogram(into []float32, draws int, shown []int, random *rand.Rand) {
	for range draws {
		bin := random.Uint64()
		if random.Float64() < signalShare {
			word := shown[random.IntN(len(shown))]
			bin = rand.NewPCG(w.seed<<32|uint64(word), uint64(len(into)*draws+random.IntN(1+draws/16))).Uint64()
		}
		into[bin%uint64(len(into))] += float32(1 + random.IntN(8))
	}
}

// makeSynthetic makes features and tags of any size. An image depends only on
// the seed and its number within its split.
func makeSynthetic(ctx context.Context, o *options) (*draft, error) {
	train := o.numberOr("images", 10_000)
	tagged := train + o.number("test_images")
	rows := tagged + o.number("untagged_images")
	w := newWorld(o.numberOr("words", 300), o.number("embedding_dims"), o.number("seed"))
	d := &draft{name: "synthetic", description: "made-up features and tags, for measuring speed", words: w.words,
		published: true, generated: true}
	isEmbedding := o.text("own") == "embedding"
	names, widths, total := []string{"embedding"}, []int{w.directions.Cols}, 0
	if !isEmbedding {
		names, widths = nil, nil
		for _, h := range syntheticHistograms {
			names, widths = append(names, h.name), append(widths, h.bins)
		}
	}
	for _, width := range widths {
		total += width
	}
	what := fmt.Sprintf("making %d images", rows)
	if err := work.Reserve(4*float64(rows)*float64(total), what, "lower images="); err != nil {
		return nil, err
	}
	for i, name := range names {
		d.own = append(d.own, dataset.Feature{Name: name, Values: linalg.NewMatrix(rows, widths[i])})
	}
	d.items = make([]item, rows)
	advance := work.Track(ctx, "making images", rows)
	work.Blocks(ctx, rows, 512, func(from, to int) {
		for row := from; row < to; row++ {
			it, stream := item{Image: dataset.Image{ID: strconv.Itoa(row)}, side: trainSide}, 1+row
			if row >= train {
				it.side, stream = testSide, 1+maxImages+row-train
			}
			random := rand.New(rand.NewPCG(w.seed, uint64(stream)))
			var shown []int
			if shown, it.tags = w.scene(random); row >= tagged {
				it.side, it.tags, it.untagged = trainSide, nil, true
			}
			for i, f := range d.own {
				if isEmbedding {
					w.embed(f.Values.Row(row), shown, random)
				} else {
					w.fillHistogram(f.Values.Row(row), syntheticHistograms[i].draws, shown, random)
				}
			}
			d.items[row] = it
		}
		advance(to - from)
	})
	return d, nil
}
