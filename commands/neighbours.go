package commands

import (
	"cmp"
	"context"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/pipeline"
	"egsh/engine/projection"
	"egsh/engine/tagger"
	"egsh/engine/work"
)

func init() {
	Builtins.Add(Command{
		Info: about("neighbours", "list the training images nearest to an image, or the words nearest to a word",
			setting.Int("k", 1, 1, 1e5, "how many; auto is 5 images or 3 words").Or("auto").WithDefault("auto"),
			setting.Text("in", "", "the spaces to look in: names of projections, or kcca, cca and none").List()),
		Group: Questions,
		Alias: "neighbors", Usage: "IMAGE|WORD… [OBJECT]", MinArgs: 1, MaxArgs: Any, TakesPaths: true,
		Help: "The distance is 1 − cosine in a projection, and 1 − K without one. For words, " +
			"this is Table 1 of the EGCap paper.",
		Examples: []string{"neighbours 42", "neighbours boats plane k=5", "neighbours 42 in=none,kcca"},
		Takes:    wordsAndNames, Run: neighbours,
	})
}

// A view is a pipeline to look through, with the name that the user knows it by.
type view struct {
	name  string
	chain session.Chain
}

// views returns the spaces that in= names, or else the given one.
func (c *Call) views(ctx context.Context, usual session.Chain) ([]view, error) {
	if c.Settings.Text("in") == "" {
		return []view{{usual.Objects[pipeline.Projection].Name, usual}}, nil
	}
	var views []view
	for _, name := range c.Settings.Texts("in") {
		chain, err := usual, error(nil)
		if _, notMethod := c.Session.Methods.Projections.Find(name); notMethod != nil || c.Session.Object(name) != nil {
			chain, err = c.Session.Through(ctx, name, pipeline.Projection)
		} else if name != usual.Steps[pipeline.Projection].Method {
			chain.Pipeline = usual.With(pipeline.Projection, name, nil)
		}
		if err != nil {
			return nil, err
		}
		views = append(views, view{name, chain})
	}
	return views, nil
}

func neighbours(ctx context.Context, c *Call) (*result.Output, error) {
	usual, args, err := c.pipelineAndArgs(ctx, pipeline.Projection, true)
	if err != nil {
		return nil, err
	}
	views, err := c.views(ctx, usual)
	if err != nil {
		return nil, err
	}
	t := result.NewTable("query", "space", "rank", "neighbour", "distance:%.3f", "-tags")
	t.Columns[1].Hidden = len(views) == 1
	var strips []result.Strip
	for _, arg := range args {
		for _, v := range views {
			if _, notWord := findWord(v.chain.Data, arg); !namesRow(arg) && (notWord == nil || !looksLikeImages(arg)) {
				err = addNearWords(ctx, t, v, arg, c.Settings.Int("k"))
			} else {
				err = addNearImages(ctx, t, &strips, v, arg, c.Settings.Int("k"))
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return illustrated(t, strips...), nil
}

func addNearWords(ctx context.Context, t *result.Table, v view, arg string, k int) error {
	d := v.chain.Data
	word, err := findWord(d, arg)
	if err != nil {
		return err
	}
	space, err := v.chain.Space(ctx)
	if err != nil {
		return err
	}
	lists, err := projection.WordNeighbours(ctx, space, cmp.Or(k, 3))
	if err != nil {
		return err
	}
	if len(lists[word]) == 0 {
		work.Note(ctx, "%s has no place in this space, since no training image has it", d.Words[word])
	}
	for rank, n := range lists[word] {
		t.Add(d.Words[word], v.name, rank+1, d.Words[n.Index], n.Distance)
	}
	return nil
}

func addNearImages(ctx context.Context, t *result.Table, strips *[]result.Strip, v view, arg string, k int) error {
	d := v.chain.Data
	subjects, err := findImages(ctx, d, arg)
	if err != nil {
		return err
	}
	lists, err := nearestTo(ctx, v.chain, subjects, cmp.Or(k, 5))
	if err != nil {
		return err
	}
	tags := d.TrainTags()
	t.Columns[t.Index("tags")].Hidden = false
	for i, list := range lists {
		*strips = append(*strips, neighbourStrip(d, tags, v.name, subjects[i], list))
		for rank, n := range list {
			t.Add(subjects[i].ID, v.name, rank+1, d.TrainImage(int(n.Index)).ID, n.Distance, wordsOf(d, tags[n.Index]))
		}
	}
	return nil
}

func nearestTo(ctx context.Context, chain session.Chain, subjects []subject, k int) (neighbour.Lists, error) {
	space, err := chain.Space(ctx)
	if err != nil {
		return nil, err
	}
	placed, err := tagger.Input{Space: space}.Place(ctx, queryOf(subjects))
	if err != nil {
		return nil, err
	}
	return placed.Nearest(ctx, k)
}
