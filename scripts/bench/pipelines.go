//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"egsh/commands/result"
	"egsh/engine/linalg"
)

const (
	baseline  = "scripts/bench/baseline.py"
	egcapLine = "load corel5k words=371; extract lbp; fit cca ridge=0.5 ridge_text=0.001 dims=100; " +
		"graph k=10 alpha=0.1 gamma=0.3 word_k=0; rwr c=0.5"
	kccaLine = "load corel5k-lear; fit kcca kappa=0.5 kappa_text=30 bandwidth=2; tagger 2pknn m=4 w=8 norm=batch; eval"
)

// A race is one pipeline in both programs.
type race struct {
	name, dataset, commands string
	// stages pairs the baseline's stages with our commands, each joined by +.
	stages [][2]string
	// answer names the baseline's row, and the margins are how far our F1 and correlations may be from it.
	answer              string
	f1Margin, rhoMargin float64
}

var races = []race{
	{"egcap", "corel5k", egcapLine,
		[][2]string{{"extract", "load+extract"}, {"fit", "fit"}, {"graph", "graph"}, {"eval", "rwr"}},
		"rwr", 1.5, 1e-2},
	{"kcca", "corel5k-lear", kccaLine,
		[][2]string{{"load", "load"}, {"kernel+fit", "fit"}, {"eval", "tagger+eval"}}, "2pknn norm=batch", 0.7, 1e-3},
}

// A lap is one run of a race, by both.
type lap struct {
	theirs, ours           process
	theirStages, ourStages map[string]float64
}

func (r race) run() lap {
	l := lap{theirs: runPython(baseline, r.name, needs(r.dataset)), ourStages: map[string]float64{}}
	answers := decode[map[string]any](l.theirs.output)
	l.theirStages = decode[struct{ Seconds map[string]float64 }](l.theirs.output).Seconds
	var lines []line
	l.ours, lines = runEgsh(r.commands)
	for _, line := range lines {
		if l.ourStages[line.Command] = line.Seconds; line.Command != "fit" {
			continue
		}
		for i, rho := range answers["correlations"].([]any) {
			r.check("a correlation", line.Rows[0]["correlations"].([]any)[i].(float64), rho.(float64), r.rhoMargin)
		}
	}
	r.check("F1", lines[len(lines)-1].number("F1"), answers[r.answer].(map[string]any)["F1"].(float64), r.f1Margin)
	return l
}

func (r race) check(what string, ours, theirs, margin float64) {
	if math.Abs(ours-theirs) > margin {
		log.Fatalf("%s: %s is %v, and the baseline's is %v", r.name, what, ours, theirs)
	}
}

func sum(stages map[string]float64, names string) (total float64) {
	for name := range strings.SplitSeq(names, "+") {
		total += stages[name]
	}
	return total
}

func pipelines() *result.Table {
	t := result.NewTable("pipeline", "measure", "baseline:%.3f", "egsh:%.3f", "ratio:%.2f")
	for _, r := range races {
		r.run() // Numba compiles, and the files enter the system's cache.
		var laps []lap
		for range *runs {
			laps = append(laps, r.run())
		}
		add := func(measure string, theirs, ours func(lap) float64) {
			a, b := median(laps, theirs), median(laps, ours)
			t.Add(r.name, measure, a, b, a/b)
		}
		add("whole process, s", func(l lap) float64 { return l.theirs.seconds },
			func(l lap) float64 { return l.ours.seconds })
		add("peak memory, GiB", func(l lap) float64 { return l.theirs.mebibytes / 1024 },
			func(l lap) float64 { return l.ours.mebibytes / 1024 })
		for _, stage := range r.stages {
			add(stage[0]+", s", func(l lap) float64 { return sum(l.theirStages, stage[0]) },
				func(l lap) float64 { return sum(l.ourStages, stage[1]) })
		}
		if r.name == "egcap" {
			_, lines := runEgsh(r.commands + "; for g in 0.4 0.5 0.6 0.7 0.8 0.9 1 { set gamma=$g; eval }")
			var retunes []float64
			for i := 5; i < len(lines); i += 2 {
				retunes = append(retunes, lines[i].Seconds+lines[i+1].Seconds)
			}
			add("set gamma; eval, s", func(l lap) float64 { return l.theirStages["eval"] },
				func(lap) float64 { return median(retunes, itself) })
		}
	}
	return t
}

func itself(x float64) float64 { return x }

const productSize, choleskySize = 3000, 4500

func blas() *result.Table {
	t := result.NewTable("work", "OpenBLAS GFLOP/s:%.0f", "egsh GFLOP/s:%.0f", "share:%.2f")
	run := runPython("scripts/bench/blas.py", fmt.Sprint(productSize), fmt.Sprint(choleskySize))
	theirs := decode[map[string]float64](run.output)
	add := func(name string, flops, seconds float64) {
		t.Add(name, flops/theirs[name]/1e9, flops/seconds/1e9, theirs[name]/seconds)
	}
	timeBLAS[float32]("float32", add)
	timeBLAS[float64]("float64", add)
	return t
}

func timeBLAS[T linalg.Float](name string, add func(name string, flops, seconds float64)) {
	ctx := context.Background()
	a, out := linalg.New[T](productSize, productSize), linalg.New[T](productSize, productSize)
	positive := linalg.New[T](choleskySize, choleskySize)
	for _, m := range []*linalg.Dense[T]{a, positive} {
		for i := range m.Data {
			m.Data[i] = T(rand.Float64())
		}
	}
	for i := range choleskySize {
		positive.Row(i)[i] += choleskySize
	}
	product, factor := math.Inf(1), math.Inf(1)
	for range 5 {
		copied, start := positive.Clone(), time.Now()
		linalg.Gemm(ctx, false, false, 1, a, a, 0, out)
		product, start = min(product, time.Since(start).Seconds()), time.Now()
		must(0, linalg.Cholesky(ctx, copied))
		factor = min(factor, time.Since(start).Seconds())
	}
	add("GEMM "+name, 2*productSize*productSize*productSize, product)
	add("Cholesky "+name, choleskySize*choleskySize*choleskySize/3, factor)
}
