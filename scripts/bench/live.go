//go:build unix

package main

import (
	"os"

	"egsh/commands/result"
)

// live times what a user waits for on Corel5k.
func live() *result.Table {
	needs("corel5k")
	t := result.NewTable("work", "seconds:%.4f", "peak MiB:%.0f")
	dir := must(os.MkdirTemp("", "egsh-bench"))
	defer os.RemoveAll(dir)
	repeat := func(name string, run func() process) {
		laps := []process{run(), run(), run()}
		t.Add(name, median(laps, func(p process) float64 { return p.seconds }),
			median(laps, func(p process) float64 { return p.mebibytes }))
	}
	// whole times a process, and last only its last command.
	whole := func(text string, env ...string) func() process {
		return func() process { p, _ := runEgsh(text, env...); return p }
	}
	last := func(text string, seconds func(line) float64, env ...string) func() process {
		return func() process {
			p, lines := runEgsh(text, env...)
			p.seconds = seconds(lines[len(lines)-1])
			return p
		}
	}
	took, onePhoto := func(l line) float64 { return l.Seconds }, func(l line) float64 { return l.number("ms") / 1000 }
	const title = "load corel5k; fit kcca; annotate 42"
	cache := "EGSH_CACHE=" + dir
	repeat("egsh -c help", whole("help"))
	repeat(title+", empty cache", func() process { must(0, os.RemoveAll(dir)); return whole(title, cache)() })
	repeat("the same, warm cache", whole(title, cache))
	repeat("a further annotate", last(title+"; annotate 43", took, cache))
	repeat("one new photo on one core, KCCA", last("load corel5k; eval", onePhoto, cache, "GOMAXPROCS=1"))
	repeat("one new photo on one core, EGCap", last("load corel5k; rwr", onePhoto, cache, "GOMAXPROCS=1"))
	repeat("100 graph settings on the test split",
		last("load corel5k; rwr; sweep gamma=0:0.9:0.1 k=5,10 alpha=0.1:0.5:0.1 split=test", took, cache))
	t.Add("load corel5k; extract all", whole("load corel5k; extract all", cache)().seconds)
	t.Add("Table 1(a) after that", whole("run scripts/crossmedia.egsh more=no", cache)().seconds)
	best := whole("run scripts/best.egsh")()
	return t.Add("scripts/best.egsh", best.seconds, best.mebibytes)
}
