//go:build unix

package main

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"egsh/commands/result"
)

// A scaleTable has a row for each piece of work that once fell off a cliff.
type scaleTable struct {
	*result.Table
	scratch string
}

func (t scaleTable) add(work, target string, seconds, mebibytes any, note string, args ...any) {
	t.Add(work, target, seconds, mebibytes, fmt.Sprintf(note, args...))
	fmt.Fprintln(os.Stderr, "done:", work)
}

// scale times many words, many images and large photos. Making or loading the data is left out unless a row names it.
func scale() *result.Table {
	t := scaleTable{
		result.NewTable("work", "target", "seconds:%.3g", "peak MiB:%.0f", "note"),
		must(os.MkdirTemp("", "egsh-bench")),
	}
	defer os.RemoveAll(t.scratch)
	for _, row := range []struct {
		name string
		run  func()
	}{
		{"words", t.manyWords}, {"million", t.millionImages}, {"rank", t.lowRank},
		{"folder", t.largeFolder}, {"pixels", t.largePhotos},
		{"graph", t.millionGraph}, // It makes this process large, and a child's peak memory starts from its parent's.
	} {
		if *only == "" || strings.Contains(*only, row.name) {
			row.run()
		}
	}
	return t.Table
}

func (t scaleTable) cache() string { return "EGSH_CACHE=" + filepath.Join(t.scratch, "cache") }

func (t scaleTable) manyWords() {
	load := rawTags()
	runEgsh(load+"; extract fisher lbp hsv every=3", t.cache())
	for _, choice := range []string{"", "fit kcca; "} {
		p, lines := runEgsh(load+"; "+choice+"eval time=false", t.cache())
		t.add("NUS-WIDE's raw tags: "+choice+"eval", "5 s", p.seconds, p.mebibytes, "%.0f words",
			lines[0].number("words"))
	}
	for _, words := range []int{5000, 10000, 20000} {
		p, lines := runEgsh(fmt.Sprintf("load synthetic images=10000 words=%d; eval", words))
		t.add(fmt.Sprintf("10,000 images and %d words: eval", words), "60 s, 3 GiB", p.seconds-lines[0].Seconds,
			p.mebibytes, "")
	}
}

func rawTags() string {
	folder := needs("nuswide-1800")
	return fmt.Sprintf("load '%s' tags=[train_text_tags.txt,test_text_tags.txt] encoding=latin1 "+
		"keep_untagged=false skip_bad=true", folder)
}

func (t scaleTable) millionImages() {
	saved := filepath.Join(t.scratch, "million.egz")
	defer os.Remove(saved)
	p, lines := runEgsh("load synthetic images=1000000 test_images=10000 words=1000 embedding_dims=768; " +
		"export tags test '" + filepath.Join(t.scratch, "tags.csv") + "'; eval; save '" + saved + "'")
	t.add("1,000,000 × 768 and 1,000 words: 10,000 annotations", "240 s, 6 GiB", lines[1].Seconds, p.mebibytes,
		"mAP %.1f", lines[2].number("mAP"))
	p, lines = runEgsh("open '" + saved + "'; annotate 1; annotate 2")
	t.add("reopening the million", "2 s", lines[0].Seconds, p.mebibytes, "")
	t.add("its first annotation", "0.05 s", lines[1].Seconds, nil, "")
	t.add("its next", "0.05 s", lines[2].Seconds, nil, "")
}

func (t scaleTable) lowRank() {
	needs("corel5k")
	_, lines := runEgsh("load corel5k; fit kcca rank=exact; eval; fit kcca rank=2048; eval", t.cache())
	t.add("Corel5k at rank 2,048", "F1 within 0.3", lines[3].Seconds, nil, "F1 %.1f, and %.1f exact",
		lines[4].number("F1"), lines[2].number("F1"))
}

// largeFolder tags copies of Corel5k's photos. Bytes after a JPEG's end make each a photo of its own to egsh.
func (t scaleTable) largeFolder() {
	originals := must(filepath.Glob(filepath.Join(needs("corel5k"), "db", "*", "*.jp*g")))
	folder, made := filepath.Join(t.scratch, "folder"), 0
	must(0, os.Mkdir(folder, 0o777))
	const fit = "load corel5k; extract lbp hsv; "
	runEgsh(fit+"annotate 1", t.cache())
	for _, photos := range []int{5000, 50000} {
		for ; made < photos; made++ {
			data := fmt.Append(must(os.ReadFile(originals[made%len(originals)])), made)
			must(0, os.WriteFile(filepath.Join(folder, fmt.Sprint(made, ".jpg")), data, 0o666))
		}
		p, _ := runEgsh(fmt.Sprintf("%sexport tags '%s' '%[2]s%d.csv'", fit, folder, photos), t.cache())
		t.add(fmt.Sprintf("tagging a folder of %d photos", photos), "no growth", p.seconds, p.mebibytes, "lbp and hsv")
	}
}

// ramps is a picture of any size that takes no memory.
type ramps struct {
	image.Rectangle
	phase int
}

func (r ramps) At(x, y int) color.Color {
	return color.RGBA{uint8(x/7 + r.phase*y/50), uint8(y / 5), uint8(x * y / (997 + 311*r.phase)), 255}
}

func (ramps) ColorModel() color.Model { return color.RGBAModel }

func (t scaleTable) largePhotos() {
	const photos = 10
	folder := filepath.Join(t.scratch, "large")
	must(0, os.Mkdir(folder, 0o777))
	for i := range photos {
		file := must(os.Create(filepath.Join(folder, fmt.Sprint(i, ".jpg"))))
		must(0, errors.Join(jpeg.Encode(file, ramps{image.Rect(0, 0, 6000, 4000), i}, nil), file.Close()))
	}
	p, lines := runEgsh("load '"+folder+"'; extract lbp hsv", t.cache())
	t.add("ten 24-megapixel photos: load", "decoded once", lines[0].Seconds, p.mebibytes, "then %.2f s to extract",
		lines[1].Seconds)

	file := must(os.Create(filepath.Join(t.scratch, "huge.png")))
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	must(0, errors.Join(encoder.Encode(file, ramps{Rectangle: image.Rect(0, 0, 14000, 14000)}), file.Close()))
	command := exec.Command(*egsh, "--no-cache", "-c", "load demo images=20; extract rgb; annotate '"+file.Name()+"'")
	command.Env = append(os.Environ(), "GOMEMLIMIT=512MiB")
	outcome := "read"
	p, err := attempt(command)
	if err != nil {
		outcome = "refused"
	}
	t.add("a 196-megapixel PNG under 512 MiB", "within it, or refused", p.seconds, p.mebibytes, "%s", outcome)
}
