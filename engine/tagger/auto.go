package tagger

import (
	"context"
	"errors"
	"slices"
	"strings"

	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/projection/regression"
	"egsh/engine/tagger/choose"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// Auto is the tagger of a session in which the user has chosen neither a projection nor a tagger.
const Auto = "auto"

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: Auto, Version: "5",
			Summary: "chooses the scalings, weights, bandwidth and ridge of tagger ridge, and its blend, " +
				"on left-out training scores",
		},
		Needs: NeedsFeatures, Can: Explain | LeaveOut, ByProbability: true,
		Fit: fitAuto,
	})
}

// A Chooser is a Model that can spell out its settings, which auto may have chosen.
type Chooser interface {
	// Command returns the command that gives the same scores on the same data and features.
	Command() string
}

// An Approximate Model may be a low-rank form.
type Approximate interface {
	// Rank is 0 for the exact form.
	Rank() int
}

func fitAuto(ctx context.Context, in Input, _ setting.Values) (Model, error) {
	s := Ridge.Settings.Defaults()
	s, err := learnSettings(ctx, in, in.Key.With("kernel"), s, func() (setting.Values, error) {
		return choose.Kernel(ctx, choose.Problem{Data: in.Data, Features: in.Features, Kernels: in.Kernels}, s)
	})
	if err != nil {
		return nil, err
	}
	ridge, err := fitRidge(ctx, in, s)
	// The kernel's rounding grows with the images, so all of them may need more ridge than the sample did.
	for errors.Is(err, regression.ErrTooLittleRidge) && s.Float("ridge") < 1000 {
		s = s.With("ridge", setting.FormatFloat(10*s.Float("ridge")))
		ridge, err = fitRidge(ctx, in, s)
	}
	if err != nil {
		return nil, err
	}
	s, err = learnSettings(ctx, in, in.Key.With("blend", ridge.words.Key, in.Data.Words), s,
		func() (setting.Values, error) {
			return ridge.chooseBlend(ctx)
		})
	if err != nil {
		return nil, err
	}
	if ridge.settings = s; ridge.rank > 0 {
		ridge.settings = s.With("rank", setting.FormatFloat(float64(ridge.rank)))
	}
	if err := ridge.readyZeroShot(ctx); err != nil {
		return nil, err
	}
	// A choice is told once in a session, even if it was made in another.
	_, err = cache.Memo(ctx, in.Key.With("told"), func() (cache.Record, error) {
		work.Note(ctx, "auto chose: %s", ridge.Command())
		return nil, nil
	})
	return ridge, err
}

// Command implements Chooser.
func (m *ridgeModel) Command() string {
	words := []string{"tagger", Ridge.Name}
	for _, spec := range Ridge.Settings {
		text := m.settings[spec.Name]
		if text != spec.Default || slices.Contains([]string{"ridge", "bandwidth"}, spec.Name) {
			words = append(words, spec.Name+"="+text)
		}
	}
	return strings.Join(words, " ")
}

// learnSettings is Input.Learn for settings, which a record holds as the characters of each one's text.
func learnSettings(ctx context.Context, in Input, key cache.Key, usual setting.Values,
	learn func() (setting.Values, error),
) (setting.Values, error) {
	record, err := in.Learn(ctx, key, func() (cache.Record, error) {
		s, err := learn()
		record := cache.Record{}
		for name, text := range s {
			record[name] = linalg.NewMatrix(1, len(text))
			for i := range len(text) {
				record[name].Data[i] = float32(text[i])
			}
		}
		return record, err
	})
	for name, characters := range record {
		text := make([]byte, characters.Cols)
		for i, character := range characters.Data {
			text[i] = byte(character)
		}
		usual = usual.With(name, string(text))
	}
	return usual, err
}
