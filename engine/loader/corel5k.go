package loader

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/format"
)

var corelSplits = []struct {
	labels, folder string
	side           side
}{{"training_label", "train", trainSide}, {"test_label", "test", testSide}}

// corel5kPhotos is the dataset.PhotosKey of the release that fetch downloads. Its photos are sound
// and hold no copies, which a test checks, so load need not decode them all to find that out again.
const corel5kPhotos = "0fd267f45cfa6b9f96e68afeb9937d30"

func isCorel5k(path string) bool { return exists(filepath.Join(path, "labels", "training_label")) }

// readCorel5k reads db/train, db/test and labels, whose lines are an id and word numbers from 1.
func readCorel5k(ctx context.Context, folder string, o *options) (*draft, error) {
	// The published vocabularies are the words that both splits have, those that training has, and all.
	needed, ok := map[int][]side{260: {trainSide, testSide}, 371: {trainSide}, 374: nil}[o.numberOr("words", 260)]
	if !ok {
		return nil, fmt.Errorf("words must be 260, 371 or 374 for Corel5k, not %s; min_count= makes other vocabularies",
			o.text("words"))
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	words, err := format.ReadList(filepath.Join(folder, "labels", "words"), format.UTF8)
	if err != nil {
		return nil, err
	}
	words = format.Words(words)
	d := &draft{
		description: "Corel5k, labelled by Duygulu, Barnard, de Freitas and Forsyth (ECCV 2002); photos © Corel",
		published:   true, words: []string{},
	}
	occurs := map[side]map[string]bool{trainSide: {}, testSide: {}}
	for _, split := range corelSplits {
		path := filepath.Join(folder, "labels", split.labels)
		text, err := format.ReadText(path, format.UTF8)
		if err != nil {
			return nil, err
		}
		for number, line := range format.Lines(text) {
			fields := strings.Fields(line)
			file := filepath.Join(folder, "db", split.folder, fields[0]+".jpeg")
			it := item{Image: dataset.Image{ID: fields[0], Path: file}, side: split.side}
			for _, field := range fields[1:] {
				word, err := strconv.Atoi(field)
				if err != nil || word < 1 || word > len(words) {
					return nil, fmt.Errorf("%s: line %d: %q is not a word number from 1 to %d",
						path, number, field, len(words))
				}
				it.tags, occurs[split.side][words[word-1]] = append(it.tags, words[word-1]), true
			}
			d.items = append(d.items, it)
		}
	}
	for _, word := range words {
		keep := true
		for _, side := range needed {
			keep = keep && occurs[side][word]
		}
		if keep {
			d.words = append(d.words, word)
		}
	}
	d.hashPhotos(ctx)
	d.distinct = dataset.PhotosKey(d.images()) == corel5kPhotos
	return d, nil
}
