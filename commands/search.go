package commands

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/encoder/meaning"
	"egsh/engine/encoder/phrase"
	"egsh/engine/linalg"
	"egsh/engine/loader"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work"
)

func init() {
	Builtins.Add(Command{
		Info: about("search", "rank images for words, free text or a photo",
			setting.Int("n", 10, 1, 1e9, "images to list; with min, the most"),
			setting.Float("min", 0, -1, 1e9, "list every image that scores this much").Or("off").WithDefault("off"),
			setting.Path("in", "where to search: a folder of photos, or test, train or untagged"),
			setting.Bool("text", false, "take even known words as free text"),
			setting.Bool("meaning", false, "answer an unknown word through the known words nearest in meaning"),
			setting.Float("near", meaning.Near, 0, 1, "with meaning, the least cosine at which a known word stands in"),
			meaningModelSpec),
		Group: Questions,
		Usage: "WORD…|TEXT|IMAGE… [OBJECT]", MinArgs: 1, MaxArgs: Any, TakesPaths: true,
		Help: "Known words rank the test and untagged images by the product of the tagger's scores, " +
			"a negative one counting as 0. " +
			"After extract clip, any other text ranks every image by its cosine with that text. " +
			"A photo ranks every other image by the kernel of the current features.",
		Examples: []string{
			"search boats sunset", "search snow in=./holiday", "search 42 n=5", "search ./dog.jpg",
			`extract clip; search "a dog on a beach" min=0.25`, "search aeroplane meaning=true",
		},
		Takes: wordsAndNames, Run: search,
	})
}

func search(ctx context.Context, c *Call) (*result.Output, error) {
	// Only the tagger knows its words, but a search that does not use it should not announce its defaults.
	trial := *c
	trial.Session = c.Session.Clone()
	chain, args, err := trial.pipelineAndArgs(work.Observe(ctx, work.Observer{}), pipeline.Tagger, true)
	if err != nil {
		return nil, err
	}
	stage, rank, err := c.chooseSearch(chain, args)
	if err != nil {
		return nil, err
	}
	if chain, _, err = c.pipelineAndArgs(ctx, stage, true); err != nil {
		return nil, err
	}
	found, err := rank(ctx, c, chain, args)
	if err != nil {
		return nil, err
	}
	return found.show(chain.Data, c), nil
}

// A ranker scores images for one kind of query.
type ranker func(ctx context.Context, c *Call, chain session.Chain, args []string) (*ranking, error)

// chooseSearch tells what kind of query some arguments are, and how much of the pipeline that kind needs.
func (c *Call) chooseSearch(chain session.Chain, args []string) (pipeline.Stage, ranker, error) {
	var unknown, photos []string
	for _, arg := range args {
		if strings.TrimSpace(arg) == "" {
			return 0, nil, errors.New("there is nothing to search for; give words, text or a photo")
		}
		if _, notWord := findWord(chain.Data, arg); notWord != nil {
			if unknown = append(unknown, arg); namesPhoto(arg) {
				photos = append(photos, arg)
			}
		}
	}
	asText, byMeaning := c.Settings.Bool("text"), c.Settings.Bool("meaning")
	switch {
	case asText && byMeaning:
		return 0, nil, errors.New("text and meaning are two ways to search; give one")
	case !byMeaning && (c.Given("near") || c.Given("model")):
		return 0, nil, errors.New("near and model go with meaning=true")
	case asText:
		return pipeline.Features, rankByText, nil
	case len(photos) == len(args):
		return pipeline.Features, rankByPhoto, nil
	case slices.ContainsFunc(photos, exists):
		return 0, nil, errors.New("search takes either photos or words, not both; in= says where to search")
	case len(unknown) == 0 || byMeaning:
		return pipeline.Tagger, rankByWords, nil
	case hasCLIP(chain):
		return pipeline.Features, rankByText, nil
	case len(chain.Data.Words) == 0:
		return 0, nil, fmt.Errorf("%s has no words; after extract clip, search takes free text", chain.Data.Name)
	}
	_, err := findWord(chain.Data, unknown[0])
	return 0, nil, fmt.Errorf("%w\nmeaning=true searches through the known words nearest in meaning, "+
		"and after extract clip search takes free text", err)
}

// namesPhoto reports whether an argument is meant as an image. A bare word is not, even if a folder has that name.
func namesPhoto(arg string) bool {
	if info, err := os.Stat(arg); err == nil {
		return !info.IsDir() || filepath.Base(arg) != arg
	}
	// A mistyped path should be reported, and not searched for as text.
	isPath := filepath.IsAbs(arg) || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../")
	return isPath || photo.HasExtension(arg) || namesRow(arg)
}

func hasCLIP(chain session.Chain) bool {
	_, err := clipOf(chain)
	return err == nil
}

func clipOf(chain session.Chain) (tagger.CLIP, error) {
	if !slices.Contains(chain.Steps[pipeline.Features].Args, "clip") {
		return tagger.CLIP{}, tagger.ErrNoCLIP
	}
	features, err := chain.Features()
	if err != nil {
		return tagger.CLIP{}, err
	}
	return tagger.FindCLIP(features)
}

func rankByText(ctx context.Context, c *Call, chain session.Chain, args []string) (*ranking, error) {
	clip, err := clipOf(chain)
	if err != nil {
		return nil, err
	}
	text := strings.Join(args, " ")
	r := &ranking{title: fmt.Sprintf("%q, by CLIP", phrase.Abridge(text))}
	if r.images, err = c.searched(ctx, chain.Data, dataset.Sequence(len(chain.Data.Images))); err != nil {
		return nil, err
	}
	embedding, err := clip.Text.Embed(ctx, []string{text})
	if err != nil {
		return nil, err
	}
	cosines, err := clip.Cosines(ctx, r.images, embedding)
	if err != nil {
		return nil, err
	}
	r.scores = linalg.Convert[float64](cosines).Data
	return r, nil
}

// rankByPhoto takes the mean likeness to each photo, and leaves those photos out.
func rankByPhoto(ctx context.Context, c *Call, chain session.Chain, args []string) (r *ranking, err error) {
	d := chain.Data
	r = &ranking{title: "like " + strings.Join(args, " and ")}
	if r.images, err = c.searched(ctx, d, dataset.Sequence(len(d.Images))); err != nil {
		return nil, err
	}
	r.scores = make([]float64, r.images.Len())
	for _, arg := range args {
		example, err := findImage(ctx, d, arg)
		if err != nil {
			return nil, err
		}
		isPhoto := func(im dataset.Image) bool {
			return im == example.Image || im.Path != "" && im.Path == example.Path
		}
		// The dataset's own row serves even where its features were imported.
		query := dataset.Photos([]dataset.Image{example.Image})
		if row := slices.IndexFunc(d.Images, isPhoto); row >= 0 && d.Images[row].Hash == example.Hash {
			query = dataset.Rows([]int{row})
		}
		likeness, err := chain.Likeness(ctx, query, r.images)
		if err != nil {
			return nil, err
		}
		for i, value := range likeness.Row(0) {
			if r.scores[i] += float64(value) / float64(len(args)); isPhoto(r.image(d, i)) {
				r.scores[i] = unlisted
			}
		}
	}
	return r, nil
}

// searched returns the images that in= names, or else the usual rows.
func (c *Call) searched(ctx context.Context, d *dataset.Dataset, usual []int) (dataset.Batch, error) {
	where := c.Settings.Text("in")
	switch {
	case where == "":
		return dataset.Rows(usual), nil
	case namesRow(where) || !exists(where):
		rows, err := selectRows(d, where)
		return dataset.Rows(rows), err
	}
	photos, bad, err := loader.Photos(ctx, where)
	if err == nil && len(photos) == 0 {
		err = errors.Join(bad...)
	}
	for _, problem := range bad {
		work.Note(ctx, "not searched: %v", problem)
	}
	return dataset.Photos(photos), err
}
