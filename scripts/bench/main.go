//go:build unix

// Bench times egsh beside the Python baseline, and prints tables of medians. make bench runs it.
//
//	go run ./scripts/bench [flags] [pipelines|live|commands|networks|scale|growth|blas]…
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"egsh/commands/result"
	"egsh/shell/render"
)

var (
	egsh       = flag.String("egsh", "./egsh", "the binary to time")
	python     = flag.String("python", "python3", "a Python with the packages that docs/speed.md lists")
	photos     = flag.Int("photos", 64, "photos for each network to embed")
	runs       = flag.Int("runs", 7, "runs of each pipeline")
	only       = flag.String("only", "", "the rows of scale to run, among words,million,graph,rank,folder,pixels")
	tokens     = flag.String("tokens", "", "an NPY file in which to keep the patch tokens of the graph row between runs")
	sizes      = flag.String("sizes", "1,10,200", "the datasets of growth, in multiples of Corel5k")
	patience   = flag.Duration("patience", 150*time.Second, "how long a command may take at the prompt before Ctrl-C")
	promptOnly = flag.Bool("prompt", false, "time growth only at the prompt, in a third of the time")
	data       = os.Getenv("EGSH_DATA")
)

var parts = map[string]func() *result.Table{
	"pipelines": pipelines, "blas": blas, "live": live, "commands": everyCommand, "networks": networks, "scale": scale,
	"growth": growth,
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	*egsh = must(filepath.Abs(*egsh))
	names := flag.Args()
	if len(names) == 0 {
		// The last two make this process large, and a child's peak memory starts from its parent's.
		names = []string{"pipelines", "live", "commands", "networks", "blas"}
	}
	for _, name := range names {
		if parts[name] == nil {
			log.Fatalf("there is no benchmark named %s", name)
		}
		show(name, parts[name]())
	}
}

func show(title string, table *result.Table) {
	terminal := render.Terminal{Out: os.Stdout}
	must(0, terminal.Render(&result.Output{Text: "\n# " + title, Tables: []*result.Table{table}}))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func median[T any](items []T, value func(T) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func needs(dataset string) string {
	path := filepath.Join(data, dataset)
	if _, err := os.Stat(path); data == "" || err != nil {
		log.Fatalf("this benchmark needs %s in the folder that EGSH_DATA names", dataset)
	}
	return path
}
