package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/loader/demo"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work/cache"
)

// The cross-media paper's pipeline: KCCA, then 2PKNN among the neighbours in its space.
func Example_crossMedia() {
	// The store keeps what several stages need, such as the features.
	ctx := cache.With(context.Background(), cache.NewStore("", 1<<30, 0))
	data := demo.Dataset(200, 1)
	p, err := pipeline.New(data, "kcca")
	if err != nil {
		log.Fatal(err)
	}
	p.Steps[pipeline.Features] = pipeline.Step{Args: []string{"lbp", "hsv"}}
	model, err := p.With(pipeline.Tagger, "2pknn", setting.Values{"m": "3"}).Model(ctx)
	if err != nil {
		log.Fatal(err)
	}
	scores, err := model.Score(ctx, tagger.Query{Batch: dataset.Rows(data.Test)})
	if err != nil {
		log.Fatal(err)
	}
	tags, truth := metric.Top(scores.Row(0), 5), data.TruthOf(data.Test[0])
	fmt.Printf("%d images by %d words\n", scores.Rows, scores.Cols)
	fmt.Println("the first image's best tag is right:", slices.Contains(truth, tags[0]))
	// Output:
	// 40 images by 34 words
	// the first image's best tag is right: true
}

// EGCap: CCA, a graph of images and words, and a random walk with restart.
func Example_egcap() {
	// With a store, each gamma after the first redoes only the weights and the walk.
	ctx := cache.With(context.Background(), cache.NewStore("", 1<<30, 0))
	p, err := pipeline.New(demo.Dataset(200, 1), "cca")
	if err != nil {
		log.Fatal(err)
	}
	for _, gamma := range []string{"0", "0.6"} {
		walk := p.With(pipeline.Graph, "graph", setting.Values{"k": "10", "gamma": gamma}).
			With(pipeline.Tagger, "rwr", nil)
		tallies, err := walk.Evaluate(ctx, pipeline.Protocol{Split: "test", Choice: metric.Choice{N: 5}})
		if err != nil {
			log.Fatal(err)
		}
		precision, _ := p.Methods.Metrics.Find("iP")
		value, err := precision.Compute(ctx, tallies[0])
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("gamma=%s: %d images, over 30%% of tags right: %t\n", gamma, len(tallies[0].Chosen), value > 30)
	}
	// Output:
	// gamma=0: 40 images, over 30% of tags right: true
	// gamma=0.6: 40 images, over 30% of tags right: true
}
