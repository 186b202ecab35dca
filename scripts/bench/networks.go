//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"egsh/commands/result"
	"egsh/engine/dataset/photo"
	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

// These match networks.py.
const (
	dinoPhotos, clipPhotos, clipTexts = "DINOv2 photos", "CLIP photos", "CLIP texts"
	texts, textLength, rounds         = 512, 8, 2
)

// A pace is how fast a runtime does some work, and its cosines to float32.
type pace struct {
	Work, Runtime     string
	Rate, Mean, Least float64
}

// networks times the pretrained networks beside Python's runtimes, from files to features.
func networks() *result.Table {
	dir := must(os.MkdirTemp("", "egsh-bench"))
	defer os.RemoveAll(dir)
	samplePhotos(dir)
	runEgsh("fetch dino")
	var theirs []pace
	for text := range bytes.Lines(runPython("scripts/bench/networks.py", dir, hub.DINO).output) {
		theirs = append(theirs, decode[pace](text))
	}
	dino, dinoFloats := bothPrecisions(dir, dinoPhotos, "dino patches=256")
	defaults, _, peak := extract(dir, "whole", "dino")
	prompt, cold := onePhoto(dir)
	clip, clipFloats := bothPrecisions(dir, clipPhotos, "clip model="+filepath.Join(dir, "clip"))
	text := embedTexts(filepath.Join(dir, "clip"))

	all := slices.Concat(theirs, []pace{dinoFloats, dino, clipFloats, clip, text})
	slices.SortStableFunc(all, func(a, b pace) int { return cmp.Compare(b.Work, a.Work) })
	paces := result.NewTable("work", "runtime", "a second:%.1f", "mean cosine:%.5f", "least:%.5f")
	for _, p := range all {
		paces.Add(p.Work, p.Runtime, p.Rate, p.Mean, p.Least)
	}
	show("runtimes, on "+simd.Path(), paces)

	t := result.NewTable("work", "egsh:%.1f", "rival", "its rate:%.1f", "ratio:%.2f", "target")
	against := func(name, work string, ours float64, target string, eligible func(pace) bool) {
		rivals := slices.DeleteFunc(slices.Clone(theirs), func(p pace) bool { return p.Work != work || !eligible(p) })
		best := slices.MaxFunc(rivals, func(a, b pace) int { return cmp.Compare(a.Rate, b.Rate) })
		t.Add(name, ours, best.Runtime, best.Rate, ours/best.Rate, target)
	}
	faithful := func(p pace) bool { return p.Mean >= 0.998 }
	named := func(part string) func(pace) bool {
		return func(p pace) bool { return strings.Contains(p.Runtime, part) }
	}
	against("the same 256 patches, photos/s", dinoPhotos, dino.Rate, "1.5x", faithful)
	against("our defaults", dinoPhotos, defaults, "2x", faithful)
	against("precision=float32", dinoPhotos, dinoFloats.Rate, "1x", named("float32"))
	against("CLIP, float32", clipPhotos, clipFloats.Rate, "1x", named("float32"))
	against("CLIP, auto", clipPhotos, clip.Rate, "1x", named("int8"))
	against("CLIP, texts/s", clipTexts, text.Rate, "1x", named("float32"))
	t.Add("one new photo at the prompt, ms", 1000*prompt, nil, nil, nil, "40")
	t.Add("from a cold process, ms", 1000*cold, nil, nil, nil, "500")
	return t.Add("peak while extracting, MiB", peak, nil, nil, nil, "500")
}

// samplePhotos fills folders from Corel5k: whole has photos under two tags, and squares has their
// middles, which every runtime cuts into 16×16 patches. warm and new have other photos.
func samplePhotos(dir string) {
	paths := must(filepath.Glob(filepath.Join(needs("corel5k"), "db", "test", "*")))
	put := func(data []byte, path ...any) {
		name := filepath.Join(dir, fmt.Sprint(path...)+".jpg")
		must(0, os.MkdirAll(filepath.Dir(name), 0o755))
		must(0, os.WriteFile(name, data, 0o644))
	}
	for i, path := range paths[:min(*photos, len(paths)-4)] {
		data := must(os.ReadFile(path))
		put(data, "whole/", []string{"odd/", "even/"}[i%2], i)
		var p photo.Photo
		must(0, photo.Decode(data, &p, 0))
		side := min(p.Width, p.Height)
		middle := image.Rect(0, 0, side, side).Add(image.Pt(p.Width-side, p.Height-side).Div(2))
		var square bytes.Buffer
		must(0, jpeg.Encode(&square, p.Image().SubImage(middle), nil))
		put(square.Bytes(), "squares/", i)
	}
	for i, path := range paths[len(paths)-4:] {
		put(must(os.ReadFile(path)), []string{"warm/", "new/"}[i/2], i%2)
	}
}

// extract returns the best rate of a feature on a folder, its values, and the peak memory.
// Like the rivals, the network is loaded and warmed beforehand.
func extract(dir, folder, feature string) (rate float64, values *linalg.Matrix, mebibytes float64) {
	out := filepath.Join(dir, "features.npy")
	for range rounds {
		p, lines := runEgsh(fmt.Sprintf("load %[1]s/warm; extract %[3]s; load %[1]s/%[2]s; extract %[3]s; "+
			"export features %[4]s replace=true", dir, folder, feature, out))
		data := must(os.ReadFile(out))
		values = must(format.ReadNPY[float32](context.Background(), bytes.NewReader(data), int64(len(data))))
		rate, mebibytes = max(rate, float64(values.Rows)/lines[3].Seconds), max(mebibytes, p.mebibytes)
	}
	return rate, values, mebibytes
}

func bothPrecisions(dir, work, feature string) (auto, floats pace) {
	auto, floats = pace{Work: work, Runtime: "egsh auto", Least: 1}, pace{work, "egsh float32", 0, 1, 1}
	var got, want *linalg.Matrix
	auto.Rate, got, _ = extract(dir, "squares", feature)
	floats.Rate, want, _ = extract(dir, "squares", feature+" precision=float32")
	for i := range want.Rows {
		a, b := got.Row(i), want.Row(i)
		cosine := float64(simd.Dot(a, b) * linalg.InverseLength(a) * linalg.InverseLength(b))
		auto.Mean, auto.Least = auto.Mean+cosine/float64(want.Rows), min(auto.Least, cosine)
	}
	return auto, floats
}

// onePhoto returns the seconds to tag a new photo in a running shell, and in a new process that opens a session.
func onePhoto(dir string) (prompt, cold float64) {
	runEgsh(fmt.Sprintf("load %[1]s/whole; extract dino; annotate %[1]s/warm/0.jpg; save %[1]s/work.egz", dir))
	first := fmt.Sprintf("open %[1]s/work.egz; annotate %[1]s/new/0.jpg", dir)
	var prompts, colds []float64
	for range 3 {
		p, _ := runEgsh(first)
		_, lines := runEgsh(fmt.Sprintf("%s; annotate %s/new/1.jpg", first, dir))
		prompts, colds = append(prompts, lines[2].Seconds), append(colds, p.seconds)
	}
	return median(prompts, itself), median(colds, itself)
}

// embedTexts runs in this process, from ids, as its rival does.
func embedTexts(folder string) pace {
	ctx, ids := context.Background(), make([][]int32, texts)
	for i := range ids {
		ids[i] = slices.Concat([]int32{49406}, slices.Repeat([]int32{int32(1000 + i)}, textLength-2), []int32{49407})
	}
	tower, p := must(encoder.LoadTextTower(ctx, folder, encoder.Float32)), pace{clipTexts, "egsh float32", 0, 1, 1}
	for range rounds {
		start := time.Now()
		must(tower.Embed(ctx, ids))
		p.Rate = max(p.Rate, texts/time.Since(start).Seconds())
	}
	return p
}
