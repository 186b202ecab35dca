package session

import (
	"context"
	"slices"
	"strconv"
	"testing"

	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work/cache"
)

// otherValues returns values that a setting does not have now.
func otherValues(spec setting.Spec, now string) []string {
	values := slices.Clone(spec.Choices)
	if x, err := strconv.ParseFloat(now, 64); err == nil && x != 0 {
		values = append(values, setting.FormatFloat(float64(int(x/2))), setting.FormatFloat(x/2))
	} else if spec.Type == setting.IntType || spec.Type == setting.FloatType {
		values = append(values, "0.5", "5")
	}
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool {
		canonical, err := spec.Parse(value)
		return err != nil || canonical == now
	})
}

// answers returns the test split's scores, and then the first test image's probabilities.
func answers(ctx context.Context, s *Session) ([]float32, error) {
	chain, err := s.Current(ctx, pipeline.Tagger)
	if err != nil {
		return nil, err
	}
	model, err := chain.Model(ctx)
	if err != nil {
		return nil, err
	}
	scores, err := model.Score(ctx, tagger.Query{Batch: model.Input.Test})
	if err != nil {
		return nil, err
	}
	chances, err := model.Probabilities(ctx, tagger.Query{Batch: model.Input.Test}, scores)
	if err != nil {
		return nil, err
	}
	return slices.Concat(scores.Data, chances.Data), nil
}

func TestNoSettingIsMissingFromACacheKey(t *testing.T) {
	newStore := func() context.Context { return cache.With(t.Context(), cache.NewStore("", 1<<28, 0)) }
	for _, methods := range [][2]string{{"kcca", "2pknn"}, {"cca", "rwr"}, {"none", "tagprop"}, {"kcca", "rwr"},
		{"none", "jec"}, {"cca", "vote"}, {"cca", "tagrel"}, {"none", "gcap"}} {
		t.Run(methods[0]+" "+methods[1], func(t *testing.T) {
			warm, s := newStore(), New()
			if _, err := s.MakeData(warm, "", pipeline.Step{Method: "load", Args: []string{"demo"},
				Settings: setting.Values{"images": "30"}}); err != nil {
				t.Fatal(err)
			}
			for stage, step := range map[pipeline.Stage]pipeline.Step{pipeline.Features: s.Extraction("lbp+rgb"),
				pipeline.Projection: {Method: methods[0]}, pipeline.Tagger: {Method: methods[1]}} {
				if _, err := s.Choose(warm, "", stage, step); err != nil {
					t.Fatal(err)
				}
			}
			if _, err := answers(warm, s); err != nil {
				t.Fatal(err)
			}
			places, _ := s.Settings(warm)
			for _, place := range slices.DeleteFunc(places,
				func(p ObjectSetting) bool { return p.Object.Stage == pipeline.Dataset }) {
				for _, value := range otherValues(place.Spec, place.Object.Step.Settings[place.Spec.Name]) {
					trial := s.Clone()
					if err := trial.Set(warm, place, value); err != nil {
						t.Fatal(err)
					}
					got, _ := answers(warm, trial)
					want, err := answers(newStore(), trial)
					if err != nil || !slices.Equal(got, want) {
						t.Errorf("after set %s=%s, a warm cache gives other answers than an empty one (%v)",
							place.Key(), value, err)
					}
				}
			}
		})
	}
}
