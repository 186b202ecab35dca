package tagger

import (
	"context"
	"errors"

	"egsh/engine/encoder/phrase"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
)

// ZeroShot scores a word by the cosine between an image's CLIP embedding and the mean of the embeddings of some
// prompts that hold the word (Radford and others, 2021). Tags never change a score: they only calibrate it.
var ZeroShot = Method{
	Info: method.Info{
		Name: "zeroshot", Version: "1",
		Summary:  "compares CLIP's features with words and phrases, and needs no tags",
		Settings: setting.Specs{wordsSpec, promptsSpec},
	},
	Needs:      NeedsFeatures,
	Can:        LeaveOut | NameUnseenWords,
	Vocabulary: func(s setting.Values) []string { return s.Texts(wordsSpec.Name) },
	Fit:        fitZeroShot,
}

func init() { Builtins.Add(ZeroShot) }

type zeroShot struct {
	in    Input
	clip  CLIP
	words *linalg.Matrix
}

func fitZeroShot(ctx context.Context, in Input, s setting.Values) (Model, error) {
	clip, err := FindCLIP(in.Features)
	if err != nil {
		return nil, err
	}
	if in.Words == 0 {
		return nil, errors.New(in.Data.Name + " has no words; give some, as in tagger zeroshot words=[dog,beach,cake]")
	}
	phrases, prompts := phrase.FromTags(in.Data.Words), promptsOf(s)
	in.Keep(clip.Text.RecordKey(phrases, prompts...))
	words, err := clip.Text.Embed(ctx, phrases, prompts...)
	return zeroShot{in, clip, words}, err
}

func (z zeroShot) Score(ctx context.Context, q Query) (*linalg.Matrix, error) {
	return z.clip.Cosines(ctx, z.in.Images(q), z.words)
}
