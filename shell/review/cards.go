package review

import (
	"context"
	"image/jpeg"
	"net/http"
	"slices"
	"strconv"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
)

// A card is all that is known of one photo.
type card struct {
	Row   int    `json:"row"`
	ID    string `json:"id"`
	Hash  string `json:"hash"`
	Split string `json:"split"`
	// Described says that a person has said what is in the photo.
	Described bool     `json:"described"`
	Words     []stated `json:"words"`
}

type stated struct {
	Word    string `json:"word"`
	Present bool   `json:"present"`
	Origin  string `json:"origin"`
	Settled bool   `json:"settled"`
}

func cardsOf(d *dataset.Dataset, rows []int) []card {
	cards := make([]card, len(rows))
	for i, row := range rows {
		image := d.Images[row]
		cards[i] = card{row, image.ID, string(image.Hash), d.RoleOf(row).String(), d.Described(row), []stated{}}
		for at, word := range slices.Concat(d.Tags[row], d.CoverageOf(row).Absent) {
			// A file may rule out thousands of words, and only the user's own rulings are worth showing.
			if present, origin := at < len(d.Tags[row]), d.Origin(row, word); present || origin != dataset.FromFile {
				cards[i].Words = append(cards[i].Words,
					stated{d.Words[word], present, origin.String(), d.Settled(row, word)})
			}
		}
	}
	return cards
}

func (s *Server) cards(r *http.Request, sc *scene) (any, error) {
	rows, err := sc.rows(r)
	return cardsOf(sc.data, rows), err
}

// A guess has no P if the tagger has no probabilities.
type guess struct {
	Word string   `json:"word"`
	P    *float32 `json:"p,omitempty"`
}

const (
	shownGuesses = 4    // for a photo, beside its tags
	leastGuess   = 0.03 // the probability below which a guess is only clutter
)

// guesses gives each photo's likeliest words, and then the probability of any word that the request names.
func (s *Server) guesses(r *http.Request, sc *scene) (any, error) {
	rows, err := sc.rows(r)
	if err != nil {
		return nil, err
	}
	slices.Sort(rows)
	byRow, named := map[int][]guess{}, r.URL.Query()["word"]
	err = s.shell.Ask(r.Context(), func(ctx context.Context) error {
		model, err := sc.fitted(ctx)
		if err != nil {
			return err
		}
		words := model.Input.Data.Words
		return rate(ctx, model, slices.Compact(rows), func(row int, values []float32, calibrated bool) {
			known := len(sc.data.Tags[row]) + len(sc.data.CoverageOf(row).Absent)
			top := slices.DeleteFunc(metric.Top(values, known+shownGuesses), func(word int32) bool {
				return calibrated && !(values[word] >= leastGuess) // NaN too
			})
			for _, text := range named {
				if word := int32(slices.Index(words, text)); word >= 0 && calibrated && !slices.Contains(top, word) {
					top = append(top, word)
				}
			}
			byRow[row] = make([]guess, len(top))
			for i, word := range top {
				if byRow[row][i].Word = words[word]; calibrated && values[word] >= 0 {
					byRow[row][i].P = &values[word]
				}
			}
		})
	})
	if err != nil { // As with too few tags to learn from. Tagging goes on without guesses.
		return map[string]any{"guesses": struct{}{}, "problem": err.Error()}, nil //nolint:nilerr // The page shows it.
	}
	return map[string]any{"guesses": byRow}, nil
}

// rate visits the probabilities of some ascending rows, or their scores if the tagger has only those.
func rate(ctx context.Context, m *pipeline.Model, rows []int,
	visit func(row int, values []float32, calibrated bool),
) error {
	err := m.Chances(ctx, rows, func(row int, chances []float32) { visit(row, chances, true) })
	if pipeline.Uncalibrated(err) {
		return m.Scores(ctx, rows, func(row int, scores []float32) { visit(row, scores, false) })
	}
	return err
}

// The longer side of a photo in the grid, and on its own.
const (
	smallSide = 448
	largeSide = 2048
)

// photo serves a row's pixels, encoded afresh: never a file, and nothing that the dataset does not hold.
func (s *Server) photo(w http.ResponseWriter, r *http.Request) {
	sc, err := s.scene()
	row, badRow := strconv.Atoi(r.PathValue("row"))
	if err != nil || badRow != nil || row < 0 || row >= len(sc.data.Images) ||
		string(sc.data.Images[row].Hash) != r.PathValue("hash") {
		http.NotFound(w, r)
		return
	}
	select {
	case s.decoders <- struct{}{}:
		defer func() { <-s.decoders }()
	case <-r.Context().Done(): // It has been scrolled past.
		return
	}
	side, pixels := smallSide, &photo.Photo{}
	if r.URL.Query().Has("large") {
		side = largeSide
	}
	if err := sc.data.Images[row].Thumbnail(pixels, side); err != nil {
		http.Error(w, err.Error(), http.StatusGone)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	w.Header().Set("Cache-Control", "private, max-age=86400, immutable")
	_ = jpeg.Encode(w, pixels.Image(), &jpeg.Options{Quality: 85}) // It fails only if the page has gone.
}
