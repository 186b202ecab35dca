package commands

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/engine/dataset"
)

// A ranking is what a search found.
type ranking struct {
	images dataset.Batch
	scores []float64

	sought         []int    // the known words that were asked for
	through        []string // the known words that stood in for others
	title, caption string
}

// unlisted is the score of an image that is to be left out.
var unlisted = math.Inf(-1)

func (r *ranking) image(d *dataset.Dataset, i int) dataset.Image {
	if r.images.Photos != nil {
		return r.images.Photos[i]
	}
	return d.Images[r.images.Rows[i]]
}

// best returns the places of the n highest scores that reach least, highest first, and ties in their order.
// It sorts only what could still be among them, so a few of many cost one pass.
func best(scores []float64, n int, least float64) (places []int) {
	settle := func() {
		slices.SortFunc(places, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
		places = places[:min(len(places), n)]
	}
	toBeat := unlisted
	for place, score := range scores {
		if score >= least && score > toBeat {
			if places = append(places, place); len(places)/2 > n {
				settle()
				toBeat = scores[places[n-1]]
			}
		}
	}
	settle()
	return places
}

// show lists the images that a search's n and min ask for.
func (r *ranking) show(d *dataset.Dataset, c *Call) *result.Output {
	n, least := c.Settings.Int("n"), unlisted
	if c.Settings.Text("min") != "off" {
		if least = c.Settings.Float("min"); !c.Given("n") {
			n = len(r.scores)
		}
	}
	t := result.NewTable("rank", "image", "row", "score:%.3g", "true", "tags", "-through")
	var strip result.Strip
	for rank, i := range best(r.scores, n, least) {
		s := subject{r.image(d, i), -1, -1}
		if r.images.Photos == nil {
			s = rowSubject(d, r.images.Rows[i])
		}
		var row, tags, through any
		if place, tested := slices.BinarySearch(d.Test, s.row); tested {
			row = place
		}
		if truth, known := s.truth(d); known {
			tags = wordsOf(d, truth)
		}
		if r.through != nil {
			through = r.through
		}
		t.Add(rank+1, s.ID, row, r.scores[i], r.verdict(d, s), tags, through)
		strip.Tiles = append(strip.Tiles, foundTile(d, s, r.sought))
	}
	for _, name := range []string{"row", "true", "tags"} {
		column := t.Index(name)
		t.Columns[column].Hidden = !slices.ContainsFunc(t.Rows, func(row []any) bool { return row[column] != nil })
	}
	caption := r.caption
	if top := slices.Max(r.scores); top == unlisted {
		caption += "There is no other image to search."
	} else if top < least {
		caption += fmt.Sprintf("No image scores that much; the best scores %.3g.", top)
	}
	t.Title, t.Caption = r.title, strings.TrimSpace(caption)
	return illustrated(t, strip)
}

// verdict says whether an image has all the words that were sought, and is nil where that is not known.
func (r *ranking) verdict(d *dataset.Dataset, s subject) any {
	known := len(r.sought) > 0 && r.through == nil
	for _, word := range r.sought {
		switch s.state(d, int32(word)) {
		case dataset.Absent:
			return false
		case dataset.Unknown:
			known = false
		}
	}
	if !known {
		return nil
	}
	return true
}
