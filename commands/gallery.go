package commands

import (
	"fmt"
	"slices"

	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/neighbour"
	"egsh/engine/tagger"
)

// A gallery illustrates a table, so it stops early and leaves the rest to the rows.
const (
	mostTiles  = 12 // in a strip
	mostStrips = 6
)

// illustrated returns a table with the start of its strips, less the images that have no pixels.
func illustrated(t *result.Table, strips ...result.Strip) *result.Output {
	var gallery result.Gallery
	all, kept := 0, 0
	for _, strip := range strips {
		strip.Tiles = slices.DeleteFunc(strip.Tiles, func(tile result.Tile) bool { return tile.Image.Hash == "" })
		if all += len(strip.Tiles); len(strip.Tiles) > 0 && len(gallery.Strips) < mostStrips {
			strip.Tiles = slices.Clone(strip.Tiles[:min(len(strip.Tiles), mostTiles)])
			gallery.Strips, kept = append(gallery.Strips, strip), kept+len(strip.Tiles)
		}
	}
	r := result.Of(t)
	if kept < all {
		gallery.Title = fmt.Sprintf("%d of the %d photos", kept, all)
	}
	if kept > 0 {
		r.Galleries = []result.Gallery{gallery}
	}
	return r
}

// tileOf shows an image with some tags, ticking those that are also in ticked.
func tileOf(d *dataset.Dataset, image dataset.Image, caption string, tags, ticked []int32) result.Tile {
	tile := result.Tile{Image: image, Caption: caption}
	for _, word := range tags {
		tag := result.Tag{Word: d.Words[word]}
		if slices.Contains(ticked, word) {
			tag.Mark = result.Hit
		}
		tile.Tags = append(tile.Tags, tag)
	}
	return tile
}

// judgedTile shows the words given to an image, marked against its truth, and then its other true tags,
// marked as others.
func judgedTile(d *dataset.Dataset, s subject, given []int32, others result.Mark) result.Tile {
	truth, _ := s.truth(d)
	tile := tileOf(d, s.Image, s.ID, given, truth)
	for i, word := range given {
		if s.state(d, word) == dataset.Absent {
			tile.Tags[i].Mark = result.Wrong
		}
	}
	for _, word := range truth {
		if !slices.Contains(given, word) {
			tile.Tags = append(tile.Tags, result.Tag{Word: d.Words[word], Mark: others})
		}
	}
	return tile
}

// neighbourStrip shows an image and then its neighbours, ticking the tags that they share with it.
func neighbourStrip(
	d *dataset.Dataset, tags [][]int32, space string, s subject, list []neighbour.Neighbour,
) result.Strip {
	truth, _ := s.truth(d)
	if space = "in " + space; space == "in none" {
		space = "with no projection"
	}
	strip := result.Strip{
		Label: s.ID + " and its neighbours " + space, Tiles: []result.Tile{tileOf(d, s.Image, s.ID, truth, nil)},
	}
	for _, n := range list {
		image := d.TrainImage(int(n.Index))
		strip.Tiles = append(strip.Tiles, tileOf(d, image, image.ID, tags[n.Index], truth))
	}
	return strip
}

// foundTile shows an image that a search found, with the words sought marked among its true tags.
func foundTile(d *dataset.Dataset, s subject, words []int) result.Tile {
	var sought []int32
	for _, word := range words {
		sought = append(sought, int32(word))
	}
	if _, known := s.truth(d); !known {
		sought = nil
	}
	return judgedTile(d, s, sought, result.Plain)
}

// reasonStrip shows an image and then the neighbours behind a word, each once, with its share of total.
func reasonStrip(
	d *dataset.Dataset, s subject, word int, reasons []tagger.Reason, shown int, total float64,
) result.Strip {
	strip := result.Strip{
		Label: s.ID + " and the neighbours behind " + d.Words[word], Tiles: []result.Tile{foundTile(d, s, []int{word})},
	}
	amounts, tags := map[int32]float64{}, d.TrainTags()
	for _, r := range reasons {
		amounts[r.Index] += r.Amount
	}
	for _, r := range reasons[:shown] {
		if amount, first := amounts[r.Index]; first {
			image := d.TrainImage(int(r.Index))
			caption := fmt.Sprintf("%.0f%% %s", 100*amount/total, image.ID)
			strip.Tiles = append(strip.Tiles, tileOf(d, image, caption, tags[r.Index], []int32{int32(word)}))
			delete(amounts, r.Index)
		}
	}
	return strip
}
