package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/encoder/hub"
	"egsh/engine/feature"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// evidenceFor returns each patch's evidence for a word, or nil if the features have none to give.
func evidenceFor(ctx context.Context, chain session.Chain, s subject, word int) *linalg.Matrix {
	step, reads := chain.FeaturesRead()
	if !reads {
		return nil
	}
	set, err := chain.Methods.Plan(step, chain.Data)
	if err != nil {
		return nil // Scoring has told of it.
	}
	evidence, err := set.Evidence(hub.Local(ctx), chain.Data, word, s.Image)
	if err != nil && !errors.Is(err, feature.ErrNoPatches) && ctx.Err() == nil {
		work.Note(ctx, "where %s is in the photo is not shown: %v", chain.Data.Words[word], err)
	}
	return evidence
}

// lightOf turns evidence into light from 0 to 1. Patches near the strongest are fully lit, and those
// with half as much are dark; but where none is up to the word's usual 1, the photo stays dim.
func lightOf(evidence *linalg.Matrix) *linalg.Matrix {
	full := max(1, 0.8*slices.Max(evidence.Data))
	light := evidence.Clone()
	for i, value := range light.Data {
		light.Data[i] = min(1, max(0, 2*value/full-1))
	}
	return light
}

// whereStrip shows a photo, and beside it the same photo lit where the evidence for a word is.
func whereStrip(s subject, word string, evidence *linalg.Matrix) result.Strip {
	light := lightOf(evidence)
	return result.Strip{
		Label: "where the evidence for " + word + " is",
		Tiles: []result.Tile{{Image: s.Image, Caption: s.ID}, {Image: s.Image, Caption: word, Light: light}},
	}
}

var thirds = [3][3]string{
	{"top left", "top", "top right"}, {"left", "centre", "right"}, {"bottom left", "bottom", "bottom right"},
}

// whereInWords says as much for those who see no pictures.
func whereInWords(word string, evidence *linalg.Matrix) string {
	lit := 0
	for _, value := range lightOf(evidence).Data {
		if value >= 0.5 {
			lit++
		}
	}
	if lit == 0 {
		return fmt.Sprintf("No part of the photo speaks clearly for %s.", word)
	}
	best := slices.Index(evidence.Data, slices.Max(evidence.Data))
	third := func(cell, cells int) int { return 3 * (2*cell + 1) / (2 * cells) }
	return fmt.Sprintf("%d of the photo's %d patches speak for %s, most strongly at the %s.",
		lit, len(evidence.Data), word,
		thirds[third(best/evidence.Cols, evidence.Rows)][third(best%evidence.Cols, evidence.Cols)])
}
