package commands

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/dataset/copies"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

func init() {
	Builtins.Add(Command{
		Info: about("duplicates", "list the groups of copies, and then of near copies",
			setting.Float("near", 0.6, 0, 1,
				"the most that near copies are apart, as a share of the way to their tenth neighbours; 0 lists none"),
			setting.Bool("exact", false, "compare every pair, even of more than 20,000 images"),
			setting.Int("n", 20, 1, 1e9, "how many groups to show; a file gets them all")), Group: Data,
		Help: "Copies are one picture, however resized or recompressed, or equal rows of features. load finds them, " +
			"and keeps each group on one side of every split that is drawn. Near copies, such as crops and bursts, " +
			"are only listed. They are sought in the features that you chose, or else in gist and lab. " +
			"Under disputed are an image's tags that another of its group is known to lack. " +
			"load leaves out the training copies of test images, unless it has keep_leaks=true.",
		Examples: []string{"duplicates", "duplicates near=0", "duplicates; export duplicates copies.csv"},
		Run:      duplicates,
	})
}

// A likeness is a group of copies or of near copies.
type likeness struct {
	kind string
	rows []int
	// apart has, for each near copy, its least ratio to another.
	apart map[int]float64
}

func duplicates(ctx context.Context, c *Call) (*result.Output, error) {
	p, err := c.likenessPipeline(ctx)
	if err != nil {
		return nil, err
	}
	d := p.Data
	var groups []likeness
	for _, rows := range d.Copies {
		groups = append(groups, likeness{kind: "copy", rows: rows})
	}
	if limit := c.Settings.Float("near"); limit > 0 {
		near, err := nearGroups(ctx, p, limit, c.Settings.Bool("exact"))
		if err != nil {
			return nil, err
		}
		groups = append(groups, near...)
	}
	t := result.NewTable("group", "kind", "image", "split", "apart:%.2f", "disputed", "-tags", "-path")
	t.Title = fmt.Sprintf("Groups of copies: %d; of near copies: %d", len(d.Copies), len(groups)-len(d.Copies))
	var strips []result.Strip
	for number, group := range groups {
		strip := result.Strip{Label: fmt.Sprintf("group %d (%s)", number+1, group.kind)}
		disputed := disputedWords(d, group.rows)
		for _, row := range group.rows {
			var apart any
			if ratio, isNear := group.apart[row]; isNear {
				apart = ratio
			}
			image, role := d.Images[row], d.RoleOf(row).String()
			own := slices.DeleteFunc(slices.Clone(d.Tags[row]), func(word int32) bool { return !disputed[word] })
			t.Add(number+1, group.kind, image.ID, role, apart, wordsOf(d, own), wordsOf(d, d.Tags[row]), image.Path)
			strip.Tiles = append(strip.Tiles, tileOf(d, image, image.ID+" "+role, d.Tags[row], nil))
		}
		if strips = append(strips, strip); number+1 == c.Settings.Int("n") {
			t.Shown = len(t.Rows)
		}
	}
	return illustrated(t, strips...), nil
}

// likenessPipeline ends in the chosen features. With none chosen, photos get two that are quick and learn nothing:
// one of layout, which survives a change of colour, and one of colour, which survives a crop or a turn.
func (c *Call) likenessPipeline(ctx context.Context) (pipeline.Pipeline, error) {
	d, err := c.Session.Data()
	if err != nil {
		return pipeline.Pipeline{}, err
	}
	if c.Session.Chosen[pipeline.Features] != 0 || len(d.Features) > 0 {
		chain, err := c.Session.Current(ctx, pipeline.Features)
		return chain.Pipeline, err
	}
	p := pipeline.Pipeline{Methods: c.Session.Methods, Data: d}
	p.Steps[pipeline.Features] = pipeline.Step{Method: "extract", Args: []string{"gist", "lab"}}
	return p, nil
}

// nearGroups joins the pairs that are near in any view, closest first. The first of a group of copies stands for it.
func nearGroups(ctx context.Context, p pipeline.Pipeline, limit float64, exact bool) (groups []likeness, err error) {
	set, err := p.Features()
	if err != nil {
		return nil, err
	}
	views, err := set.All(ctx)
	if err != nil {
		return nil, err
	}
	repeated := map[int]bool{}
	for _, group := range p.Data.Copies {
		for _, row := range group[1:] {
			repeated[row] = true
		}
	}
	rows := slices.DeleteFunc(dataset.Sequence(len(p.Data.Images)), func(row int) bool { return repeated[row] })
	var links [][]int
	apart, advance := map[int]float64{}, work.Track(ctx, "finding near copies", len(views))
	for i, values := range views {
		pairs, err := copies.Near(ctx, values, rows, set.Views[i].Given, limit, exact)
		if err != nil {
			return nil, err
		}
		for _, pair := range pairs {
			links = append(links, []int{pair.A, pair.B})
			for _, row := range []int{pair.A, pair.B} {
				if least, known := apart[row]; !known || pair.Ratio < least {
					apart[row] = pair.Ratio
				}
			}
		}
		advance(1)
	}
	for _, rows := range copies.Merge(len(p.Data.Images), links) {
		group := likeness{"near", rows, map[int]float64{}}
		for _, row := range rows {
			group.apart[row] = apart[row]
		}
		groups = append(groups, group)
	}
	closest := func(g likeness) float64 { return slices.Min(slices.Collect(maps.Values(g.apart))) }
	slices.SortStableFunc(groups, func(a, b likeness) int { return cmp.Compare(closest(a), closest(b)) })
	return groups, nil
}

// disputedWords returns those that one of some rows has and another is known to lack.
func disputedWords(d *dataset.Dataset, rows []int) map[int32]bool {
	disputed := map[int32]bool{}
	for _, row := range rows {
		for _, word := range d.Tags[row] {
			if _, settled := disputed[word]; !settled {
				lacks := func(other int) bool { return d.State(other, word) == dataset.Absent }
				disputed[word] = slices.ContainsFunc(rows, lacks)
			}
		}
	}
	return disputed
}
